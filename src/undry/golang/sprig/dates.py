"""Dates. Whatever reads the clock marks the budget as impure."""

from contextlib import suppress
from typing import Any

from undry.golang.clock import now_ns
from undry.golang.sprig.arithmetic import atoi
from undry.golang.sprig.calendar import UNIVERSAL, load_zone
from undry.golang.sprig.durations import DAY, HOUR, MINUTE, SECOND, Duration, parse_duration, rounded, saturated
from undry.golang.sprig.layouts import parse_time
from undry.golang.sprig.times import ZERO, Time
from undry.golang.template.budget import Budget
from undry.golang.template.errors import FunctionError
from undry.golang.template.values import Function, Int64, wrap_int64

_HTML_LAYOUT = "2006-01-02"
_ROUND_UNITS = (("y", 365 * DAY), ("mo", 30 * DAY), ("d", DAY), ("h", HOUR), ("m", MINUTE), ("s", SECOND))


def _now(budget: Budget) -> Time:
    budget.impure = True
    return Time(now_ns())


def _as_time(budget: Budget, value: Any) -> Time:
    """Sprig takes anything else, even a string or a float, to mean now."""
    if isinstance(value, Time):
        return value
    return Time(value * SECOND) if type(value) in (int, Int64) else _now(budget)


def _format(budget: Budget, layout: str, value: Any, zone: str = "") -> str:
    return Time(_as_time(budget, value).nanoseconds, load_zone(zone) if zone else UNIVERSAL).format(budget, layout)


def _since(budget: Budget, value: Any) -> int:
    then = _as_time(budget, value)
    return saturated(_now(budget).nanoseconds - then.nanoseconds)


def _must_modify(change: str, time: Time) -> Time:
    return time.add(parse_duration(change))


def _modify(change: str, time: Time) -> Time:
    with suppress(FunctionError):
        return _must_modify(change, time)
    return time


def _must_parse(budget: Budget, layout: str, text: str) -> Time:
    budget.spend(len(layout) * 4)
    return Time(*parse_time(layout, text))


def _parse(budget: Budget, layout: str, text: str) -> Time:
    with suppress(FunctionError):
        return _must_parse(budget, layout, text)
    return Time(ZERO)


def _duration(value: Any) -> str:
    """A plain int, such as a literal, counts as zero."""
    seconds = atoi(value) if isinstance(value, str) else value if isinstance(value, Int64) else 0
    return str(Duration(wrap_int64(seconds * SECOND)))


def _round_duration(budget: Budget, value: Any) -> str:
    amount = _since(budget, value) if isinstance(value, Time) else value if isinstance(value, Int64) else 0
    if isinstance(value, str):
        with suppress(FunctionError):
            amount = parse_duration(value)
    return next((f"{abs(amount) // unit}{name}" for name, unit in _ROUND_UNITS if abs(amount) > unit), "0s")


FUNCTIONS = {
    "now": Function(_now, "budget"),
    "ago": Function(lambda budget, value: str(rounded(_since(budget, value), SECOND)), "budget any"),
    "date": Function(_format, "budget string any"),
    "htmlDate": Function(lambda budget, value: _format(budget, _HTML_LAYOUT, value), "budget any"),
    "htmlDateInZone": Function(lambda budget, *rest: _format(budget, _HTML_LAYOUT, *rest), "budget any string"),
    "toDate": Function(_parse, "budget string string"),
    "mustToDate": Function(_must_parse, "budget string string"),
    "duration": Function(_duration, "any"),
    "durationRound": Function(_round_duration, "budget any"),
    "unixEpoch": Function(lambda time: str(time.nanoseconds // SECOND), "time.Time"),
    **dict.fromkeys(("dateInZone", "date_in_zone"), Function(_format, "budget string any string")),
    **dict.fromkeys(("dateModify", "date_modify"), Function(_modify, "string time.Time")),
    **dict.fromkeys(("mustDateModify", "must_date_modify"), Function(_must_modify, "string time.Time")),
}
