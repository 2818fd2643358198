"""The git note that says which dry commit a hydrated commit stands for."""

from collections.abc import Iterator, Mapping
from typing import Annotated

import msgspec

NOTES_REF = "refs/notes/hydrator.metadata"
NOTE_VERSION = 1

Sha = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{40}\Z")]


class Exceptions(msgspec.Struct, frozen=True):
    """Paths that stand for another dry commit than the note's, listed under that commit."""

    version: int
    paths: dict[Sha, list[str]]


class Note(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    """Argo CD's note. `undry` is present only while the branch's paths disagree, and other readers ignore it."""

    dry_sha: Sha
    undry: Exceptions | None = None

    def dry_shas(self) -> dict[str, str]:
        """The dry commit of each path that does not stand for `dry_sha`."""
        listed = self.undry.paths if self.undry and self.undry.version == NOTE_VERSION else {}
        return {path: sha for sha, paths in listed.items() for path in paths}

    def encode(self) -> bytes:
        return msgspec.json.encode(self) + b"\n"


def make_note(dry_sha: str, by_path: Mapping[str, str]) -> Note:
    others: dict[str, list[str]] = {}
    for path, sha in sorted(by_path.items()):
        if sha and sha != dry_sha:
            others.setdefault(sha, []).append(path)
    return Note(dry_sha, Exceptions(NOTE_VERSION, others) if others else None)


def parse_note(content: bytes | None) -> Note | None:
    """A note that cannot be read counts as absent, so that the next hydration repairs it."""
    try:
        return msgspec.json.decode(content or b"", type=Note)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return None


def note_paths(commit: str) -> Iterator[str]:
    """Where a notes tree may keep the note of a commit. Git adds folder levels as the tree grows."""
    for levels in range(4):
        yield "".join(f"{commit[2 * i : 2 * i + 2]}/" for i in range(levels)) + commit[2 * levels :]
