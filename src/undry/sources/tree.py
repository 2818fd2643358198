"""Read-only files whose ids stand for their content. Every source is read through a Tree, never from the checkout."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol

from undry.model.problems import InputError, MissingInputError

FOLDER, FILE, EXECUTABLE, LINK, SUBMODULE = 0o040000, 0o100644, 0o100755, 0o120000, 0o160000
_MAX_LINKS = 40


class Store(Protocol):
    def children(self, folder: "Entry") -> Mapping[str, "Entry"]:
        """Sorted by name."""

    def contents(self, files: Sequence["Entry"]) -> Iterator[bytes]: ...

    def preload(self, folder: "Entry") -> None:
        """Say that all folders below are about to be listed."""


class Entry(NamedTuple):
    mode: int
    id: str
    store: Store

    @property
    def is_folder(self) -> bool:
        return self.mode in (FOLDER, SUBMODULE)

    @property
    def is_file(self) -> bool:
        return self.mode in (FILE, EXECUTABLE)

    def read(self) -> bytes:
        return next(self.store.contents((self,)))


def read_all(files: Iterable[Entry]) -> Iterator[tuple[Entry, bytes]]:
    """Each distinct file with its content, in batches, which is much faster than one by one."""
    by_store: dict[Store, dict[str, Entry]] = {}
    for file in files:
        by_store.setdefault(file.store, {})[file.id] = file
    for store, batch in by_store.items():
        yield from zip(batch.values(), store.contents(list(batch.values())), strict=True)


class OutsideError(InputError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path!r} leads outside the repository", hint="keep paths and symlinks inside it")


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


@lru_cache(maxsize=8192)
def clean(path: str, start: str = "") -> str:
    """`path` from the folder `start`, with `.` and `..` removed as text. The root is the empty string."""
    joined = os.path.normpath(join(start, path).lstrip("/") or ".")
    if joined == ".." or joined.startswith("../"):
        raise OutsideError(path)
    return "" if joined == "." else joined


class Tree:
    """Paths are relative to the root, which is the empty string."""

    def __init__(self, root: Entry, open_submodule: Callable[["Tree", str, str], "Tree"] | None = None) -> None:
        self.root = root
        # Given this tree, a submodule's path and its commit.
        self.open_submodule = open_submodule
        self._listings: dict[str, Mapping[str, Entry]] = {}

    @property
    def id(self) -> str:
        return self.root.id

    def children(self, folder: str) -> Mapping[str, Entry]:
        """What a folder holds, or nothing. `folder` must be a real path, with no symlink in it."""
        if (listing := self._listings.get(folder)) is None:
            entry = self.lookup(folder)
            if entry and entry.mode == SUBMODULE:
                listing = self._submodule(folder, entry)
            else:
                listing = entry.store.children(entry) if entry and entry.mode == FOLDER else {}
            self._listings[folder] = listing
        return listing

    def lookup(self, path: str) -> Entry | None:
        """The entry at a clean path, following no symlink."""
        if not path:
            return self.root
        if path.count("/") > 256:
            raise InputError(f"the path {path[:60]!r}… is nested too deeply", hint="use fewer folders")
        folder, _, name = path.rpartition("/")
        return self.children(folder).get(name)

    def resolve(self, path: str, links: list[str] | None = None) -> tuple[str, Entry | None]:
        """The real path and its entry, as a file system would find them. The symlinks passed are added to `links`."""
        folder, _, name = path.rpartition("/")
        # Only real folders have a listing with entries, so this is the usual case: a plain path with no symlink.
        if (plain := self._listings.get(folder, {}).get(name)) and plain.mode != LINK and path[0] != "/":
            return path, plain
        real, pending, followed = "", path.split("/")[::-1], 0
        entry: Entry | None = self.root
        while pending:
            name = pending.pop()
            if name in ("", "."):
                continue
            if name == "..":
                if not real:
                    raise OutsideError(path)
                real = real.rpartition("/")[0]
                entry = entry and self.lookup(real)
                continue
            entry = entry and self.children(real).get(name)
            if not entry or entry.mode != LINK:
                real = join(real, name)
                continue
            target, followed = os.fsdecode(entry.read()), followed + 1
            if target.startswith("/"):
                raise OutsideError(path)
            if followed > _MAX_LINKS:
                raise InputError(f"the symlink {path!r} leads in a circle", hint="point it at a file or folder")
            if links is not None:
                links.append(join(real, name))
            pending += target.split("/")[::-1]
            entry = self.lookup(real)
        return real, entry

    def read(self, path: str) -> bytes | None:
        """A file's content, following symlinks, or None if there is no such file."""
        entry = self.resolve(path)[1]
        return entry.read() if entry and entry.is_file else None

    def list_folder(self, path: str) -> list[tuple[str, bool]] | None:
        """Names and whether each is a folder, following symlinks: what `doublestar_glob` asks for."""
        real, entry = self.resolve(path)
        if not entry or not entry.is_folder:
            return None
        targets = ((name, self.resolve(join(real, name))[1]) for name in self.children(real))
        return [(name, bool(target and target.is_folder)) for name, target in targets]

    def walk(self, folder: str = "", *, submodules: bool = True) -> Iterator[tuple[str, Entry]]:
        """Everything below a real path, folders included, in sorted depth-first order. Symlinks are not followed."""
        if top := self.lookup(folder):
            top.store.preload(top)
        stack = [(folder, iter(self.children(folder).items()))]
        while stack:
            parent, items = stack[-1]
            for name, entry in items:
                path = join(parent, name)
                yield path, entry
                if entry.mode == FOLDER or (submodules and entry.mode == SUBMODULE):
                    stack.append((path, iter(self.children(path).items())))
                    break
            else:
                stack.pop()

    def _submodule(self, path: str, entry: Entry) -> Mapping[str, Entry]:
        # Argo CD updates submodules only where this file exists, and leaves an empty folder otherwise.
        if ".gitmodules" not in self.children(""):
            return {}
        if not self.open_submodule:
            raise MissingInputError(f"the submodule {path!r} is not at hand", hint="run `git submodule update --init`")
        inner = self.open_submodule(self, path, entry.id)
        for inner_path, inner_entry in inner.walk(submodules=False):
            if inner_entry.mode == SUBMODULE:
                self._listings[join(path, inner_path)] = inner.children(inner_path)
        return inner.children("")


