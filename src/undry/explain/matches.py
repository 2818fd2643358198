"""Nominating the places that could have written a value, by the text that they share with it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from undry.explain.inputs import Edit, InDocument, Input

Range = tuple[int, int]

_TOKEN = re.compile(r"([^\W\d_]+|\d+)")
_ACTION = re.compile(r"\{\{.*?\}\}", re.DOTALL)
_LITERAL = re.compile(r""""(?:[^"\\\n]|\\.)*"|`[^`]*`|(?<![\w.$])\d[\d.]*\b|(?<=default )(?:true|false)\b""")
_OPENS = re.compile(r"""(?:^|[\s"'`=:,@\[{}(]|%[a-z])[^\w\s]*\Z""")
_CLOSES = re.compile(r"""[^\w\s]*?(?:[\s"'`=:,@\]{})$%]|\Z)""")
_LINE_KEY = re.compile(r"""[ \t-]*["']?([^\s"':{}]+)["']?:(?:\s|$)""")
_OPPOSITES = {"true": "false", "false": "true", "yes": "no", "no": "yes", "on": "off", "off": "on"}
# A long value repeats its common words so often that starting from each would take quadratic time.
_MOST_REPEATS = 8


@dataclass(eq=False)
class Match:
    """A stretch of an input's text, and the ranges of the value that read the same."""

    input: Input
    start: int
    end: int
    ranges: list[Range] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.input.text[self.start : self.end]

    @property
    def is_whole(self) -> bool:
        """Whether it is a value by itself there, and not a piece of a longer name."""
        text = self.input.text
        return bool(_OPENS.search(text[max(self.start - 8, 0) : self.start]) and _CLOSES.match(text, self.end))

    @property
    def line_key(self) -> str:
        """The key that starts its line. That works in a template too."""
        place, text = self.input.place, self.input.text
        found = _LINE_KEY.match(text, text.rfind("\n", 0, self.start) + 1)
        if found and found.end(1) <= self.start:
            return found[1]
        return str(place.path[-1]) if isinstance(place, InDocument) else ""

    @property
    def is_idle(self) -> bool:
        """Whether it stands in a key or a comment, which seldom become values."""
        text = self.input.text
        before = text[text.rfind("\n", 0, self.start) + 1 : self.start]
        return before.lstrip().startswith("#") or text.startswith((": ", ":\n", ":\r", '":'), self.end)


class Mutation(NamedTuple):
    edit: Edit
    # What the value must then hold, if the edited text flows into it.
    sign: str


def mutations(match: Match, number: int) -> Iterator[Mutation]:
    """Edits to try, the least disruptive first. The first bears `number`, so that several can be tried at once."""
    first_line = match.text.partition("\n")[0]
    tokens = list(_TOKEN.finditer(first_line))

    def replacing(found: re.Match[str], text: str) -> Mutation:
        return Mutation(Edit(match.input, match.start + found.start(), match.start + found.end(), text), text)

    if not tokens:
        yield Mutation(Edit(match.input, match.start, match.end, f"q{number}"), f"q{number}")
        return
    last = tokens[-1]
    # A word stays truthy and a number stays a number, so conditions and version checks go the same way.
    yield replacing(last, str(number) if last[0].isdigit() else f"{last[0]}q{number}")
    if opposite := _OPPOSITES.get(first_line.lower()):
        yield replacing(last, opposite)
    elif digits := next((it for it in reversed(tokens) if it[0].isdecimal() and len(it[0]) < 19), None):
        yield replacing(digits, str(int(digits[0]) + 1))


def find_matches(inputs: Sequence[Input], value: str) -> list[Match]:
    wanted = _Tokens(value)
    if not wanted.words:
        return [match for source in inputs for match in _literal_matches(source, value)]
    places = defaultdict(list)
    for position, word in enumerate(wanted.words):
        places[word].append(position)
    seeds = {word: found[:_MOST_REPEATS] for word, found in places.items()}
    matches: dict[tuple[Input, int, int], Match] = {}
    for source in inputs:
        if "lower" not in source.cache:
            source.cache["lower"] = source.text.lower()
        if not any(word in source.cache["lower"] for word in seeds):
            continue
        if "tokens" not in source.cache:
            source.cache["tokens"] = _Tokens(source.text, code=_code_in(source.text))
        for start, end, found in _shared_runs(source.cache["tokens"], wanted, seeds):
            match = matches.setdefault((source, start, end), Match(source, start, end))
            match.ranges += [] if found in match.ranges else [found]
    return list(matches.values())


