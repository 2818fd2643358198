"""The files that judge a change: schemas and policies.

Inside the repository they are read from the judging revision, so that a change cannot loosen its own checks.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from undry.check.schemas.supplied import File
from undry.model.config.file import CONFIG_FILE
from undry.model.problems import InputError, Origin
from undry.render.sandbox.closure import Closure
from undry.render.sandbox.files import Files
from undry.sources.repo_view import RepoView
from undry.sources.tree import clean

# A string comes from undry.yaml and starts at the repository's root. A Path is the caller's.
Location = str | Path


class JudgingFiles:
    def __init__(self, view: RepoView, *, is_base: bool) -> None:
        self._view, self._is_base = view, is_base
        self._copies: list[Path] = []
        self.notes: set[str] = set()

    def read(self, location: Location) -> Iterator[File]:
        """A file, or all files below a folder."""
        place, tree = self._find(location), self._view.tree
        if isinstance(place, Path):
            files = sorted(place.rglob("*")) if place.is_dir() else [place]
            yield from ((str(file), file.read_bytes) for file in files if file.is_file())
            return
        real, top = tree.resolve(place)
        for path in [path for path, _ in tree.walk(real)] if top and top.is_folder else [real]:
            if (entry := tree.resolve(path)[1]) and entry.is_file:
                yield path, entry.read

    def copy(self, location: Location) -> Path:
        """Where a program can read it."""
        place = self._find(location)
        if isinstance(place, Path):
            return place
        services = self._view.services
        root, closure = Path(tempfile.mkdtemp(dir=services.scratch)), Closure(Files(services), self._view.tree)
        real, _ = closure.add(place)
        closure.export(root)
        self._copies.append(root)
        return root / real

    def with_original_paths(self, text: str) -> str:
        for root in self._copies:
            text = text.replace(f"{root}/", "")
        return text

    def _find(self, location: Location) -> Location:
        """A path in the judging tree, or else on disk."""
        view = self._view
        if isinstance(location, str):
            if view.tree.resolve(clean(location))[1]:
                return clean(location)
            raise InputError(f"check: {location!r} does not exist", at=Origin(CONFIG_FILE), hint="correct the path")
        on_disk, root = (view.services.options.directory / location).absolute(), view.repository.work_tree
        # Not resolved first: a change could turn the path into a symlink to other files.
        spellings = (on_disk, view.services.options.directory.resolve() / location, on_disk.resolve())
        inside = next((it.relative_to(root).as_posix() for it in spellings if _is_below(it, root) and root), None)
        if inside is not None and view.tree.resolve(clean(inside))[1]:
            return clean(inside)
        if not on_disk.exists():
            raise InputError(f"{location} does not exist", hint="correct the path")
        if inside is not None and self._is_base:
            self.notes.add(f"{location} is not in the base revision, so it was read from the checkout")
        return on_disk


def _is_below(path: Path, root: Path | None) -> bool:
    return root is not None and path.is_relative_to(root) and ".." not in path.parts
