"""A source that leaves its lookups to `undry cmp`, as a stock source of the plugin `undry`, and back."""

from typing import Any

from undry.golang.yaml.reader import YamlError, load
from undry.model.lock import exact_yaml
from undry.model.objects import Object, dig
from undry.model.typed import FieldError, FieldPath

PLUGIN_NAME = "undry"
PARAMETER = "spec"
_VERSION = 1
# What the plugin renders with. The other fields tell Argo CD which files to hand it.
_CARRIED = ("helm", "kustomize", "directory", "substitute")


def is_for_our_plugin(source: Any) -> bool:
    return bool(dig(source, "plugin", "name") == PLUGIN_NAME)


def for_plugin(source: Object, variables: list[Any], destination: Any, place: FieldPath) -> Object:
    if source.get("plugin") is not None:
        message = "a source of another plugin cannot leave its lookups to undry's"
        raise FieldError(message, (*place, "plugin"), hint="hydrate the app, or compile it without --plugin")
    carried = {key: source[key] for key in _CARRIED if key in source}
    payload = {"version": _VERSION, "source": carried, "destination": destination}
    text = exact_yaml(payload | ({"dynamicParameters": variables} if variables else {}))
    plugin = {"name": PLUGIN_NAME, "parameters": [{"name": PARAMETER, "string": text}]}
    return {key: value for key, value in source.items() if key not in _CARRIED} | {"plugin": plugin}


def payload_in(parameters: Any, place: FieldPath = ()) -> Object:
    """What a source gives our plugin. Empty if it gives nothing, as an app-of-apps need not."""
    given = [it for it in parameters if dig(it, "name") == PARAMETER] if isinstance(parameters, list) else []
    if not given:
        return {}
    hint = "run `undry compile --plugin` again, with the undry that the plugin has"
    try:
        payload = load(str(given[-1].get("string") or ""))
    except YamlError as error:
        raise FieldError(f"the plugin parameter {PARAMETER!r}: {error.message}", place, hint=hint) from None
    if dig(payload, "version") != _VERSION:
        raise FieldError(f"the plugin parameter {PARAMETER!r} needs `version: {_VERSION}`", place, hint=hint)
    source, variables = payload.get("source") or {}, payload.get("dynamicParameters") or []
    if not isinstance(source, dict) or source.keys() - set(_CARRIED) or not isinstance(variables, list):
        raise FieldError(f"the plugin parameter {PARAMETER!r} is malformed", place, hint=hint)
    return {**payload, "source": source, "dynamicParameters": variables}


def from_plugin(source: Object, place: FieldPath) -> tuple[Object, list[Any]]:
    """The source as it was written, and the entries of `spec.dynamicParameters` that it carries."""
    payload = payload_in(source["plugin"].get("parameters"), (*place, "plugin"))
    plain = {key: value for key, value in source.items() if key != "plugin"}
    return plain | payload.get("source", {}), payload.get("dynamicParameters", [])
