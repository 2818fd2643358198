"""Turns Kubernetes' OpenAPI dialects into JSON Schema.

Only known keywords and local references are carried over, so a schema from a repository cannot make the validator
fetch anything. Patterns and formats become Python functions, to get Go's meaning of them.
"""

import ipaddress
import re
from collections.abc import Callable
from datetime import date, datetime
from functools import lru_cache
from typing import Any

import re2

from undry.check.schemas.structure import CEL_RULES, Dialect, Node, Structure, referenced_name
from undry.golang.quantity import parse_quantity

PATTERN_PREFIX = "pattern:"

_AS_THEY_ARE = ("maxItems", "maxLength", "maxProperties", "minItems", "minLength", "minProperties", "multipleOf")
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")
_DATE_TIME = re.compile(r"\d{4}-\d\d-\d\d[Tt]\d\d:\d\d:\d\d(?:\.\d+)?(?:[Zz]|[+-]\d\d:\d\d)")
# Besides Go's durations, the server takes any text with something like "3 days" in it.
_DURATION = re.compile(r"[0-9]\.?\s*(?:ns|us|µs|μs|nano|micro|milli|[smhdw])", re.IGNORECASE)
_UUID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)


def _parses(parse: Callable[[str], object], text: str) -> bool:
    try:
        parse(text)
    except ValueError:
        return False
    return True


_FORMATS: dict[str, Callable[[str], bool]] = {
    "byte": lambda text: bool(_BASE64.fullmatch(text.replace("\n", "").replace("\r", ""))),
    "cidr": lambda text: "/" in text and _parses(ipaddress.ip_interface, text),
    "date": lambda text: _parses(date.fromisoformat, text),
    "date-time": lambda text: bool(_DATE_TIME.fullmatch(text)) and _parses(datetime.fromisoformat, text.upper()),
    "duration": lambda text: bool(_DURATION.search(text)) or text == "0",
    "ipv4": lambda text: "." in text and _parses(ipaddress.ip_address, text),
    "ipv6": lambda text: _parses(ipaddress.IPv6Address, text),
    "quantity": lambda text: parse_quantity(text) is not None,
    "uuid": lambda text: bool(_UUID.fullmatch(text)),
}


class Translation:
    """`schema` checks values only, since Structure has dealt with unknown fields. It needs `formats`."""

    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._reached: dict[str, dict[str, Any]] = {}
        self._aliases: dict[str, str] = {}
        self.formats = dict(_FORMATS)
        self.has_cel_rules = False
        self.schema = {**self._translate(structure.root), "$defs": self._reached}

    def _translate(self, node: Any) -> dict[str, Any]:
        if not isinstance(node, dict):
            return {}
        if name := referenced_name(node):
            return self._reference(name)
        self.has_cel_rules |= CEL_RULES in node
        result = {key: node[key] for key in _AS_THEY_ARE if key in node} | self._type(node) | _bounds(node)
        if node.get("required"):
            result["required"] = list(dict.fromkeys(node["required"]))
        if node.get("enum"):
            result["enum"] = [*node["enum"], *([None] if "null" in result.get("type", ()) else [])]
        if node.get("uniqueItems") or (
            node.get("x-kubernetes-list-type") == "set" and self._structure.dialect is not Dialect.BUILT_IN
        ):
            result["uniqueItems"] = True
        if node.get("properties"):
            result["properties"] = {key: self._translate(child) for key, child in node["properties"].items()}
        for key in ("items", "additionalProperties", "not"):
            if isinstance(node.get(key), dict):
                result[key] = self._translate(node[key])
        for key in ("allOf", "anyOf", "oneOf"):
            if node.get(key) and not (key != "allOf" and node.get("x-kubernetes-int-or-string")):
                result[key] = [self._translate(child) for child in node[key]]
        if node.get("format") in _FORMATS:
            result["format"] = node["format"]
        if node.get("pattern"):
            result["allOf"] = [*result.get("allOf", ()), self._pattern(node["pattern"])]
        return result

    def _reference(self, name: str) -> dict[str, Any]:
        if name not in self._aliases:
            alias = self._aliases[name] = f"d{len(self._aliases)}"
            self._reached[alias] = self._translate(self._structure.definitions.get(name))
        return {"$ref": f"#/$defs/{self._aliases[name]}"}

    def _type(self, node: Node) -> dict[str, Any]:
        declared = ["integer", "string"] if node.get("x-kubernetes-int-or-string") else node.get("type")
        if not declared:
            return {}
        types = [declared] if isinstance(declared, str) else list(declared)
        # Go decodes null into any type.
        nullable = node.get("nullable") or self._structure.dialect is Dialect.BUILT_IN
        return {"type": [*types, "null"] if nullable and "null" not in types else types}

    def _pattern(self, pattern: str) -> dict[str, Any]:
        if (compiled := go_pattern(pattern)) is None:
            raise ValueError(f"{pattern!r} is not a pattern that Go accepts")
        self.formats[PATTERN_PREFIX + pattern] = lambda text: compiled.search(text) is not None
        return {"format": PATTERN_PREFIX + pattern}


@lru_cache(maxsize=1024)
def go_pattern(pattern: str) -> Any:
    """The compiled pattern, or None if Go would refuse it."""
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error:
        return None


def _bounds(node: Node) -> dict[str, Any]:
    bounds = {"minimum": -(2**31), "maximum": 2**31 - 1} if node.get("format") == "int32" else {}
    for inclusive, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if inclusive in node:
            # OpenAPI makes a bound exclusive with a flag; JSON Schema has a keyword of its own.
            bounds[exclusive if node.get(exclusive) is True else inclusive] = node[inclusive]
        if not isinstance(node.get(exclusive, False), bool):
            bounds[exclusive] = node[exclusive]
    return bounds
