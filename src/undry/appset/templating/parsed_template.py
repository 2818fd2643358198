"""Reading a template's output as YAML in such a way that no parameter can leave its field.

The YAML parser sees only the template's own text, with a marker for each action. The values go in afterwards.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from undry.appset.templating.functions import Indented, as_text
from undry.appset.templating.shape import Bare
from undry.golang.template import Piece, Quoted, Structure
from undry.golang.template.values import plain
from undry.golang.yaml.reader import YamlError, YamlLimits, load_all

Fill = Callable[[list[Piece]], Any]
_ABSENT: Any = object()


class FillError(Exception):
    """A value cannot go where the template puts it."""

    def __init__(self, message: str, line: int, hint: str) -> None:
        super().__init__(message)
        self.message, self.line, self.hint = message, line, hint


class _Spot(NamedTuple):
    """Where a marker stands: whether it is all of an unquoted scalar, and how far its block scalar is indented."""

    bare: bool
    margin: int


def unused_mark(text: str) -> str:
    """A private-use character that the template holds neither as it is nor as an escape."""
    codes = (code for code in range(0xF0000, 0xFFFFE) if chr(code) not in text and f"{code:x}" not in text.lower())
    return chr(next(codes))


def with_markers(pieces: list[Piece], mark: str) -> list[Piece]:
    """The pieces, with each action's text replaced by a marker that holds its index."""
    return [piece if piece.literal else _marked(piece, index, mark) for index, piece in enumerate(pieces)]


def _marked(piece: Piece, index: int, mark: str) -> Piece:
    lead, value = (piece.value.lead, piece.value.inner) if isinstance(piece.value, Indented) else ("", piece.value)
    marker = f"{mark}v{index}{mark}"
    if isinstance(value, Structure) and not value.startswith(("{", "[")) and value.value:
        # Block YAML may continue a map or a list that the template has begun.
        if isinstance(value.value, dict):
            marker = f"{mark}e{index}{mark}: {mark}"
        elif isinstance(value.value, list):
            marker = f"- {mark}i{index}{mark}"
    return Piece(lead + marker, piece.line, False, piece.value)


