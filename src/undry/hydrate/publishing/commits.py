"""Turning a plan into git objects, with two `git fast-import` runs however many branches and files there are."""

import os
import re
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.notes import Note, note_paths
from undry.hydrate.plan import BranchPlan, Commit
from undry.hydrate.remote.caller import DEFAULT_IDENTITY, CallerGit
from undry.hydrate.remote.rejections import RejectedError, classify
from undry.hydrate.remote.scratch import ScratchRepository, file_command
from undry.model.problems import InputError
from undry.sources.workspace import Workspace

_BATCH_BYTES = 8 << 20
# Git's own notes trees gain a level of folders at about this size.
_FLAT_NOTES = 256


class Built(NamedTuple):
    """`base` is the plan's, or the empty commit that starts a new branch."""

    base: str
    tip: str
    notes: dict[str, Note]
    staging_tip: str = ""


class CommitBuilder:
    def __init__(
        self, workspace: Workspace, caller: CallerGit, scratch_repository: ScratchRepository, blobs: Blobs
    ) -> None:
        self._workspace, self._scratch_repository, self._blobs = workspace, scratch_repository, blobs
        self._caller = caller
        self._ref = f"refs/building/{uuid.uuid4().hex}".encode()
        # One time for all, so that two staging branches start their missing sync branch with the same commit.
        self._now = int(time.time())

    def build(self, plans: Sequence[BranchPlan]) -> list[Built]:
        """Each plan's commits, and those of its `staging`. What they build on must have been fetched."""
        built = self._build(plans)
        for number, staging in ((number, it.staging) for number, it in enumerate(plans)):
            if staging and staging.commits:
                commits = tuple(replace(it, merge=built[number].tip) for it in staging.commits)
                [merged] = self._build([replace(staging, commits=commits)])
                built[number] = built[number]._replace(notes=built[number].notes | merged.notes, staging_tip=merged.tip)
        return built

    def _build(self, plans: Sequence[BranchPlan]) -> list[Built]:
        chains = [self._chain(plan) for plan in plans]
        shas = iter(self._import(self._commands(plans, chains)) if any(chains) else ())
        built = []
        roots: dict[str, str] = {}
        for plan, chain in zip(plans, chains, strict=True):
            line = [plan.base] if plan.base else []
            for commit in chain:
                sha = next(shas)
                if self._caller.signs:
                    sha = self._sign(sha, _parents(plan, commit) or line[-1:], commit)
                line.append(sha if line else roots.setdefault(plan.sync_branch, sha))
            notes = {sha: commit.note for sha, commit in zip(line[1:], plan.commits, strict=True) if commit.note}
            built.append(Built(line[0], line[-1], notes | ({line[-1]: plan.note} if plan.note else {})))
        return built

    def add_notes(self, parent: str | None, notes: Mapping[str, Note], files: Mapping[str, str] | None = None) -> str:
        """A notes commit on top of the server's own, which keeps every other writer's notes.

        Git keeps `files` beside the notes, and otherwise ignores them.
        """
        present = self._scratch_repository.tree(parent).children("") if parent else {}
        levels = int(len(present) >= _FLAT_NOTES or any(entry.is_folder for entry in present.values()))
        commands = [self._header("Notes added by 'undry hydrate'\n", self._identity("author"), 1)]
        commands += [b"from %s\n" % parent.encode()] if parent else []
        for commit, note in notes.items():
            # Git concatenates a note that it finds at two depths, and fast-import's own `N` can leave it so.
            paths = [path.encode() for path in note_paths(commit)]
            commands += [b"D %s\n" % path for path in paths]
            commands += [b"M 100644 inline %s\n" % paths[levels], _data(note.encode())]
        for name, text in (files or {}).items():
            commands += [b"M 100644 inline %s\n" % name.encode(), _data(text.encode())]
        return self._import([*commands, b"\nget-mark :1\n"])[0]

    def _chain(self, plan: BranchPlan) -> list[Commit]:
        if plan.base:
            return list(plan.commits)
        assert plan.note
        return [Commit(f"Initial commit for {plan.sync_branch}\n", (), plan.note), *plan.commits]

    def _commands(self, plans: Sequence[BranchPlan], chains: Sequence[Sequence[Commit]]) -> Iterator[bytes]:
        batch, size = [], 0
        edits = (edit for chain in chains for commit in chain for edit in commit.edits)
        for name in dict.fromkeys(edit.blob for edit in edits if edit.blob and edit.blob in self._blobs):
            batch.append(b"blob\n" + _data(self._blobs.get(name)))
            if (size := size + len(batch[-1])) > _BATCH_BYTES:
                self._import(batch)
                batch, size = [], 0
        yield from batch
        mark = 0
        for plan, chain in zip(plans, chains, strict=True):
            yield b"reset %s\n%s\n" % (self._ref, b"from %s\n" % plan.base.encode() if plan.base else b"")
            for commit in chain:
                mark += 1
                yield self._header(commit.message, self._author(commit), mark)
                if parents := _parents(plan, commit):
                    tree = self._scratch_repository.tree(str(plan.base)).root.id
                    yield f'from {parents[0]}\nmerge {parents[1]}\nM 040000 {tree} ""\n'.encode()
                yield from (file_command(edit.path, edit.mode, edit.blob) for edit in commit.edits)
                yield b"\nget-mark :%d\n" % mark

    def _header(self, message: str, author: tuple[str, str], mark: int) -> bytes:
        people = (("author", author), ("committer", self._caller.identity("committer") or author))
        lines = "".join(f"{role} {_plain(name)} <{_plain(mail)}> {self._now} +0000\n" for role, (name, mail) in people)
        return b"commit %s\nmark :%d\n%s%s" % (self._ref, mark, os.fsencode(lines), _data(message.encode()))

    def _identity(self, role: str) -> tuple[str, str]:
        return self._caller.identity(role) or DEFAULT_IDENTITY

    def _author(self, commit: Commit) -> tuple[str, str]:
        name, email = self._identity("author")
        return commit.author_name or name, commit.author_email or email

    def _import(self, commands: Iterator[bytes] | Sequence[bytes]) -> list[str]:
        stream = b"".join([*commands, b"reset %s\n\ndone\n" % self._ref])
        result = self._scratch_repository.run("fast-import", "--quiet", "--done", stdin=stream)
        if result.code:
            raise RejectedError(classify("writing the commits", result.complaint))
        return result.stdout.decode().split()

    def _sign(self, unsigned: str, parents: Sequence[str], commit: Commit) -> str:
        """In the checkout, where all of the caller's signing settings apply, but into the scratch repository."""
        author = self._author(commit)
        env = {"GIT_OBJECT_DIRECTORY": str(self._scratch_repository.object_folder)}
        for role, (name, email) in (("AUTHOR", author), ("COMMITTER", self._caller.identity("committer") or author)):
            env |= {f"GIT_{role}_NAME": name, f"GIT_{role}_EMAIL": email}
        arguments = ["commit-tree", "-S", *(f"-p{parent}" for parent in parents), f"{unsigned}^{{tree}}"]
        result = self._workspace.checkout.run(*arguments, stdin=commit.message.encode(), env=env, interactive=True)
        if result.code:
            hint = "check user.signingKey and gpg.format, or turn commit.gpgSign off"
            raise InputError(f"git could not sign the commit: {result.complaint}", hint=hint)
        return result.stdout.decode().strip()


def _parents(plan: BranchPlan, commit: Commit) -> list[str]:
    """Of a merge. The sync branch comes first, so that its own history stays in line even after a fast-forward."""
    both = [str(plan.base), commit.merge] if commit.merge else []
    return both if plan.branch == plan.sync_branch else both[::-1]


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def _plain(text: str) -> str:
    return re.sub(r"[<>\x00-\x1f]", "", text).strip()
