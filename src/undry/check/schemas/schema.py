"""The schema of one version of a kind, and its verdict on an object."""

import json
from collections.abc import Mapping
from typing import Any

import jsonschema_rs

from undry.check.schemas.structure import Dialect, Fault, Node, Structure, Violation
from undry.check.schemas.translate import PATTERN_PREFIX, Translation
from undry.model.objects import Object, dig
from undry.model.problems import did_you_mean
from undry.model.typed import FieldPath

_STRING = {"type": "string"}
_STRING_MAP = {"type": "object", "additionalProperties": _STRING}
_RARE_METADATA = (
    "creationTimestamp deletionGracePeriodSeconds deletionTimestamp generation managedFields ownerReferences "
    "resourceVersion selfLink uid"
)
# A CRD does not describe metadata, but may restrict the name.
_METADATA_FIELDS: dict[str, Node] = {
    **{name: {} for name in _RARE_METADATA.split()},
    **dict.fromkeys(("name", "generateName", "namespace"), _STRING),
    **dict.fromkeys(("labels", "annotations"), _STRING_MAP),
    "finalizers": {"type": "array", "items": _STRING},
}
_TYPE_NAMES = {bool: "a boolean", int: "an integer", float: "a number", str: "a string", list: "a list", dict: "a map"}
_WANTED_NAMES = {"array": "a list", "object": "a map", "integer": "an integer"}
_FORMAT_NAMES = {"byte": "base64", "quantity": "a quantity such as 500m or 1Gi"}
_BOUNDS = {
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be more than {}",
    "exclusiveMaximum": "must be less than {}",
    "minLength": "must have at least {} characters",
    "maxLength": "must have at most {} characters",
    "minItems": "must have at least {} items",
    "maxItems": "must have at most {} items",
    "minProperties": "must have at least {} entries",
    "maxProperties": "must have at most {} entries",
    "multipleOf": "must be a multiple of {}",
}
_OTHERS = {
    "uniqueItems": "must not repeat an item",
    "anyOf": "fits none of the allowed forms",
    "oneOf": "must fit exactly one of the allowed forms",
    "not": "has a form that is not allowed",
}


class Schema:
    """Raises ValueError if the schema itself is malformed. Messages never quote the object's values."""

    def __init__(
        self, root: Node, dialect: Dialect, definitions: Mapping[str, Node], *, drops_status: bool = False
    ) -> None:
        self._drops_status = drops_status
        try:
            self.structure = Structure(
                root if dialect is Dialect.BUILT_IN else _with_metadata(root), dialect, definitions
            )
            translation = Translation(self.structure)
            self.has_cel_rules = translation.has_cel_rules
            self._validator = jsonschema_rs.Draft202012Validator(
                translation.schema, formats=translation.formats, validate_formats=True
            )
        except jsonschema_rs.ValidationError as error:
            raise ValueError(error.message) from None
        except (AttributeError, TypeError, RecursionError):
            raise ValueError("a keyword has a value of the wrong type") from None

    def prepared(self, obj: Object) -> Object:
        """As validation sees it: pruned, and with its defaults."""
        return self._prepare(obj)[0]

    def violations(self, obj: Object) -> list[Violation]:
        prepared, found = self._prepare(obj)
        if not self._validator.is_valid(prepared):
            for error in self._validator.iter_errors(prepared):
                violation = _explain(error, _path_in(prepared, error.instance_path))
                # Charts often ship an empty status, which the server replaces.
                if not (violation.path[:1] == ("status",) and error.kind.name == "required"):
                    found.append(violation)
        return found

    def _prepare(self, obj: Object) -> tuple[Object, list[Violation]]:
        prepared, found = self.structure.prepare(obj)
        if self._drops_status:
            prepared.pop("status", None)
        return prepared, found


def _with_metadata(root: Node) -> Node:
    fields = root.get("properties") or {}
    restricted = (fields.get("metadata") or {}).get("properties") or {}
    metadata = {"type": "object", "properties": _METADATA_FIELDS | restricted, "additionalProperties": False}
    return {**root, "properties": {**fields, "metadata": metadata}}


def _path_in(value: Any, steps: list[str | int]) -> FieldPath:
    """The validator takes a key such as "8080" for an index."""
    path: list[str | int] = []
    for step in steps:
        path.append(step if isinstance(value, list) else str(step))
        value = value[int(step)] if isinstance(value, list) else dig(value, str(step))
    return tuple(path)


def _explain(error: jsonschema_rs.ValidationError, path: FieldPath) -> Violation:
    keyword = error.kind.name
    detail: dict[str, Any] = error.kind.as_dict()
    if keyword == "required":
        return Violation((*path, detail["property"]), "is required", fault=Fault.MISSING)
    if keyword == "type":
        wanted = sorted(name for name in detail["types"] if name != "null")
        names = " or ".join(_WANTED_NAMES.get(name, f"a {name}") for name in wanted)
        quote_it = wanted == ["string"] and isinstance(error.instance, int | float)
        actual = _TYPE_NAMES.get(type(error.instance), "null")
        return Violation(path, f"must be {names}, not {actual}", "put the value in quotes" if quote_it else "")
    if keyword == "enum":
        options = [option for option in detail["options"] if option not in (None, "")]
        hint = did_you_mean(str(error.instance), map(str, options))
        return Violation(path, f"must be one of {', '.join(map(json.dumps, options))}", hint)
    if keyword == "format":
        name = detail["format"]
        if name.startswith(PATTERN_PREFIX):
            return Violation(path, f"must match {name.removeprefix(PATTERN_PREFIX)}")
        return Violation(path, f"must be {_FORMAT_NAMES.get(name, f'a valid {name}')}")
    if keyword in _BOUNDS:
        return Violation(path, _BOUNDS[keyword].format(*detail.values()))
    return Violation(path, _OTHERS.get(keyword, f"breaks the schema's {keyword!r}"))
