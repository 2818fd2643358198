"""Searching a text for many strings at once, in time that is proportional to the text."""

import threading
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ahocorasick_rs import AhoCorasick

# It has wheels only for the Python versions that it knows.
_HAS_INDEX = find_spec("ahocorasick_rs") is not None


class Phrases:
    """A set of strings that only grows. Safe to use from several threads."""

    def __init__(self, phrases: Iterable[str] = ()) -> None:
        self._phrases = set(filter(None, phrases))
        self._lock = threading.Lock()
        self._index: AhoCorasick | None = None

    def __bool__(self) -> bool:
        return bool(self._phrases)

    def add(self, phrases: Iterable[str]) -> None:
        with self._lock:
            if new := set(filter(None, phrases)) - self._phrases:
                self._phrases |= new
                self._index = None

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where each of them starts and ends in `text`, overlaps included."""
        if not self._phrases:
            return []
        if not _HAS_INDEX:
            with self._lock:
                return [span for phrase in self._phrases for span in _places(phrase, text)]
        matches = (self._index or self._build()).find_matches_as_indexes(_encodable(text), overlapping=True)
        return [(start, stop) for _, start, stop in matches]

    def found_in(self, text: str) -> set[str]:
        return {text[start:stop] for start, stop in self.spans(text)}

    def _build(self) -> "AhoCorasick":
        from ahocorasick_rs import AhoCorasick, Implementation

        with self._lock:
            # The quickest kind to build. Most sets are searched only a few times.
            phrases, kind = map(_encodable, self._phrases), Implementation.NoncontiguousNFA
            index = self._index = self._index or AhoCorasick(phrases, store_patterns=False, implementation=kind)
            return index


def _places(phrase: str, text: str) -> Iterator[tuple[int, int]]:
    start = -1
    while (start := text.find(phrase, start + 1)) >= 0:
        yield start, start + len(phrase)


def _encodable(text: str) -> str:
    """Of the same length, without lone surrogates."""
    return text if text.isascii() else text.encode(errors="replace").decode()
