"""What the API server does to an object before it validates values: prune, drop nulls and fill in defaults."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from undry.model.objects import dig
from undry.model.problems import did_you_mean
from undry.model.typed import FieldPath

Node = Mapping[str, Any]

CEL_RULES = "x-kubernetes-validations"

_OF_EVERY_RESOURCE = ("apiVersion", "kind", "metadata")


class Dialect(Enum):
    BUILT_IN = auto()
    """Generated from Go types: an object that lists no fields holds anything."""
    CRD = auto()
    """A structural schema: fields that are not listed are unknown, unless it says to keep them."""
    JSON_SCHEMA = auto()
    """Plain JSON Schema: fields are unknown only under `additionalProperties: false`."""


class Fault(Enum):
    VALUE = auto()
    MISSING = auto()
    UNKNOWN_FIELD = auto()
    REPEATED_KEY = auto()
    """In a list of a built-in kind, where only server-side apply minds."""


class Violation(NamedTuple):
    path: FieldPath
    message: str
    hint: str = ""
    fault: Fault = Fault.VALUE


@dataclass(frozen=True)
class Structure:
    root: Node
    dialect: Dialect
    definitions: Mapping[str, Node]

    def prepare(self, obj: Any) -> tuple[Any, list[Violation]]:
        """A copy of `obj` as validation sees it, and what was wrong with its shape."""
        found: list[Violation] = []
        return self._walk(obj, self.root, (), found), found

    def resolved(self, node: Any) -> Node:
        """The node, or the definition that it refers to."""
        if not isinstance(node, dict):
            return {}
        return self.definitions.get(name, {}) if (name := referenced_name(node)) else node

    def _walk(self, value: Any, node: Any, path: FieldPath, found: list[Violation]) -> Any:
        if not isinstance(value, dict | list) or not isinstance(node, dict):
            return value
        node = self.resolved(node)
        if isinstance(value, list):
            items = [self._walk(item, node.get("items"), (*path, at), found) for at, item in enumerate(value)]
            if len(items) > 1:
                found += _repeated_keys(items, node, path, is_built_in=self.dialect is Dialect.BUILT_IN)
            return items
        known, other = node.get("properties") or {}, node.get("additionalProperties")
        is_resource = not path or node.get("x-kubernetes-embedded-resource")
        kept = {}
        for key, item in value.items():
            child = known.get(key, other)
            if is_resource and key in _OF_EVERY_RESOURCE and (path or key not in known):
                kept[key] = item
            elif key not in known and self._is_closed(node):
                hint = did_you_mean(str(key), known)
                found.append(Violation((*path, key), "unknown field", hint, Fault.UNKNOWN_FIELD))
            elif item is not None or not isinstance(child, dict) or child.get("nullable"):
                kept[key] = self._walk(item, child, (*path, key), found)
        if self.dialect is not Dialect.BUILT_IN:
            for key, child in known.items():
                # A default beside a reference could call for itself without end.
                if key not in kept and dig(child, "default") is not None and not referenced_name(child):
                    kept[key] = self._walk(child["default"], child, (*path, key), [])
        return kept

    def _is_closed(self, node: Node) -> bool:
        if node.get("x-kubernetes-preserve-unknown-fields"):
            return False
        if "additionalProperties" in node:
            return node["additionalProperties"] is False
        if self.dialect is Dialect.CRD:
            return node.get("type") == "object"
        return self.dialect is Dialect.BUILT_IN and "properties" in node


def referenced_name(node: Node) -> str | None:
    """The definition that a node stands for. OpenAPI 3 wraps references in `allOf`."""
    match node:
        case {"$ref": str(reference)} | {"allOf": [{"$ref": str(reference)}]}:
            return reference.rpartition("/")[2]
    return None


def _repeated_keys(items: list[Any], node: Node, path: FieldPath, *, is_built_in: bool) -> list[Violation]:
    keys, kind = node.get("x-kubernetes-list-map-keys"), node.get("x-kubernetes-list-type")
    if kind == "set" and is_built_in:
        what, marks = "value", list(map(repr, items))
    elif kind == "map" and isinstance(keys, list) and keys:
        keys = [str(key) for key in keys]
        # The published schemas of built-in kinds leave out this one default of a key.
        defaults = {"protocol": "TCP"} if is_built_in else {}
        maps = (defaults | item if isinstance(item, dict) else None for item in items)
        what, marks = " and ".join(keys), ["" if it is None else repr([it.get(key) for key in keys]) for it in maps]
    else:
        return []
    first_at: dict[str, int] = {}
    fault = Fault.REPEATED_KEY if is_built_in else Fault.VALUE
    return [
        Violation((*path, at), f"has the same {what} as item {first}", fault=fault)
        for at, mark in enumerate(marks)
        if mark and (first := first_at.setdefault(mark, at)) != at
    ]
