"""Our fields of an Application, and the ApplicationValues resource."""

import re
from typing import Any, Literal, TypeVar

from msgspec import UNSET

from undry.model.fields import format_path
from undry.model.objects import OUR_GROUP, Object, dig, group_kind
from undry.model.resources.source import Fields
from undry.model.typed import FieldError, FieldPath, convert, unknown_fields

T = TypeVar("T")

HELM_LOOKUP_ANNOTATION = "undry.dev/helm-lookup"
VALUES_KIND = "ApplicationValues"


class ResourceRef(Fields, frozen=True):
    """A field of a resource on the destination cluster, or without `path` whether the resource exists."""

    kind: str
    name: str
    group: str = ""
    namespace: str = ""
    path: str = ""
    default: Any = UNSET
    # Whether the field is text that holds YAML or JSON, as in a ConfigMap.
    parse: bool = False


class DynamicParameter(Fields, frozen=True):
    name: str
    resource_ref: ResourceRef | None = None
    default: Any = UNSET
    # Instead of a lookup.
    value: Any = UNSET
    type: Literal["dynamic"] = "dynamic"


class DynamicHelmParameter(DynamicParameter, frozen=True):
    force_string: bool = False


class DynamicJsonnetVar(DynamicParameter, frozen=True):
    code: bool = False


class ValuesRef(Fields, frozen=True):
    name: str
    namespace: str = ""


class ValuesSpec(Fields, frozen=True):
    values: dict[str, Any] = {}


def is_application_values(obj: Object) -> bool:
    return group_kind(obj) == (OUR_GROUP, VALUES_KIND)


def is_dynamic(entry: Any) -> bool:
    """Also true of an entry that forgot its `type`, which Argo CD would deploy with an empty value."""
    return isinstance(entry, dict) and (entry.get("type") == "dynamic" or "resourceRef" in entry)


def variable_name(name: str) -> str:
    return "ENV_" + re.sub(r"[^A-Z0-9]", "_", name.upper())


def read_strictly(value: Any, kind: type[T], place: FieldPath) -> T:
    """One of our structs. A misspelt field is an error, since it would change what is read."""
    for path, hint in unknown_fields(value, kind, place):
        raise FieldError(f"unknown field {format_path(path)}", path, hint=hint or "remove it")
    try:
        return convert(value, kind)
    except FieldError as error:
        message = format_path(place) + ("." if error.path else ": ") + error.problem.message
        raise FieldError(message, (*place, *error.path), hint=error.problem.hint) from None


def entries_at(value: Any, place: FieldPath) -> list[tuple[FieldPath, Any]]:
    """The items of an optional list, each with its place."""
    if not isinstance(value, list | None):
        raise FieldError(f"{format_path(place)} is not a list", place, hint="start each entry with `- `")
    return [((*place, index), entry) for index, entry in enumerate(value or ())]


def uses_helm_lookup(application: Object) -> bool:
    return dig(application, "metadata", "annotations", HELM_LOOKUP_ANNOTATION) in ("true", True)
