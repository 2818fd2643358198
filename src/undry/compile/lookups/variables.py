"""`$ENV_NAME`: the values of `spec.dynamicParameters`, put where Argo CD substitutes its build environment."""

from collections.abc import Callable, Mapping
from typing import Any

from undry.compile.lookups.cluster import Found, Lookups
from undry.compile.lookups.field_paths import as_text
from undry.model.problems import did_you_mean
from undry.model.resources.additions import DynamicParameter, entries_at, read_strictly, variable_name
from undry.model.typed import FieldError, FieldPath
from undry.render.environment import VARIABLE

Variables = Mapping[str, Found]
_PLACE = ("spec", "dynamicParameters")


def declared(written: Any) -> dict[str, tuple[DynamicParameter, FieldPath]]:
    parameters: dict[str, tuple[DynamicParameter, FieldPath]] = {}
    for place, entry in entries_at(written, _PLACE):
        parameter = read_strictly(entry, DynamicParameter, place)
        if (name := variable_name(parameter.name)) in parameters:
            raise FieldError(f"two dynamic parameters give ${name}", place, hint="rename one")
        parameters[name] = parameter, place
    return parameters


def look_up(written: Any, lookups: Lookups) -> dict[str, Found]:
    return {name: lookups.value_of(parameter, place) for name, (parameter, place) in declared(written).items()}


def split(text: Any, variables: Variables, place: FieldPath) -> list[str | Found] | None:
    """The text between our variables, and their values. None if it has none of them."""
    if not variables or not isinstance(text, str):
        return None
    pieces: list[str | Found] = []
    start = 0
    for found in VARIABLE.finditer(text):
        name = found[1] or found[3] or ""
        if name in variables:
            pieces += [_closed(text[start : found.start()]), variables[name]]
            start = found.end()
        elif name.startswith("ENV_"):
            hint = did_you_mean(name, variables) or "declare it, or write `$$` for a dollar sign"
            raise FieldError(f"${name} is not among spec.dynamicParameters", place, hint=hint)
    return [piece for piece in (*pieces, text[start:]) if piece != ""] if pieces else None


def _closed(text: str) -> str:
    """A variable of Argo CD's at the end gets braces, or it would take the next value into its name."""
    return VARIABLE.sub(lambda found: f"${{{found[3]}}}" if found[3] and found.end() == len(text) else found[0], text)


def joined(pieces: list[str | Found], escape: Callable[[str], str] = str) -> str:
    """Text from which Argo CD's substitution gives the values back."""
    return "".join(it if isinstance(it, str) else escape(as_text(it.value)).replace("$", "$$") for it in pieces)


def holds_secret(pieces: list[str | Found]) -> bool:
    return any(isinstance(piece, Found) and piece.secret for piece in pieces)


def in_argument(text: Any, variables: Variables, place: FieldPath) -> Any:
    """For a field that becomes an argument of helm or kustomize, where every user of the machine can see it."""
    if not (pieces := split(text, variables, place)):
        return text
    if holds_secret(pieces):
        hint = "use it in a Helm parameter, a Jsonnet variable, a plugin's env, or with `substitute`"
        raise FieldError("a Secret's value cannot be used in this field", place, hint=hint)
    return joined(pieces)
