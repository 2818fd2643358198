"""Go's date layouts, which spell a format by the example of Mon Jan 2 15:04:05 MST 2006."""

import re

from undry.golang.sprig.calendar import MONTHS, UNIVERSAL, WEEKDAYS, Clock, FixedZone, read_clock, seconds_at_midnight
from undry.golang.sprig.durations import SECOND
from undry.golang.template.errors import FunctionError
from undry.golang.template.syntax.literals import quote

_ELEMENT = re.compile(
    r"(January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|0[1-6]|002|15|2006|__2|_2(?!006)|[1-5]|PM|pm"
    r"|[-Z]07(?:0000|:00:00|00|:00)?|[.,](?:0+|9+)(?![0-9]))"
)
# Element: the field of Clock, its format, its pattern, its lowest and highest value.
_NUMBERS = {
    "2006": ("year", "04d", r"\d{4}", 0, 9999),
    "06": ("short_year", "02d", r"\d\d", 0, 99),
    "01": ("month", "02d", r"\d\d", 1, 12),
    "1": ("month", "d", r"\d\d?", 1, 12),
    "02": ("day", "02d", r"\d\d", 0, 99),
    "2": ("day", "d", r"\d\d?", 0, 99),
    "_2": ("day", "2d", r" ?\d\d?", 0, 99),
    "002": ("year_day", "03d", r"\d{3}", 1, 366),
    "__2": ("year_day", "3d", r" {0,2}\d{1,3}", 1, 366),
    "15": ("hour", "02d", r"\d\d?", 0, 23),
    "03": ("short_hour", "02d", r"\d\d", 0, 12),
    "3": ("short_hour", "d", r"\d\d?", 0, 12),
    "04": ("minute", "02d", r"\d\d", 0, 59),
    "4": ("minute", "d", r"\d\d?", 0, 59),
    "05": ("second", "02d", r"\d\d", 0, 59),
    "5": ("second", "d", r"\d\d?", 0, 59),
}
_NAMES = {
    "January": ("month", MONTHS),
    "Jan": ("month", tuple(name[:3] for name in MONTHS)),
    "Monday": ("weekday", WEEKDAYS),
    "Mon": ("weekday", tuple(name[:3] for name in WEEKDAYS)),
}
_HOURS = r"[-+](?:2[0-3]|[01]?\d)(?!\d)"
_ZONE_NAME = rf"UTC|ChST|MeST|GMT(?:{_HOURS})?|{_HOURS}|(?:WITA|[A-Z]{{3,4}}T|[A-Z]{{3}})(?![A-Z])"


def format_clock(clock: Clock, layout: str) -> str:
    fields = clock._asdict() | {"short_year": max(clock.year, 0) % 100, "short_hour": clock.hour % 12 or 12}

    def write(match: re.Match[str]) -> str:
        element = match[0]
        if element in _NUMBERS:
            field, form, *_ = _NUMBERS[element]
            return "-" * (fields[field] < 0) + format(abs(fields[field]), form)
        if element in _NAMES:
            field, names = _NAMES[element]
            return names[clock.month - 1 if field == "month" else clock.weekday]
        if element in ("PM", "pm"):
            return element if clock.hour >= 12 else {"PM": "AM", "pm": "am"}[element]
        if element == "MST":
            return clock.zone.name or _format_offset(clock.zone.offset, "-0700")
        if element[0] in "-Z":
            return _format_offset(clock.zone.offset, element)
        fraction = element[0] + f"{clock.nanosecond:09d}"[: len(element) - 1]
        return fraction.rstrip("0").rstrip(".,") if element[1] == "9" else fraction

    return _ELEMENT.sub(write, layout)


