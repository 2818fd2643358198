"""Our use of the CEL library. It has no build for some platforms, where no rule can be evaluated."""

import json
from enum import Enum, auto
from functools import cache, lru_cache
from typing import Any, NamedTuple

from undry.check.apiserver.cel.functions import FUNCTIONS


class Verdict(Enum):
    HOLDS = auto()
    BROKEN = auto()
    # The API server takes that for a broken rule.
    READS_MISSING_FIELD = auto()
    UNKNOWN = auto()


class Time(NamedTuple):
    """A duration or a timestamp, which the library cannot take from Python."""

    function: str
    text: str


class Optional(NamedTuple):
    """CEL's optional. None stands for no value."""

    value: Any


def evaluate(rule: str, **variables: Any) -> Verdict:
    for name, value in list(variables.items()):
        if _needs_a_literal(value):
            # A one-item map is the library's only way to name a value. The line break ends a comment in the rule.
            rule = f"[{_literal(variables.pop(name))}].map({name}, {rule}\n)[0]"
    program = _compiled(rule)
    if program is None or isinstance(program, str):
        return Verdict.UNKNOWN
    try:
        result = program.eval(data=variables).value()
    except (RuntimeError, TypeError, ValueError, OverflowError):
        # The library gives up after 10,000 iterations, which bounds what a stranger's rule can cost.
        return Verdict.UNKNOWN
    if isinstance(result, bool):
        return Verdict.HOLDS if result else Verdict.BROKEN
    return Verdict.READS_MISSING_FIELD if str(result).startswith("NOT_FOUND: Key not found") else Verdict.UNKNOWN


def syntax_error(rule: str) -> str:
    """Empty if the rule can be parsed, or if we cannot tell."""
    program = _compiled(rule)
    return program.partition("Syntax error: ")[2].partition("\n")[0] if isinstance(program, str) else ""


@lru_cache(maxsize=4096)
def _compiled(rule: str) -> Any:
    """The program, or the library's complaint. Types are checked as it runs, since `self` has none here."""
    try:
        return (environment := _environment()) and environment.compile(rule, disable_check=True)
    except (RuntimeError, TypeError, ValueError) as error:
        return str(error)


@cache
def _environment() -> Any:
    try:
        from cel_expr_python import cel
        from cel_expr_python.ext import ext_lists, ext_optional, ext_strings
    except ImportError:
        return None
    types = {str: cel.Type.STRING, list: cel.Type.LIST, dict: cel.Type.MAP, int: cel.Type.INT}
    overloads: dict[str, list[Any]] = {}
    for index, (name, is_method, parameters, function) in enumerate(FUNCTIONS):
        overloads.setdefault(name, []).append(
            cel.Overload(f"{name}_{index}", cel.Type.DYN, [types[it] for it in parameters], is_method, function)
        )
    return cel.NewEnv(
        variables={"self": cel.Type.DYN, "oldSelf": cel.Type.DYN},
        extensions=[ext_strings.ExtStrings(), ext_optional.ExtOptional(), ext_lists.ExtLists()],
        functions=[cel.FunctionDecl(name, found) for name, found in overloads.items()],
    )


def _needs_a_literal(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_needs_a_literal, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Time | Optional)


def _literal(value: Any) -> str:
    match value:
        case Time(function, text):
            return f"{function}({_literal(text)})"
        case Optional(inner):
            return "optional.none()" if inner is None else f"optional.of({_literal(inner)})"
        case dict():
            return "{" + ", ".join(f"{_literal(key)}: {_literal(item)}" for key, item in value.items()) + "}"
        case list():
            return "[" + ", ".join(map(_literal, value)) + "]"
        case bytes():
            return 'b"' + "".join(f"\\x{byte:02x}" for byte in value) + '"'
    return json.dumps(value, ensure_ascii=False)
