"""Lining up two sequences of strings, in time that is about proportional to their length."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

Opcode = tuple[str, int, int, int, int]
_Match = tuple[int, int]

# difflib gives the most readable result, but its time grows with the square or the cube of its input.
_DIFFLIB_LENGTH = 64
_ROUNDS = 4


def compare_sequences(old: Sequence[str], new: Sequence[str]) -> list[Opcode]:
    """Opcodes as difflib has them: `equal`, `replace`, `delete` or `insert`, with a range of each side."""
    opcodes: list[Opcode] = []
    left = right = 0
    for i, j in [*_matches(old, new, 0, 0, _ROUNDS), (len(old), len(new))]:
        if (left, right) != (i, j):
            opcodes.append(("insert" if left == i else "delete" if right == j else "replace", left, i, right, j))
        if i < len(old):
            _, old_start, _, new_start, _ = opcodes.pop() if opcodes and opcodes[-1][0] == "equal" else ("", i, i, j, j)
            opcodes.append(("equal", old_start, i + 1, new_start, j + 1))
        left, right = i + 1, j + 1
    return opcodes


def _matches(old: Sequence[str], new: Sequence[str], left: int, right: int, rounds: int) -> Iterator[_Match]:
    """The positions of equal entries, in order. `left` and `right` are where the two slices start."""
    shortest = min(len(old), len(new))
    head = next((i for i in range(shortest) if old[i] != new[i]), shortest)
    tail = next((i for i in range(shortest - head) if old[-1 - i] != new[-1 - i]), shortest - head)
    old_end, new_end = len(old) - tail, len(new) - tail
    yield from ((left + i, right + i) for i in range(head))
    if head < min(old_end, new_end):
        yield from _inner_matches(old[head:old_end], new[head:new_end], left + head, right + head, rounds)
    yield from ((left + old_end + i, right + new_end + i) for i in range(tail))


def _inner_matches(old: Sequence[str], new: Sequence[str], left: int, right: int, rounds: int) -> Iterator[_Match]:
    if min(len(old), len(new)) <= _DIFFLIB_LENGTH and len(old) * len(new) <= _DIFFLIB_LENGTH**2:
        for i, j, size in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
            yield from ((left + i + step, right + j + step) for step in range(size))
    elif rounds and (anchors := _anchors(old, new, unique=rounds > 1) or _anchors(old, new, unique=False)):
        # As in patience diff: fix the entries that surely belong together, and compare what lies between them.
        old_start = new_start = 0
        for i, j in [*anchors, (len(old), len(new))]:
            yield from _matches(old[old_start:i], new[new_start:j], left + old_start, right + new_start, rounds - 1)
            if i < len(old):
                yield left + i, right + j
            old_start, new_start = i + 1, j + 1


def _anchors(old: Sequence[str], new: Sequence[str], *, unique: bool) -> list[_Match]:
    """Pairs the nth occurrence of an entry on one side with its nth on the other, and keeps those that do not cross."""
    counts, places = Counter(old), defaultdict(list)
    for j in reversed(range(len(new))):
        places[new[j]].append(j)
    pairs = []
    for i, entry in enumerate(old):
        if (partners := places.get(entry)) and (not unique or counts[entry] == len(partners) == 1):
            pairs.append((i, partners.pop()))
    return _longest_rising(pairs)


def _longest_rising(pairs: list[_Match]) -> list[_Match]:
    # For each length, the lowest second position on which a run of that length ends, and that pair's index.
    ends: list[int] = []
    last: dict[int, int] = {}
    previous = []
    for index, (_, j) in enumerate(pairs):
        length = bisect_left(ends, j)
        ends[length : length + 1], last[length] = [j], index
        previous.append(last.get(length - 1))
    run, at = [], last.get(len(ends) - 1)
    while at is not None:
        run.append(pairs[at])
        at = previous[at]
    return run[::-1]