def _format_offset(offset: int, element: str) -> str:
    if offset == 0 and element[0] == "Z":
        return "Z"
    parts = (abs(offset) // 3600, abs(offset) // 60 % 60, abs(offset) % 60)[: 1 + element[3:].count("00")]
    return ("-" if offset <= -60 else "+") + (":" if ":" in element else "").join(f"{part:02d}" for part in parts)


def parse_time(layout: str, text: str) -> tuple[int, FixedZone]:
    """Nanoseconds since 1970, and the zone that the text names."""
    return _Reader(layout, text).read()


class _Reader:
    def __init__(self, layout: str, text: str) -> None:
        self._layout = layout
        self._text = text
        self._position = 0
        self._fields: dict[str, int] = {}
        self._zone_name = ""

    def read(self) -> tuple[int, FixedZone]:
        parts = _ELEMENT.split(self._layout)
        for index, part in enumerate(parts):
            if index % 2:
                self._element(part, following="".join(parts[index + 2 : index + 3]))
            else:
                self._take(r"(?: +|\Z)".join(map(re.escape, re.split(" +", part))), part)
        if self._position < len(self._text):
            raise self._error(f": extra text: {quote(self._text[self._position :])}")
        fields = self._fields
        hour = fields.get("hour", 0)
        if "afternoon" in fields and (fields["afternoon"] or hour == 12):
            hour = hour % 12 + 12 * fields["afternoon"]
        seconds = self._midnight() + hour * 3600 + fields.get("minute", 0) * 60 + fields.get("second", 0)
        offset = 0 if self._zone_name == "UTC" else fields.get("offset", 0)
        zone = FixedZone(self._zone_name, offset) if offset or self._zone_name else UNIVERSAL
        if "offset" not in fields and self._zone_name.startswith("GMT"):
            zone = FixedZone(self._zone_name, int(self._zone_name[3:] or 0) * 3600)
        return (seconds - offset) * SECOND + fields.get("nanosecond", 0), zone

    def _midnight(self) -> int:
        fields, year = self._fields, self._fields.get("year", 0)
        if "year_day" in fields:
            seconds = seconds_at_midnight(year, 1, fields["year_day"])
        else:
            seconds = seconds_at_midnight(year, fields.get("month", 1), fields.get("day", 1))
        clock = read_clock(seconds * SECOND, UNIVERSAL)
        if (year, fields.get("month", clock.month), fields.get("day", clock.day)) != clock[:3]:
            raise self._error(": day out of range")
        return seconds

    def _error(self, detail: str) -> FunctionError:
        return FunctionError(f"parsing time {quote(self._text)}{detail}")

    def _take(self, pattern: str, element: str) -> str:
        match = re.compile(pattern, re.ASCII).match(self._text, self._position)
        if not match:
            rest = quote(self._text[self._position :])
            raise self._error(f" as {quote(self._layout)}: cannot parse {rest} as {quote(element)}")
        self._position = match.end()
        return match[0]

    def _element(self, element: str, following: str) -> None:
        if element in _NUMBERS:
            self._number(element)
            # A fraction may follow the seconds even if the layout has none.
            if element in ("05", "5") and not following.startswith((".", ",")):
                self._element(".9", "")
        elif element in _NAMES:
            field, names = _NAMES[element]
            self._fields[field] = names.index(self._take(f"(?i:{'|'.join(names)})", element).capitalize()) + 1
        elif element in ("PM", "pm"):
            self._fields["afternoon"] = self._take("[AP]M" if element == "PM" else "[ap]m", element) == element
        elif element == "MST":
            self._zone_name = self._take(_ZONE_NAME, element)
        elif element[0] in "-Z":
            self._offset(element)
        elif digits := self._take(rf"[.,]\d{{{len(element) - 1}}}" if element[1] == "0" else r"(?:[.,]\d+)?", element):
            self._fields["nanosecond"] = int(digits[1:10].ljust(9, "0"))

    def _number(self, element: str) -> None:
        field, _, pattern, lowest, highest = _NUMBERS[element]
        number, field = int(self._take(pattern, element)), field.removeprefix("short_")
        if not lowest <= number <= highest:
            raise self._error(f": {field.replace('year_day', 'day-of-year')} out of range")
        self._fields[field] = number + (0 if element != "06" else 1900 if number >= 69 else 2000)

    def _offset(self, element: str) -> None:
        text = self._take("Z|" * (element[0] == "Z") + "[-+]" + re.sub(r"\d", r"\\d", element[1:]), element)
        if text == "Z":
            self._zone_name = "UTC"
            return
        hours, minutes, seconds, *_ = (*map(int, re.findall(r"\d\d", text)), 0, 0)
        if hours > 24 or minutes > 60 or seconds > 60:
            raise self._error(": time zone offset out of range")
        self._fields["offset"] = (hours * 3600 + minutes * 60 + seconds) * (-1 if text[0] == "-" else 1)
