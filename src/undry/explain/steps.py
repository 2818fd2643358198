"""The steps between a line of a file and an app's objects. Each can run again with edited inputs.

An input that is a field of a resource leads on to the step that supplies that resource.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import msgspec

from undry.compile.compiled import Compiled
from undry.explain.inputs import Edit, InDocument, Input, Rank, as_text, edited_documents, edited_files, scalars
from undry.explain.source_files import file_input, source_inputs
from undry.explain.trials import Trials
from undry.fleet.app import App, define_app
from undry.fleet.discovery.candidates import chart_source
from undry.fleet.fleet import AppSet
from undry.fleet.lines import BAD_INPUT
from undry.model.config.file import CONFIG_FILE, ChartRoot
from undry.model.lock import LOCK_FILE
from undry.model.objects import Object, Resource, identify, same_data
from undry.model.resources.additions import is_application_values
from undry.model.resources.application import parse_application
from undry.model.resources.cluster import is_cluster_secret
from undry.model.resources.source import Helm
from undry.model.typed import FieldPath
from undry.sources.context import InstanceContext
from undry.sources.edits import Edits
from undry.sources.tree import Tree

# Where the texts of `substitute` travel between two steps.
_SUBSTITUTIONS = "substitutions"
_IDENTITY_FIELDS = {("metadata", "name"), ("destination", "namespace"), ("helm", "releaseName"), ("helm", "namespace")}
_OPTION_BLOCKS = {"helm", "kustomize", "directory", _SUBSTITUTIONS}


class Step(ABC):
    # Whether one of its inputs can override another.
    merges = True

    def __init__(self, trials: Trials, context: InstanceContext, documents: Sequence[Object] = ()) -> None:
        self.trials, self.context, self.documents = trials, context, documents
        self._outputs: dict[tuple[Edit, ...], list[Object] | None] = {}

    @property
    @abstractmethod
    def inputs(self) -> list[Input]: ...

    @abstractmethod
    def produce(self, documents: list[Object], files: Edits) -> list[Object] | None: ...

    def supplier(self, position: int) -> "Step | None":
        """The step whose output holds `documents[position]`."""
        return None

    def run(self, edits: Sequence[Edit] = ()) -> list[Object] | None:
        """None if it fails."""
        if (key := tuple(edits)) not in self._outputs:
            try:
                files = edited_files(edits, self.context.services.limits)
                self._outputs[key] = self.produce(edited_documents(self.documents, edits), files)
            except BAD_INPUT:
                self._outputs[key] = None
        return self._outputs[key]

    def fields(self, position: int) -> Iterator[tuple[InDocument, str]]:
        for path, value in scalars(self.documents[position]):
            yield InDocument(position, path), as_text(value)


class FileStep(Step):
    """Reading the resources of one file."""

    merges = False

    def __init__(self, trials: Trials, context: InstanceContext, path: str) -> None:
        super().__init__(trials, context)
        self._path = path

    @cached_property
    def inputs(self) -> list[Input]:
        return file_input(self.context.view.tree, self._path, Rank.VALUES)

    def produce(self, documents: list[Object], files: Edits) -> list[Object] | None:
        text = files.tree(self.context.view.tree).read(self._path) or b""
        return [resource.value for resource in self.trials.engine.documents.of_text(self._path, text)]


class RenderStep(Step):
    """Running an app's sources."""

    def __init__(self, trials: Trials, app: App, *, compiles_children: bool = False) -> None:
        super().__init__(trials, app.context, [_for_render(app)])
        self.app, self._compiles_children = app, compiles_children
        self._sources = trials.fleet.engine.plan(app).sources

    @property
    def runs_code(self) -> bool:
        """Such a source gets no edits, since nobody has agreed to run a program that undry changed."""
        return any(source.plan.opaque for source in self._sources)

    @cached_property
    def inputs(self) -> list[Input]:
        if self.runs_code:
            return []
        files = {it.place: it for source in self._sources for it in source_inputs(source)}
        return [*files.values(), *filter(None, (_option(place, text) for place, text in self.fields(0)))]

    def produce(self, documents: list[Object], files: Edits) -> list[Object] | None:
        [document], app = documents, self.app
        for source in self._sources:
            # A schema would refuse most edits, and it never changes the output.
            if source.type == "helm" and self.context.tool("helm").numbers >= (3, 16):
                document = _without_validation(document, source.request.place)
        substitutions = dict(zip(app.compiled.substitutions, document[_SUBSTITUTIONS], strict=True))
        stock = {key: value for key, value in document.items() if key != _SUBSTITUTIONS}
        compiled = Compiled(stock, stock, sensitive=app.compiled.sensitive, substitutions=substitutions)
        context = self.trials.context(app.context, files)
        trial = replace(app, context=context, compiled=compiled, application=parse_application(stock), walked=True)
        engine = self.trials.engine
        output = (engine.render if self._compiles_children else engine.render_as_written)(trial, "a trial edit")
        return None if output.problem else output.objects

    def supplier(self, position: int) -> Step | None:
        app = self.app
        has_additions = app.compiled.substitutions or not same_data(app.compiled.plain, app.written)
        return CompileStep(self.trials, app) if has_additions else definer(self.trials, app)