class ParsedTemplate:
    """Marked text, parsed once for all the Applications whose template takes the same way. Raises YamlError."""

    def __init__(self, text: str, mark: str, limits: YamlLimits, warn_of_null: Callable[[int], None]) -> None:
        self._mark, self._warn_of_null = mark, warn_of_null
        self._token = re.compile(f"{mark}([vei])([0-9]+){mark}")
        self._in_text = re.compile(f"{mark}v([0-9]+){mark}|{mark}e([0-9]+){mark}: {mark}|- {mark}i([0-9]+){mark}")
        documents = load_all(text, limits)
        if len(documents) > 1:
            raise YamlError("the template writes several documents, but must write one Application")
        self._spots = self._find_spots(text)
        self._fill = self._compile(documents[0] if documents else None)

    def fill(self, pieces: list[Piece]) -> Any:
        """The document, given the pieces with their markers. Raises FillError."""
        value = self._fill(pieces)
        return None if value is _ABSENT else value

    def _find_spots(self, text: str) -> dict[int, _Spot]:
        import yaml

        spots = {}
        columns = {found[2]: _column(text, found.start()) for found in self._token.finditer(text)}
        try:
            scalars = [event for event in yaml.parse(text, yaml.CSafeLoader) if isinstance(event, yaml.ScalarEvent)]
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            raise YamlError(getattr(error, "problem", "invalid YAML"), mark.line + 1 if mark else 1) from None
        for event in scalars:
            for found in self._token.finditer(event.value):
                bare = not event.style and not event.tag and found[0] == event.value
                margin = columns[found[2]] - _column(event.value, found.start()) if event.style in ("|", ">") else 0
                spots[int(found[2])] = _Spot(bare, max(margin, 0))
        return spots

    def _index(self, value: Any, kind: str) -> int | None:
        """The index of the piece, if `value` is one unquoted marker of this kind."""
        found = self._token.fullmatch(value) if isinstance(value, str) else None
        return int(found[2]) if found and found[1] == kind and self._spots[int(found[2])].bare else None

    def _compile(self, value: Any) -> Fill:
        if isinstance(value, dict):
            return self._map(value)
        if isinstance(value, list):
            return self._list(value)
        if not isinstance(value, str) or self._mark not in value:
            return lambda pieces: value
        if (index := self._index(value, "v")) is not None:
            return lambda pieces: _whole(pieces[index].value)
        return self._text(value)

    def _map(self, value: dict[str, Any]) -> Fill:
        fixed = {key for key in value if self._mark not in key}
        entries: list[tuple[Any, Fill]] = []
        for key, item in value.items():
            if (index := self._index(key, "e")) is not None and item == self._mark:
                entries.append((None, _spliced(index)))
            else:
                entries.append((key if key in fixed else self._key(key), self._compile(item)))

        def fill(pieces: list[Piece]) -> dict[str, Any]:
            result: dict[str, Any] = {}
            for key, fill_item in entries:
                if key is None:
                    result |= fill_item(pieces)
                    continue
                if not isinstance(key, str):
                    key, line = key(pieces)
                    if key in fixed or key in result:
                        message = f"this key becomes {key!r}, which the map already has"
                        raise FillError(message, line, "make the keys differ")
                if (item := fill_item(pieces)) is not _ABSENT:
                    result[key] = item
            return result

        return fill

    def _key(self, key: str) -> Callable[[list[Piece]], tuple[str, int]]:
        first, fill_text, bare = self._first_index(key), self._text(key), self._index(key, "v") is not None

        def fill(pieces: list[Piece]) -> tuple[str, int]:
            piece = pieces[first]
            whole = _whole(piece.value) if bare else None
            return str(whole) if isinstance(whole, str) else fill_text(pieces), piece.line

        return fill

    def _list(self, value: list[Any]) -> Fill:
        indexes = [self._index(item, "i") for item in value]
        items = [
            (True, _spliced(index)) if index is not None else (False, self._compile(item))
            for index, item in zip(indexes, value, strict=True)
        ]

        def fill(pieces: list[Piece]) -> list[Any]:
            result: list[Any] = []
            for is_many, fill_item in items:
                if (item := fill_item(pieces)) is not _ABSENT:
                    result += item if is_many else [item]
            return result

        return fill

    def _text(self, text: str) -> Fill:
        parts: list[str | int] = []
        end = 0
        for found in self._in_text.finditer(text):
            parts += [text[end : found.start()], int(found[1] or found[2] or found[3])]
            end = found.end()
        parts.append(text[end:])
        stray = next((part for part in parts if isinstance(part, str) and self._mark in part), None)

        def fill(pieces: list[Piece]) -> str:
            if stray is not None:
                line = pieces[self._first_index(stray)].line
                raise FillError("`toYaml` shares its line with other text", line, "pipe it through `nindent`")
            return "".join([part if isinstance(part, str) else self._written(pieces, part) for part in parts])

        return fill

    def _first_index(self, text: str) -> int:
        found = self._token.search(text)
        return int(found[2]) if found else 0

    def _written(self, pieces: list[Piece], index: int) -> str:
        value = pieces[index].value
        if value is None:
            self._warn_of_null(pieces[index].line)
        if isinstance(value, Indented):
            value = value.inner.replace("\n", "\n" + " " * (value.pad - self._spots[index].margin))
        text: str = plain(as_text(value), final=True)
        return text


def _whole(value: Any) -> Any:
    """The value of an action that is all of an unquoted scalar."""
    value = value.inner if isinstance(value, Indented) else value
    if isinstance(value, Quoted):
        return plain(value.raw, final=True)
    if isinstance(value, Structure):
        value = value.value
    elif isinstance(value, str):
        return Bare(plain(value, final=True))
    value = plain(value, final=True)
    return _ABSENT if value is None else value


def _spliced(index: int) -> Fill:
    return lambda pieces: _whole(pieces[index].value)


def _column(text: str, position: int) -> int:
    return position - text.rfind("\n", 0, position) - 1
