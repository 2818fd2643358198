"""The matcher behind the path dialects of glob. It tracks all positions at once, as bits, so it never backtracks."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

__all__ = ["CharacterSet", "GlobError", "Mark", "Repeat", "Token", "run"]


class GlobError(ValueError):
    """A malformed pattern, or one that expands beyond reason."""


class CharacterSet(NamedTuple):
    """One character, within (or, if negated, outside) the inclusive ranges."""

    ranges: tuple[tuple[str, str], ...]
    negated: bool = False

    @classmethod
    def excluding(cls, characters: str) -> "CharacterSet":
        return cls(tuple((character, character) for character in characters), negated=True)

    def holds(self, character: str) -> bool:
        return any(low <= character <= high for low, high in self.ranges) != self.negated


class Repeat(NamedTuple):
    """Any run of characters without a separator."""

    separators: str


class Mark(Enum):
    OPEN = auto()
    OR = auto()
    CLOSE = auto()
    FOLDERS = auto()  # `**/`: nothing, or anything that ends in a slash


Token = str | CharacterSet | Repeat | Mark


def run(tokens: Sequence[Token], text: str) -> bool:
    """Whether the tokens match the whole text. A string token is one character; OPEN and CLOSE must balance."""
    places: dict[str, int] = {}
    for index, character in enumerate(text):
        places[character] = places.get(character, 0) | 1 << index
    everywhere = (1 << len(text)) - 1
    reached = 1
    groups: list[list[int]] = []
    for token in tokens:
        if isinstance(token, str):
            reached = (reached & places.get(token, 0)) << 1
        elif isinstance(token, CharacterSet):
            reached = (reached & sum(bits for character, bits in places.items() if token.holds(character))) << 1
        elif isinstance(token, Repeat):
            blocked = sum(places.get(separator, 0) for separator in set(token.separators))
            reached = _spread(reached, everywhere & ~blocked)
        elif token is Mark.FOLDERS:
            reached |= (_spread(reached, everywhere) & places.get("/", 0)) << 1
        elif token is Mark.OPEN:
            groups.append([reached, 0])
        elif token is Mark.OR:
            groups[-1][1] |= reached
            reached = groups[-1][0]
        else:
            reached |= groups.pop()[1]
        if not reached and not groups:
            return False
    return bool(reached >> len(text))


def _spread(reached: int, passable: int) -> int:
    # The carry of an addition runs from each reached position to the end of its run of passable ones.
    return reached | (((reached & passable) + passable) ^ passable)
