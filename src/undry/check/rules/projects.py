"""Apps against their AppProjects (ValidatePermissions in util/argo/argo.go, and controller/sync.go)."""

from collections.abc import Iterator

from undry.check.checked_app import CheckedApp
from undry.check.context import CheckContext
from undry.check.findings import Rule
from undry.check.projects import find_project
from undry.model.objects import identify
from undry.model.problems import InputError, did_you_mean
from undry.model.resources.cluster import Cluster
from undry.model.resources.project import Project
from undry.model.typed import FieldPath
from undry.sources.backtracking import backtracking_search
from undry.sources.git.urls import without_password

UNKNOWN_PROJECT = Rule("unknown-project", "error", "The app's project is not defined, or cannot be read.")
SOURCE = Rule("project-source", "error", "The project does not permit this repository.")
DESTINATION = Rule("project-destination", "error", "The project does not permit this cluster and namespace.")
RESOURCE = Rule("project-resource", "error", "The project does not permit this kind of resource.")
APP_NAMESPACE = Rule("project-app-namespace", "error", "The project does not permit Applications in this namespace.")
RULES = (UNKNOWN_PROJECT, SOURCE, DESTINATION, RESOURCE, APP_NAMESPACE)

_PROJECT_FIELD = ("spec", "project")


def check(context: CheckContext) -> None:
    for checked in context.checked_apps:
        if checked.app.definition_problem:
            continue
        catalog, name = checked.app.context.catalog, checked.app.application.project
        try:
            project = find_project(checked.app)
        except InputError as error:
            message = f"project {name!r} cannot be read: {error.problem.at}: {error.problem.message}"
            context.add(UNKNOWN_PROJECT, checked, message, path=_PROJECT_FIELD, hint=error.problem.hint)
            continue
        if project:
            _check_app_namespace(context, checked, project)
            _check_application(context, checked, project)
            _check_resources(context, checked, project)
        else:
            hint = did_you_mean(name, {identify(it.value).name for it in catalog.of_kind("AppProject")} - {name})
            hint = hint or "if it is defined elsewhere, add that file to `roots` or switch this rule off"
            message = f"there is no project {name!r} in namespace {catalog.namespace!r}"
            context.add(UNKNOWN_PROJECT, checked, message, path=_PROJECT_FIELD, hint=hint)


def _check_app_namespace(context: CheckContext, checked: CheckedApp, project: Project) -> None:
    namespace = checked.app.id.namespace
    try:
        if project.permits_app_namespace(namespace, checked.app.context.catalog.namespace, backtracking_search):
            return
        message = f"project {project.name!r} does not permit Applications in namespace {namespace!r}"
        hint = "add it to the project's sourceNamespaces"
    except InputError as error:
        message = f"in the sourceNamespaces of project {project.name!r}, {error.problem.message}"
        hint = error.problem.hint
    context.add(APP_NAMESPACE, checked, message, path=("metadata", "namespace"), hint=hint)


def _check_application(context: CheckContext, checked: CheckedApp, project: Project) -> None:
    app = checked.app
    for path, url in _repositories(checked):
        if not project.permits_source(url):
            message = f"project {project.name!r} does not permit the repository {without_password(url)}"
            context.add(SOURCE, checked, message, path=(*path, "repoURL"), hint="see the project's sourceRepos")
    if refusal := _refusal(context, checked, project, app.application.spec.destination.namespace):
        context.add(DESTINATION, checked, refusal, path=("spec", "destination"), hint="see the project's destinations")


def _check_resources(context: CheckContext, checked: CheckedApp, project: Project) -> None:
    own_namespace = checked.app.application.spec.destination.namespace
    for entry in checked.entries:
        group, kind, namespace, name = entry.id
        if not project.permits_kind(group, kind, name, namespaced=entry.is_namespaced):
            scope = "namespace" if entry.is_namespaced else "cluster"
            message = f"project {project.name!r} does not permit this {f'{group}/{kind}'.removeprefix('/')}"
            hint = f"see the project's {scope}ResourceWhitelist and {scope}ResourceBlacklist"
            context.add(RESOURCE, checked, message, entry, ("kind",), hint)
        if namespace not in ("", own_namespace) and (refusal := _refusal(context, checked, project, namespace)):
            context.add(DESTINATION, checked, refusal, entry, ("metadata", "namespace"))


def _repositories(checked: CheckedApp) -> Iterator[tuple[FieldPath, str]]:
    yield from ((path, source.repo_url) for path, source in checked.sources)
    hydrator = checked.app.application.spec.source_hydrator
    if hydrator and hydrator.sync_source.repo_url:
        yield ("spec", "sourceHydrator", "syncSource"), hydrator.sync_source.repo_url


def _refusal(context: CheckContext, checked: CheckedApp, project: Project, namespace: str) -> str:
    destination = checked.app.application.spec.destination
    shown = without_password(destination.name or destination.server)
    if checked.cluster:
        is_permitted = project.permits_destination(checked.cluster, namespace)
    else:
        # A project may list by server a cluster that the app names, or the reverse. Only its Secret links the two.
        def permits(name: str, server: str) -> bool:
            guess = Cluster(name=destination.name or name, server=destination.server or server, project=project.name)
            return project.permits_destination(guess, namespace)

        is_permitted = permits("\0", "\0")
        if not is_permitted and any(permits(entry.name, entry.server) for entry in project.spec.destinations):
            context.notes.add(f"whether project {project.name!r} permits cluster {shown} is unknown without --clusters")
            return ""
    return "" if is_permitted else f"project {project.name!r} does not permit namespace {namespace!r} on {shown}"
