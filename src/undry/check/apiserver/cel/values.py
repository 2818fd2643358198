"""An object's values as CEL sees them, which depends on their schema."""

import base64
from typing import Any

from undry.check.apiserver.cel.engine import Time
from undry.check.schemas.structure import Node, Structure

_RESERVED = (
    *("true", "false", "null", "in", "as", "break", "const", "continue", "else", "for", "function", "if", "import"),
    *("let", "loop", "package", "namespace", "return", "var", "void", "while"),
)
_ESCAPES = (("__", "__underscores__"), (".", "__dot__"), ("-", "__dash__"), ("/", "__slash__"))


def as_cel(value: Any, node: Node, structure: Structure, *, sort_sets: bool = False) -> Any:
    """`sort_sets` puts the lists whose order does not count into one order."""

    def convert(value: Any, node: Any) -> Any:
        node = structure.resolved(node)
        if isinstance(value, list):
            items = [convert(item, node.get("items")) for item in value]
            is_unordered = node.get("x-kubernetes-list-type") in ("set", "map")
            return sorted(items, key=repr) if sort_sets and is_unordered else items
        if not isinstance(value, dict):
            return _scalar(value, node)
        known, other = node.get("properties") or {}, node.get("additionalProperties")
        if isinstance(other, dict):
            return {key: convert(value[key], other) for key in sorted(value)}
        # A null field counts as absent.
        given = (key for key in sorted(value) if value[key] is not None)
        return {name: convert(value[key], known.get(key)) for key in given for name in _names(key)}

    return convert(value, node)


def _names(key: str) -> tuple[str, ...]:
    if key in _RESERVED:
        return key, f"__{key}__"
    for text, escape in _ESCAPES:
        key = key.replace(text, escape)
    return (key,)


def _scalar(value: Any, node: Node) -> Any:
    if type(value) is int and node.get("type") == "number":
        return float(value)
    match node.get("format") if isinstance(value, str) else None:
        case "duration":
            return Time("duration", value)
        case "date-time":
            return Time("timestamp", value)
        case "date":
            return Time("timestamp", f"{value}T00:00:00Z")
        case "byte":
            return base64.b64decode(value)
    return value
