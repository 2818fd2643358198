"""What Helm's `lookup` finds for an app that opts in: from the lock, and only what its project allows."""

from functools import partial
from typing import Any

from undry.compile.lookups.cluster import Lookups
from undry.model.lock import PinId
from undry.model.objects import LAST_APPLIED, Object, ResourceId, dig, with_metadata
from undry.model.problems import InputError, Problem
from undry.model.resources.additions import HELM_LOOKUP_ANNOTATION
from undry.model.resources.application import Application
from undry.model.resources.kinds import is_cluster_scoped
from undry.model.typed import FieldError
from undry.render.plan import Lookup, Question
from undry.sources.context import InstanceContext
from undry.sources.kube.readers import FileReader, LiveReader, Reader

HELM_LOOKUPS = "lookups"


def helm_lookup(
    application: Application, context: InstanceContext, pins: set[PinId], warnings: list[Problem], *, is_hydrated: bool
) -> Lookup:
    """What it uses and warns of is added to `pins` and `warnings`."""
    if not is_hydrated:
        place = "metadata", "annotations", HELM_LOOKUP_ANNOTATION
        hint = "give it a sourceHydrator or a hydration rule"
        raise FieldError("Argo CD renders this app itself, and its `lookup` would find nothing", place, hint=hint)
    lookups = Lookups(application, context)
    lookups.pins, lookups.warnings = pins, warnings
    return partial(_answer, lookups)


def _answer(lookups: Lookups, question: Question) -> Any:
    group, kind, name = question.api_version.rpartition("/")[0], question.kind, question.name
    if (group, kind) == ("", "Secret"):
        hint = "its data is never pinned; hydration keeps the values that the chart generates"
        warning = Problem("`lookup` of a Secret finds nothing, as under Argo CD", hint=hint)
        lookups.warnings += [] if warning in lookups.warnings else [warning]
        return {}
    if not kind.isalnum() or any(len(word.split()) > 1 or "/" in word for word in (question.namespace, name)):
        raise InputError(f"`lookup` asks for {kind!r} {name!r}, which Kubernetes cannot have", hint="correct the chart")
    resource = ResourceId(group, kind, "" if is_cluster_scoped(group, kind) else question.namespace, name)
    lookups.require_permitted(resource)
    destination = lookups.application.spec.destination
    place = "/".join(filter(None, (resource.namespace, name or "*")))
    pin = PinId(HELM_LOOKUPS, f"{lookups.context.cluster_label(destination)} {question.api_version}/{kind} {place}")
    return lookups.pinned(pin, destination, f"{kind} {place}", lambda reader: _read(reader, question, resource))


def _read(reader: Reader, question: Question, resource: ResourceId) -> Object:
    if resource.name:
        return _stable(found) if (found := reader.get(resource)) else {}
    if not isinstance(reader, LiveReader | FileReader):
        raise InputError(f"a list of {resource.kind} must be pinned", hint="run `undry lock --live`")
    items = [_stable(item) for item in reader.items(resource)]
    return {"apiVersion": question.api_version, "kind": f"{resource.kind}List", "items": items}


def _stable(obj: Object) -> Object:
    """Without what changes at every write, or repeats the whole object."""
    annotations = {key: it for key, it in (dig(obj, "metadata", "annotations") or {}).items() if key != LAST_APPLIED}
    return with_metadata(obj, resourceVersion=None, managedFields=None, annotations=annotations or None)
