"""The grammar of kubectl's JSONPath (client-go's util/jsonpath/parser.go)."""

import re
from functools import lru_cache
from typing import NamedTuple

__all__ = ["Field", "Filter", "JsonPathError", "Literal", "Slice", "Step", "Steps", "Union", "Word", "parse"]

_MAX_LENGTH = 2048
_MAX_NESTING = 16

_NAME = r"(?:\\(?s:.)|[^ \t\r\n.,\[\]$@{}\\])*"
_QUOTED = r"""(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
_TOKEN = re.compile(
    rf"""[ @$]
    | \[\?\( (?P<filter> [^)"'\n]*+ (?:{_QUOTED} [^)\n]*+)? ) \)\]
    | (?P<descend> \.\. ) (?P<below> (?=\w) {_NAME} )?
    | \. (?P<field> {_NAME} )
    | \[ (?!\?\() (?P<bracket> [^\]\n]* ) \]
    | (?P<text> {_QUOTED} )
    | (?P<number> [-+0-9][0-9.]* )
    | (?P<word> (?=\w) {_NAME} )""",
    re.VERBOSE,
)
_COMPARISON = re.compile(r"([^!<>=]+)([!<>=]+)(.+)")
_KEY = re.compile(r"'([^']*)'")
_SLICE = re.compile(r"(-?[0-9]{1,18})?(?:(:)(-?[0-9]{1,18})?(?::(-?[0-9]{1,18})?)?)?")
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|[0-3][0-7]{2}|.)")
_ESCAPES = dict(zip("abfnrtv\\", "\a\b\f\n\r\t\v\\", strict=True))


class JsonPathError(ValueError):
    """A path that is malformed, or does not fit the value. Messages never quote the value."""


class OutOfBoundsError(JsonPathError):
    """An index or a slice lies outside its list."""


class Field(NamedTuple):
    name: str


class Literal(NamedTuple):
    value: str | int | float | bool


class Word(NamedTuple):
    """`*`, `..`, `range` or `end`."""

    text: str


class Slice(NamedTuple):
    start: int
    stop: int | None
    stride: int
    single: bool


class Union(NamedTuple):
    options: "tuple[Steps, ...]"


class Filter(NamedTuple):
    """With no operator, tests that `left` exists."""

    left: "Steps"
    operator: str
    right: "Steps"


Step = Field | Literal | Word | Slice | Union | Filter
Steps = tuple[Step, ...]


@lru_cache(maxsize=256)
def parse(path: str) -> tuple[Steps, ...]:
    """The steps of each `{action}` and each text between them. A bare path needs neither braces nor a leading dot."""
    if not path.strip():
        raise JsonPathError("the path is empty")
    if len(path) > _MAX_LENGTH:
        raise JsonPathError(f"a path may have at most {_MAX_LENGTH} characters")
    if path[0] in ".$@[" or "{" not in path:
        return (_whole(path if path[0] in ".$@[" else "." + path, 0),)
    actions: list[Steps] = []
    while path:
        text, brace, path = path.partition("{")
        if text:
            actions.append((Literal(text),))
        if brace:
            steps, rest = _steps(path, 0)
            if not rest.startswith("}"):
                raise JsonPathError(f"cannot read the path at {rest!r}" if rest else "unclosed action: missing '}'")
            actions.append(steps)
            path = rest[1:]
    return tuple(actions)


def _whole(text: str, depth: int) -> Steps:
    steps, rest = _steps(text, depth)
    if rest:
        raise JsonPathError(f"cannot read the path at {rest!r}")
    return steps


def _steps(text: str, depth: int) -> tuple[Steps, str]:
    if depth > _MAX_NESTING:
        raise JsonPathError("the path is nested too deeply")
    steps: list[Step] = []
    position = 0
    while found := _TOKEN.match(text, position):
        position = found.end()
        if found["descend"]:
            if steps and isinstance(steps[-1], Word) and steps[-1].text == "..":
                raise JsonPathError("invalid multiple recursive descent")
            steps.append(Word(".."))
        token = found[found.lastgroup or 0]
        match found.lastgroup:
            case "field" | "below":
                steps.append(Word("*") if token == "*" else Field(token.replace("\\", "")))
            case "filter":
                steps.append(_filter(token, depth + 1))
            case "bracket":
                steps += _bracket(token, depth + 1)
            case "text":
                steps.append(Literal(_unquote(token)))
            case "number":
                steps.append(Literal(_number(token)))
            case "word" if token in ("true", "false"):
                steps.append(Literal(token == "true"))
            case "word" if token in ("range", "end") and depth == 0:
                steps.append(Word(token))
            case "word":
                raise JsonPathError(f"unrecognized identifier {token!r}: put a dot before a field, and quotes on text")
    return tuple(steps), text[position:]


def _filter(text: str, depth: int) -> Filter:
    found = _COMPARISON.fullmatch(text)
    if found is None:
        return Filter(_whole(text, depth), "", ())
    if found[2] not in ("==", "!=", "<", "<=", ">", ">="):
        raise JsonPathError(f"unrecognized filter operator {found[2]}")
    return Filter(_whole(found[1], depth), found[2], _whole(found[3], depth))


def _bracket(text: str, depth: int) -> Steps:
    if "," in text:
        return (Union(tuple(_bracket(option.strip(" "), depth) for option in text.split(","))),)
    # kubectl reads ['a.b'] as .a.b, so a dot in a key needs its backslash here too.
    if key := _KEY.fullmatch(text):
        return _whole("." + key[1], depth)
    found = _SLICE.fullmatch(":" if text == "*" else text)
    if found is None:
        raise JsonPathError(f"invalid array index {text}")
    stop = None if found[3] is None else int(found[3])
    return (Slice(int(found[1] or 0), stop, int(found[4] or 1), single=not found[2]),)


def _number(text: str) -> int | float:
    try:
        return float(text) if "." in text else int(text)
    except ValueError:
        raise JsonPathError(f"cannot parse number {text}") from None


def _unquote(quoted: str) -> str:
    def unescape(found: re.Match[str]) -> str:
        code = found[1]
        if len(code) > 1:
            return chr(int(code, 8) if code[0].isdigit() else int(code[1:], 16))
        if code != quoted[0] and code not in _ESCAPES:
            raise JsonPathError(f"invalid escape in {quoted}")
        return _ESCAPES.get(code, code)

    return _ESCAPE.sub(unescape, quoted[1:-1])
