"""Markdown that holds text from manifests: in code spans and fences, no host expands markup, mentions or commands."""

import re
from collections.abc import Sequence

from undry.model.text import printable, some


def code(text: str) -> str:
    text = printable(text).replace("\n", " ")
    ticks = "`" * (_longest_ticks(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text or not text else f"{ticks}{text}{ticks}"


def codes(names: Sequence[str], most: int | None = None) -> str:
    return some([code(name) for name in names], most or len(names))


def fence(text: str, language: str) -> str:
    ticks = fence_for(text)
    return f"{ticks}{language}\n{fenced(text)}{ticks}\n\n"


def fence_for(text: str) -> str:
    return "`" * max(3, _longest_ticks(text) + 1)


def fenced(text: str) -> str:
    # GitLab looks for quick actions with a pattern of its own, which a longer fence may confuse.
    return re.sub(r"(?m)^/", " /", printable(text).removesuffix("\n")) + "\n"


def size(text: str) -> int:
    return len(text.encode())


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
