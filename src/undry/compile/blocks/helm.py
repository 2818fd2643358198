"""A `helm` block without our additions.

A looked-up string, integer or boolean becomes a parameter. The rest goes into the inline values: `--set` has no
fractions or empty lists, merges lists with those of value files, and would show a Secret in the list of processes.
"""

import re
from collections.abc import Iterator
from typing import Any

from undry.compile.lookups.cluster import Found, Lookups
from undry.compile.lookups.field_paths import as_text
from undry.compile.lookups.shared_values import merge_values, shared_values
from undry.compile.lookups.variables import Variables, holds_secret, in_argument, joined, split
from undry.golang.yaml.reader import YamlError, load
from undry.model.lock import exact_yaml
from undry.model.objects import Object, dig
from undry.model.problems import Problem
from undry.model.resources.additions import DynamicHelmParameter, entries_at, is_dynamic, read_strictly
from undry.model.typed import FieldError, FieldPath
from undry.render.environment import substitute

_STEP = re.compile(r"((?:\\.|[^.\[\]=,\\])+)((?:\[\d{1,4}\])*)(?:\.(?!\Z)|\Z)", re.DOTALL)


def compile_helm(helm: Object, place: FieldPath, variables: Variables, lookups: Lookups) -> Object:
    block = _Block(helm, place, lookups)
    if "valuesRef" in helm:
        block.values = merge_values(shared_values(helm["valuesRef"], (*place, "valuesRef"), lookups), block.inline())
    written = entries_at(helm.get("parameters"), (*place, "parameters"))
    for where, entry in written:
        if is_dynamic(entry):
            block.add_dynamic(entry, where)
        elif pieces := split(dig(entry, "value"), variables, where):
            block.add_substituted(entry, pieces, where)
        else:
            block.parameters.append(entry)
    for where, entry in entries_at(helm.get("dynamicParameters"), (*place, "dynamicParameters")):
        block.add_dynamic(entry, where)
    stock = block.finished()
    if files := entries_at(helm.get("valueFiles"), (*place, "valueFiles")):
        stock["valueFiles"] = [in_argument(file, variables, where) for where, file in files]
    if files := entries_at(helm.get("fileParameters"), (*place, "fileParameters")):
        stock["fileParameters"] = [
            {**entry, "path": in_argument(entry["path"], variables, where)} if dig(entry, "path") else entry
            for where, entry in files
        ]
    return stock


class _Block:
    def __init__(self, helm: Object, place: FieldPath, lookups: Lookups) -> None:
        self._helm, self._place, self._lookups = helm, place, lookups
        self.parameters: list[Any] = []
        # The new inline values, once they differ from those written.
        self.values: Object | None = None
        self._holds_secret = False

    def inline(self) -> Object:
        if self.values is not None:
            return self.values
        field = "values" if self._helm.get("valuesObject") is None else "valuesObject"
        values = self._helm.get(field)
        try:
            if field == "values" and isinstance(values, str):
                values = load(values, self._lookups.context.services.yaml_limits)
        except YamlError as error:
            message = f"helm.values is not valid YAML: {error.message}"
            raise FieldError(message, (*self._place, field), hint="correct it") from None
        if not isinstance(values, dict | None):
            raise FieldError(f"helm.{field} is not a map", (*self._place, field), hint="correct it")
        return values or {}

    def add_dynamic(self, entry: Any, place: FieldPath) -> None:
        parameter = read_strictly(entry, DynamicHelmParameter, place)
        self._set(parameter.name, self._lookups.value_of(parameter, place), parameter.force_string, place)

    def add_substituted(self, entry: Object, pieces: list[str | Found], place: FieldPath) -> None:
        name, force_string = str(entry.get("name") or ""), entry.get("forceString") is True
        if len(pieces) == 1 and isinstance(pieces[0], Found):
            self._set(name, pieces[0], force_string, place)
        elif holds_secret(pieces):
            text = "".join(_as_helm_reads(it, place) if isinstance(it, str) else as_text(it.value) for it in pieces)
            self._set(name, Found(text, secret=True), True, place)
        else:
            self.parameters.append({**entry, "value": _in_text(pieces)})

    def finished(self) -> Object:
        stock = {key: value for key, value in self._helm.items() if key not in ("valuesRef", "dynamicParameters")}
        if self.parameters or stock.pop("parameters", None) == []:
            stock["parameters"] = self.parameters
        if self.values is None:
            return stock
        was_text = bool(stock.pop("values", None)) & (stock.pop("valuesObject", None) is None)
        # `kubectl apply` would take a null for a field to remove. The masker knows a Secret best outside YAML text.
        as_yaml = _holds_null(self.values) or (was_text and not self._holds_secret)
        return stock | ({"values": exact_yaml(self.values)} if as_yaml else {"valuesObject": self.values})

    def _set(self, name: str, found: Found, force_string: bool, place: FieldPath) -> None:
        steps, value = _steps(name, place), as_text(found.value) if force_string else found.value
        if value == "false" and not force_string:
            message = f"the Helm parameter {name!r} gets the text 'false', which a template takes for true"
            hint = "add `parse: true` to its resourceRef for a boolean, or `forceString: true` to keep the text"
            self._lookups.warnings.append(Problem(message, hint=hint))
        self.parameters = [entry for entry in self.parameters if not _is_within(dig(entry, "name"), name)]
        if _is_settable(value) and not found.secret:
            self.parameters.append(_parameter(name, value))
        elif (values := _with_value(self.inline(), steps, value)) is not None:
            self.values, self._holds_secret = values, self._holds_secret or found.secret
        elif not found.secret and all(
            _is_settable(leaf) or _is_list_of_texts(leaf) for _, leaf in _leaves(name, value)
        ):
            self.parameters += [_parameter(path, leaf) for path, leaf in _leaves(name, value)]
        else:
            what = "a Secret's value" if found.secret else "this value"
            hint = "put that list in the inline values, or use a name without an index"
            raise FieldError(f"{what} cannot be set inside a list of a value file: {name!r}", place, hint=hint)


