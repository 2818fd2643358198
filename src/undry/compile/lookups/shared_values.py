"""`helm.valuesRef`: the values of ApplicationValues resources."""

from typing import Any

from undry.compile.lookups.cluster import Lookups
from undry.model.lock import PinId
from undry.model.objects import OUR_GROUP, Object, ResourceId, identify
from undry.model.problems import InputError, MissingInputError, Origin, TemporaryError, UndryError, did_you_mean
from undry.model.resources.additions import (
    VALUES_KIND,
    ValuesRef,
    ValuesSpec,
    entries_at,
    is_application_values,
    read_strictly,
)
from undry.model.typed import FieldError, FieldPath
from undry.sources.context import InstanceContext
from undry.sources.kube.clusters import HOME
from undry.sources.kube.readers import Reader

SHARED_VALUES = "applicationValues"


def shared_values(written: Any, place: FieldPath, lookups: Lookups) -> Object:
    merged: Object = {}
    for where, entry in entries_at(written, place) if isinstance(written, list | None) else [(place, written)]:
        ref = read_strictly({"name": entry} if isinstance(entry, str) else entry, ValuesRef, where)
        merged = merge_values(merged, _values_of(ref, where, lookups))
    return merged


def merge_values(lower: Object, upper: Object) -> Object:
    """As Helm merges value files: maps merge, and anything else replaces, null included."""
    merged = dict(lower)
    for key, value in upper.items():
        both_maps = isinstance(value, dict) and isinstance(lower.get(key), dict)
        merged[key] = merge_values(lower[key], value) if both_maps else value
    return merged


def _values_of(ref: ValuesRef, place: FieldPath, lookups: Lookups) -> Object:
    catalog, project = lookups.context.catalog, lookups.project
    own_namespace = lookups.application.metadata.namespace or catalog.namespace
    wanted = ResourceId(OUR_GROUP, VALUES_KIND, ref.namespace or own_namespace, ref.name)
    if not (wanted.namespace == own_namespace or (project and project.permits_values_namespace(wanted.namespace, ""))):
        hint = f"add {wanted.namespace!r} to valuesNamespaces in AppProject {lookups.application.project!r}"
        raise FieldError(f"{wanted} is outside the Application's namespace", place, hint=hint)
    found = catalog.find(VALUES_KIND, wanted.namespace, wanted.name)
    if found and is_application_values(found.value):
        return _values_in(found.value, found.origin)
    try:
        return _from_cluster(wanted, lookups)
    except UndryError as error:
        message = f"{wanted} is not in the repository, and {error.problem.message}"
        if error.temporary:
            raise TemporaryError(message, hint=error.problem.hint) from error
        close = did_you_mean(ref.name, (identify(it.value).name for it in catalog.of_kind(VALUES_KIND)))
        hint = "check its namespace" if repr(ref.name) in close else close or f"add it to git; or {error.problem.hint}"
        raise FieldError(message, place, hint=hint) from error


def _from_cluster(wanted: ResourceId, lookups: Lookups) -> Object:
    def ask(reader: Reader) -> Object:
        if not (obj := reader.get(wanted)):
            raise MissingInputError("not on Argo CD's cluster", hint="create it there")
        return _values_in(obj, None)

    values: Object = lookups.pinned(shared_values_pin(wanted, lookups.context), HOME, "the copy", ask)
    return values


def shared_values_pin(resource: ResourceId, context: InstanceContext) -> PinId:
    return PinId(SHARED_VALUES, f"{context.cluster_label(HOME)} {resource.namespace}/{resource.name}")


def _values_in(obj: Object, at: Origin | None) -> Object:
    try:
        return read_strictly(obj.get("spec"), ValuesSpec, ("spec",)).values
    except FieldError as error:
        message = f"{identify(obj)}: {error.problem.message}"
        raise InputError(message, at=at, hint="its values go in the map spec.values") from None
