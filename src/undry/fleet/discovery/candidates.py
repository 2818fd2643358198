"""From the caller's paths, `undry.yaml` or a scan to the candidates for an instance's roots."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from undry.fleet.discovery.documents import Documents, is_catalogued, is_definition
from undry.fleet.discovery.scan import Scan, is_within
from undry.fleet.execution.engine import Engine
from undry.golang.glob import GlobError, doublestar_glob
from undry.golang.yaml.reader import line_of
from undry.model.config.file import ChartRoot
from undry.model.objects import Object, Resource
from undry.model.problems import InputError, Origin, Problem, UndryError, did_you_mean
from undry.render.kustomize.kustomization import kustomization_names
from undry.sources.repo_view import RepoView
from undry.sources.tree import FolderTree, clean, join


class SourceRoot(NamedTuple):
    """A chart or kustomization that is applied from outside git. `source` lacks only its `repoURL`."""

    source: Object
    origin: Origin
    namespace: str = ""
    # The files whose definitions it changes. They are no roots even if it fails.
    changes: tuple[str, ...] = ()


@dataclass
class Candidates:
    definitions: list[Resource] = field(default_factory=list)
    sources: list[SourceRoot] = field(default_factory=list)
    catalogued: list[Resource] = field(default_factory=list)
    # All that was read for them, in which there may be typos.
    read: list[Resource] = field(default_factory=list)
    # Errors by the file that has them. They are void if a failed app takes that file, since it then reports for itself.
    unreadable: list[Problem] = field(default_factory=list)
    errors: list[Problem] = field(default_factory=list)
    # Whether they were found rather than named, so that only a walk can tell which are roots.
    discovered: bool = False

    def add(self, resources: Sequence[Resource]) -> None:
        self.read += resources
        self.definitions += [resource for resource in resources if is_definition(resource.value)]
        self.catalogued += [resource for resource in resources if is_catalogued(resource.value)]


class Nominator:
    def __init__(self, view: RepoView, engine: Engine, scan: Scan) -> None:
        self._view, self._scan, self._tree = view, scan, view.tree
        self._engine, self._documents = engine, engine.documents
        self.found = Candidates()

    def discover(self, folder: str = "") -> None:
        resources = [it for it in self._scan.resources if is_within(it.origin.file, folder)]
        self.found.definitions += [resource for resource in resources if is_definition(resource.value)]
        self.found.read += resources
        self.found.unreadable += [it for it in self._scan.unreadable if it.at and is_within(it.at.file, folder)]
        self.found.discovered = True
        changed: dict[str, list[str]] = {}
        for resource in resources:
            for overlay in self._scan.overlays_of(resource, folder) if is_definition(resource.value) else ():
                changed.setdefault(overlay, []).append(resource.origin.file)
        for overlay, files in sorted(changed.items()):
            self._add_source(overlay, kustomization_names(self._tree, overlay)[0], tuple(files))

    def add_named(self, written: str) -> None:
        """A PATH of the command line."""
        if written == "-":
            self.found.add(self._documents.of_standard_input())
            return
        file, inside = place_of(self._view, written)
        if inside is not None and self._tree.resolve(inside)[1]:
            self._add_path(inside)
        elif inside is not None and not self._view.is_working_tree:
            raise self._not_found(inside, f" at {self._view.commit[:7]}")
        elif file.is_dir():
            self._add_outside_folder(file, written)
        elif file.exists() or inside is None:
            self.found.add(self._documents.of_file(file, inside or written))
        else:
            raise self._not_found(inside)

    def add_configured(self, root: str | ChartRoot) -> None:
        try:
            if isinstance(root, ChartRoot):
                self.found.sources.append(SourceRoot(chart_source(root), self._in_config(root.chart), root.namespace))
                return
            pattern = clean(root)
            paths = doublestar_glob(pattern, self._tree.list_folder) if re.search(r"[*?\[{]", root) else []
            for path in paths or [pattern]:
                self._add_path(path)
        except GlobError as error:
            self.found.errors.append(Problem(f"bad root {root!r}: {error}", self._in_config(root), "correct it"))
        except UndryError as error:
            self.found.errors.append(error.problem.located(self._in_config(root)))

    def _add_path(self, path: str) -> None:
        real, entry = self._tree.resolve(path)
        if not entry:
            raise self._not_found(path)
        names = [*kustomization_names(self._tree, real), *({"Chart.yaml"} & self._tree.children(real).keys())]
        if names:
            self._add_source(real, names[0])
        elif entry.is_folder:
            self.discover(real)
        elif not (self._scan.part and real in self._scan.part.left_out):
            try:
                self.found.add(self._documents.of_entry(real, entry))
            except UndryError as error:
                self.found.errors.append(error.problem)

    def _add_source(self, folder: str, marker: str, changes: tuple[str, ...] = ()) -> None:
        source = {"path": folder or ".", "helm" if marker == "Chart.yaml" else "kustomize": {}}
        self.found.sources.append(SourceRoot(source, Origin(join(folder, marker)), changes=changes))

    def _add_outside_folder(self, folder: Path, written: str) -> None:
        scan = Scan(self._engine, FolderTree(folder.resolve(), f"outside {folder.resolve()}"))

        def there(origin: Origin | None) -> Origin:
            return Origin(str(Path(written, origin.file)), origin.line) if origin else Origin(written)

        self.found.add([Resource(resource.value, there(resource.origin)) for resource in scan.resources])
        self.found.errors += [replace(it, at=there(it.at)) for it in scan.unreadable]

    def _not_found(self, path: str, when: str = "") -> InputError:
        folder, _, name = path.rpartition("/")
        hint = did_you_mean(name, self._tree.children(folder)) or "check the path"
        return InputError(f"{path} does not exist{when}", hint=hint)

    def _in_config(self, root: object) -> Origin:
        name, text = self._view.config_file
        offset = text.find(str(root).encode())
        return Origin(name, text.count(b"\n", 0, offset) + 1 if offset >= 0 else line_of(text, ["roots"]))


def chart_source(root: ChartRoot) -> Object:
    helm = {"valueFiles": list(root.value_files), "releaseName": root.release_name, "valuesObject": root.values}
    return {"path": root.chart, "helm": helm}


def named_documents(view: RepoView, documents: Documents, paths: Sequence[str]) -> tuple[list[Resource], list[str]]:
    """Every resource in the PATHs that are files, and for each other PATH how the names of its files start."""
    resources, folders = [], []
    for written in dict.fromkeys(paths):
        file, inside = place_of(view, written)
        real, entry = view.tree.resolve(inside) if inside is not None else ("", None)
        if written == "-":
            resources += documents.of_standard_input()
        elif entry.is_folder if entry else file.is_dir():
            folders.append((real and f"{real}/") if entry else f"{Path(written)}/")
        else:
            resources += documents.of_text(real, entry.read()) if entry else documents.of_file(file, inside or written)
    return resources, folders


def place_of(view: RepoView, written: str) -> tuple[Path, str | None]:
    """A PATH on the disk, and in the repository if it is inside."""
    file, work_tree = view.services.options.directory / written, view.repository.work_tree
    # The last part stays unresolved: a symlink in the repository is followed there, not on the disk.
    place = file.resolve() if file.is_dir() else file.parent.resolve() / file.name
    return file, clean(str(place.relative_to(work_tree))) if work_tree and place.is_relative_to(work_tree) else None