def settings_in(source: Input) -> Iterator[Match]:
    """Every scalar, whatever it reads."""
    if isinstance(source.place, InDocument) and not source.nodes:
        yield Match(source, 0, len(source.text))
    for node in (node for root in source.nodes for node in root.walk()):
        written = source.text[node.value_start : node.end]
        is_plain = node.is_scalar and not node.has_anchor and not written.startswith(("*", "!"))
        if is_plain and not node.children and (word := _TOKEN.search(written)):
            yield Match(source, node.value_start + word.start(), node.end)


def keys_in(source: Input, key: str) -> Iterator[Match]:
    """Where a key is written."""
    for found in re.finditer(rf"""(?<![\w./-])({re.escape(key)})["']?\s?:""", source.text):
        yield Match(source, *found.span(1))


class _Tokens:
    """Runs of letters and runs of digits. `gaps[i]` is what stands before `words[i]`."""

    def __init__(self, text: str, code: Sequence[Range] = ()) -> None:
        pieces = _TOKEN.split(text)
        offsets = list(accumulate(map(len, pieces)))
        self.gaps, self.words = pieces[::2], [word.lower() for word in pieces[1::2]]
        self.starts, self.ends = offsets[:-1:2], offsets[1::2]
        ranges = iter(code)
        current = next(ranges, None)
        for position, start in enumerate(self.starts if code else ()):
            while current and current[1] <= start:
                current = next(ranges, None)
            if current and current[0] <= start:
                self.words[position] = ""


def _code_in(text: str) -> list[Range]:
    """The parts of template actions that are not literals. Their words name things, and never reach the output."""
    ranges = []
    for action in _ACTION.finditer(text):
        start = action.start()
        for literal in _LITERAL.finditer(text, *action.span()):
            ranges.append((start, literal.start()))
            start = literal.end()
        ranges.append((start, action.end()))
    return ranges


def _shared_runs(held: _Tokens, wanted: _Tokens, seeds: dict[str, list[int]]) -> Iterator[tuple[int, int, Range]]:
    def continues(here: int, there: int) -> bool:
        """Whether both go on alike from the words before these to these."""
        if not (0 < here < len(held.words) and 0 < there < len(wanted.words)):
            return False
        same_words = held.words[here - 1 : here + 1] == wanted.words[there - 1 : there + 1]
        ours, theirs = held.gaps[here], wanted.gaps[there]
        return same_words and (ours == theirs or (bool(ours and theirs) and ours.split() == theirs.split()))

    reached: dict[int, int] = {}
    for here in [position for position, word in enumerate(held.words) if word in seeds]:
        for there in seeds[held.words[here]]:
            shift = there - here
            if reached.get(shift, -1) >= here:
                continue
            first = last = here
            while continues(first, first + shift):
                first -= 1
            while continues(last + 1, last + 1 + shift):
                last += 1
            reached[shift] = last
            for low, high in _pieces(held, first, last):
                yield held.starts[low], held.ends[high], (wanted.starts[low + shift], wanted.ends[high + shift])


def _pieces(held: _Tokens, first: int, last: int) -> Iterator[Range]:
    """The run in whole words, and its halves if it reads like an image, whose name and tag are replaced apart."""
    cuts = [position for position in range(first + 1, last + 1) if held.gaps[position] in (":", "@")]
    halves = [(first, cuts[-1] - 1), (cuts[-1], last)] if cuts else []
    for low, high in [(first, last), *halves]:
        while low <= high and low > 0 and not held.gaps[low]:
            low += 1
        while low <= high and high + 1 < len(held.words) and not held.gaps[high + 1]:
            high -= 1
        if low <= high:
            yield low, high


def _literal_matches(source: Input, value: str) -> Iterator[Match]:
    """For a value with no letter or digit, such as an empty string, `*` or `{}`."""
    if source.text == value:
        yield Match(source, 0, len(value), [(0, len(value))])
        return
    text = re.escape(value)
    bare = rf"|[:=-] ?({text})(?=\s|[,\]}}]|\Z)" if value.strip() else ""
    for found in re.finditer(rf""""({text})"|'({text})'{bare}""", source.text):
        yield Match(source, *found.span(found.lastindex or 0), [(0, len(value))])
