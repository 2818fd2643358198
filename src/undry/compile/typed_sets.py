"""A typed ApplicationSet as a stock one, of the same name, that yields the same Applications."""

from collections.abc import Callable, Iterator

import msgspec

from undry.appset import EXPRESSIONS_ANNOTATION, expand, is_typed
from undry.compile.live_sets import LIVE_GENERATORS, generators_in, halting_on_other_clusters, with_hydrated_template
from undry.model.objects import Object, Resource, dig, identify, with_metadata
from undry.model.problems import Code, InputError, Problem, TemporaryError
from undry.sources.context import InstanceContext

_REPLACED = ("generators", "template", "untypedTemplate", "templatePatch", "goTemplate", "goTemplateOptions")
# What `kubectl apply` can store in its annotation, and about what etcd takes.
_APPLY_BYTES, _ETCD_BYTES = 256 * 1024, 1_500_000


def compile_set(
    resource: Resource,
    context: InstanceContext,
    finish: Callable[[Object], Object] | None = None,
    *,
    always: bool = False,
    has_additions: bool = False,
    is_hydrated: bool = False,
) -> tuple[Object, list[Problem]]:
    """The stock set, and warnings. `finish` compiles our additions out of each generated Application.

    A set that needs neither is returned as it is, unless `always`. One that cannot be expanded in full is an error.
    `is_hydrated` means that nobody looks at the result before Argo CD gets it.
    """
    document = resource.value
    needs_freezing = (
        always
        or dig(document, "spec", "untypedTemplate") is not None
        or (is_typed(document) and _uses_typing(document))
    )
    if not needs_freezing and finish is None:
        return _without_annotation(document), []
    expansion = expand(resource, context)
    if expansion.errors:
        first = expansion.errors[0]
        raise (TemporaryError if first.temporary else InputError)(first.message, at=first.at, hint=first.hint)
    generated = [one.document for one in expansion.applications]
    applications = [finish(one) for one in generated] if finish else generated
    if not needs_freezing and applications == generated:
        return _without_annotation(document), expansion.warnings
    stock, name = _without_annotation(document), f"ApplicationSet {identify(document).name!r}"
    live = sorted({kind for kind, _ in generators_in(document["spec"]) if kind in LIVE_GENERATORS})
    if live and not needs_freezing:
        is_blind = any(warning.code is Code.NO_CLUSTERS for warning in expansion.warnings)
        if not is_blind and (kept := with_hydrated_template(Resource(stock, resource.origin), context, applications)):
            return kept, expansion.warnings
        if not has_additions:
            why = "no clusters are known" if is_blind else "no one template leads to their hydrated paths"
            message = f"{name} keeps its {live[0]} generator, and Argo CD goes on rendering its apps itself: {why}"
            hint = "name the clusters" if is_blind else "select all of its apps with one rule that uses their names"
            return stock, [*expansion.warnings, Problem(message, resource.origin, hint)]
    frozen = _frozen(stock, applications)
    if is_hydrated and (others := [kind for kind in live if kind != "clusters"]):
        message = (
            f"{name} can be given to Argo CD only with its results frozen, and its {others[0]} generator must stay live"
        )
        raise InputError(message, at=resource.origin, hint="write it as a stock set, or leave its parent unhydrated")
    if is_hydrated and live:
        frozen = halting_on_other_clusters(frozen, document, context)
    impure = any(one.impure for one in expansion.applications)
    return frozen, [*expansion.warnings, *_notices(resource, frozen, impure=impure)]


def _uses_typing(document: Object) -> bool:
    """Without goTemplate, the annotation alone lets list elements be more than strings."""
    spec = document.get("spec")
    return dig(spec, "goTemplate") is not True or b"${{" in msgspec.json.encode(spec)


def _without_annotation(document: Object) -> Object:
    annotations = dig(document, "metadata", "annotations")
    if not isinstance(annotations, dict) or EXPRESSIONS_ANNOTATION not in annotations:
        return document
    others = {key: value for key, value in annotations.items() if key != EXPRESSIONS_ANNOTATION}
    return with_metadata(document, annotations=others or None)


def _frozen(document: Object, applications: list[Object]) -> Object:
    """One generator for each Application, which holds it whole.

    For an element without parameters Argo CD takes the template as it is (`RenderTemplateParams`), so nothing needs
    escaping, and nulls in `valuesObject` survive.
    """
    generators = [{"list": {"elements": [{}], "template": _as_template(one)}} for one in applications]
    # Argo CD's API authorizes a set by this project. Each generator's own takes precedence.
    project = applications[0]["spec"]["project"] if applications else "default"
    spec = {
        "generators": generators or [{"list": {"elements": []}}],
        "template": {"metadata": {}, "spec": {"project": project, "destination": {}}},
    }
    return {**document, "spec": spec | {key: value for key, value in document["spec"].items() if key not in _REPLACED}}


def _as_template(application: Object) -> Object:
    metadata = {key: value for key, value in application["metadata"].items() if key != "namespace"}
    return {"metadata": metadata, "spec": application["spec"]}


def _notices(resource: Resource, frozen: Object, *, impure: bool) -> Iterator[Problem]:
    name = f"ApplicationSet {identify(resource.value).name!r}"
    kinds = ", ".join(sorted({kind for kind, _ in generators_in(resource.value["spec"])}))
    message = f"{name}: the results of its generators ({kinds}) are frozen into the compiled set"
    yield Problem(message, resource.origin, "Argo CD will not notice when they change: compile it again then")
    if impure:
        message = f"{name} uses the clock or randomness, so each compilation differs"
        yield Problem(message, resource.origin, "take such values from a parameter")
    if (size := len(msgspec.json.encode(frozen))) > _APPLY_BYTES:
        hint = "split the set, as etcd may refuse it" if size > _ETCD_BYTES else "apply it with --server-side"
        yield Problem(f"{name} is {size // 1024:,} KiB once compiled", resource.origin, hint)
