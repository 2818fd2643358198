"""github.com/bmatcuk/doublestar: Helm value files, and the Git generator's newer file globbing."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache

from undry.golang.glob.engine import CharacterSet, GlobError, Mark, Repeat, Token, run

__all__ = ["ListFolder", "doublestar_glob", "doublestar_match"]

ListFolder = Callable[[str], Iterable[tuple[str, bool]] | None]

_MAX_ALTERNATIVES = 1024
_MAX_BRACES = 64
_MAX_LENGTH = 4096
_MAX_FOLDER_DEPTH = 128
_MAX_FOLDERS = 200_000

_PIECE = re.compile(r"\[[!^]?+(?:\\.|[^\\\]])++\]|\\.|[^\[\\]", re.DOTALL)
_RANGE = re.compile(r"(\\.|.)(?:-(\\.|.))?", re.DOTALL)
_ESCAPED_META = re.compile(r"\\([*?\[\]{}])")

# A pattern cut into characters, escapes and bracket expressions.
_Pieces = tuple[str, ...]


def doublestar_match(pattern: str, name: str) -> bool:
    """`*` stops at a slash, `**` as a whole segment matches any number of folders, and `{a,b}` either."""
    return any(run(tokens, name) for tokens in _compile(pattern))


def doublestar_glob(pattern: str, list_folder: ListFolder) -> list[str]:
    """The files and folders that match, once each, in FilepathGlob's order.

    `list_folder` gives a folder's sorted (name, is_folder) pairs, or None if it is not one. The root is "".
    """
    pieces = _pieces(posixpath.normpath(pattern).lstrip("/"))
    _compile("".join(pieces))
    return [path or "." for path in _Walk(list_folder).find("", pieces, files=True)]


def _pieces(pattern: str) -> _Pieces:
    if len(pattern) > _MAX_LENGTH:
        raise GlobError(f"a pattern may have at most {_MAX_LENGTH} characters")
    pieces: list[str] = []
    position = depth = 0
    while depth >= 0 and (found := _PIECE.match(pattern, position)):
        pieces.append(found[0])
        position = found.end()
        depth += (found[0] == "{") - (found[0] == "}")
    if depth or position < len(pattern):
        raise GlobError(f"syntax error in pattern {pattern!r}")
    if pieces.count("{") > _MAX_BRACES:
        raise GlobError(f"a pattern may have at most {_MAX_BRACES} pairs of braces")
    return tuple(pieces)


def _last_braces(pieces: _Pieces) -> tuple[_Pieces, list[_Pieces], _Pieces]:
    """What precedes the last outermost braces, their alternatives, and what follows."""
    depth = 0
    cuts: list[int] = []
    for index, piece in enumerate(pieces):
        depth += piece == "{"
        if depth == 1 and piece in ("{", ",", "}"):
            cuts = [index] if piece == "{" else [*cuts, index]
        depth -= piece == "}"
    options = [pieces[cuts[number] + 1 : cuts[number + 1]] for number in range(len(cuts) - 1)]
    return pieces[: cuts[0]], options, pieces[cuts[-1] + 1 :]


@lru_cache(maxsize=256)
def _compile(pattern: str) -> list[list[Token]]:
    pending = [_pieces(pattern)]
    expanded: list[list[Token]] = []
    while pending:
        pieces = pending.pop()
        if "{" in pieces:
            before, options, after = _last_braces(pieces)
            pending += [before + option + after for option in options]
        else:
            expanded.append(_tokens(pieces))
        if len(pending) + len(expanded) > _MAX_ALTERNATIVES:
            raise GlobError(f"a pattern may have at most {_MAX_ALTERNATIVES} alternatives")
    return expanded


def _segments(pieces: _Pieces) -> list[_Pieces]:
    cuts = [-1, *(index for index, piece in enumerate(pieces) if piece == "/"), len(pieces)]
    return [pieces[cuts[number] + 1 : cuts[number + 1]] for number in range(len(cuts) - 1)]


def _tokens(pieces: _Pieces) -> list[Token]:
    *folders, last = _segments(pieces)
    tokens: list[Token] = []
    for segment in folders:
        tokens += [Mark.FOLDERS] if segment == ("*", "*") else [*map(_token, segment), "/"]
    if last != ("*", "*"):
        return [*tokens, *map(_token, last)]
    if tokens[-1:] == ["/"]:
        return [*tokens[:-1], Mark.OPEN, Mark.OR, "/", Repeat(""), Mark.CLOSE]
    return [*tokens, Repeat("")]


def _token(piece: str) -> Token:
    if piece == "*":
        return Repeat("/")
    if piece == "?":
        return CharacterSet.excluding("/")
    if piece[0] != "[":
        return piece[-1]
    negated = piece[1] in "!^"
    # A reversed range still matches its first character.
    ranges = ((low[-1], max(low[-1], high[-1:])) for low, high in _RANGE.findall(piece[1 + negated : -1]))
    return CharacterSet(tuple(ranges), negated)


def _has_meta(pieces: _Pieces) -> bool:
    return any(piece[0] in "*?[{" for piece in pieces)


class _Walk:
    def __init__(self, list_folder: ListFolder) -> None:
        self.list_folder = list_folder
        self.entries = cache(self._entries)
        self.listed = 0

    def _entries(self, folder: str) -> Sequence[tuple[str, bool]]:
        self.listed += 1
        if self.listed > _MAX_FOLDERS or folder.count("/") > _MAX_FOLDER_DEPTH:
            raise GlobError("the pattern visits too many folders; look for a loop of symbolic links")
        return list(self.list_folder(folder) or ())

    def find(self, folder: str, pieces: _Pieces, *, files: bool) -> list[str]:
        if "{" not in pieces:
            return self.follow([folder], pieces, files=files)
        before, options, after = _last_braces(pieces)
        if "/" in after:
            cut = len(pieces) - len(after) + after.index("/")
            return self.follow(self.find(folder, pieces[:cut], files=False), pieces[cut + 1 :], files=files)
        cut = max((index for index, piece in enumerate(before) if piece in ("/", "}")), default=-1)
        folders = [folder]
        if cut >= 0 and before[cut] == "/":
            folders, before = self.find(folder, before[:cut], files=False), before[cut + 1 :]
        # When listing, doublestar skips an empty last alternative.
        patterns = [before + option + after for option in (options if options[-1] else options[:-1])]
        groups = [{path for one in patterns for path in self.find(start, one, files=files)} for start in folders]
        # It sorts the results of alternatives: all together when it walks for a `**`, else folder by folder.
        if "**" in "".join(pieces)[:-2]:
            return sorted(set().union(*groups))
        return list(dict.fromkeys(path for group in groups for path in sorted(group)))

    def follow(self, paths: list[str], pieces: _Pieces, *, files: bool) -> list[str]:
        segments = _segments(pieces)
        for number, segment in enumerate(segments, 1):
            last = files and number == len(segments)
            paths = list(dict.fromkeys(path for folder in paths for path in self.step(folder, segment, files=last)))
        return paths

    def step(self, folder: str, segment: _Pieces, *, files: bool) -> Iterator[str]:
        if segment == ("*", "*"):
            yield from self.descend(folder, files=files)
        elif segment in ((), (".",)):
            yield folder
        else:
            tokens = [*map(_token, segment)]
            literal = None if _has_meta(segment) else _ESCAPED_META.sub(r"\1", "".join(segment))
            for name, is_folder in self.entries(folder):
                if (files or is_folder) and (run(tokens, name) if literal is None else name == literal):
                    yield posixpath.join(folder, name)

    def descend(self, folder: str, *, files: bool) -> Iterator[str]:
        yield folder
        for name, is_folder in self.entries(folder):
            if is_folder:
                yield from self.descend(posixpath.join(folder, name), files=files)
            elif files:
                yield posixpath.join(folder, name)
