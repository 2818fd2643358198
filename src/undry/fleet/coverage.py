"""How complete a Fleet is, and so whether an app that it lacks is gone or only out of sight."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from undry.fleet.app import App, SetId
from undry.fleet.discovery.mistakes import lost_documents
from undry.fleet.fleet import AppSet, Fleet
from undry.fleet.lines import locate
from undry.model.objects import same_data, text_at
from undry.model.problems import Code, Origin, Problem, UndryError
from undry.model.resources.application import AppId
from undry.model.resources.application_lint import is_valid_name, likely_mistakes
from undry.model.typed import FieldError
from undry.sources.git.lfs import is_pointer
from undry.sources.memo import Memo

# Fields of an Application that have no bearing on what it renders, or on where that goes.
_HARMLESS = ("syncPolicy", "ignoreDifferences", "info")


class Lineage(NamedTuple):
    """Where an app came from when it was last seen: in another revision, or by a branch's index."""

    # The sets and apps that produced it, nearest first.
    producers: tuple[AppId | SetId, ...] = ()
    # The file that defined the topmost of these, or else the app.
    root_file: str = ""
    # The file that defined the app, or the ApplicationSet that made it.
    file: str = ""
    # The names of the `--clusters` files that held the clusters which it was generated for.
    clusters: tuple[str, ...] = ()


@dataclass(frozen=True)
class Present:
    app: App


@dataclass(frozen=True)
class Gone:
    """What defined the app was read without fault, and no longer yields it."""


@dataclass(frozen=True)
class Unknown:
    cause: Problem


def lineage_of(app: App, fleet: Fleet) -> Lineage:
    producers = list(fleet.lineage(app))
    top = producers[-1] if producers else app
    origin = top.origin if isinstance(top, App) else top.resource.origin
    # What a chart or a kustomization makes has no line, and their failures are never quiet.
    is_file = origin.line and fleet.view.tree.lookup(origin.file)
    generated = (it for it in (app, *producers) if isinstance(it, App) and it.generated)
    clusters = tuple(sorted({name for it in generated for name in _cluster_files(it)}))
    file = app.origin.file if fleet.view.tree.lookup(app.origin.file) else ""
    return Lineage(tuple(it.id for it in producers), origin.file if is_file else "", file, clusters)


def _cluster_files(app: App) -> Iterator[str]:
    """An app may be made for a cluster that it does not deploy to."""
    assert app.generated
    parameters = app.generated.parameters
    for cluster in app.context.catalog.clusters:
        is_named = cluster.server == text_at(parameters, "server") or "clusters" in parameters
        if cluster.given_in and is_named:
            yield cluster.given_in


