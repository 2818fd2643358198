"""Go's time.Duration: nanoseconds, read and written as `1h2m3.5s`."""

import re
from collections.abc import Mapping
from typing import ClassVar

from undry.golang.numbers import MAX_INT64, MIN_INT64
from undry.golang.sprig.arithmetic import quotient
from undry.golang.template.errors import FunctionError
from undry.golang.template.syntax.literals import quote
from undry.golang.template.values import Function, GoObject, Int64

SECOND = 10**9
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_UNITS = {"ns": 1, "us": 10**3, "µs": 10**3, "μs": 10**3, "ms": 10**6, "s": SECOND, "m": MINUTE, "h": HOUR}
_TERM = re.compile(r"(?=[0-9.])0*([0-9]*)(?:\.([0-9]*))?([^0-9.]*)")


def saturated(nanoseconds: int) -> "Duration":
    return Duration(max(MIN_INT64, min(MAX_INT64, nanoseconds)))


def _truncated(duration: int, unit: int) -> "Duration":
    return saturated(quotient(duration, unit) * unit if unit > 0 else duration)


def rounded(duration: int, unit: int) -> "Duration":
    return _truncated(duration + max(unit, 0) // 2 * (-1 if duration < 0 else 1), unit)


def _in_units(unit: int) -> Function:
    return Function(lambda this: quotient(this, unit) + (this - quotient(this, unit) * unit) / unit)


def _decimal(amount: int, unit: int) -> str:
    return f"{amount // unit}.{str(unit + amount % unit)[1:]}".rstrip("0").rstrip(".")


class Duration(int, GoObject):
    __slots__ = ()
    go_type = "time.Duration"
    go_kind = "int64"
    methods: ClassVar[Mapping[str, Function]] = {
        "Hours": _in_units(HOUR),
        "Minutes": _in_units(MINUTE),
        "Seconds": _in_units(SECOND),
        "Milliseconds": Function(lambda this: Int64(quotient(this, 10**6))),
        "Microseconds": Function(lambda this: Int64(quotient(this, 10**3))),
        "Nanoseconds": Function(Int64),
        "Abs": Function(lambda this: saturated(abs(this))),
        "Round": Function(rounded, "time.Duration"),
        "Truncate": Function(_truncated, "time.Duration"),
        "String": Function(str),
    }

    def __str__(self) -> str:
        sign, amount = "-" if self < 0 else "", abs(self)
        if 0 < amount < SECOND:
            name = "ns" if amount < 10**3 else "µs" if amount < 10**6 else "ms"
            return sign + _decimal(amount, _UNITS[name]) + name
        hours = f"{amount // HOUR}h" if amount >= HOUR else ""
        minutes = f"{amount % HOUR // MINUTE}m" if amount >= MINUTE else ""
        return f"{sign}{hours}{minutes}{_decimal(amount % MINUTE, SECOND)}s"


def parse_duration(text: str) -> int:
    invalid = FunctionError(f"time: invalid duration {quote(text)}")
    position, total = int(text[:1] in ("+", "-")), 0
    if text[position:] == "0":
        return 0
    if not text[position:]:
        raise invalid
    while position < len(text):
        term = _TERM.match(text, position)
        if not term or not term[0].removesuffix(term[3]).strip(".") or len(term[1]) > 19:
            raise invalid
        if term[3] not in _UNITS:
            problem = f"unknown unit {quote(term[3])}" if term[3] else "missing unit"
            raise FunctionError(f"time: {problem} in duration {quote(text)}")
        unit, fraction = _UNITS[term[3]], (term[2] or "0")[:18]
        total += int(term[1] or 0) * unit + int(int(fraction) * (unit / 10 ** len(fraction)))
        position = term.end()
    total = -total if text[0] == "-" else total
    if not MIN_INT64 <= total <= MAX_INT64:
        raise invalid
    return total
