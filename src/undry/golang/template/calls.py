"""Calling a function: the checks of Go's reflection on arguments, and the budget's on results."""

from collections.abc import Callable
from typing import Any

from undry.golang.template.budget import Budget
from undry.golang.template.errors import FunctionError, TemplateError
from undry.golang.template.syntax import nodes
from undry.golang.template.values import Function, NilMap, from_bytes, to_bytes, type_name

# A null read from a map or list. Go treats it more strictly than a missing value (None) until a pipeline unwraps it.
NULL: Any = object()

_GO_TYPES = {"float": "float64", "map": "map[string]interface {}"}
_EXACT_TYPES: dict[str, type] = {"string": str, "int": int, "float": float, "bool": bool, "map": dict}
_LITERAL_NAMES = {"string": "string", "int": "integer", "float": "float", "bool": "bool"}
# Copying a list is much cheaper than evaluating as many expressions.
_ITEMS_PER_STEP = 16


def parameter_kinds(name: str, function: Function, written: int, *, piped: bool) -> list[str]:
    """The kind of each argument, the piped one included."""
    fixed, given = len(function.parameters), written + piped
    if function.variadic is None:
        if given != fixed:
            raise TemplateError(f"wrong number of args for {name}: want {fixed} got {given}")
        return list(function.parameters)
    if given < fixed:
        raise TemplateError(f"wrong number of args for {name}: want at least {fixed} got {written}")
    return [*function.parameters, *[function.variadic] * (given - fixed)]


def convert_constant(constant: nodes.Constant, kind: str) -> Any:
    """Unlike other values, a number literal takes the type that the function wants."""
    value = constant.value
    if value is None:
        if kind not in ("any", "map") and not kind.startswith("*"):
            raise TemplateError(f"cannot assign nil to {_GO_TYPES.get(kind, kind)}")
        return NilMap() if kind == "map" else None
    if kind == "any":
        if type(value) is int and value >= 1 << 63:
            raise TemplateError(f"{constant.source} overflows int")
        return value
    if isinstance(value, int | float) and not isinstance(value, bool):
        if kind == "float":
            return float(value)
        if kind in ("int", "time.Duration") and value == int(value) and -(1 << 63) <= value < 1 << 63:
            return int(value)
    elif type(value) is _EXACT_TYPES.get(kind):
        return value
    if kind in _LITERAL_NAMES:
        raise TemplateError(f"expected {_LITERAL_NAMES[kind]}; found {constant.source}")
    raise TemplateError(f"can't handle {constant.source} for arg of type {_GO_TYPES.get(kind, kind)}")


def _accept_any(value: Any) -> Any:
    return None if value is NULL else value


def checker(kind: str) -> Callable[[Any], Any]:
    """A function that lets through the values which Go can assign to a parameter of this kind."""
    if kind == "any":
        return _accept_any
    exact, wanted = _EXACT_TYPES.get(kind), _GO_TYPES.get(kind, kind)

    def check(value: Any) -> Any:
        if type(value) is exact:
            return value
        if value is None:
            if kind == "map":
                return NilMap()
            raise TemplateError(f"invalid value; expected {wanted}")
        found = "interface {}" if value is NULL else type_name(value)
        if found != wanted:
            raise TemplateError(f"wrong type for value; expected {wanted}; got {found}")
        return value

    return check


def invoke(name: str, function: Function, arguments: list[Any], budget: Budget) -> Any:
    try:
        result = function.call(budget, *arguments) if function.takes_budget else function.call(*arguments)
    except FunctionError as error:
        raise TemplateError(f"error calling {name}: {error}") from None
    if isinstance(result, str):
        budget.allocate(len(result))
        if not result.isascii() and type(result) is str:
            # The halves of a character may have come together again.
            return from_bytes(to_bytes(result))
    elif isinstance(result, list | dict):
        budget.spend(1 + len(result) // _ITEMS_PER_STEP)
    else:
        budget.spend()
    return result