class Coverage:
    def __init__(self, fleet: Fleet, other: Fleet | None = None) -> None:
        """With `other`, a failure that both revisions share, with the same inputs, hides nothing that `other` has."""
        self._fleet, self._other, self._engine = fleet, other, fleet.engine
        self._rendered: Memo[Problem | None] = Memo()
        self._read: Memo[Problem | None] = Memo()

    @property
    def sees_all_apps(self) -> bool:
        """`--app` and `-l` narrow what is shown, but unlike the others they leave every app in the fleet."""
        options = self._fleet.services.options
        return not self._fleet.paths and not options.instance and options.recurse

    @property
    def is_narrowed(self) -> bool:
        options = self._fleet.services.options
        return bool(options.apps or options.selector) or not self.sees_all_apps

    @cached_property
    def failed_parents(self) -> dict[App, Problem]:
        """The failed apps that may have children. One that only `--no-skip` has rendered must change no answer."""
        engine = self._engine
        failed = ((app, problem) for app in self._fleet.apps if (problem := engine.problem(app)))
        return {app: it for app, it in failed if not engine.plan(app).sources or engine.mentions_children(app)}

    @cached_property
    def gaps(self) -> list[Problem]:
        """The failures that may be hiding any app, wherever it was before."""
        errors = [problem for problem in self._fleet.errors if not self._other or not self._is_shared(problem)]
        parents = ((app, it) for app, it in self.failed_parents.items() if not self._other or self._is_new(app))
        return errors + [about_app(app, problem) for app, problem in parents]

    @property
    def may_lack_settings(self) -> bool:
        """Whether any failure could hide projects, clusters or settings, which have no lineage."""
        others = self._other.by_id if self._other else {}
        twins = ((app, others.get(app.id, app)) for app in self._fleet.apps)
        parents = (app for app, twin in twins if any(map(self._engine.mentions_children, (app, twin))))
        return bool(self._fleet.errors) or any(map(self.failure_of, parents))

    def of(self, app_id: AppId, lineage: Lineage) -> Present | Gone | Unknown:
        if app := self._fleet.by_id.get(app_id):
            return Present(app)
        # Two revisions are narrowed alike, so what one has, the other would have too.
        if not self._other and not self.sees_all_apps:
            return Unknown(Problem("this run loads only some apps"))
        cause = next(self._causes(app_id, lineage), None)
        return Unknown(cause) if cause else Gone()

    def failure_of(self, app: App) -> Problem | None:
        """Renders the app unless discovery has, which passes over what is too broken to look like a parent."""
        if (problem := self._engine.problem(app)) or app.walked:
            return problem
        return self._rendered.get(app, lambda: self._engine.render(app, "a failure could pass for a removal").problem)

    def doubt_about(self, app: App) -> Problem | None:
        """A field that Argo CD ignores, as after a typo, and that could have named other sources or targets."""
        twin = self._other.by_id.get(app.id) if self._other else None
        known = {it.path for it in _mistakes(twin)} if twin else set()
        found = (locate(it, app.origin, app.context) for it in _mistakes(app) if it.path not in known)
        return next(found, None) or (next(self._doubts_in(app.origin.file), None) if app.generated else None)

    def _causes(self, app_id: AppId, lineage: Lineage) -> Iterator[Problem]:
        """The most telling comes first."""
        fleet = self._fleet
        for producer in lineage.producers:
            if isinstance(producer, SetId):
                if found := fleet.find_set(app_id.instance, producer):
                    yield from [_set_failure(found)] if found.errors else []
                    break
            elif parent := fleet.by_id.get(producer):
                if problem := self.failure_of(parent):
                    yield problem.reworded(f"its parent {parent.id} failed: {problem.message}")
                yield from filter(None, [self.doubt_about(parent)])
                break
        else:
            yield from self._faults_in(lineage.root_file)
        yield from self._faults_in(lineage.file)
        yield from self.gaps
        yield from self._doubts_in(lineage.file or lineage.root_file)
        yield from self._missing_clusters(lineage)

    def _faults_in(self, path: str) -> Iterator[Problem]:
        """Discovery passes over a file that is too broken to look like an Application, also where it has moved to."""
        tree = self._fleet.view.tree
        if not path.endswith((".yaml", ".yml", ".json")):
            return
        yield from (problem for problem in self._fleet.errors if problem.at and problem.at.file == path)
        for file in [path] if tree.lookup(path) else self._files_by_name[path.rpartition("/")[2]]:
            if "/templates/" not in f"/{file}" and (problem := self._read.get(file, partial(self._fault, file))):
                yield problem

    def _fault(self, file: str) -> Problem | None:
        try:
            text = self._fleet.view.tree.read(file) or b""
            self._engine.documents.of_text(file, text)
        except UndryError as error:
            return error.problem
        if is_pointer(text):
            return Problem("this is a Git LFS pointer, and not the file", Origin(file), "keep it in git itself")
        return next(lost_documents(file, text), None)

    @cached_property
    def _files_by_name(self) -> dict[str, list[str]]:
        """Without those that the other revision has too."""
        files = defaultdict(list)
        for path, entry in self._fleet.view.tree.walk(submodules=False):
            if entry.is_file and not (self._other and self._other.view.tree.lookup(path)):
                files[path.rpartition("/")[2]].append(path)
        return files

    def _doubts_in(self, file: str) -> Iterator[Problem]:
        """What Argo CD passes over in silence, and what could be why a file no longer yields an app."""
        known = {warning.message for warning in self._other.warnings} if self._other else set()
        has_set = any(file in ("", it.resource.origin.file) for it in self._fleet.sets)
        for warning in (it for it in self._fleet.warnings if it.message not in known):
            is_here = warning.code is Code.LIKELY_MISTAKE and warning.at and file in ("", warning.at.file)
            if is_here or (warning.code is Code.DOUBTFUL_CLUSTER and has_set):
                yield warning
        for app in self._misnamed:
            if file in ("", app.origin.file):
                message = f"Kubernetes would reject the name {app.id.name!r}, which may have replaced it"
                yield Problem(message, app.origin, "correct the name, or the parameter that it is made from")

    @cached_property
    def _misnamed(self) -> list[App]:
        known = self._other.by_id if self._other else {}
        return [app for app in self._fleet.apps if not is_valid_name(app.id.name) and app.id not in known]

    def _missing_clusters(self, lineage: Lineage) -> Iterator[Problem]:
        given = {Path(file).name for file in self._fleet.services.options.clusters}
        if missing := [name for name in lineage.clusters if name not in given]:
            message = f"it was made for a cluster from --clusters {missing[0]}, which this run was not given"
            hint = "pass that file again; if the cluster is gone, pass a file of that name without it"
            yield Problem(message, Origin(lineage.file) if lineage.file else None, hint)
        # An index from before clusters were recorded.
        if not lineage.file and not self._other:
            yield from (it for it in self._fleet.warnings if it.code is Code.NO_CLUSTERS)

    def _is_shared(self, problem: Problem) -> bool:
        """The failure of a set that both revisions have counts too: it can hide only what the set makes."""
        assert self._other
        if any(problem in it.errors and self._other.find_set(it.instance, it.id) for it in self._fleet.sets):
            return True
        file = problem.at.file if problem.at else ""
        entries = [fleet.view.tree.lookup(file) if file else None for fleet in (self._fleet, self._other)]
        is_same_file = len({entry and entry.id for entry in entries}) == 1
        return is_same_file and any(problem.message == it.message for it in self._other.errors)

    def _is_new(self, app: App) -> bool:
        """Whether a failed app may have taken in children that the other revision has elsewhere."""
        assert self._other
        engine, twin = self._engine, self._other.by_id.get(app.id)
        if not twin:
            return True
        if not engine.problem(twin):
            return engine.mentions_children(app) or engine.mentions_children(twin)
        keys = [[source.key for source in engine.plan(it).sources] for it in (app, twin)]
        return keys[0] != keys[1] or not same_data(app.document, twin.document)


def _mistakes(app: App) -> list[FieldError]:
    found = [] if app.definition_problem else likely_mistakes(app.compiled.plain, app.application)
    return [it for it in found if it.path[0] != "metadata" and it.path[1:2] not in [(name,) for name in _HARMLESS]]


def about_app(app: App, problem: Problem) -> Problem:
    return problem.located(app.origin).reworded(f"{problem.message} (app {app.id})")


def _set_failure(failed: AppSet) -> Problem:
    return failed.errors[0].reworded(f"the ApplicationSet {failed.id.name} failed: {failed.errors[0].message}")
