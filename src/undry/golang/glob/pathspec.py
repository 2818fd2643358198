"""Git's pathspecs, which the Git files generator hands to `git ls-files` by default."""

import posixpath
import re
from functools import lru_cache

from undry.golang.glob.engine import CharacterSet, GlobError, Mark, Repeat, Token, run

__all__ = ["pathspec_match"]

_MAGIC = re.compile(r":\(([^)]*)\)|:(?!\()([/!^]*):?")
_SHORT_MAGIC = {"/": "top", "!": "exclude", "^": "exclude"}
_KNOWN_MAGIC = frozenset(["", "top", "exclude", "glob", "literal", "icase"])
_WILDCARD = re.compile(r"[*?\[\\]")
_MEMBER = re.compile(r"\[:([a-z]*):\]|(\\.|[^\\])(?:-(\\.|[^\\\]]))?", re.DOTALL)
_TOKEN = re.compile(r"\*+|\\.|\[[!^]?|[^\\]", re.DOTALL)
# Each named class as the ends of its ranges.
_CLASSES = {
    "alnum": "09AZaz",
    "alpha": "AZaz",
    "blank": "  \t\t",
    "cntrl": "\0\x1f\x7f\x7f",
    "digit": "09",
    "graph": "!~",
    "lower": "az",
    "print": " ~",
    "punct": "!/:@[`{~",
    "space": "  \t\n\r\r",
    "upper": "AZ",
    "xdigit": "09AFaf",
}


def pathspec_match(pattern: str, path: str) -> bool:
    """Whether `git ls-files -- PATTERN` lists the file: `*` crosses slashes, and a folder means all below it."""
    magic, literal, tokens = _compile(pattern)
    path = _as_bytes(path, fold="icase" in magic)
    found = path == literal or not literal or path.startswith(literal.removesuffix("/") + "/")
    return (found or (tokens is not None and run(tokens, path))) != ("exclude" in magic)


def _as_bytes(text: str, *, fold: bool) -> str:
    # Git compares bytes, so `?` matches half of an "é".
    raw = text.encode(errors="surrogatepass")
    return (raw.lower() if fold else raw).decode("latin-1")


@lru_cache(maxsize=256)
def _compile(pattern: str) -> tuple[set[str], str, list[Token] | None]:
    if not pattern:
        raise GlobError("an empty string is not a valid pathspec; use '.' to match everything")
    magic: set[str] = set()
    text = pattern
    if pattern.startswith(":"):
        found = _MAGIC.match(pattern)
        if found:
            magic = set(found[1].split(",")) if found[1] else {_SHORT_MAGIC[sign] for sign in found[2] or ""}
            text = pattern[found.end() :]
        if not found or magic - _KNOWN_MAGIC or {"glob", "literal"} <= magic:
            raise GlobError(f"unsupported pathspec magic in {pattern!r}")
    clean = posixpath.normpath(text)
    if clean.startswith("/") or clean.split("/")[0] == "..":
        raise GlobError(f"pathspec {pattern!r} is outside the repository")
    clean = "" if clean == "." else clean + "/" * text.endswith(("/", "/.", "/.."))
    clean = _as_bytes(clean, fold="icase" in magic)
    wild = "literal" not in magic and _WILDCARD.search(clean)
    return magic, clean, _tokens(clean, "/" if "glob" in magic else "") if wild else None


def _tokens(pattern: str, separators: str) -> list[Token] | None:
    """None for a malformed pattern, which git takes only literally."""
    tokens: list[Token] = []
    position = 0
    while found := _TOKEN.match(pattern, position):
        text, position = found[0], found.end()
        if text[0] == "*":
            whole_segment = len(text) > 1 and (not tokens or tokens[-1] in ("/", Mark.FOLDERS))
            if separators and whole_segment and pattern.startswith("/", position):
                tokens.append(Mark.FOLDERS)
                position += 1
            else:
                tokens.append(Repeat("" if whole_segment and position == len(pattern) else separators))
        elif text == "?":
            tokens.append(CharacterSet.excluding(separators))
        elif text[0] == "[":
            ranges, position = _bracket(pattern, position)
            if not ranges:
                return None
            negated = len(text) > 1
            tokens.append(CharacterSet(ranges + CharacterSet.excluding(separators).ranges * negated, negated))
        else:
            tokens.append(text[-1])
    return tokens if position == len(pattern) else None


def _bracket(pattern: str, position: int) -> tuple[tuple[tuple[str, str], ...], int]:
    ranges: list[tuple[str, str]] = []
    while not (ranges and pattern.startswith("]", position)):
        found = _MEMBER.match(pattern, position)
        if found is None or (found[1] is not None and found[1] not in _CLASSES):
            return (), position
        if found[1]:
            ranges += zip(_CLASSES[found[1]][::2], _CLASSES[found[1]][1::2], strict=True)
        else:
            ranges.append((found[2][-1], max(found[2][-1], (found[3] or "")[-1:])))
        position = found.end()
    return tuple(ranges), position + 1