class CompileStep(Step):
    """Resolving an Application's lookups and shared values."""

    def __init__(self, trials: Trials, app: App) -> None:
        self._app = app
        self._shared = [it for it in app.context.catalog.resources if is_application_values(it.value)]
        super().__init__(trials, app.context, [app.written, *(it.value for it in self._shared)])

    @cached_property
    def inputs(self) -> list[Input]:
        own = [Input(place, text, Rank.APPLICATION) for place, text in self.fields(0)]
        shared = (field for position in range(1, len(self.documents)) for field in self.fields(position))
        values = [Input(place, text, Rank.VALUES) for place, text in shared if place.path[:1] == ("spec",)]
        return [*own, *values, *file_input(self.context.view.tree, LOCK_FILE, Rank.VALUES)]

    def produce(self, documents: list[Object], files: Edits) -> list[Object] | None:
        context = self.trials.context(self.context, files, dict(zip(map(id, self._shared), documents[1:], strict=True)))
        app = define_app(Resource(documents[0], self._app.origin), context)
        return None if app.definition_problem else [_for_render(app)]

    def supplier(self, position: int) -> Step | None:
        if not position:
            return definer(self.trials, self._app)
        return _catalog_supplier(self.trials, self.context, self._shared[position - 1])


class ExpandStep(Step):
    """Expanding an ApplicationSet."""

    def __init__(self, trials: Trials, application_set: AppSet) -> None:
        context, self._set = trials.fleet.contexts[application_set.instance], application_set
        self._clusters = [it for it in context.catalog.resources if is_cluster_secret(it.value)]
        super().__init__(trials, context, [application_set.resource.value, *(it.value for it in self._clusters)])

    @cached_property
    def inputs(self) -> list[Input]:
        own_tree, reads = self.context.view.tree, _Reads()
        self.produce(list(self.documents), reads)
        paths = reads.paths | {(own_tree.id, path): own_tree for path in (CONFIG_FILE, LOCK_FILE)}
        found = []
        for (root, path), tree in paths.items():
            found += file_input(tree, path, Rank.VALUES, "" if root == own_tree.id else "another repository or branch")
        for place, text in (field for position in range(len(self.documents)) for field in self.fields(position)):
            is_template = not place.position and place.path[:2] != ("spec", "generators")
            found.append(Input(place, text, Rank.TEMPLATE if is_template else Rank.VALUES))
        return found

    def produce(self, documents: list[Object], files: Edits) -> list[Object] | None:
        from undry.appset import expand

        clusters = dict(zip(map(id, self._clusters), documents[1:], strict=True))
        context = self.trials.context(self.context, files, clusters)
        expansion = expand(Resource(documents[0], self._set.resource.origin), context)
        return [generated.document for generated in expansion.applications]

    def supplier(self, position: int) -> Step | None:
        if position:
            return _catalog_supplier(self.trials, self.context, self._clusters[position - 1])
        fleet, resource = self.trials.fleet, self._set.resource
        parent = (
            fleet.by_id[self._set.parent] if self._set.parent else fleet.source_root_of(self._set.instance, resource)
        )
        return step_for(self.trials, self.context, resource, parent)


