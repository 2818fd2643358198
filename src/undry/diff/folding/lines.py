"""A changed field on one line."""

import json
import re
from typing import Any

from undry.golang.yaml.writer import dump
from undry.model.fields import ABSENT, FieldChange, FieldPath, Item, format_path
from undry.model.secrets import Masked

_FLOW_MARKS = re.compile(r"[,\[\]{}]")


def field_line(field: FieldChange) -> str:
    path, old, new = field
    name = format_path(path)
    if old is ABSENT or new is ABSENT:
        old, new = (_without_name(side, path) for side in (old, new))
        return f"+ {name}: {one_line(new)}" if old is ABSENT else f"- {name}: {one_line(old)}"
    before, after = one_line(old), one_line(new)
    return f"! {name}: {before} → {after}" if before != after else f"! {name}: {after}  # changed"


def _without_name(value: Any, path: FieldPath) -> Any:
    """The path of a named entry says its name already."""
    is_named = bool(path) and isinstance(path[-1], Item) and path[-1].label.startswith("name=")
    return {key: item for key, item in value.items() if key != "name"} if is_named and value is not ABSENT else value


def one_line(value: Any) -> str:
    """In YAML's flow style. A masked value stays masked."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{one_line(key)}: {one_line(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(one_line, value)) + "]"
    if isinstance(value, str) and (not value.isprintable() or _FLOW_MARKS.search(value)):
        return json.dumps(value, ensure_ascii=False)
    return str(value) if isinstance(value, Masked) else dump(value).rstrip("\n")
