"""Numbers: conversions as in spf13/cast, 64-bit integers, and decimal arithmetic for the `f` forms."""

import math
import operator
import re
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

from undry.golang.numbers import MAX_INT64, MIN_INT64
from undry.golang.sprig.text import to_string
from undry.golang.template.budget import Budget
from undry.golang.template.errors import FunctionError
from undry.golang.template.printing import format_value
from undry.golang.template.syntax.literals import parse_float, parse_int
from undry.golang.template.values import Function, Int64, IntList, wrap_int64

_ZERO_FRACTION = re.compile(r"\.0+\Z")
_DIGITS = re.compile(r"([+-]?)([0-9]+)")
# shopspring/decimal's DivisionPrecision.
_DIVISION_SCALE = 10**16


def to_int(value: Any) -> int:
    if isinstance(value, str):
        number = parse_int(_ZERO_FRACTION.sub("", value))
        return number if number is not None and MIN_INT64 <= number <= MAX_INT64 else 0
    if isinstance(value, float):
        # What amd64 makes of a float that does not fit.
        return int(value) if abs(value) < 2.0**63 else MIN_INT64
    return wrap_int64(int(value)) if isinstance(value, int) else 0


def to_float(value: Any) -> float:
    if isinstance(value, str):
        number = parse_float(value)
        return 0.0 if number is None else number
    return float(value) if isinstance(value, int | float) else 0.0


def atoi(text: str) -> int:
    """strconv.Atoi with its error ignored: 0 if malformed, the nearest int64 if out of range."""
    match = _DIGITS.fullmatch(text)
    return max(MIN_INT64, min(MAX_INT64, int(match[1] + "0" + match[2].lstrip("0")[:20]))) if match else 0


def _from_octal(budget: Budget, value: Any) -> Int64:
    text = to_string(budget, value)
    number = int(text, 8) if re.fullmatch(r"[+-]?[0-7]+", text) else 0
    return Int64(number if MIN_INT64 <= number <= MAX_INT64 else 0)


def quotient(left: int, right: int) -> int:
    """Go's division, which rounds towards zero."""
    if right == 0:
        raise FunctionError("runtime error: integer divide by zero")
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def _integers(combine: Callable[[int, int], int], signature: str, *leading: int) -> Function:
    def call(*values: Any) -> Int64:
        return Int64(reduce(lambda left, right: wrap_int64(combine(left, right)), map(to_int, (*leading, *values))))

    return Function(call, signature)


def _decimal(value: Any) -> Fraction:
    number = to_float(value)
    if not math.isfinite(number):
        raise FunctionError(f"Cannot create a Decimal from {format_value(number)}")
    return Fraction(repr(number))


def _decimal_quotient(left: Fraction, right: Fraction) -> Fraction:
    if not right:
        raise FunctionError("decimal division by 0")
    scaled = left / right * _DIVISION_SCALE
    return Fraction(math.floor(abs(scaled) + Fraction(1, 2)) * (-1 if scaled < 0 else 1), _DIVISION_SCALE)


def _decimals(combine: Callable[[Fraction, Fraction], Fraction], signature: str, *leading: int) -> Function:
    def call(budget: Budget, *values: Any) -> float:
        result, *others = map(_decimal, (*leading, *values))
        for other in others:
            budget.spend()
            result = combine(result, other)
        try:
            return float(result)
        except OverflowError:
            return math.inf if result > 0 else -math.inf

    return Function(call, "budget " + signature)


def _extreme(choose: Callable[[list[float]], float]) -> Function:
    def call(*values: Any) -> float:
        numbers = list(map(to_float, values))
        return math.nan if any(map(math.isnan, numbers)) else choose(numbers)

    return Function(call, "any any...")


def _whole(direction: Callable[[float], int], number: float) -> float:
    return math.copysign(direction(number), number) if math.isfinite(number) else number


def _round(value: Any, places: int, *thresholds: float) -> float:
    if not -323 <= places <= 308:
        return math.nan
    scale = 10.0**places
    scaled = to_float(value) * scale
    rounds_up = math.modf(scaled)[0] >= (thresholds[0] if thresholds else 0.5)
    return _whole(math.ceil if rounds_up else math.floor, scaled) / scale


def _until_step(budget: Budget, start: int, stop: int, step: int) -> IntList:
    if step == 0:
        return IntList()
    budget.spend(max((stop - start) // step, 0))
    return IntList(range(start, stop, step))


def _sequence(budget: Budget, *bounds: int) -> str:
    if not 1 <= len(bounds) <= 3:
        return ""
    start, end = bounds[0] if len(bounds) > 1 else 1, bounds[-1]
    direction = -1 if end < start else 1
    return " ".join(map(str, _until_step(budget, start, end + direction, bounds[1] if len(bounds) == 3 else direction)))


FUNCTIONS = {
    "atoi": Function(atoi, "string"),
    "int": Function(to_int, "any"),
    "int64": Function(lambda value: Int64(to_int(value)), "any"),
    "float64": Function(to_float, "any"),
    "toDecimal": Function(_from_octal, "budget any"),
    "add": _integers(operator.add, "any...", 0),
    "add1": _integers(operator.add, "any", 1),
    "sub": _integers(operator.sub, "any any"),
    "mul": _integers(operator.mul, "any any..."),
    "div": _integers(quotient, "any any"),
    "mod": _integers(lambda left, right: left - quotient(left, right) * right, "any any"),
    "max": _integers(max, "any any..."),
    "biggest": _integers(max, "any any..."),
    "min": _integers(min, "any any..."),
    "addf": _decimals(operator.add, "any...", 0),
    "add1f": _decimals(operator.add, "any", 1),
    "subf": _decimals(operator.sub, "any any..."),
    "mulf": _decimals(operator.mul, "any any..."),
    "divf": _decimals(_decimal_quotient, "any any..."),
    "maxf": _extreme(max),
    "minf": _extreme(min),
    "ceil": Function(lambda value: _whole(math.ceil, to_float(value)), "any"),
    "floor": Function(lambda value: _whole(math.floor, to_float(value)), "any"),
    "round": Function(_round, "any int float..."),
    "seq": Function(_sequence, "budget int..."),
    "until": Function(lambda budget, count: _until_step(budget, 0, count, -1 if count < 0 else 1), "budget int"),
    "untilStep": Function(_until_step, "budget int int int"),
}
