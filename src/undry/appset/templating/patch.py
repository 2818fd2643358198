"""`templatePatch`: a strategic merge patch over an Application (applicationset/controllers/template/patch.go)."""

import json
from typing import Any

from undry.appset.errors import SetError
from undry.appset.templating.shape import Unknown, conform
from undry.golang.yaml.reader import YamlError, load
from undry.model.objects import Object
from undry.model.typed import FieldPath

_FINALIZERS = ("metadata", "finalizers")
_DELETE_ITEMS = "$deleteFromPrimitiveList/"
_DIRECTIVES = ("$patch", "$retainKeys", _DELETE_ITEMS, "$setElementOrder/")


def read_patch(text: str) -> Any:
    """Raises YamlError. Argo CD takes text that starts with a brace for strict JSON."""
    if text.lstrip().startswith("{"):
        try:
            json.loads(text)
        except (ValueError, RecursionError) as error:
            message = f"text that starts with `{{` must be JSON: {getattr(error, 'msg', 'nested too deeply')}"
            raise YamlError(message, getattr(error, "lineno", 1)) from None
    return load(text)


def apply_patch(application: Object, patch: Any, unknown: Unknown) -> Object:
    """The paths of errors are those in the patch."""
    if patch is None:
        return application
    if not isinstance(patch, dict):
        raise SetError("expected a map with `metadata` or `spec`", hint="write the patch as a part of an Application")
    patch = {key: value for key, value in patch.items() if key not in ("apiVersion", "kind")}
    patched = conform(_merge(application, patch, ()), unknown)
    patched["spec"]["project"] = application["spec"]["project"]
    return patched


def _merge(original: Object, patch: Object, path: FieldPath) -> Object:
    directive = patch.get("$patch")
    changes = {key: value for key, value in patch.items() if not key.startswith(_DIRECTIVES)}
    if directive is not None:
        if directive not in ("replace", "delete"):
            raise SetError(f"unknown directive {directive!r}", (*path, "$patch"), hint="use replace or delete")
        return changes if directive == "replace" else {}
    retained = patch.get("$retainKeys")
    merged = {key: value for key, value in original.items() if not isinstance(retained, list) or key in retained}
    for key, unwanted in patch.items():
        name = key.removeprefix(_DELETE_ITEMS)
        if name != key and isinstance(merged.get(name), list) and isinstance(unwanted, list):
            merged[name] = [item for item in merged[name] if item not in unwanted]
    for key, value in changes.items():
        old = merged.get(key)
        if value is None:
            merged.pop(key, None)
        elif type(old) is type(value) and isinstance(value, dict | list):
            merged[key] = _merge_collections(old, value, (*path, key))
        elif isinstance(value, dict) and "$patch" in value:
            merged.pop(key, None)
        else:
            merged[key] = _without_nulls(value)
    return merged


def _merge_collections(old: Any, new: Any, path: FieldPath) -> Any:
    if path[-2:-1] == ("valuesObject",):
        hint = "keep that key in the template or in the patch, not both"
        raise SetError("Argo CD cannot merge maps or lists inside valuesObject", path, hint=hint)
    if isinstance(new, dict):
        return _merge(old, new, path)
    return _merge_finalizers(old, new) if path == _FINALIZERS else new


def _merge_finalizers(old: list[Any], new: list[Any]) -> list[Any]:
    """The patch's order, with the others placed by the order that they had."""
    others = [item for item in old if item not in new]
    merged: list[Any] = []
    for item in new:
        while others and item in old and old.index(others[0]) < old.index(item):
            merged.append(others.pop(0))
        if item not in merged:
            merged.append(item)
    return merged + others


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