class FolderTree(Tree):
    """A folder that never changes, such as an unpacked chart. `digest` must stand for all of its content."""

    def __init__(self, folder: Path, digest: str) -> None:
        super().__init__(Entry(FOLDER, f"{digest}:", _FolderStore(folder, len(digest) + 1)))


def file_entry(digest: str, read: Callable[[], bytes]) -> Entry:
    """A file that is in no tree, such as a download."""
    return Entry(FILE, digest, _FileStore(read))


class _FileStore:
    def __init__(self, read: Callable[[], bytes]) -> None:
        self._read = read

    def children(self, folder: Entry) -> Mapping[str, Entry]:
        return {}

    def contents(self, files: Sequence[Entry]) -> Iterator[bytes]:
        return (self._read() for _ in files)

    def preload(self, folder: Entry) -> None:
        pass


class _FolderStore:
    def __init__(self, folder: Path, id_prefix_length: int) -> None:
        self._folder, self._skip = folder, id_prefix_length

    def children(self, folder: Entry) -> Mapping[str, Entry]:
        found = {}
        for path in sorted(self._path(folder).iterdir()):
            bits = path.lstat().st_mode
            file_mode = EXECUTABLE if bits & stat.S_IXUSR else FILE
            mode = {stat.S_IFDIR: FOLDER, stat.S_IFLNK: LINK, stat.S_IFREG: file_mode}.get(stat.S_IFMT(bits))
            if mode:
                found[path.name] = Entry(mode, f"{folder.id}/{path.name}", self)
        return found

    def contents(self, files: Sequence[Entry]) -> Iterator[bytes]:
        for file in files:
            yield os.fsencode(self._path(file).readlink()) if file.mode == LINK else self._path(file).read_bytes()

    def preload(self, folder: Entry) -> None:
        pass

    def _path(self, entry: Entry) -> Path:
        return self._folder / entry.id[self._skip :].lstrip("/")
