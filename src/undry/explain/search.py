"""Proving which inputs of one step make a field.

Candidates are edited in groups, each with a mark of its own. A group that leaves the field as it was is cleared at
once. No candidate counts until an edit to it alone has changed the field.
"""

import base64
import binascii
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from itertools import count, islice, takewhile
from string import punctuation
from typing import Any, NamedTuple

from undry.explain.inputs import Edit, InDocument, Input, Rank, as_text
from undry.explain.matches import Match, Mutation, Range, find_matches, keys_in, mutations, settings_in
from undry.explain.targets import Target, read
from undry.model.fields import ABSENT
from undry.model.objects import Object, same_data, text_at

Run = Callable[[Sequence[Edit]], list[Object] | None]

# How many renders each kind of search may take. Running out costs an answer, and never makes one wrong.
_FIRST_PART, _LATER_PARTS, _INFLUENCES, _KEY = 80, 16, 24, 8
_LARGEST_GROUP, _MOST_TOGETHER, _MOST_INFLUENCES = 64, 12, 3


class Role(StrEnum):
    # Its text is the value, or a part of it.
    SETS = "sets"
    # Its text is the value, but the build breaks unless the other lines of this role change with it.
    TOGETHER = "sets-together"
    # The value is computed from it, as a checksum is.
    AFFECTS = "affects"
    # It writes the field's key, beside an expression that gives the value.
    COMPUTES = "computes"
    # It would set the value if the lines before it were gone.
    OVERRIDDEN = "overridden"


class Proof(NamedTuple):
    match: Match
    role: Role
    # What it gives the value, if its text is in it.
    text: str = ""


