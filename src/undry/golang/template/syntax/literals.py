"""Go's string and number literals, read and written."""

import math
import re

from undry.golang.template.values import from_bytes, to_bytes, translate

_ESCAPES = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "\\": "\\"}
_ESCAPED = {character: "\\" + letter for letter, character in _ESCAPES.items()}
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[0-3][0-7]{2}|.)", re.DOTALL)
_INTEGER = re.compile(r"[+-]?(?:0[xX](?:_?[0-9a-fA-F])+|0[bB](?:_?[01])+|0[oO](?:_?[0-7])+|[1-9](?:_?[0-9])*)")
_OLD_OCTAL = re.compile(r"[+-]?0(?:_?[0-7])*")
_DECIMAL_FLOAT = re.compile(r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf|infinity)|nan", re.I | re.A)
_HEX_FLOAT = re.compile(r"[+-]?0x(?:[0-9a-f]+\.?[0-9a-f]*|\.[0-9a-f]+)p[+-]?[0-9]+", re.I | re.A)
_SEPARATOR = re.compile(r"(?<=[0-9])_(?=[0-9])")


def quote(text: str, *, mark: str = '"', ascii_only: bool = False) -> str:
    """strconv.Quote and its relatives."""
    if text.isascii() and text.isprintable():
        return mark + text.replace("\\", "\\\\").replace(mark, "\\" + mark) + mark
    text = from_bytes(to_bytes(text))
    return mark + translate(text, lambda character: _escape(character, mark, ascii_only)) + mark


def _escape(character: str, mark: str, ascii_only: bool) -> str:
    code = ord(character)
    if character == mark:
        return "\\" + mark
    if character in _ESCAPED:
        return _ESCAPED[character]
    if character.isprintable() and (code < 0x80 or not ascii_only):
        return character
    if code < 0x80 or 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"


def unquote(literal: str) -> str:
    """The value of a string or character literal. Raises ValueError."""
    mark, body = literal[0], literal[1:-1]
    if mark == "`":
        return body.replace("\r", "")

    def unescape(match: re.Match[str]) -> str:
        escape = match[1]
        if escape == mark:
            return mark
        if escape in _ESCAPES:
            return _ESCAPES[escape]
        if len(escape) == 1:
            raise ValueError("invalid syntax")
        code = int(escape[1:], 16) if escape[0] in "xuU" else int(escape, 8)
        if escape[0] not in "uU" and mark == '"':
            return from_bytes(bytes([code]))
        if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
            raise ValueError("invalid syntax")
        return chr(code)

    return from_bytes(to_bytes(_ESCAPE.sub(unescape, body)))


def parse_int(text: str) -> int | None:
    """strconv.ParseInt with base 0, without the range check."""
    if len(text) > 1000:
        return None
    if _OLD_OCTAL.fullmatch(text):
        return int(text, 8)
    return int(text, 0) if _INTEGER.fullmatch(text) else None


def parse_float(text: str) -> float | None:
    """strconv.ParseFloat; None if the text is malformed or out of range."""
    text = _SEPARATOR.sub("", text)
    if _DECIMAL_FLOAT.fullmatch(text):
        number = float(text)
        return None if math.isinf(number) and "inf" not in text.lower() else number
    try:
        return float.fromhex(text) if _HEX_FLOAT.fullmatch(text) else None
    except OverflowError:
        return None