def _steps(name: str, place: FieldPath) -> list[str | int]:
    """A parameter's name as Helm reads it (pkg/strvals)."""
    steps: list[str | int] = []
    position = 0
    while found := _STEP.match(name, position):
        steps += [re.sub(r"(?s)\\(.)", r"\1", found[1]), *map(int, re.findall(r"\d+", found[2]))]
        position = found.end()
    if not steps or position < len(name):
        raise FieldError(f"{name!r} is not the name of one Helm value", place, hint="write it like ingress.hosts[0]")
    return steps


def _is_within(name: Any, parent: str) -> bool:
    return isinstance(name, str) and (name == parent or name.startswith((f"{parent}.", f"{parent}[")))


def _is_settable(value: Any) -> bool:
    if isinstance(value, str):
        # An argument holds no NUL, and Linux limits it to 128 KiB, escapes included.
        return "\0" not in value and len(value) < 16_000
    return isinstance(value, int) and -(2**63) <= value < 2**63


def _is_list_of_texts(value: Any) -> bool:
    """The only kind of list that `--set` can replace whole."""
    return isinstance(value, list) and bool(value) and all(isinstance(it, str) and _is_settable(it) for it in value)


def _parameter(name: str, value: str | int | list[str]) -> Object:
    if isinstance(value, list):
        items = ",".join(joined([Found(item)], _escaped) for item in value)
        return {"name": name, "value": f"{{{items}}}", "forceString": True}
    text = joined([Found(value)], _escaped)
    return {"name": name, "value": text} | ({"forceString": True} if isinstance(value, str) else {})


def _in_text(pieces: list[str | Found]) -> str:
    is_list = str(pieces[0]).startswith("{") and str(pieces[-1]).endswith("}")
    safe: list[str | Found] = []
    for index, piece in enumerate(pieces, 1):
        if isinstance(piece, str) and index < len(pieces):
            # A backslash before a value would undo the escape of its first character.
            piece = re.sub(r"(?<!\\)((?:\\\\)*)\\\Z", r"\1", piece)
        if isinstance(piece, str) and not is_list:
            # After a value that ends in a backslash, Argo CD would not escape a comma.
            piece = re.sub(r"(?<!\\),", r"\\,", piece)
        safe.append(piece)
    return joined(safe, _escaped)


def _escaped(text: str) -> str:
    """Argo CD leaves a comma alone that has a backslash before it (`cleanSetParameters`)."""
    return re.sub(r"[\\,{}]", r"\\\g<0>", text)


def _as_helm_reads(text: str, place: FieldPath) -> str:
    unknown: list[str] = []
    plain = substitute(text, {}, unknown)
    if unknown:
        message = f"{unknown[0]} cannot share a Helm parameter with a Secret's value"
        raise FieldError(message, place, hint="write its value out")
    return re.sub(r"(?s)\\(.)", r"\1", plain)


def _with_value(holder: Any, steps: list[str | int], value: Any) -> Any:
    """A copy with the value in its place, or None if that is in a list which `holder` lacks."""
    step, rest = steps[0], steps[1:]
    if isinstance(step, int) and not isinstance(holder, list):
        return None
    copy: Any = dict(holder) if isinstance(holder, dict) else {}
    if isinstance(step, int):
        copy = holder + [None] * (step + 1 - len(holder))
    if rest and (value := _with_value(copy[step] if isinstance(step, int) else copy.get(step), rest, value)) is None:
        return None
    copy[step] = value
    return copy


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and value and "" not in value:
        for key, item in value.items():
            yield from _leaves(name + "." + re.sub(r"[\\,.=\[\]]", r"\\\g<0>", key), item)
    else:
        yield name, value


def _holds_null(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value is None or any(map(_holds_null, items))
