"""The schedules that robfig/cron's standard parser accepts, which is what a CronJob may have."""

import re
from typing import NamedTuple

__all__ = ["why_no_schedule"]

_DESCRIPTORS = ("@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly")
_EVERY = re.compile(r"@every [-+]?(?:0|(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:ns|us|µs|μs|ms|s|m|h))+)")
_NUMBER = re.compile(r"\+?[0-9]{1,18}")


class _Unit(NamedTuple):
    name: str
    low: int
    high: int
    # For `low` and upwards.
    words: tuple[str, ...] = ()


_UNITS = (
    _Unit("minute", 0, 59),
    _Unit("hour", 0, 23),
    _Unit("day of the month", 1, 31),
    _Unit("month", 1, 12, ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")),
    _Unit("day of the week", 0, 6, ("sun", "mon", "tue", "wed", "thu", "fri", "sat")),
)


def why_no_schedule(text: str) -> str:
    """Empty if it is one."""
    if text.startswith("@"):
        return "" if text in _DESCRIPTORS or _EVERY.fullmatch(text) else f"use {', '.join(_DESCRIPTORS)} or @every 1h"
    fields = text.split()
    if len(fields) != len(_UNITS):
        return f"it needs five fields, and has {len(fields)}"
    for field, unit in zip(fields, _UNITS, strict=True):
        if not all(_is_range(part, unit) for part in field.split(",") if part):
            return f"the {unit.name} must be *, or numbers and ascending ranges from {unit.low} to {unit.high}"
    return ""


def _is_range(text: str, unit: _Unit) -> bool:
    span, slash, step = text.partition("/")
    if slash and not (_NUMBER.fullmatch(step) and int(step)):
        return False
    ends = span.lower().split("-")
    if ends[0] in ("*", "?"):
        return True
    numbers = [
        unit.low + unit.words.index(end) if end in unit.words else int(end) if _NUMBER.fullmatch(end) else -1
        for end in ends
    ]
    return len(numbers) <= 2 and unit.low <= numbers[0] <= numbers[-1] <= unit.high