class Search:
    def __init__(self, run: Run, inputs: Sequence[Input], target: Target, base: Sequence[Edit] = ()) -> None:
        """`target` is in the output of `run(base)`."""
        self._run, self._inputs, self._target, self._base = run, inputs, target, tuple(base)
        self._old = target.value
        self._decodes = _is_base64(target)
        self.text = self._text_of(self._old)
        # The offsets of the letters and digits that no line has been found for.
        self._open = {offset for offset, character in enumerate(self.text) if character.isalnum()} or {0}
        self._cleared: set[Match] = set()
        self._left = 0

    def narrow(self, part: str) -> None:
        """Looks only for the origin of a part of the value."""
        if part and (start := self.text.find(part)) >= 0:
            self._open = self._open.intersection(range(start, start + len(part))) or self._open

    def direct(self, known: Sequence[Match] = ()) -> list[Proof]:
        """The places whose text is in the value, the likeliest to edit first. `known` are passed over."""
        matches = [match for match in find_matches(self._inputs, self.text) if not self._is_removed(match)]
        for match in matches:
            if any(it.input is match.input and it.start <= match.start and match.end <= it.end for it in known):
                self._cover(match.ranges)
        pending = sorted(matches, key=self._likelihood, reverse=True)
        found: list[Match] = []
        self._left = _LATER_PARTS if known else _FIRST_PART
        size = 1
        while self._left > 0 and (pending := [it for it in pending if self._is_wanted(it, bool(found or known))]):
            if hit := self._first(pending[:size], self._flows):
                found.append(hit)
                self._cleared.add(hit)
                self._cover(hit.ranges)
                self._left = min(self._left, _LATER_PARTS)
            size = 1 if hit else min(size * 4, _LARGEST_GROUP)
        if not found and not known:
            return [Proof(match, Role.TOGETHER, match.text) for match in self._together(matches)]
        # Of equals the last comes first, which for an image is the tag.
        found.sort(key=lambda match: (match.input.rank, max(match.ranges, default=(0, 0))), reverse=True)
        return [Proof(match, Role.SETS, self._with_punctuation(match)) for match in found]

    def is_moved_by(self, match: Match) -> bool:
        new = self._value([next(mutations(match, next(self._numbers()))).edit])
        return new is not ABSENT and not same_data(new, self._old)

    def indirect(self) -> list[Proof]:
        """Settings that change the value without their text being in it."""
        readable = (it for it in self._inputs if it.is_read and (it.rank != Rank.TEMPLATE or self._writes_key(it)))
        pending = [match for source in readable for match in settings_in(source) if not self._is_removed(match)]
        pending.sort(key=lambda match: (match.line_key == self._target.key, match.input.rank), reverse=True)
        found: list[Match] = []
        self._left, size = _INFLUENCES, 1
        while self._left > 0 and (pending := [match for match in pending if match not in self._cleared]):
            hit = self._first(pending[:size], self._changes)
            size = 1 if hit else min(size * 4, _LARGEST_GROUP)
            if hit:
                found.append(hit)
                self._cleared.add(hit)
                if hit.line_key == self._target.key or len(found) == _MOST_INFLUENCES:
                    break
        return [Proof(match, Role.AFFECTS) for match in found]

    def key_line(self) -> list[Proof]:
        """The line that writes the field's key: renaming the key there renames the field."""
        *above, key = self._target.steps
        self._left = _KEY
        # A field of an ApplicationSet's template is a text of its own, without its key.
        fields = (it for it in self._inputs if isinstance(it.place, InDocument) and it.rank == Rank.TEMPLATE)
        templates = [Match(it, 0, 0) for it in fields if "{{" in it.text and not it.text.count("\n")]
        if hit := self._first(templates[:_LARGEST_GROUP], lambda _, mark, new: mark.sign in self._text_of(new)):
            return [Proof(hit, Role.COMPUTES)]
        if not isinstance(key, str):
            return []
        self._left = _KEY
        sources = sorted(self._inputs, key=lambda it: self._is_about_kind(it), reverse=True)
        places = (match for source in sources if source.rank <= Rank.BASE for match in keys_in(source, key))
        numbered = dict(zip(self._numbers(), islice(places, _LARGEST_GROUP), strict=False))

        def renamed(numbers: Sequence[int]) -> Iterator[int]:
            edits = [Edit(numbered[it].input, numbered[it].end, numbered[it].end, f"q{it}") for it in numbers]
            target = self._probe(edits)
            holder = read(target.objects[target.position], tuple(above)) if target else None
            if isinstance(holder, dict):
                yield from (number for number in numbers if f"{key}q{number}" in holder and key not in holder)
            elif numbers[1:] and self._left > 0:
                yield from renamed(numbers[: len(numbers) // 2])
                yield from renamed(numbers[len(numbers) // 2 :])

        return [Proof(numbered[it], Role.COMPUTES) for it in islice(renamed(list(numbered)), 1 if numbered else 0)]

    def _first(self, group: list[Match], proves: Callable[[Match, Mutation, Any], bool]) -> Match | None:
        """The first that an edit of its own proves. Those that are ruled out on the way are cleared."""
        if not group or self._left <= 0:
            return None
        if not group[1:]:
            for mutation in mutations(group[0], next(self._numbers())):
                new = self._value([mutation.edit])
                if new is not ABSENT and same_data(new, self._old):
                    break
                if new is not ABSENT and proves(group[0], mutation, new):
                    return group[0]
            self._cleared.add(group[0])
            return None
        marked = {match: next(mutations(match, number)) for match, number in zip(group, self._numbers(), strict=False)}
        tried = _apart(marked)
        new = self._value([marked[match].edit for match in tried])
        if new is not ABSENT and same_data(new, self._old):
            self._cleared.update(tried)
            return None
        text = "" if new is ABSENT else self._text_of(new).lower()
        seen = [[match] for match in tried if marked[match].sign.lower() in text]
        for part in seen or (tried[: len(tried) // 2], tried[len(tried) // 2 :]):
            if hit := self._first(part, proves):
                return hit
        return None

    def _flows(self, match: Match, mutation: Mutation, new: Any) -> bool:
        old, text, sign = self.text.lower(), self._text_of(new).lower(), mutation.sign.lower()
        marks = text.count(sign) - old.count(sign)
        if 0 < marks < len(match.ranges):
            # The same text stands in the value several times, and this place wrote only the one that changed.
            changed = next((at for at, pair in enumerate(zip(old, text, strict=False)) if pair[0] != pair[1]), len(old))
            match.ranges = [min(match.ranges, key=lambda it: (it[1] < changed, abs(it[1] - changed)))]
        return marks > 0 and self._is_open(match)

    def _changes(self, match: Match, mutation: Mutation, new: Any) -> bool:
        return True

    def _together(self, matches: list[Match]) -> list[Match]:
        """A name that a patch also selects by changes only if both lines do."""
        kept = [it for it in matches if it.text == self.text and it.is_whole and not it.is_idle]
        number = next(self._numbers())

        def flows(group: list[Match]) -> bool:
            marks = [next(mutations(match, number)) for match in group]
            new = self._value([mark.edit for mark in marks])
            return new is not ABSENT and marks[0].sign in self._text_of(new)

        if not 1 < len(kept) <= _MOST_TOGETHER or not flows(kept):
            return []
        for match in list(kept):
            rest = [other for other in kept if other is not match]
            kept = rest if rest and flows(rest) else kept
        return sorted(kept, key=lambda match: match.input.rank)

    def _probe(self, edits: Sequence[Edit]) -> Target | None:
        self._left -= 1
        objects = self._run((*self._base, *edits))
        return None if objects is None else self._target.among(objects)

    def _value(self, edits: Sequence[Edit]) -> Any:
        """ABSENT if the render fails, or the field is gone."""
        target = self._probe(edits)
        return target.value if target else ABSENT

    def _numbers(self) -> Iterator[int]:
        return (number for number in count(701) if str(number) not in self.text or number > 9999)

    def _text_of(self, value: Any) -> str:
        return (_decoded(value) or "") if self._decodes else as_text(value)

    def _with_punctuation(self, match: Match) -> str:
        """A match runs from word to word, and so lacks the sign of `-1` and the slashes of `/var/log/`."""
        text, (first, last) = match.input.text, match.ranges[0]
        before = _shared_punctuation(text[max(match.start - 8, 0) : match.start][::-1], self.text[:first][::-1])
        after = _shared_punctuation(text[match.end : match.end + 8], self.text[last:])
        return before[::-1] + match.text + after

    def _cover(self, ranges: Sequence[Range]) -> None:
        for start, end in ranges:
            self._open.difference_update(range(start, max(end, 1)))

    def _is_open(self, match: Match) -> bool:
        return any(not self._open.isdisjoint(range(start, max(end, 1))) for start, end in match.ranges)

    def _is_wanted(self, match: Match, has_answer: bool) -> bool:
        if match in self._cleared or not self._is_open(match):
            return False
        return not has_answer or (match.is_whole and not match.is_idle)

    def _is_removed(self, match: Match) -> bool:
        place = match.input.place
        for edit in self._base:
            if edit.deletes and isinstance(place, InDocument) and isinstance(edit.input.place, InDocument):
                if place.position == edit.input.place.position and place.path[: len(edit.deletes)] == edit.deletes:
                    return True
            elif edit.input is match.input and edit.start <= match.start < edit.end:
                return True
        return False

    def _likelihood(self, match: Match) -> tuple[object, ...]:
        source, has_key = match.input, match.line_key == self._target.key
        is_plausible = match.is_whole and not match.is_idle
        size = max(end - start for start, end in match.ranges)
        is_near = source.rank != Rank.TEMPLATE or self._is_about_kind(source)
        return is_plausible, size, match.text in self.text, source.is_read, is_near, has_key, source.rank

    def _is_about_kind(self, source: Input) -> bool:
        kind = text_at(self._target.objects[self._target.position], "kind")
        if kind not in source.cache:
            source.cache[kind] = f"kind: {kind}" in source.text or "define " in source.text
        return bool(source.cache[kind])

    def _writes_key(self, source: Input) -> bool:
        return f"{self._target.key}:" in source.text


def _apart(marked: dict[Match, Mutation]) -> list[Match]:
    """Of several that would edit one word, the first."""
    by_place = {(it.edit.input, it.edit.start): match for match, it in reversed(marked.items())}
    return [match for match in marked if match in by_place.values()]


def _shared_punctuation(one: str, other: str) -> str:
    pairs = takewhile(lambda it: it[0] == it[1] and it[0] in punctuation, zip(one, other, strict=False))
    return "".join(character for character, _ in pairs)


def _is_base64(target: Target) -> bool:
    kind, top = text_at(target.objects[target.position], "kind"), target.steps[0]
    return (kind, top) in (("Secret", "data"), ("ConfigMap", "binaryData")) and _decoded(target.value) is not None


def _decoded(value: Any) -> str | None:
    try:
        return base64.b64decode("".join(value.split()), validate=True).decode() if isinstance(value, str) else None
    except (binascii.Error, ValueError):
        return None
