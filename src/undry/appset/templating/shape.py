"""An Application after a trip through Argo CD's Go types: checked, without unknown fields and without zero values."""

import math
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from msgspec import inspect

from undry.appset.errors import SetError, summary
from undry.appset.spec import EXPRESSIONS_ANNOTATION
from undry.appset.templating.fields import is_templated
from undry.model.objects import Object
from undry.model.problems import did_you_mean
from undry.model.resources import application as app
from undry.model.resources import source
from undry.model.typed import FieldPath

Unknown = Callable[[FieldPath, str], None]
_Conform = Callable[[Any, FieldPath, Unknown], Any]

# Fields without `omitempty` in pkg/apis/application/v1alpha1/types.go.
_ALWAYS_WRITTEN: dict[type, set[str]] = {
    app.Application: {"metadata", "spec"},
    app.Spec: {"destination", "project"},
    app.IgnoredDifference: {"kind"},
    app.Info: {"name", "value"},
    app.SyncSource: {"targetBranch", "path"},
    app.HydrateTo: {"targetBranch"},
    source.Source: {"repoURL"},
    source.KustomizeReplica: {"name", "count"},
    source.JsonnetVar: {"name", "value"},
    source.PluginEnv: {"name", "value"},
    source.PluginParameter: {"name"},
}
# Ours, which a later stage checks and compiles away.
_DYNAMIC = {"type", "resourceRef"}
_ADDITIONS: dict[type, set[str]] = {
    app.Spec: {"dynamicParameters"},
    source.Helm: {"valuesRef", "dynamicParameters"},
    source.HelmParameter: _DYNAMIC,
    source.JsonnetVar: _DYNAMIC,
    source.PluginEnv: _DYNAMIC,
    source.PluginParameter: _DYNAMIC,
}
_NOUNS = {str: "a string", bool: "a boolean", int: "a whole number", list: "a list", dict: "a map"}


class Bare(str):
    """A string that stood unquoted in an `untypedTemplate`. A boolean or numeric field reads it as YAML would."""

    __slots__ = ()


def conform(document: Any, unknown: Unknown) -> Object:
    """`metadata` and `spec` as Go would write them. `unknown` hears of each field dropped, with a suggestion."""
    result: Object = _application()(document, (), unknown)
    return result


def normalize(spec: Object) -> Object:
    """What the controller does before it creates an Application (`NormalizeApplicationSpec`)."""
    spec = {**spec, "project": spec["project"] or "default"}
    if spec.get("syncPolicy") == {}:
        del spec["syncPolicy"]
    if "source" in spec and "sources" not in spec:
        spec["source"] = {key: value for key, value in spec["source"].items() if not _is_empty_block(key, value)}
    return spec


def _is_empty_block(key: str, block: Any) -> bool:
    if key == "kustomize":
        return not block.keys() - source.KUSTOMIZE_MODIFIERS
    return key in ("helm", "directory") and not block


@cache
def _application() -> _Conform:
    return _compile(inspect.type_info(app.Application))


def _compile(kind: inspect.Type) -> _Conform:
    match kind:
        case inspect.Metadata():
            return _compile(kind.type)
        case inspect.StructType():
            return _struct(kind)
        case inspect.UnionType():
            members = [member for member in kind.types if not isinstance(member, inspect.NoneType)]
            return _compile(members[0]) if len(members) == 1 else _int_or_string
        case inspect.CollectionType():
            return _list(_compile(kind.item_type))
        case inspect.DictType():
            return _free_map if isinstance(kind.value_type, inspect.AnyType) else _map(_compile(kind.value_type))
    return {inspect.StrType: _string, inspect.BoolType: _boolean, inspect.IntType: _integer}[type(kind)]


def _struct(kind: inspect.StructType) -> _Conform:
    always = sorted(_ALWAYS_WRITTEN.get(kind.cls, ()))
    # For each field: its conversion, and whether a zero value is kept, as it is behind a pointer.
    fields = {
        field.encode_name: (_compile(field.type), field.default is None or field.encode_name in always)
        for field in kind.fields
    }
    fields |= dict.fromkeys(_ADDITIONS.get(kind.cls, ()), (lambda value, path, unknown: value, True))

    def conform_struct(value: Any, path: FieldPath, unknown: Unknown) -> Object:
        result = {}
        for key, item in _expect(value, dict, path).items():
            if key not in fields:
                unknown((*path, key), did_you_mean(key, fields))
            elif item is not None:
                conform_item, keep_zero = fields[key]
                if (item := conform_item(item, (*path, key), unknown)) or keep_zero:
                    result[key] = item
        for key in always:
            # A dynamic entry has no value until it is compiled.
            if key not in result and not (key == "value" and "resourceRef" in result):
                result[key] = fields[key][0](None, (*path, key), unknown)
        return result

    return conform_struct


def _list(conform_item: _Conform) -> _Conform:
    return lambda value, path, unknown: [
        conform_item(item, (*path, index), unknown) for index, item in enumerate(_expect(value, list, path))
    ]


def _map(conform_item: _Conform) -> _Conform:
    return lambda value, path, unknown: {
        key: conform_item(item, (*path, key), unknown)
        for key, item in _expect(value, dict, path).items()
        if item is not None
    }


def _free_map(value: Any, path: FieldPath, unknown: Unknown) -> Any:
    return _json(_expect(value, dict, path), path)


def _json(value: Any, path: FieldPath) -> Any:
    if isinstance(value, dict):
        return {key: _json(item, path) for key, item in value.items()}
    if isinstance(value, list):
        return [_json(item, path) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise SetError(f"JSON cannot hold the number {value}", path, hint="correct the arithmetic")
    return str(value) if type(value) is Bare else value


def _string(value: Any, path: FieldPath, unknown: Unknown) -> Any:
    return value if type(value) is str else str(_expect(value, str, path))


def _boolean(value: Any, path: FieldPath, unknown: Unknown) -> Any:
    if type(value) is Bare and value in ("true", "false"):
        return value == "true"
    return _expect(value, bool, path)


def _integer(value: Any, path: FieldPath, unknown: Unknown) -> Any:
    if type(value) is Bare and re.fullmatch(r"0|-?[1-9][0-9]{0,17}", value):
        return int(value)
    return _expect(value, int, path)


def _int_or_string(value: Any, path: FieldPath, unknown: Unknown) -> Any:
    return str(value) if isinstance(value, str) else _expect(value, int, path)


def _expect(value: Any, kind: type, path: FieldPath) -> Any:
    if isinstance(value, kind) and (kind is bool or not isinstance(value, bool)):
        return value
    if value is None:
        return kind()
    got = next((noun for other, noun in _NOUNS.items() if isinstance(value, other)), "a number")
    raise SetError(f"expected {_NOUNS[kind]}, got {got}: {summary(value, 80)}", path, hint=_advice(value, kind))


def _advice(value: Any, kind: type) -> str:
    if is_templated(value):
        return (
            f'Argo CD templates only strings; annotate the set with {EXPRESSIONS_ANNOTATION}: "true" and use ${{{{ }}}}'
        )
    if kind is str:
        return "put it in quotes, or pipe it through `toString`, `toJson` or `toYaml`"
    if isinstance(value, str):
        conversion = {bool: 'compare it: `eq .x "true"`', int: "pipe it through `int`"}
        return f"give the parameter that type, or {conversion.get(kind, 'parse it with `fromYaml` or `fromYamlArray`')}"
    return "correct the template or the parameter"
