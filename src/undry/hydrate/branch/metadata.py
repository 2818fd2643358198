"""The files beside the manifests, as Argo CD's commitserver/commit/hydratorhelper.go writes them."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec

from undry.hydrate.branch.resource_files import is_resource_file
from undry.hydrate.branch.trailers import read_reference

_ATTRIBUTES = (b"**/README.md linguist-generated=true", b"**/hydrator.metadata linguist-generated=true")
_LAST_SECOND_OF_9999 = 253402300799


class DryCommit(msgspec.Struct, frozen=True):
    """The commit that a hydrated commit comes from. `trailers` is what `git interpret-trailers --parse` prints."""

    repo_url: str
    sha: str
    author: str = ""
    timestamp: int = 0
    message: str = ""
    trailers: str = ""


def describe(commit: DryCommit) -> dict[str, Any]:
    """The root metadata, which is also the data of the commit message template."""
    subject, _, body = commit.message.strip().partition("\n\n")
    reference, _ = read_reference(commit.trailers)
    date = datetime.fromtimestamp(min(commit.timestamp, _LAST_SECOND_OF_9999), UTC)
    fields = {
        "repoURL": commit.repo_url,
        "drySha": commit.sha,
        "author": commit.author,
        "date": date.strftime("%Y-%m-%dT%H:%M:%SZ"),
        "subject": subject,
        "body": read_reference(body)[1],
        "references": [{"commit": reference}] if reference else [],
    }
    return {name: value for name, value in fields.items() if value}


def root_metadata(commit: DryCommit) -> bytes:
    return _encode(describe(commit))


def path_metadata(commit: DryCommit, commands: Sequence[str], files: Sequence[str] = ()) -> bytes:
    """`files` is ours, for a file for each resource. It is kept here because a folder may be promoted by itself."""
    return _encode({"repoURL": commit.repo_url, "drySha": commit.sha, "commands": list(commands), "files": list(files)})


def read_files(content: bytes | None) -> list[str]:
    try:
        return sorted(filter(is_resource_file, set(msgspec.json.decode(content or b"", type=_Files).files)))
    except (msgspec.DecodeError, ValueError, RecursionError):
        return []


def read_metadata(content: bytes | None) -> tuple[str, str]:
    """The repository and the dry commit that a metadata file names. Empty where it names none."""
    try:
        named = msgspec.json.decode(content or b"", type=_Named)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return "", ""
    return named.repo_url, named.dry_sha if re.fullmatch("[0-9a-f]{40}", named.dry_sha) else ""


def readme(commit: DryCommit, script: Sequence[str]) -> bytes:
    """Argo CD's README, around commands that really give the manifest."""
    commands = "".join(f"{line}\n" for line in script)
    # Inline values may hold a code fence of their own.
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", commands + commit.repo_url))])
    return (
        "# Manifest Hydration\n\n"
        "To hydrate the manifests in this repository, run the following commands:\n\n"
        f"{fence}shell\n"
        f"git clone {shlex.quote(commit.repo_url)}\n"
        "# cd into the cloned directory\n"
        f"git checkout {commit.sha}\n"
        f"{commands}{fence}\n"
    ).encode()


def attributes(current: bytes | None) -> bytes:
    """Argo CD's `.gitattributes`. It would overwrite other people's lines, which we keep."""
    present = (current or b"").splitlines()
    missing = [line for line in _ATTRIBUTES if line not in present]
    return b"\n".join(present + missing) if missing else current or b""


class _Files(msgspec.Struct):
    files: list[str] = []


class _Named(msgspec.Struct):
    repo_url: str = msgspec.field(default="", name="repoURL")
    dry_sha: str = msgspec.field(default="", name="drySha")


def _encode(fields: Mapping[str, Any]) -> bytes:
    text = json.dumps({name: value for name, value in fields.items() if value}, indent=2, ensure_ascii=False)
    # Go escapes these two even with HTML escaping off.
    return (text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + "\n").encode()
