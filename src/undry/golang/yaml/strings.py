"""How go-yaml quotes, escapes and folds a string (encode.go and emitterc.go)."""

import re

from undry.golang.numbers import MAX_INT64, MIN_INT64
from undry.golang.yaml.scalars import MAY_NOT_BE_TEXT, is_timestamp, resolve

__all__ = ["BREAK", "FOLD_COLUMN", "write_string"]

FOLD_COLUMN = 80
BREAK = re.compile("[\n\r\x85\u2028\u2029]")

# Without tab and line feed. The set of printable characters would take long to compile.
_UNPRINTABLE = "\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe-\U0010ffff"
_SPECIAL = re.compile(f"[{_UNPRINTABLE}]")
_SPACE_THEN_BREAK = re.compile(" [\n\u2028\u2029]")
_BREAK_THEN_SPACE = re.compile("[\u2028\u2029] ")
_NOT_PLAIN = re.compile(r"""\A(?:---|\.\.\.|[ #,\[\]{}&*!|>'"%@`]|[-?](?: |\Z))|:(?: |\Z)| #| \Z|[\u2028\u2029]""")
_LINE_START = re.compile("(?<=[\n\u2028\u2029])(?=[^\n\u2028\u2029])")
_BASE_60 = re.compile(r"[-+]?[0-9][0-9_]*(?::[0-5]?[0-9])+(?:\.[0-9_]*)?")
_SIGNED_OCTAL = re.compile(r"0o([-+][0-7]+)")
_NEEDS_ESCAPE = re.compile(f'[{_UNPRINTABLE}\t\n"\\\\\u2028\u2029]')
_ESCAPES = dict(zip('\0\a\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029', '0abtnvfre"\\N_LP', strict=True))
_SURROGATE = re.compile("[\ud800-\udfff]")
_FOLD_POINT = re.compile(r"(?<=[^ ]) (?=[^ ])")
_QUOTED_FOLD_POINT = re.compile(r"(?<=[^ ]) (?=.)")


def write_string(text: str, *, version: int, indent: int, column: int | None = None) -> str:
    """The scalar's text. Further lines start at `indent`. Long lines fold if the starting `column` is given."""
    special = _SPECIAL.search(text)
    if special:
        text = _SURROGATE.sub("\ufffd", text)
        special = _SPECIAL.search(text)
    if special or _SPACE_THEN_BREAK.search(text):
        return _double_quoted(text, indent, column)
    if "\n" in text:
        if text.endswith(" ") or (version == 2 and "\t" in text):
            return _double_quoted(text, indent, column)
        return _literal(text, indent)
    if "\t" in text or _reads_as_another_type(text, version) or _BREAK_THEN_SPACE.search(text):
        return _double_quoted(text, indent, column)
    if not _NOT_PLAIN.search(text):
        return _fold(text, _FOLD_POINT, indent, column)
    return "'" + _single_quoted(text.replace("'", "''"), indent, None if column is None else column + 1) + "'"


def _reads_as_another_type(text: str, version: int) -> bool:
    if text[:1] not in MAY_NOT_BE_TEXT:
        return False
    if not isinstance(resolve(text), str) or _BASE_60.fullmatch(text) or is_timestamp(text):
        return True
    octal = _SIGNED_OCTAL.fullmatch(text.replace("_", "")) if version == 3 else None
    return octal is not None and MIN_INT64 <= int(octal[1], 8) <= MAX_INT64


def _literal(text: str, indent: int) -> str:
    # Two departures, since go-yaml v3 drops a leading line break and cannot read a leading tab back without the hint.
    hint = "2" if text[0] in " \t\n\u2028\u2029" else ""
    if not BREAK.match(text[-1]):
        hint += "-"
    elif len(text) == 1 or BREAK.match(text[-2]):
        hint += "+"
    return "|" + hint + _LINE_START.sub(" " * indent, "\n" + text)


def _single_quoted(text: str, indent: int, column: int | None) -> str:
    lines = _LINE_START.split(text)
    first = _fold(lines[0], _FOLD_POINT, indent, column)
    rest = (_fold(line, _FOLD_POINT, indent, None if column is None else indent) for line in lines[1:])
    return (" " * indent).join([first, *rest])


def _double_quoted(text: str, indent: int, column: int | None) -> str:
    # go-yaml tests the start of the string for a byte order mark when it means to test the current character.
    if text.startswith("\ufeff"):
        return '"' + "".join(map(_escape, text)) + '"'
    escaped = _NEEDS_ESCAPE.sub(lambda found: _escape(found[0]), text)
    return '"' + _fold(escaped, _QUOTED_FOLD_POINT, indent, None if column is None else column + 1) + '"'


def _escape(character: str) -> str:
    if character in _ESCAPES:
        return "\\" + _ESCAPES[character]
    code = ord(character)
    return f"\\x{code:02X}" if code <= 0xFF else f"\\u{code:04X}" if code <= 0xFFFF else f"\\U{code:08X}"


def _fold(text: str, points: re.Pattern[str], indent: int, column: int | None) -> str:
    if column is None or column + len(text) <= FOLD_COLUMN:
        return text
    lines = []
    start = 0
    while point := points.search(text, start + max(FOLD_COLUMN + 1 - column, 0)):
        lines.append(text[start : point.start()])
        start, column = point.end(), indent
        # A space that begins a folded line is escaped.
        column += text[start] == " "
    lines.append(text[start:])
    return ("\n" + " " * indent).join([lines[0], *("\\" + line if line[0] == " " else line for line in lines[1:])])
