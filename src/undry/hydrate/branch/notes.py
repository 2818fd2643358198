"""The git note that says which dry commit a hydrated commit stands for."""

from collections.abc import Iterator, Mapping

import msgspec

from undry.hydrate.branch.index import Entry
from undry.hydrate.branch.paths import Sha

NOTES_REF = "refs/notes/hydrator.metadata"
NOTE_VERSION = 1


class Waiting(msgspec.Struct, frozen=True, rename="camel"):
    """What a held app would have on the branch without its hold."""

    entry: Entry
    dry_sha: Sha
    files: dict[str, tuple[bool, bytes]]
    """By name: whether it is executable, and its content."""


class Extras(msgspec.Struct, frozen=True, omit_defaults=True):
    version: int
    paths: dict[Sha, list[str]]
    """Paths that stand for another dry commit than the note's, listed under that commit."""
    waiting: dict[str, Waiting] = {}
    repositories: tuple[str, ...] = ()
    """The other repositories that the dry one is hydrated to, so that none is forgotten with its last app."""


class Note(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    """Argo CD's note. `undry` is present only while there is more to say, and other readers ignore it."""

    dry_sha: Sha
    undry: Extras | None = None

    def dry_shas(self) -> dict[str, str]:
        """The dry commit of each path that does not stand for `dry_sha`."""
        listed = self.undry.paths if self.undry and self.undry.version == NOTE_VERSION else {}
        return {path: sha for sha, paths in listed.items() for path in paths}

    def without_waiting(self) -> "Note":
        return with_extras(self, {}, self.undry.repositories if self.undry else ())

    def encode(self) -> bytes:
        return msgspec.json.encode(self, order="deterministic") + b"\n"


def make_note(dry_sha: str, by_path: Mapping[str, str]) -> Note:
    others: dict[str, list[str]] = {}
    for path, sha in sorted(by_path.items()):
        if sha and sha != dry_sha:
            others.setdefault(sha, []).append(path)
    return Note(dry_sha, Extras(NOTE_VERSION, others) if others else None)


def with_extras(note: Note, waiting: Mapping[str, Waiting], repositories: tuple[str, ...]) -> Note:
    paths = note.undry.paths if note.undry else {}
    extras = Extras(NOTE_VERSION, paths, dict(waiting), repositories)
    return Note(note.dry_sha, extras if paths or waiting or repositories else None)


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
