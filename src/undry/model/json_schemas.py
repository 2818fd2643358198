"""JSON Schemas for editors, made from the structs that undry itself reads the files with."""

from collections.abc import Callable
from typing import Any

import msgspec

from undry.model.config.file import CONFIG_FILE, CONFIG_VERSION, Config
from undry.model.objects import ARGO_GROUP, OUR_GROUP
from undry.model.resources import additions
from undry.model.resources.application import Spec

Schema = dict[str, Any]
# By a stock list entry, the entry that may stand in its place.
_DYNAMIC = {
    "HelmParameter": additions.DynamicHelmParameter,
    "JsonnetVar": additions.DynamicJsonnetVar,
    "PluginEnv": additions.DynamicParameter,
    "PluginParameter": additions.DynamicParameter,
}


def _config() -> Schema:
    definitions = _definitions(Config)
    schema = definitions.pop("Config")
    schema["properties"]["version"] = {"const": CONFIG_VERSION, "description": "The version of this format."}
    return _document(CONFIG_FILE, schema | {"description": "Configuration for undry."}, definitions)


def _application() -> Schema:
    definitions = _definitions(Spec, additions.ValuesRef, *set(_DYNAMIC.values()))
    for name, dynamic in _DYNAMIC.items():
        definitions[name] = {"anyOf": [definitions[name], _ref(dynamic.__name__)]}
    definitions["Spec"]["properties"]["dynamicParameters"] = _list_of("DynamicParameter")
    for name in ("Source", "Directory", "Kustomize"):
        definitions[name]["properties"]["substitute"] = {"type": "boolean"}
    definitions["Helm"]["properties"] |= {
        "dynamicParameters": _list_of("DynamicHelmParameter"),
        "valuesRef": {"anyOf": [_ref("ValuesRef"), _list_of("ValuesRef")]},
    }
    return _resource(ARGO_GROUP, "Application", "Spec", definitions)


def _values() -> Schema:
    return _resource(OUR_GROUP, additions.VALUES_KIND, "ValuesSpec", _definitions(additions.ValuesSpec))


# By the name that `undry schema` takes.
SCHEMAS: dict[str, Callable[[], Schema]] = {"config": _config, "application": _application, "values": _values}


def _definitions(*structs: type) -> dict[str, Schema]:
    """Closed, so that an editor marks a misspelt field even where Argo CD would ignore it."""
    components = msgspec.json.schema_components(structs)[1]
    return {name: schema | {"additionalProperties": False} for name, schema in sorted(components.items())}


def _resource(group: str, kind: str, spec: str, definitions: dict[str, Schema]) -> Schema:
    properties = {
        "apiVersion": {"const": f"{group}/v1alpha1"},
        "kind": {"const": kind},
        "metadata": {"type": "object"},
        "spec": _ref(spec),
    }
    return _document(kind, {"type": "object", "properties": properties, "required": list(properties)}, definitions)


def _document(title: str, schema: Schema, definitions: dict[str, Schema]) -> Schema:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "title": title, "$defs": definitions}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def _list_of(name: str) -> Schema:
    return {"type": "array", "items": _ref(name)}
