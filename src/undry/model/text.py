"""Wording and escaping that every report needs."""

import re
from collections.abc import Sequence

_LISTED = 8
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def printable(text: str) -> str:
    """Text with control characters and direction overrides spelled out, so that it cannot redraw or reorder."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def listed(items: Sequence[object]) -> str:
    """The first few, and how many more there are."""
    return ", ".join(map(str, items[:_LISTED])) + (f" and {len(items) - _LISTED} more" if items[_LISTED:] else "")
