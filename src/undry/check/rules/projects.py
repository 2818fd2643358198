"""Apps against their AppProjects (ValidatePermissions in util/argo/argo.go, and controller/sync.go)."""

from collections.abc import Iterator

from undry.check.findings import Rule
from undry.check.inspection import Inspection
from undry.check.projects import find_project
from undry.check.subjects import Subject
from undry.model.cluster import Cluster
from undry.model.errors import InputError, did_you_mean
from undry.model.objects import identify
from undry.model.project import Project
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


def check(inspection: Inspection) -> None:
    for subject in inspection.subjects:
        if subject.app.definition_problem:
            continue
        catalog, name = subject.app.context.catalog, subject.app.application.project
        try:
            project = find_project(subject.app)
        except InputError as error:
            message = f"project {name!r} cannot be read: {error.problem.at}: {error.problem.message}"
            inspection.add(UNKNOWN_PROJECT, subject, message, path=_PROJECT_FIELD, hint=error.problem.hint)
            continue
        if project:
            _check_app_namespace(inspection, subject, project)
            _check_application(inspection, subject, project)
            _check_resources(inspection, subject, project)
        else:
            hint = did_you_mean(name, {identify(it.value).name for it in catalog.of_kind("AppProject")} - {name})
            hint = hint or "if it is defined elsewhere, add that file to `roots` or switch this rule off"
            message = f"there is no project {name!r} in namespace {catalog.namespace!r}"
            inspection.add(UNKNOWN_PROJECT, subject, message, path=_PROJECT_FIELD, hint=hint)


def _check_app_namespace(inspection: Inspection, subject: Subject, project: Project) -> None:
    namespace = subject.app.id.namespace
    try:
        if project.permits_app_namespace(namespace, subject.app.context.catalog.namespace, backtracking_search):
            return
        message = f"project {project.name!r} does not permit Applications in namespace {namespace!r}"
        hint = "add it to the project's sourceNamespaces"
    except InputError as error:
        message = f"in the sourceNamespaces of project {project.name!r}, {error.problem.message}"
        hint = error.problem.hint
    inspection.add(APP_NAMESPACE, subject, message, path=("metadata", "namespace"), hint=hint)


def _check_application(inspection: Inspection, subject: Subject, project: Project) -> None:
    app = subject.app
    for path, url in _repositories(subject):
        if not project.permits_source(url):
            message = f"project {project.name!r} does not permit the repository {without_password(url)}"
            inspection.add(SOURCE, subject, message, path=(*path, "repoURL"), hint="see the project's sourceRepos")
    if refusal := _refusal(inspection, subject, project, app.application.spec.destination.namespace):
        inspection.add(
            DESTINATION, subject, refusal, path=("spec", "destination"), hint="see the project's destinations"
        )


def _check_resources(inspection: Inspection, subject: Subject, project: Project) -> None:
    own_namespace = subject.app.application.spec.destination.namespace
    for entry in subject.entries:
        group, kind, namespace, name = entry.id
        if not project.permits_kind(group, kind, name, namespaced=entry.is_namespaced):
            scope = "namespace" if entry.is_namespaced else "cluster"
            message = f"project {project.name!r} does not permit this {f'{group}/{kind}'.removeprefix('/')}"
            hint = f"see the project's {scope}ResourceWhitelist and {scope}ResourceBlacklist"
            inspection.add(RESOURCE, subject, message, entry, ("kind",), hint)
        if namespace not in ("", own_namespace) and (refusal := _refusal(inspection, subject, project, namespace)):
            inspection.add(DESTINATION, subject, refusal, entry, ("metadata", "namespace"))


def _repositories(subject: Subject) -> Iterator[tuple[FieldPath, str]]:
    yield from ((path, source.repo_url) for path, source in subject.sources)
    hydrator = subject.app.application.spec.source_hydrator
    if hydrator and hydrator.sync_source.repo_url:
        yield ("spec", "sourceHydrator", "syncSource"), hydrator.sync_source.repo_url


def _refusal(inspection: Inspection, subject: Subject, project: Project, namespace: str) -> str:
    destination = subject.app.application.spec.destination
    shown = without_password(destination.name or destination.server)
    if subject.cluster:
        is_permitted = project.permits_destination(subject.cluster, namespace)
    else:
        # A project may list by server a cluster that the app names, or the reverse. Only its Secret links the two.
        def permits(name: str, server: str) -> bool:
            guess = Cluster(name=destination.name or name, server=destination.server or server, project=project.name)
            return project.permits_destination(guess, namespace)

        is_permitted = permits("\0", "\0")
        if not is_permitted and any(permits(entry.name, entry.server) for entry in project.spec.destinations):
            inspection.notes.add(
                f"whether project {project.name!r} permits cluster {shown} is unknown without --clusters"
            )
            return ""
    return "" if is_permitted else f"project {project.name!r} does not permit namespace {namespace!r} on {shown}"
