"""Having Helm check the values of many releases against their charts' schemas, in one more process."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from undry.render.helm.chart_files import UnusualChartError

_PLACE = "#/properties/releases/items"
_UNMOVABLE = {"$anchor", "$dynamicAnchor", "$dynamicRef", "$recursiveAnchor", "$recursiveRef", "$schema"}
_BY_NAME = {"properties", "patternProperties", "definitions", "$defs", "dependencies", "dependentSchemas"}
_DATA = {"const", "default", "enum", "examples"}


def for_many(schema: bytes) -> bytes | None:
    """A schema that applies this one to each item of `releases`. None if moving it could change what it means."""
    try:
        root = json.loads(schema.decode("utf-8-sig"))
        if not isinstance(root, dict):
            return None
        draft = {"$schema": root.pop("$schema")} if "$schema" in root else {}
        moved = _moved({key: value for key, value in root.items() if key not in ("$id", "id")})
        return json.dumps(draft | {"required": ["releases"], "properties": {"releases": {"items": moved}}}).encode()
    except (ValueError, RecursionError):
        return None


def write_validating_chart(
    folder: Path, schemas: Mapping[str, bytes | None], values: Mapping[str, Iterable[bytes]]
) -> bytes:
    """A chart with no templates, and a subchart for each schema. Returns the values to render it with."""
    for name, place in {"all": folder, **{name: folder / "charts" / name for name in values}}.items():
        place.mkdir(parents=True, exist_ok=True)
        (place / "Chart.yaml").write_text(f"{{apiVersion: v2, name: {name}, version: 1.0.0}}")
        if name in values:
            if not (schema := schemas[name]):
                raise UnusualChartError
            (place / "values.schema.json").write_bytes(schema)
    return b"\n".join(b'%s: {"releases": [%s]}' % (name.encode(), b",".join(each)) for name, each in values.items())


def _moved(schema: Any) -> Any:
    if isinstance(schema, list):
        return list(map(_moved, schema))
    if not isinstance(schema, dict):
        return schema
    moved: dict[str, Any] = {}
    for key, value in schema.items():
        if key in _UNMOVABLE or (key in ("$id", "id") and not str(value).startswith("#")):
            raise ValueError(key)
        if key == "$ref":
            moved[key] = _reference(value)
        elif key in _BY_NAME and isinstance(value, dict):
            moved[key] = {name: _moved(inner) for name, inner in value.items()}
        else:
            moved[key] = value if key in _DATA else _moved(value)
    return moved


def _reference(target: Any) -> str:
    if isinstance(target, str) and (target == "#" or target.startswith("#/")):
        return _PLACE + target[1:]
    # Our copy of a schema from the web.
    if isinstance(target, str) and target.startswith("file:///") and not target.startswith("file:///values.schema"):
        return target
    raise ValueError(target)
