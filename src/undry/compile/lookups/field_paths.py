"""One value out of a resource, by kubectl's JSONPath."""

import base64
import binascii
from typing import Any

from undry.golang.json_writer import marshal
from undry.golang.jsonpath.evaluate import JsonPathError, find
from undry.golang.jsonpath.parser import Field, Filter, OutOfBoundsError, Slice, parse
from undry.model.objects import Object, strings_at


def select(path: str, obj: Object) -> Any:
    """None if the field is missing. Raises JsonPathError.

    The path alone decides the type: a wildcard, slice, union or descent gives a list, and several parts give text.
    """
    actions = parse(path)
    try:
        if actions[1:]:
            return _joined(path, obj)
        found = find(path, obj)
    except OutOfBoundsError:
        return None
    if not all(isinstance(step, Field | Filter) or (isinstance(step, Slice) and step.single) for step in actions[0]):
        return found or None
    if found[1:]:
        raise JsonPathError(f"the filter matches {len(found)} items; narrow it, or select them all with [*]")
    return found[0] if found else None


def _joined(path: str, obj: Object) -> str | None:
    """kubectl prints nothing for a missing part, which would make a wrong value of the rest."""
    if "range" not in path:
        parts = [f"{{{part.partition('}')[0]}}}" for part in path.split("{")[1:]]
        if not all(find(part, obj) for part in parts):
            return None
    return "".join(map(as_text, find(path, obj)))


def as_text(value: Any) -> str:
    """For a target that has no types. Lists and maps are JSON."""
    return value if isinstance(value, str) else marshal(value, escape_html=False)


def decoded_secret(secret: Object) -> Object:
    """With text in `data`. An entry that is no text stays in base64."""
    data = {key: _decoded(text) for key, text in strings_at(secret, "data").items()}
    return {**secret, "data": data | strings_at(secret, "stringData")}


def _decoded(text: str) -> str:
    try:
        return base64.b64decode("".join(text.split()), validate=True).decode()
    except (binascii.Error, ValueError):
        return text
