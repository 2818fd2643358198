"""Which apps can depend on a file or folder.

An app does if its render reads the file, or if the file goes into its Application or into one of its ancestors'.
"""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import msgspec

from undry.explain.inputs import Edit, InFile, Rank
from undry.explain.matches import mutations, settings_in
from undry.explain.source_files import closure_files, closure_inputs, named_value_files
from undry.explain.steps import RenderStep
from undry.explain.trials import Trials
from undry.fleet.app import App
from undry.fleet.discovery.scan import is_within
from undry.fleet.fleet import AppSet, Fleet
from undry.fleet.lines import BAD_INPUT
from undry.model.config.file import CONFIG_FILE
from undry.model.lock import LOCK_FILE
from undry.model.objects import Object, Resource, identify, same_data
from undry.model.resources.additions import is_application_values
from undry.model.resources.application import AppId
from undry.model.resources.source import Helm
from undry.model.settings.argocd_cm import holds_settings
from undry.render.application import SourcePlan
from undry.render.kustomize.kustomization import KUSTOMIZATION_FILES
from undry.render.overrides import override_files
from undry.sources.edits import Edits
from undry.sources.tree import OutsideError, clean

# A resource's kind and name. A child may get its namespace only after its parent has rendered it.
_Name = tuple[str, str]
_CHART_FILES = ("Chart.yaml", "Chart.lock", "values.yaml", "values.schema.json", ".helmignore", "requirements.")


@dataclass
class Users:
    apps: set[AppId] = field(default_factory=set)
    # Those whose sources cannot be resolved, so that what they read is not known.
    unknown: list[AppId] = field(default_factory=list)


def users_of(fleet: Fleet, paths: Iterable[str]) -> Users:
    """`paths` are clean paths in the repository."""
    return _Finder(fleet, list(paths)).find()


class _Finder:
    def __init__(self, fleet: Fleet, paths: list[str]) -> None:
        self._fleet, self._paths, self._trials = fleet, paths, Trials(fleet)
        # By app, the objects of its output that the paths can change. None stands for all.
        self._changed: dict[App, set[_Name] | None] = {}

    def find(self) -> Users:
        fleet, users = self._fleet, Users()
        if self._holds(CONFIG_FILE):
            return Users(set(fleet.by_id))
        for app in (*(root.app for root in fleet.source_roots), *fleet.apps):
            self._look_at_sources(app, users)
        redefined: set[App] = set()
        for instance, context in fleet.contexts.items():
            catalog = [it for it in context.catalog.resources if self._is_changed(it, instance)]
            has_settings = any(holds_settings(it.value) for it in catalog)
            has_settings |= any(self._holds(path.removeprefix("./")) for path in context.instance.settings)
            shared = [identify(it.value).name for it in catalog if is_application_values(it.value)]
            own = (app for app in fleet.apps if app.id.instance == instance)
            redefined.update(app for app in own if has_settings or _refers_to(app, shared))
            for application_set in (it for it in fleet.sets if it.instance == instance):
                redefined.update(self._regenerated(application_set, catalog))
        # Parents come first.
        for app in fleet.apps:
            parent = fleet.by_id[app.parent] if app.parent else None
            is_made = not app.generated and self._is_redefined(
                app.id.instance, Resource(app.written, app.origin), parent
            )
            if is_made or parent in redefined or any(self._holds(it.file) for it in fleet.duplicates.get(app.id, ())):
                redefined.add(app)
        users.apps.update(app.id for app in fleet.apps if app in redefined or app in self._changed)
        users.unknown = [app for app in users.unknown if app not in users.apps]
        return users

    def _holds(self, path: str) -> bool:
        return any(path == wanted or is_within(path, wanted) for wanted in self._paths)

    def _look_at_sources(self, app: App, users: Users) -> None:
        plan = self._fleet.engine.plan(app)
        if not plan.sources:
            if any(self._holds(path) or any(is_within(it, path) for it in self._paths) for path in _named_paths(app)):
                self._changed[app] = None
            else:
                users.unknown.append(app.id)
            return
        is_pinned = self._holds(LOCK_FILE) and (plan.pins or app.compiled.pins)
        if is_pinned or any(self._holds(path) for source in plan.sources for path in _option_files(source)):
            self._changed[app] = None
        elif any(read := [self._read_by(source) for source in plan.sources]):
            self._changed[app] = self._changed_objects(app, list(zip(plan.sources, read, strict=True)))

    def _read_by(self, source: SourcePlan) -> list[str]:
        closure = source.plan.inputs[0]
        if closure.tree.id != self._fleet.view.tree.id:
            return []
        if not any(self._holds(top) or any(is_within(it, top) for it in self._paths) for top in closure.entries):
            return []
        files = [path for path in {**closure_files(closure), **closure.entries} if self._holds(path)]
        # A chart's folder often holds the value files of other apps, which only `.Files` could read.
        if source.type == "helm" and ".Files" not in _templates(source):
            return [path for path in files if _is_part_of_chart(path)]
        return files

    def _changed_objects(self, app: App, read: list[tuple[SourcePlan, list[str]]]) -> set[_Name] | None:
        """A file that is one child's own is emptied, and then scrambled, to see whose it is."""
        if not app.walked or any(_is_shared(source, path) for source, paths in read for path in paths):
            return None
        step, files = RenderStep(self._trials, app), {path for _, paths in read for path in paths}
        own = self._fleet.view.tree.id
        inputs = [
            it for it in step.inputs if isinstance(it.place, InFile) and it.place.root == own and it.name in files
        ]
        is_data = all(source.type == "helm" for source, _ in read)
        settings = (match for it in inputs if is_data and it.rank != Rank.TEMPLATE for match in settings_in(it))
        scrambled = [next(mutations(match, 701)).edit for match in settings]
        before = self._fleet.engine.render_as_written(app, "its children may use the path").objects
        changed: set[_Name] = set()
        for edits in filter(None, ([Edit(it, 0, len(it.text), "") for it in inputs], scrambled)):
            if (after := step.run(edits)) is None:
                return None
            kept = {identify(obj): obj for obj in after}
            changed.update(_name(obj) for obj in before if not same_data(obj, kept.get(identify(obj))))
        return changed

    def _is_redefined(self, instance: str, resource: Resource, parent: App | None) -> bool:
        maker = parent or self._fleet.source_root_of(instance, resource)
        if maker is None:
            return self._holds(resource.origin.file)
        changed = self._changed.get(maker, set())
        return changed is None or _name(resource.value) in changed

    def _is_changed(self, resource: Resource, instance: str) -> bool:
        """For a resource of the catalog."""
        for app, changed in self._changed.items():
            if app.walked and app.id.instance == instance:
                objects = self._fleet.engine.render_as_written(app, "it may hold settings").objects
                if _name(resource.value) in (map(_name, objects) if changed is None else changed):
                    return True
        return self._holds(resource.origin.file)

    def _regenerated(self, application_set: AppSet, catalog: list[Resource]) -> Iterator[App]:
        """The apps of a set that differ once the paths, and the resources that they make, are taken away."""
        from undry.appset import expand

        fleet, after = self._fleet, {}
        parent = fleet.by_id[application_set.parent] if application_set.parent else None
        if not self._is_redefined(application_set.instance, application_set.resource, parent):
            files = Edits({(fleet.view.tree.id, path): None for path in self._paths})
            with contextlib.suppress(*BAD_INPUT):
                context = fleet.contexts[application_set.instance]
                context = self._trials.context(context, files, dict.fromkeys(map(id, catalog)))
                after = {_name(it.document): it for it in expand(application_set.resource, context).applications}
        for app in fleet.apps:
            is_member = (app.id.instance, app.application_set) == (application_set.instance, application_set.id)
            if is_member and app.generated != after.get(_name(app.written)):
                yield app


