"""YAML into which Argo CD pastes parameters as text: `templatePatch` and `elementsYaml`."""

import re
from typing import Any

from undry.appset.parameters import Parameters
from undry.appset.templating.fields import Fields
from undry.appset.templating.functions import Indented
from undry.golang.template import Budget, Piece, Quoted, Structure
from undry.golang.yaml.reader import YamlError, load
from undry.model.typed import FieldPath

_BREAK_OR_QUOTE = re.compile("[\n\r\x85\u2028\u2029'\"]")


class PastedYaml:
    """Renders as Argo CD does, and warns when a parameter leaves its place."""

    def __init__(self, text: str, path: FieldPath, fields: Fields) -> None:
        self._path, self._warn = path, fields.warn
        self._pieces = fields.stock_pieces(text, path)
        if fields.expressions and "${{" in text:
            hint = "here it is a dollar sign and a plain tag; move it to `template`"
            fields.warn("`${{ }}` is not an expression in this field", path, hint)

    def pieces(self, parameters: Parameters, budget: Budget) -> list[Piece]:
        pieces = self._pieces(parameters, budget)
        # A field that is one parameter and nothing else is meant to take its structure from it.
        if any(piece.literal and piece.text.strip() for piece in pieces):
            self._check(pieces)
        return pieces

    def _check(self, pieces: list[Piece]) -> None:
        disarmed = [_disarmed(piece) for piece in pieces]
        suspect = next((piece for piece, safe in zip(pieces, disarmed, strict=True) if piece.text != safe), None)
        if suspect and _outline_of(joined(pieces)) != _outline_of("".join(disarmed)):
            message = "a line break or quote in a parameter changes the structure of this YAML"
            hint = "pipe the parameter through `toJson`, or use a typed template"
            self._warn(message, self._path, hint, suspect.line)


def joined(pieces: list[Piece]) -> str:
    return "".join([piece.text for piece in pieces])


def template_line(pieces: list[Piece], output_line: int) -> int:
    """The line of the template that wrote the first visible text on a line of its output."""
    line = 1
    for piece in pieces:
        for offset, text in enumerate(piece.text.split("\n")):
            if line + offset >= output_line and text.strip():
                return piece.line + (offset if piece.literal else 0)
        line += piece.text.count("\n")
    return pieces[-1].line if pieces else 1


def _disarmed(piece: Piece) -> str:
    lead, value = (piece.value.lead, piece.value.inner) if isinstance(piece.value, Indented) else ("", piece.value)
    if piece.literal or isinstance(value, Structure) or (isinstance(value, Quoted) and value.startswith('"')):
        return piece.text
    if isinstance(value, Quoted):
        return f"{lead}'{_BREAK_OR_QUOTE.sub('_', value.raw)}'"
    text = piece.text[len(lead) :]
    return lead + "x" if _BREAK_OR_QUOTE.search(text) else piece.text


def _outline_of(text: str) -> Any:
    try:
        return _outline(load(text))
    except YamlError:
        return "unreadable"


def _outline(value: Any) -> Any:
    if isinstance(value, dict):
        return tuple(map(_outline, value.values()))
    return list(map(_outline, value)) if isinstance(value, list) else None