class ChartRootStep(Step):
    """Reading a chart root of undry.yaml."""

    merges = False

    def __init__(self, trials: Trials, app: App, position: int) -> None:
        super().__init__(trials, app.context)
        self._app, self._position = app, position

    @cached_property
    def inputs(self) -> list[Input]:
        return file_input(self.context.view.tree, CONFIG_FILE, Rank.VALUES)

    def produce(self, documents: list[Object], files: Edits) -> list[Object] | None:
        root = self.trials.context(self.context, files, {}).instance.roots[self._position]
        assert isinstance(root, ChartRoot)
        written, namespace = self._app.written, root.namespace or self.context.catalog.namespace
        sources = [written["spec"]["sources"][0] | chart_source(root)]
        return [written | {"spec": {"sources": sources, "destination": {"namespace": namespace}}}]


def definer(trials: Trials, app: App) -> Step | None:
    """The step whose output holds an app's Application."""
    fleet, resource = trials.fleet, Resource(app.written, app.origin)
    if app.application_set and (found := fleet.find_set(app.id.instance, app.application_set)):
        return ExpandStep(trials, found)
    if any(app is root.app for root in fleet.source_roots):
        source = app.written["spec"]["sources"][0]
        for position, root in enumerate(app.context.instance.roots):
            if isinstance(root, ChartRoot) and source | chart_source(root) == source:
                return ChartRootStep(trials, app, position)
        return None
    parent = fleet.by_id[app.parent] if app.parent else fleet.source_root_of(app.id.instance, resource)
    return step_for(trials, app.context, resource, parent)


def step_for(trials: Trials, context: InstanceContext, resource: Resource, app: App | None) -> Step:
    """For a resource that `app` renders, or that stands in a file if there is no app."""
    if app:
        sources = trials.fleet.engine.plan(app).sources
        is_copied = all(it.type == "directory" and it.request.snapshot.tree is context.view.tree for it in sources)
        if not (is_copied and resource.origin.line) or app.compiled.substitutions:
            return RenderStep(trials, app)
    return FileStep(trials, context, resource.origin.file)


def _catalog_supplier(trials: Trials, context: InstanceContext, resource: Resource) -> Step:
    fleet, name = trials.fleet, identify(resource.value)
    for app in (*fleet.apps, *(root.app for root in fleet.source_roots)):
        if app.walked and app.id.instance == context.instance.name:
            objects = fleet.engine.render_as_written(app, "it may hold a cluster or shared values").objects
            if name in map(identify, objects):
                return step_for(trials, context, resource, app)
    return step_for(trials, context, resource, None)


def _for_render(app: App) -> Object:
    return app.compiled.plain | {_SUBSTITUTIONS: list(app.compiled.substitutions.values())}


def _option(place: InDocument, text: str) -> Input | None:
    """None for a field of an Application that no source sees."""
    path = place.path
    if path[-2:] in _IDENTITY_FIELDS and "valuesObject" not in path and len(path) <= 5:
        return Input(place, text, Rank.IDENTITY)
    if not _OPTION_BLOCKS.isdisjoint(path[:4]) and path[0] != "metadata" and path != (_SUBSTITUTIONS,):
        is_name = "valueFiles" in path[:5] or ("parameters" in path[:5] and path[-1] != "value")
        return Input(place, text, Rank.APPLICATION + ("parameters" in path[:5]) * 2, is_read=not is_name)
    # These reach a source only through the build environment.
    is_variable = path == ("spec", "project") or path[-1] in ("repoURL", "path", "targetRevision")
    return Input(place, text, Rank.IDENTITY, is_read=False) if is_variable else None


def _without_validation(value: Object, place: FieldPath) -> Object:
    if not place:
        return value | {"helm": (value.get("helm") or {}) | msgspec.to_builtins(Helm(skip_schema_validation=True))}
    copy = value.copy()
    copy[place[0]] = _without_validation(value[place[0]], place[1:])  # type: ignore[index]
    return copy


class _Reads(Edits):
    """Edits nothing, and notes which files are read."""

    def __init__(self) -> None:
        super().__init__()
        self.paths: dict[tuple[str, str], Tree] = {}

    def tree(self, tree: Tree) -> Tree:
        paths = self.paths

        class Watched(Tree):
            def read(self, path: str) -> bytes | None:
                paths[tree.id, path] = tree
                return tree.read(path)

        return Watched(tree.root, tree.open_submodule)