def _name(obj: Object) -> _Name:
    found = identify(obj)
    return found.kind, found.name


def _refers_to(app: App, shared: list[str]) -> bool:
    written = msgspec.json.encode(app.written).decode() if shared else ""
    return "valuesRef" in written and any(name in written for name in shared)


def _option_files(source: SourcePlan) -> Iterator[str]:
    """The files of this revision that its Application names, or that override its Application."""
    request = source.request
    own = request.context.view.tree.id
    yield from (file.path for file in named_value_files(source) if file.snapshot and file.snapshot.tree.id == own)
    yield from override_files(request) if request.snapshot.tree.id == own else ()


def _named_paths(app: App) -> Iterator[str]:
    """For an app that cannot be planned: what its Application names in this repository."""
    view, sources = app.context.view, app.application.sources
    refs = {f"${source.ref}" for source in sources if view.is_own(source.repo_url)}
    for source in sources:
        is_own = bool(source.path) and view.is_own(source.repo_url)
        for written in ("", *(source.helm or Helm()).value_files):
            ref, _, rest = written.partition("/")
            with contextlib.suppress(OutsideError):
                if ref in refs or is_own:
                    yield clean(rest) if ref in refs or (not ref and rest) else clean(written, source.path)


def _templates(source: SourcePlan) -> str:
    def read() -> str:
        return "\n".join(it.text for it in closure_inputs(source) if it.rank == Rank.TEMPLATE)

    return source.request.files.once(("chart templates", source.plan.inputs[0].ids()), read)


def _is_part_of_chart(path: str) -> bool:
    *folders, name = path.split("/")
    return name.startswith(_CHART_FILES) or name.endswith(".tgz") or not {"templates", "crds"}.isdisjoint(folders)


def _is_shared(source: SourcePlan, path: str) -> bool:
    """Whether an edit to a file could reach any object of a source, whatever the file holds now."""
    name = path.rpartition("/")[2]
    if source.type != "helm":
        is_manifest = path in source.plan.manifests and name not in KUSTOMIZATION_FILES
        return source.plan.opaque or not is_manifest
    if "templates" in path.split("/")[:-1]:
        return name.startswith("_")
    inside = path.removeprefix(source.request.folder).lstrip("/")
    return _is_part_of_chart(path) or f'"{inside}"' in _templates(source)
