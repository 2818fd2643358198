"""A plan and its file contents as one stream, so that one job can render and another push. See docs/formats.md.

A bundle comes from a job that ran other people's charts, so reading one trusts nothing in it.
"""

import os
import re
import tempfile
from pathlib import Path
from typing import IO

import msgspec

from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.index import parse_index
from undry.hydrate.branch.paths import INDEX, ROOT_FILES, is_branch_name, is_hydrated_file
from undry.hydrate.plan import BranchPlan, Plan
from undry.model.problems import InputError, Origin, TemporaryError

BUNDLE_VERSION = 1
_MAX_RECORD_BYTES = 256 * 1024 * 1024
_AGAIN = "make it again with `undry hydrate --bundle FILE`"


def write_bundle(stream: IO[bytes], plan: Plan, blobs: Blobs) -> None:
    stream.write(b"undry-bundle %d\n" % BUNDLE_VERSION)
    _write_record(stream, b"plan", msgspec.json.encode(plan))
    for name in plan.blob_ids():
        _write_record(stream, b"blob", blobs.get(name))
    _write_record(stream, b"end", b"")


def read_bundle(stream: IO[bytes], blobs: Blobs, name: str = "bundle") -> Plan:
    """Check the bundle's form, put its contents into `blobs` and return its plan."""
    at = Origin(name)
    magic = re.fullmatch(rb"undry-bundle (\d+)\n", stream.readline(32))
    if not magic:
        raise InputError("this is not an undry bundle", at=at, hint=_AGAIN)
    if int(magic[1]) != BUNDLE_VERSION:
        message = f"the bundle has format version {int(magic[1])}, and this undry reads version {BUNDLE_VERSION}"
        raise InputError(message, at=at, hint="use the same version of undry to make and to push it")
    try:
        plan = _read_records(stream, blobs)
        for branch in plan.branches:
            _check_branch(branch, blobs)
        if len({(branch.repo_url, branch.branch) for branch in plan.branches}) < len(plan.branches):
            raise ValueError("it names a branch twice")
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InputError(f"the bundle is refused: {error}", at=at, hint=_AGAIN) from error
    return plan


def save_bundle(path: Path, plan: Plan, blobs: Blobs) -> None:
    """The file appears whole or not at all, readable by its owner alone: it may hold Secrets."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".undry-") as folder:
            partial = Path(folder, "bundle")
            with os.fdopen(os.open(partial, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as stream:
                write_bundle(stream, plan, blobs)
            partial.replace(path)
    except OSError as error:
        hint = "check that its folder exists and has room"
        raise TemporaryError(f"cannot write the bundle: {error.strerror}", at=Origin(str(path)), hint=hint) from error


def load_bundle(path: Path, blobs: Blobs) -> Plan:
    try:
        with path.open("rb") as stream:
            return read_bundle(stream, blobs, str(path))
    except OSError as error:
        raise InputError(f"cannot read the bundle: {error.strerror}", at=Origin(str(path)), hint=_AGAIN) from error


def _write_record(stream: IO[bytes], kind: bytes, content: bytes) -> None:
    stream.write(b"%s %d\n" % (kind, len(content)))
    stream.write(content)
    stream.write(b"\n")


def _read_record(stream: IO[bytes]) -> tuple[bytes, bytes]:
    header = re.fullmatch(rb"(plan|blob|end) (\d+)\n", stream.readline(32))
    if not header or int(header[2]) > _MAX_RECORD_BYTES:
        raise ValueError("it is cut short or damaged")
    content = stream.read(int(header[2]))
    if stream.read(1) != b"\n":
        raise ValueError("it is cut short or damaged")
    return header[1], content


def _read_records(stream: IO[bytes], blobs: Blobs) -> Plan:
    kind, content = _read_record(stream)
    if kind != b"plan":
        raise ValueError("it does not start with a plan")
    plan = msgspec.json.decode(content, type=Plan)
    while (record := _read_record(stream))[0] == b"blob":
        blobs.put(record[1])
    if record[0] != b"end":
        raise ValueError("it holds two plans")
    for name in plan.blob_ids():
        # Contents are filed under their hash, so a changed byte shows up here.
        if name not in blobs:
            raise ValueError(f"the content of {name} is missing or damaged")
    return plan


def _check_branch(plan: BranchPlan, blobs: Blobs) -> None:
    for name in (plan.branch, plan.sync_branch):
        if plan.status != "failed" and not is_branch_name(name):
            raise ValueError(f"{name!r} is not a branch name")
    merging = [commit for commit in plan.commits if commit.merge]
    if plan.staging or (merging and (merging != [plan.commits[0]] or not plan.tip or plan.branch == plan.sync_branch)):
        raise ValueError(f"it would merge into {plan.branch} in a way that hydration never does")
    if plan.status == "pending" and plan.note is None and not (merging and plan.commits == (merging[0],)):
        raise ValueError(f"branch {plan.branch} has no note")
    for commit in plan.commits:
        if commit.message.count("\0") or re.search(r"[<>\x00-\x1f]", commit.author_name + commit.author_email):
            raise ValueError(f"a commit on {plan.branch} has a malformed message or author")
        # `validation` compares copies with the sync branch.
        for edit in (it for it in commit.edits if not (it.is_copy and commit.merge)):
            if edit.is_copy or edit.mode not in ("100644", "100755"):
                raise ValueError(f"{edit.path!r} on {plan.branch} would not be a regular file")
            if not is_hydrated_file(edit.path) or (edit.path in ROOT_FILES and not edit.blob):
                raise ValueError(f"it would change {edit.path!r} on {plan.branch}, which hydration never does")
            if edit.path.rpartition("/")[2] == INDEX and edit.blob:
                parse_index(blobs.get(edit.blob), plan.branch)
