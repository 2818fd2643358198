"""Which Applications may be hydrated at all. One that is refused holds up no other."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence

from undry.check.projects import effective_project
from undry.controller.cluster.apps import WatchedApp
from undry.controller.cluster.informer import Key
from undry.hydrate.branch.paths import ancestors
from undry.model.problems import InputError, Problem, UndryError
from undry.model.resources.project import Project
from undry.sources.backtracking import backtracking_search
from undry.sources.catalog import Catalog
from undry.sources.git import urls
from undry.sources.git.revisions import HEADS
from undry.sources.memo import Memo


class Projects:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._found: Memo[Project] = Memo()

    def get(self, name: str) -> Project:
        """With what it gains from scoped Secrets and global projects."""
        return self._found.get(name, lambda: self._find(name))

    def _find(self, name: str) -> Project:
        # Offline, a missing `default` stands for one that permits all. On a cluster it permits nothing.
        exists = self._catalog.find("AppProject", "", name)
        if not (project := exists and effective_project(self._catalog, name)):
            hint = f"create it in the namespace {self._catalog.namespace}, or correct spec.project"
            raise InputError(f"failed to get project {name!r}: it does not exist", hint=hint)
        return project


def refusals(apps: Sequence[WatchedApp], projects: Projects, argocd_namespace: str) -> dict[Key, Problem]:
    refused = {}
    for app in apps:
        try:
            _require_permitted(app, projects.get(app.project), argocd_namespace)
        except UndryError as error:
            refused[app.key] = error.problem
    permitted = [app for app in apps if app.key not in refused]
    return refused | dict(_ownership_conflicts(permitted)) | dict(_writers_of_dry_branches(permitted))


def _require_permitted(app: WatchedApp, project: Project, argocd_namespace: str) -> None:
    if not project.permits_app_namespace(app.key[0], argocd_namespace, backtracking_search):
        message = f"application {app.key[1]!r} in namespace {app.key[0]!r} is not permitted to use project"
        raise InputError(f"{message} {project.name!r}", hint="add the namespace to the project's sourceNamespaces")
    for url in (app.dry.url, app.place.url):
        if not url:
            raise InputError("the dry source has no repoURL", hint="set sourceHydrator.drySource.repoURL")
        if not project.permits_source(url):
            message = f"application repo {urls.without_password(url)} is not permitted in project {project.name!r}"
            raise InputError(message, hint="add it to the project's sourceRepos")


def _is_settled(app: WatchedApp) -> bool:
    return app.place == app.hydrated_place


def _ownership_conflicts(apps: Sequence[WatchedApp]) -> Iterator[tuple[Key, Problem]]:
    """A path is for the project that has hydrated there, else that of the oldest app.

    An app with a staging branch also claims its path on the sync branch, where the files are promoted to.
    """
    exact: dict[tuple[str, str, str], WatchedApp] = {}
    below: dict[tuple[str, str, str], dict[str, WatchedApp]] = defaultdict(dict)
    for app in sorted(apps, key=lambda it: (not _is_settled(it), it.created, it.key)):
        repository, path = urls.identity(app.place.url), posixpath.normpath(app.place.path)
        branches = dict.fromkeys((app.place.branch, app.place.sync_branch))
        above = (exact.get((repository, it, folder)) for it in branches for folder in (path, *_parents(path)))
        inside = (other for it in branches for other in below[repository, it, path].values())
        if owner := next((it for it in (*above, *inside) if it and it.project != app.project), None):
            message = f"hydrated path {path!r} overlaps that of {owner.name}, in project {owner.project!r}"
            yield app.key, Problem(message, hint="choose another path or branch")
            continue
        for branch in branches:
            exact.setdefault((repository, branch, path), app)
            for folder in _parents(path):
                below[repository, branch, folder].setdefault(app.project, app)


def _parents(path: str) -> Iterator[str]:
    return ancestors(path.lstrip("/"))


def _writers_of_dry_branches(apps: Sequence[WatchedApp]) -> Iterator[tuple[Key, Problem]]:
    """A hydration sees the dry sources of its own branch only. Reading a hydrated branch does not make it dry."""
    hydrated = {(urls.identity(app.place.url), app.place.branch) for app in apps if _is_settled(app)}
    dry = {(app.dry.repository, app.dry.revision.removeprefix(HEADS)) for app in apps} - hydrated
    for app in apps:
        for branch in (app.place.branch, app.place.sync_branch):
            if branch and not _is_settled(app) and (urls.identity(app.place.url), branch) in dry:
                hint = "hydrate to a branch of its own, such as 'env/dev'"
                yield app.key, Problem(f"{branch} is a dry branch, and is never hydrated to", hint=hint)
