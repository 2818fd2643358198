"""Telling the generated parts of a text from the written ones, so that an edit does not replace them."""

import base64
import re
from dataclasses import dataclass

from undry.model.generated.certificates import PEM
from undry.model.generated.password_hashes import BCRYPT
from undry.model.secrets.carriers import decoded
from undry.model.sequences import compare_sequences

_TIMESTAMP = r"\d{4}-\d\d-\d\d[T ]\d\d[:-]\d\d[:-]\d\d(?:\.\d+)?(?:Z| ?[+-]\d\d:?\d\d)?(?: UTC)?(?: m=\+[\d.]+)?"
# Two of these share much of their text, and yet each is one value.
_UNIT = re.compile(f"{PEM.pattern}|{BCRYPT.pattern}|{_TIMESTAMP}")
_TOKEN = re.compile(rf"{_UNIT.pattern}|[^\W_]+|(?s:.)")
_WORD = re.compile(r"[^\W_]{2}")
_RANDOM = re.compile(r"[\w+/=-]+")
_EDGES = re.compile(r"^[\W_]+|(?<![\W_])[\W_]+$")
# Shorter text may be base64 by chance.
_ENCODED_LENGTH = 12


@dataclass(frozen=True)
class VaryingText:
    """`values` stand between the parts of `written`, as the first render has them."""

    written: tuple[str, ...]
    values: tuple[str, ...]
    is_encoded: bool

    @classmethod
    def of(cls, first: str, second: str, *, is_base64: bool = False) -> "VaryingText":
        one, other = decoded(first), decoded(second)
        if one and other and (is_base64 or all(map(_is_readable, (one, other)))):
            return cls(*_split(one, other), is_encoded=True)
        return cls(*_split(first, second), is_encoded=False)

    @property
    def is_one_value(self) -> bool:
        return self.written == ("", "")

    def filled(self, values: list[str]) -> str:
        text = "".join(part + value for part, value in zip(self.written, [*values, ""], strict=True))
        return base64.b64encode(text.encode(errors="replace")).decode() if self.is_encoded else text

    def outline(self, marks: list[str]) -> str:
        """The same for any two renders. Punctuation beside a value is left out, since they may share it by chance."""
        return "".join(_EDGES.sub("", part) + mark for part, mark in zip(self.written, [*marks, ""], strict=True))

    def values_in(self, earlier: str) -> list[str | None]:
        """What an earlier text has in the place of each value, where that can be told."""
        text = (decoded(earlier) if self.is_encoded else earlier) or ""
        if found := self._same_text(text):
            return [*found]
        return [self._after_same_words(text, index) for index in range(len(self.values))]

    def _same_text(self, text: str) -> list[str] | None:
        head, *inner, tail = self.written
        if not (text.startswith(head) and text.endswith(tail)):
            return None
        found, start, end = [], len(head), len(text) - len(tail)
        for part, value in zip(inner, self.values, strict=False):
            unit = _UNIT.match(text, start) if _UNIT.match(value) else None
            if (stop := text.find(part, unit.end() if unit else start, end)) < 0:
                return None
            found.append(text[start:stop])
            start = stop + len(part)
        found.append(text[start:end])
        return found if all(map(self._could_be, found, self.values)) else None

    def _could_be(self, earlier: str, value: str) -> bool:
        """Otherwise it would swallow written text that has been removed since."""
        if _UNIT.search(value):
            return _UNIT.sub("\0", earlier) == _UNIT.sub("\0", value) or len(earlier) == len(value)
        if "\n" in earlier.strip() or not earlier:
            return False
        return self.is_one_value or len(earlier) == len(value) or bool(_RANDOM.fullmatch(earlier))

    def _after_same_words(self, text: str, index: int) -> str | None:
        """The value that follows the same words, as few of them as occur only once."""
        before, after, value = self.written[index], self.written[index + 1], self.values[index]
        starts = [found.start() for found in re.finditer(r"[^\W_]+", before[-400:])]
        leads = (before[-400:][start:] for start in reversed(starts))
        lead = next((lead for lead in leads if text.count(lead) == 1), None)
        if lead is None and (index or before):
            return None
        start = text.index(lead) + len(lead) if lead else 0
        if unit := _UNIT.fullmatch(value) and _UNIT.match(text, start):
            return unit[0]
        earlier, following = text[start : start + len(value)], text[start + len(value) : start + len(value) + 1]
        is_whole = len(earlier) == len(value) and (following == after[:1] or not following.isalnum())
        is_alike = bool(_RANDOM.fullmatch(earlier)) or (not _RANDOM.fullmatch(value) and "\n" not in earlier)
        return earlier if is_whole and is_alike and not _UNIT.search(value) else None


def is_reordered(first: str, second: str) -> bool:
    """Go visits a map's keys in a random order, which makes no new value."""
    return in_order(first) == in_order(second)


def in_order(text: str) -> list[str]:
    return sorted(_TOKEN.findall(text))


def _split(first: str, second: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    one, other = _TOKEN.findall(first), _TOKEN.findall(second)
    written, values = [""], list[str]()
    for tag, start, stop, _, _ in compare_sequences(one, other):
        text = "".join(one[start:stop])
        # Random text shares single letters and punctuation by chance.
        if tag == "equal" and (start == 0 or stop == len(one) or "\n" in text or _WORD.search(text)):
            written[-1] += text
        elif values and not written[-1]:
            values[-1] += text
        else:
            values.append(text)
            written.append("")
    if not (any(_WORD.search(part) for part in written) or _UNIT.search(first) or "\n" in first.strip()):
        return ("", ""), (first,)
    return tuple(written), tuple(values)


def _is_readable(text: str) -> bool:
    return len(text) >= _ENCODED_LENGTH and text.isascii() and "".join(text.split()).isprintable()
