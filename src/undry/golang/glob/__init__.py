"""The glob dialects that Argo CD uses. Each function raises GlobError for a malformed pattern."""

import re
from functools import lru_cache

from undry.golang.glob.doublestar import doublestar_glob, doublestar_match
from undry.golang.glob.engine import CharacterSet, GlobError, Repeat, Token, run
from undry.golang.glob.gobwas import gobwas_match
from undry.golang.glob.pathspec import pathspec_match

__all__ = ["GlobError", "doublestar_glob", "doublestar_match", "gobwas_match", "path_match", "pathspec_match"]

_MEMBER = r"(?:\\.|[^\\\]-])"
_RANGE = re.compile(f"({_MEMBER})(?:-({_MEMBER}))?", re.DOTALL)
_TOKEN = re.compile(rf"\[(\^?+)((?:{_MEMBER}(?:-{_MEMBER})?)++)\]|\\.|[^\[\\]", re.DOTALL)


def path_match(pattern: str, name: str) -> bool:
    """Go's path.Match: `*` and `?` stop at a slash, and there is no `**` or `{a,b}`."""
    return run(_tokens(pattern), name)


@lru_cache(maxsize=1024)
def _tokens(pattern: str) -> tuple[Token, ...]:
    tokens: list[Token] = []
    position = 0
    while position < len(pattern):
        found = _TOKEN.match(pattern, position)
        if found is None:
            raise GlobError(f"syntax error in pattern {pattern!r}")
        position = found.end()
        if found[0] == "*":
            tokens.append(Repeat("/"))
        elif found[0] == "?":
            tokens.append(CharacterSet.excluding("/"))
        elif found[2]:
            ranges = tuple((low[-1], (high or low)[-1]) for low, high in _RANGE.findall(found[2]))
            tokens.append(CharacterSet(ranges, negated=bool(found[1])))
        else:
            tokens.append(found[0][-1])
    return tuple(tokens)
