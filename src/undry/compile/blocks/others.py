"""The `kustomize`, `directory` and `plugin` blocks without our additions."""

from typing import Any

import msgspec

from undry.compile.lookups.cluster import Found, Lookups
from undry.compile.lookups.field_paths import as_text
from undry.compile.lookups.variables import Variables, in_argument, joined, split
from undry.golang.json_writer import marshal
from undry.model.objects import Object, dig
from undry.model.resources.additions import DynamicJsonnetVar, DynamicParameter, entries_at, is_dynamic, read_strictly
from undry.model.typed import FieldError, FieldPath


def compile_kustomize(block: Object, place: FieldPath, variables: Variables, lookups: Lookups) -> Object:
    stock = dict(block)
    if images := entries_at(block.get("images"), (*place, "images")):
        stock["images"] = [in_argument(image, variables, where) for where, image in images]
    for field in ("commonLabels", *(["commonAnnotations"] if block.get("commonAnnotationsEnvsubst") else [])):
        if isinstance(block.get(field), dict):
            stock[field] = {key: _label(text, variables, (*place, field, key)) for key, text in block[field].items()}
    return stock


def _label(written: Any, variables: Variables, place: FieldPath) -> Any:
    text = in_argument(written, variables, place)
    # `kustomize edit` strips one pair of quotes.
    loses_quotes = text != written and written[0] != '"' and len(text) > 1 and text[0] == text[-1] == '"'
    return f'"{text}"' if loses_quotes else text


def compile_directory(block: Object, place: FieldPath, variables: Variables, lookups: Lookups) -> Object:
    if not isinstance(jsonnet := block.get("jsonnet"), dict):
        return block
    stock = dict(jsonnet)
    for field in ("extVars", "tlas"):
        if entries := entries_at(jsonnet.get(field), (*place, "jsonnet", field)):
            stock[field] = [_jsonnet_variable(entry, where, variables, lookups) for where, entry in entries]
    return {**block, "jsonnet": stock}


def _jsonnet_variable(entry: Any, place: FieldPath, variables: Variables, lookups: Lookups) -> Any:
    if is_dynamic(entry):
        parameter = read_strictly(entry, DynamicJsonnetVar, place)
        return _as_data(parameter.name, lookups.value_of(parameter, place), parameter.code, place, lookups)
    if not (pieces := split(dig(entry, "value"), variables, place)):
        return entry
    is_code = entry.get("code") is True
    if len(pieces) == 1 and isinstance(pieces[0], Found):
        return _as_data(entry.get("name"), pieces[0], is_code, place, lookups)
    if is_code:
        # Text is safe between quotes of either kind.
        texts = (
            it if isinstance(it, str) else _code(it, lookups, in_quotes=isinstance(it.value, str)) for it in pieces
        )
        return {**entry, "value": "".join(texts)}
    if not any(isinstance(it, Found) and "$" in as_text(it.value) for it in pieces):
        return {**entry, "value": joined(pieces)}
    texts = (
        marshal(it) if isinstance(it, str) else _code(it._replace(value=as_text(it.value)), lookups) for it in pieces
    )
    return {**entry, "value": " + ".join(texts), "code": True}


def _as_data(name: Any, found: Found, is_code: bool, place: FieldPath, lookups: Lookups) -> Object:
    """What a cluster holds is never run: with `code`, text must be JSON."""
    if is_code and isinstance(found.value, str):
        try:
            found = found._replace(value=msgspec.json.decode(found.value))
        except msgspec.DecodeError:
            raise FieldError(f"the value of {name!r} is not JSON", place, hint="remove `code: true`") from None
        lookups.context.services.secrets.add(found.value if found.secret else None)
    if isinstance(found.value, str) and "$" not in found.value:
        return {"name": name, "value": found.value}
    return {"name": name, "value": _code(found, lookups), "code": True}


def _code(found: Found, lookups: Lookups, *, in_quotes: bool = False) -> str:
    """No `$` is left, since Argo CD substitutes once for each file, which would wear a `$$` down."""
    code = marshal(found.value, escape_html=False).replace("$", "\\u0024").replace("'", "\\u0027")
    if found.secret:
        lookups.context.services.secrets.add(code.strip('"'))
    return code[1:-1] if in_quotes else code


def compile_plugin(block: Object, place: FieldPath, variables: Variables, lookups: Lookups) -> Object:
    stock = dict(block)
    if entries := entries_at(block.get("env"), (*place, "env")):
        stock["env"] = [_plugin_env(entry, where, variables, lookups) for where, entry in entries]
    if entries := entries_at(block.get("parameters"), (*place, "parameters")):
        stock["parameters"] = [_plugin_parameter(it, where, lookups) if is_dynamic(it) else it for where, it in entries]
    return stock


def _plugin_env(entry: Any, place: FieldPath, variables: Variables, lookups: Lookups) -> Any:
    pieces: list[str | Found] | None
    if is_dynamic(entry):
        pieces = [lookups.value_of(read_strictly(entry, DynamicParameter, place), place)]
    elif not (pieces := split(dig(entry, "value"), variables, place)):
        return entry
    lookups.context.services.secrets.add([joined([it]) for it in pieces if isinstance(it, Found) and it.secret])
    return {"name": entry.get("name"), "value": joined(pieces)}


def _plugin_parameter(entry: Object, place: FieldPath, lookups: Lookups) -> Object:
    parameter = read_strictly(entry, DynamicParameter, place)
    value = lookups.value_of(parameter, place).value
    if isinstance(value, dict):
        return {"name": parameter.name, "map": {key: as_text(item) for key, item in value.items()}}
    if isinstance(value, list):
        return {"name": parameter.name, "array": [as_text(item) for item in value]}
    return {"name": parameter.name, "string": as_text(value)}
