"""The resources that the caller names, as stock Argo CD resources."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from undry.compile.additions import Compiler
from undry.compile.output.schemaless import without_schemaless_fields
from undry.fleet.discovery.candidates import named_documents
from undry.fleet.discovery.documents import is_definition
from undry.fleet.execution.engine import Engine
from undry.fleet.execution.schedule import in_parallel, workers
from undry.fleet.fleet import Fleet
from undry.fleet.lines import locate
from undry.fleet.load import load_fleet
from undry.model.objects import ARGO_GROUP, OUR_GROUP, Object, Resource, identify, text_at, with_metadata
from undry.model.problems import Problem, UndryError
from undry.model.resources.application import AppId, is_application
from undry.sources.context import InstanceContext
from undry.sources.repo_view import RepoView
from undry.sources.services import Services


@dataclass(frozen=True)
class Style:
    # Whether lookups are left to our plugin.
    plugin: bool = False
    # Whether schemaless fields are replaced, and Argo CD's resources get their namespace.
    typed: bool = False
    allow_secrets: bool = False


@dataclass
class Compilation:
    resources: list[Object] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    # With any error, `resources` is incomplete and must not be applied.
    errors: list[Problem] = field(default_factory=list)


def compile_resources(services: Services, paths: Sequence[str], style: Style) -> Compilation:
    """All of each named file. Of a folder or the repository: the roots, and the AppProjects that no app manages."""
    fleet = load_fleet(Engine(services), RepoView.preview(services), paths)
    # A set that has to be expanded reports for itself, and another need not be.
    set_files = {it.resource.origin.file for it in fleet.sets if it.errors}
    result = Compilation(errors=[it for it in fleet.errors if not (it.at and it.at.file in set_files)])
    given = list(_selected(fleet, _given(fleet, paths)))
    for _, one in in_parallel(lambda pair: _compile(fleet, *pair, style), given, workers(services)):
        result.resources += one.resources
        result.warnings += one.warnings
        result.errors += one.errors
    if not (given or result.errors):
        result.errors.append(Problem("there is nothing to compile", hint="check PATH, --app and -l"))
    return result


def _given(fleet: Fleet, paths: Sequence[str]) -> Iterator[tuple[Resource, InstanceContext]]:
    first = next(iter(fleet.contexts.values()))
    files, folders = named_documents(fleet.view, fleet.engine.documents, paths)
    yield from ((resource, first) for resource in files)
    if paths and not folders:
        return
    named = {resource.origin.file for resource in files}
    for resource, context in fleet.unmanaged:
        is_ours = identify(resource.value).group in (ARGO_GROUP, OUR_GROUP) and resource.value["kind"] != "ArgoCD"
        is_below = not paths or any(resource.origin.file.startswith(folder) for folder in folders)
        if is_ours and is_below and resource.origin.file not in named:
            yield resource, context
    yield from (root for root in fleet.roots if root[0].origin.file not in named)


def _selected(
    fleet: Fleet, given: Iterator[tuple[Resource, InstanceContext]]
) -> Iterator[tuple[Resource, InstanceContext]]:
    options = fleet.services.options
    if not (options.apps or options.selector or options.shard):
        return given
    chosen = {app.id for app in fleet.selected()}
    return (pair for pair in given if is_application(pair[0].value) and _app_id(*pair) in chosen)


def _app_id(resource: Resource, context: InstanceContext) -> AppId:
    *_, namespace, name = identify(resource.value)
    return AppId(context.instance.name, namespace or context.catalog.namespace, name)


def _compile(fleet: Fleet, resource: Resource, context: InstanceContext, style: Style) -> Compilation:
    compiler = Compiler(context, defers=lambda application: style.plugin)
    name, secrets = identify(resource.value), fleet.services.secrets
    try:
        stock = compiler.compile(resource.value, resource.origin)
        if stock and style.typed:
            if name.group == ARGO_GROUP and not text_at(stock, "metadata", "namespace"):
                stock = with_metadata(stock, namespace=context.catalog.namespace)
            stock, warnings = without_schemaless_fields(Resource(stock, resource.origin), context)
            compiler.warnings += warnings
    except UndryError as error:
        problem = locate(error, resource.origin, context)
        message = secrets.scrub(f"{name}: {problem.message}")
        return Compilation(errors=[problem.reworded(message)])
    if compiler.sensitive and not style.allow_secrets:
        hint = "leave the lookup to Argo CD with --plugin, or pass --allow-secrets to print it"
        return Compilation(errors=[Problem(f"{name} would hold a Secret's value", resource.origin, hint)])
    app = fleet.by_id.get(_app_id(resource, context)) if is_definition(resource.value) else None
    # An app that was compiled alike knows more: unknown fields, and pins that Argo CD will not follow.
    is_alike = app and is_application(resource.value) and not fleet.engine.problem(app)
    known = fleet.engine.warnings(app) if app and is_alike else compiler.app_warnings
    return Compilation([stock] if stock else [], [*compiler.warnings, *known])
