"""`undry explain`."""

from dataclasses import dataclass, field
from typing import Any

from undry.diff.masking.masker import DiffMasker, Side
from undry.explain.chain import chain_of, hydration_of, pins_of, sources_of
from undry.explain.inputs import scalars
from undry.explain.origins import FieldOrigin, trace_field
from undry.explain.targets import parse_field, read
from undry.explain.trials import Trials
from undry.fleet.app import App, Output
from undry.fleet.coverage import about_app
from undry.fleet.fleet import Fleet
from undry.fleet.inline_secrets import secrets_of_holder
from undry.model.fields import format_path
from undry.model.objects import Object, ResourceId, identify, same_data
from undry.model.problems import InputError, Origin, Problem
from undry.model.secrets import Masked, split_hashed_name
from undry.operations.naming import find_app, load_whole, nearest
from undry.sources.services import Services


@dataclass(frozen=True)
class ExplainRequest:
    app: str
    # KIND/NAME and a field of it: both, or neither.
    resource: str | None = None
    field: str | None = None


@dataclass(frozen=True)
class Explanation:
    # The JSON document, which holds no Secret value.
    report: Object
    errors: list[Problem]
    warnings: list[Problem] = field(default_factory=list)

    @property
    def exit_status(self) -> int:
        return 2 if self.errors else 0


def explain(services: Services, request: ExplainRequest) -> Explanation:
    if (request.resource is None) != (request.field is None):
        raise InputError(
            "a resource and a field go together", hint="write KIND/NAME FIELD: Deployment/web spec.replicas"
        )
    fleet = load_whole(services)
    app = find_app(fleet, request.app)
    output = fleet.engine.render(app, "it is explained")
    masker = DiffMasker(services.secrets, lambda holder: secrets_of_holder(fleet, holder))
    masker.learn(None, Side(app.document, None if output.problem else output.objects))
    report = {
        "app": app.id.name,
        "instance": app.id.instance,
        "namespace": app.id.namespace,
        "chain": [_masked_link(link, masker) for link in chain_of(fleet, app)],
        "sources": sources_of(fleet, app),
        "pins": masker.cover({"pins": pins_of(fleet, app)})["pins"],
        "hydration": hydration_of(app),
    }
    problem = output.problem and about_app(app, output.problem.reworded(masker.scrub(output.problem.message)))
    if request.resource is not None and request.field is not None:
        is_own = _is_called(identify(app.written), request.resource)
        if not problem or is_own:
            with services.timings.stage("trace"):
                report |= _about_field(fleet, app, output, masker, request.resource, request.field)
        else:
            report |= {"value": None, "origins": [], "unknown": "the app cannot be rendered"}
    errors = [problem] if problem else []
    # A broken file elsewhere is no reason to doubt a proof, though it may hide clusters or settings.
    warnings = [it.reworded(masker.scrub(it.message)) for it in (*fleet.errors, *output.warnings)]
    return Explanation(report | {"errors": [error.as_json() for error in errors]}, errors, warnings)


def _masked_link(link: Object, masker: DiffMasker) -> Object:
    if "parameters" not in link:
        return link
    # In this form, parameters are masked as those in a set's own generators are.
    holder = {"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "generators": link["parameters"]}
    return link | {"parameters": masker.cover(holder)["generators"]}


def _about_field(fleet: Fleet, app: App, output: Output, masker: DiffMasker, resource: str, field: str) -> Object:
    obj, origin = _find_resource(app, output, masker, resource)
    shown = masker.cover(obj)
    steps = parse_field(field, shown)
    value = read(shown, steps)
    is_masked = any(isinstance(it, Masked) for _, it in scalars(value)) or not same_data(value, read(obj, steps))
    trace = trace_field(Trials(fleet), app, obj, origin, steps)

    def as_json(it: FieldOrigin) -> dict[str, Any]:
        text = None if is_masked or not it.text else masker.scrub(it.text)
        place = {"file": it.file, "line": it.line, "key": it.key}
        return place | {"role": it.role.value, "text": text, "external": it.external or None}

    return {
        "resource": str(identify(shown)),
        "field": format_path(steps),
        "value": value,
        "origins": list(map(as_json, trace.origins)),
        "unknown": trace.unknown or None,
    }


def _find_resource(app: App, output: Output, masker: DiffMasker, written: str) -> tuple[Object, Origin | None]:
    """Of duplicates the last, which is the one that Argo CD applies."""
    default = app.application.spec.destination.namespace
    found = {}
    for obj, origin in zip(output.objects, output.origins, strict=True):
        name = identify(obj)._replace(namespace=identify(obj).namespace or default)
        if _is_called(name, written):
            found[name] = obj, origin
    if len(found) > 1:
        options = ", ".join(f"{it.kind}.{it.group}".rstrip(".") + f"/{it.namespace}/{it.name}" for it in found)
        raise InputError(f"{written!r} fits several resources", hint=masker.scrub(f"choose one of {options}"))
    if found:
        return next(iter(found.values()))
    if _is_called(identify(app.written), written):
        return app.written, app.origin
    names = [f"{it.kind}/{it.name}" for it in map(identify, map(masker.cover, output.objects))]
    raise InputError(f"{app.id} renders no {written}", hint=nearest(written, names) or "it renders nothing")


def _is_called(resource: ResourceId, written: str) -> bool:
    """KIND[.GROUP]/[NAMESPACE/]NAME, or with a space after the kind as in a preview. A hash suffix may be left out."""
    kind, *rest = written.strip().replace(" ", "/", 1).split("/")
    names = {resource.name, (split_hashed_name(resource.name) or [resource.name])[0]}
    kinds = {resource.kind.lower(), f"{resource.kind}.{resource.group}".lower()}
    return kind.lower() in kinds and any(rest in ([name], [resource.namespace, name]) for name in names)
