"""What go-yaml takes an unquoted scalar to mean (resolve.go)."""

import math
import re

from undry.golang.numbers import MAX_INT64, MIN_INT64, parse_int

__all__ = ["MAY_NOT_BE_TEXT", "Scalar", "is_timestamp", "resolve"]

Scalar = str | int | float | bool | None

_WORDS: dict[str, Scalar] = {
    **dict.fromkeys(["y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"], True),
    **dict.fromkeys(["n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"], False),
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys([".nan", ".NaN", ".NAN"], math.nan),
    **dict.fromkeys([".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF"], math.inf),
    **dict.fromkeys(["-.inf", "-.Inf", "-.INF"], -math.inf),
}
_NUMBER_STARTS = frozenset("+-.0123456789")

# A scalar whose first character is not in here is certainly a string.
MAY_NOT_BE_TEXT = _NUMBER_STARTS | {word[:1] for word in _WORDS}

_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_FRACTION = re.compile(r"\.[0-9]+(?:_[0-9]+)*(?:[eE][-+]?[0-9]+(?:_[0-9]+)*)?")
_SIGN_AFTER_PREFIX = re.compile(r"0b([-+])([01]+)")
_TIMESTAMP = re.compile(
    r"(\d{4})-(\d\d?)-(\d\d?)"
    r"(?:(?:([Tt])| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,]\d+)?(?(4)(?:Z|[-+](\d\d):(\d\d))))?",
    re.ASCII,
)


def resolve(text: str) -> Scalar:
    """The value of a plain scalar in go-yaml v2. Dates and times of day stay strings."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in _NUMBER_STARTS:
        return text
    bare = text.replace("_", "")
    if text[0] == ".":
        is_float = _FRACTION.fullmatch(text)
    else:
        whole = parse_int(bare)
        if whole is not None:
            return whole
        is_float = _FLOAT.fullmatch(bare)
    if is_float:
        number = float(bare)
        return text if math.isinf(number) else number
    if found := _SIGN_AFTER_PREFIX.fullmatch(bare):
        whole = int(found[1] + found[2], 2)
        return whole if MIN_INT64 <= whole <= MAX_INT64 else text
    return text


def is_timestamp(text: str) -> bool:
    """Whether go-yaml reads the text as a time, and therefore quotes it when writing."""
    found = _TIMESTAMP.fullmatch(text)
    if found is None:
        return False
    year, month, day, hour, minute, second, zone_hour, zone_minute = (
        int(part or 0) for part in found.group(1, 2, 3, 5, 6, 7, 8, 9)
    )
    leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    days = 28 + leap if month == 2 else 30 if month in (4, 6, 9, 11) else 31
    valid_time = hour < 24 and minute < 60 and second < 60 and zone_hour <= 24 and zone_minute <= 60
    return 1 <= month <= 12 and 1 <= day <= days and valid_time
