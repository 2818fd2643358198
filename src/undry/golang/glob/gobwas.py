"""github.com/gobwas/glob 0.2.3: directory include and exclude, and AppProject rules.

Its optimiser changes what some patterns mean, so we build the same matchers that it does.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from undry.golang.glob import gobwas_matchers as matchers
from undry.golang.glob.engine import CharacterSet, GlobError
from undry.golang.glob.gobwas_matchers import VARIABLE, Matcher, Star, Text

__all__ = ["gobwas_match"]

_MAX_PARTS = 48
_MAX_NESTING = 4

# Brackets hold either one range or a list of characters, never both.
_BRACKETS = re.compile(r"\[(!?+)(?:(.)-(.)|(?!.-)((?:\\.|[^\\\]])++))\]", re.DOTALL)
_TOKEN = re.compile(rf"{_BRACKETS.pattern}|\*\*?|[?{{]|(?:\\.?|[^*?\[{{\\])+", re.DOTALL)
_TOKEN_IN_BRACES = re.compile(rf"{_BRACKETS.pattern}|\*\*?|[?{{,}}]|(?:\\.?|[^*?\[{{,}}\\])+", re.DOTALL)
_ESCAPE = re.compile(r"\\(.?)", re.DOTALL)
_NOTHING = Text("")

# A token as written, or the alternatives in a pair of braces.
_Node = str | list[list["_Node"]]


def gobwas_match(pattern: str, text: str, separators: str = "") -> bool:
    """`*` and `?` match anything but the separators, `**` anything at all, and `{a,b}` either."""
    return _compile(pattern, separators).matches(text, matchers.Memo())


@lru_cache(maxsize=1024)
def _compile(pattern: str, separators: str) -> Matcher:
    return _sequence(_parse(pattern), separators)


def _parse(pattern: str) -> list[_Node]:
    root: list[_Node] = []
    # The end of the pattern closes any braces left open.
    braces = [[root]]
    position = 0
    while position < len(pattern):
        inside = len(braces) > 1
        found = (_TOKEN_IN_BRACES if inside else _TOKEN).match(pattern, position)
        if found is None or (found[2] and found[2] > found[3]):
            raise GlobError(f"invalid character range in pattern {pattern!r}")
        position, token, nodes = found.end(), found[0], braces[-1][-1]
        if token == "{":
            braces.append([[]])
            nodes.append(braces[-1])
        elif inside and token == ",":
            braces[-1].append([])
        elif inside and token == "}":
            braces.pop()
        elif token != "\\":
            nodes.append(token)
        if len(nodes) > _MAX_PARTS or len(braces) > _MAX_NESTING + 1:
            raise GlobError(f"a pattern may have {_MAX_PARTS} parts in a row and {_MAX_NESTING} levels of braces")
    return root


def _node(node: _Node, separators: str) -> Matcher:
    if not isinstance(node, str):
        return _alternatives(node, separators)
    if node in ("*", "**"):
        return Star(separators if node == "*" else "")
    if node == "?":
        return matchers.One(CharacterSet.excluding(separators), separators)
    found = _BRACKETS.match(node)
    if found is None:
        return Text(_ESCAPE.sub(r"\1", node))
    if not found[4]:
        return matchers.One(CharacterSet(((found[2], found[3]),), negated=bool(found[1])))
    listed = _ESCAPE.sub(r"\1", found[4])
    if found[1]:
        return matchers.One(CharacterSet.excluding(listed), listed)
    return Text(listed) if len(listed) == 1 else matchers.One(CharacterSet(tuple((one, one) for one in listed)))


def _alternatives(options: list[list[_Node]], separators: str) -> Matcher:
    left, right = _shared_ends(options)
    if not left and not right:
        return _either(options, separators)
    middles = list({repr(middle): middle for one in options for middle in [one[left : len(one) - right]]}.values())
    first = options[0]
    parts = [_sequence(first[:left], separators)] if left else []
    parts += [_either(middles, separators)] if middles != [[]] else []
    parts += [_sequence(first[-right:], separators)] if right else []
    return _join(_glue_runs(parts))


def _either(options: list[list[_Node]], separators: str) -> Matcher:
    compiled = [_sequence(option, separators) for option in options]
    return compiled[0] if len(compiled) == 1 else matchers.Either(compiled)


def _shared_ends(options: list[list[_Node]]) -> tuple[int, int]:
    """How many nodes at each end are taken out of the braces, working inwards from both ends in turn."""
    shortest = min(options, key=len)
    others = [option for option in options if option is not shortest]
    left = right = 0
    for step in range(len(shortest) if others else 0):
        if left + right >= len(shortest):
            break
        met = left == step and 2 * step + 1 >= len(shortest) and others[0][step] == shortest[step]
        left += left == step and all(other[step] == shortest[step] for other in others)
        right += right == step and not met and all(other[~step] == shortest[~step] for other in others)
    return left, right


def _sequence(nodes: list[_Node], separators: str) -> Matcher:
    return _join(_glue_runs([_node(node, separators) for node in nodes]))


def _glue(parts: Sequence[Matcher]) -> Matcher | None:
    """One matcher for wildcards that exclude the same characters, or for parts of fixed length."""
    excluded = {getattr(part, "excluded", None) for part in parts}
    if len(excluded) == 1 and (forbidden := excluded.pop()) is not None:
        least = sum(part.length == 1 for part in parts)
        return matchers.Counted(least, exact=least == len(parts), forbidden=forbidden) if least else parts[0]
    return matchers.Row(parts) if all(part.length != VARIABLE for part in parts) else None


def _glue_runs(parts: list[Matcher]) -> list[Matcher]:
    while True:
        best: tuple[int, int, Matcher] | None = None
        for start in range(len(parts)):
            for end in range(len(parts), start + 1, -1):
                glued = _glue(parts[start:end])
                if glued and (not best or VARIABLE < best[2].length < glued.length or best[1] - best[0] < end - start):
                    best = start, end, glued
        if best is None:
            return parts
        parts = [*parts[: best[0]], best[2], *parts[best[1] :]]


def _join(parts: list[Matcher]) -> Matcher:
    if len(parts) <= 1:
        return parts[0] if parts else _NOTHING
    # The longest fixed part is looked for first; of equals, the last.
    pivot = max(range(len(parts)), key=lambda index: (parts[index].length, index))
    if parts[pivot].length == VARIABLE:
        pivot = 0
    left, middle, right = _join(parts[:pivot]), parts[pivot], _join(parts[pivot + 1 :])
    if isinstance(middle, Text) and middle.text:
        match left, right:
            case Star(excluded=""), Star(excluded=""):
                return matchers.Contains(middle.text)
            case Star() as star, Text(text=""):
                return matchers.Suffix(star, middle.text)
            case Text(text=""), Star() as star:
                return matchers.Prefix(middle.text, star)
            case Text(text=""), matchers.Suffix(star=Star(excluded=""), text=last):
                return matchers.Ends(middle.text, last)
            case matchers.Prefix(star=Star(excluded=""), text=first), Text(text=""):
                return matchers.Ends(first, middle.text)
    return matchers.Around(left, middle, right)
