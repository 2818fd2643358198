"""Template text to tokens."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from undry.golang.template.errors import TemplateError
from undry.golang.template.syntax.literals import quote

_SPACE = " \t\r\n"
_TRIM_MARKERS = tuple("-" + space for space in _SPACE)
_KEYWORDS = frozenset({"block", "break", "continue", "define", "else", "end", "if", "nil", "range", "template", "with"})
_NUMBER = (
    r"(?:0[xX][0-9a-fA-F_]*(?:\.[0-9a-fA-F_]*)?(?:[pP][+-]?[0-9_]*)?|0[oO][0-7_]*|0[bB][01_]*"
    r"|[0-9_]*(?:\.[0-9_]*)?(?:[eE][+-]?[0-9_]*)?)i?"
)
_TOKEN = re.compile(
    rf"""(?P<space>[ \t\r\n]+)
    |(?P<number>(?=[-+0-9]|\.[0-9])[+-]?{_NUMBER}(?:[+-]{_NUMBER})?)
    |(?P<field>\.\w+)|(?P<variable>\$\w*)|(?P<identifier>\w+)|(?P<dot>\.)
    |(?P<string>"(?:[^"\\\n]|\\.)*+"|`[^`]*`)|(?P<character>'(?:[^'\\\n]|\\.)*+')
    |(?P<sign>:=|(?!["'`:])[!-~])""",
    re.VERBOSE,
)
_UNFINISHED = {
    '"': "unterminated quoted string",
    "`": "unterminated raw quoted string",
    "'": "unterminated character constant",
    ":": "expected :=",
    "": "unclosed action",
}


class Token(NamedTuple):
    """`kind` is a group of `_TOKEN`, a keyword, a sign, or one of text, open, close, bool, eof and error."""

    kind: str
    text: str
    line: int
    start: int


def tokenize(source: str, left: str, right: str) -> list[Token]:
    """A lexical error becomes the last token, so that an earlier syntax error is reported first."""
    tokens: list[Token] = []
    line, counted = 1, 0
    try:
        for kind, text, start in _scan(source, left, right):
            line += source.count("\n", counted, start)
            counted = start
            tokens.append(Token(kind, text, line, start))
    except _BadToken as error:
        tokens.append(Token("error", error.message, source.count("\n", 0, error.start) + 1, error.start))
    return tokens


class _BadToken(TemplateError):
    def __init__(self, message: str, start: int) -> None:
        super().__init__(message)
        self.start = start


def _scan(source: str, left: str, right: str) -> Iterator[tuple[str, str, int]]:
    position = 0
    while (opening := source.find(left, position)) >= 0:
        text = source[position:opening]
        inside = opening + len(left)
        if source.startswith(_TRIM_MARKERS, inside):
            text = text.rstrip(_SPACE)
            inside += 2
        if text:
            yield "text", text, position
        if source.startswith("/*", inside):
            position = _skip_comment(source, inside, right)
            continue
        yield "open", left, opening
        for kind, text, start in _scan_action(source, inside, right):
            yield kind, text, start
        position = _after_close(source, start, right)
    if position < len(source):
        yield "text", source[position:], position
    yield "eof", "", len(source)


def _after_close(source: str, position: int, right: str) -> int:
    """Where text goes on if the action closes at `position`; 0 if it does not close there."""
    if source.startswith("-" + right, position + 1) and source[position] in _SPACE:
        position += 2 + len(right)
        while position < len(source) and source[position] in _SPACE:
            position += 1
        return position
    return position + len(right) if source.startswith(right, position) else 0


def _skip_comment(source: str, start: int, right: str) -> int:
    end = source.find("*/", start + 2)
    if end < 0:
        raise _BadToken("unclosed comment", start)
    if position := _after_close(source, end + 2, right):
        return position
    raise _BadToken("comment ends before closing delimiter", start)


def _scan_action(source: str, position: int, right: str) -> Iterator[tuple[str, str, int]]:
    depth = 0
    while not _after_close(source, position, right):
        match = _TOKEN.match(source, position)
        if not match:
            character = source[position : position + 1]
            problem = _UNFINISHED.get(character) or f"unrecognized character in action: {_name(character)}"
            raise _BadToken(problem, position)
        kind, text, end = match.lastgroup or "", match[0], match.end()
        following = source[end : end + 1]
        if kind == "space" and source.startswith("-" + right, end):
            end -= 1
        elif kind == "number" and (following.isalnum() or following == "_"):
            raise _BadToken(f"bad number syntax: {quote(text + following)}", position)
        elif kind == "number" and re.search(r"[^eEpP][+-]", text) and not text.endswith("i"):
            raise _BadToken(f"bad number syntax: {quote(text)}", position)
        elif kind in ("field", "variable", "identifier", "dot"):
            if following not in _SPACE + ".,|:()" and not source.startswith(right, end):
                raise _BadToken(f"bad character {_name(following)}", position)
            kind = text if text in _KEYWORDS else "bool" if text in ("true", "false") else kind
        elif kind == "sign":
            kind = text
            depth += (text == "(") - (text == ")")
            if depth < 0:
                raise _BadToken("unexpected right paren", position)
        yield kind, text, position
        position = end
    if depth:
        raise _BadToken("unclosed left paren", position)
    yield "close", right, position


def _name(character: str) -> str:
    return f"U+{ord(character):04X}" + (f" '{character}'" if character.isprintable() else "")
