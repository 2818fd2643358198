"""Strings. Where Sprig counts bytes, so do we, even if that cuts a character in two."""

from collections.abc import Callable
from typing import Any

from undry.golang.template.budget import Budget
from undry.golang.template.errors import FunctionError
from undry.golang.template.printing import format_value
from undry.golang.template.syntax.literals import quote
from undry.golang.template.values import Function, Quoted, StringList, StringMap, Structure, from_bytes, to_bytes, weigh

# unicode.IsSpace. Python's own idea of a space also takes in U+001C to U+001F.
SPACES = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


def to_string(budget: Budget, value: Any) -> str:
    if isinstance(value, str):
        return value
    weigh(value, budget)
    return format_value(value)


def to_strings(budget: Budget, value: Any) -> StringList:
    weigh(value, budget)
    if isinstance(value, StringList):
        return value
    return StringList(
        format_value(item) for item in (value if isinstance(value, list) else [value]) if item is not None
    )


def _like(original: str, text: str) -> str:
    """Moving YAML or JSON text sideways leaves it what it was."""
    return Structure(text, original.value) if isinstance(original, Structure) else text


def _repeat(budget: Budget, count: int, text: str) -> str:
    if count < 0:
        raise FunctionError("strings: negative Repeat count")
    budget.check_size(count * len(text))
    return text * count


def _indent(budget: Budget, width: int, text: str, lead: str = "") -> str:
    margin = _repeat(budget, width, " ")
    return _like(text, lead + margin + _replace(budget, "\n", "\n" + margin, text))


def _replace(budget: Budget, old: str, new: str, text: str) -> str:
    budget.check_size(len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new)


def _join(budget: Budget, separator: str, items: Any) -> str:
    texts = to_strings(budget, items)
    budget.check_size(len(separator) * (len(texts) - 1))
    return separator.join(texts)


def _split(budget: Budget, separator: str, text: str, count: int = -1) -> list[str]:
    if count == 0:
        return []
    budget.spend(text.count(separator))
    if separator:
        return text.split(separator, max(count - 1, -1))
    return [*text[: count - 1], text[count - 1 :]] if 0 < count < len(text) else list(text)


def _numbered(parts: list[str]) -> StringMap:
    return StringMap({f"_{number}": part for number, part in enumerate(parts)})


def _quoting(wrap: Callable[[str], str]) -> Function:
    def call(budget: Budget, *values: Any) -> str:
        texts = to_strings(budget, list(values))
        quoted = " ".join(map(wrap, texts))
        return Quoted(quoted, texts[0]) if len(texts) == 1 else quoted

    return Function(call, "budget any...")


def _truncate(count: int, text: str) -> str:
    data = to_bytes(text)
    return from_bytes(data[count:] if count < 0 else data[:count])


def _substring(start: int, end: int, text: str) -> str:
    data = to_bytes(text)
    if start < 0:
        start = 0
    elif end < 0 or end > len(data):
        end = len(data)
    if not start <= end <= len(data):
        raise FunctionError(f"runtime error: slice bounds out of range [{start}:{end}]")
    return from_bytes(data[start:end])


def _abbreviate(data: bytes, offset: int, width: int) -> bytes:
    if len(data) <= width:
        return data
    offset = min(offset, len(data) - (width - 3))
    if offset <= 4:
        return data[: width - 3] + b"..."
    if offset + width - 3 < len(data):
        return b"..." + _abbreviate(data[offset:], 0, width - 3)
    return b"..." + data[3 - width :]


def _abbreviate_both(offset: int, width: int, text: str) -> str:
    if width < 4 or (offset > 0 and width < 7):
        return text
    return from_bytes(_abbreviate(to_bytes(text), offset, width))


def _wrap(budget: Budget, width: int, newline: str, text: str, *, cut_words: bool = True) -> str:
    data, width, start, lines = to_bytes(text), max(width, 1), 0, []
    while len(data) - start > width:
        budget.spend()
        if data[start] == ord(" "):
            start += 1
            continue
        space = data.rfind(b" ", start, start + width + 1)
        if space < 0 and cut_words:
            lines.append(data[start : start + width])
            start += width
            continue
        if space < 0 and (space := data.find(b" ", start + width)) < 0:
            break
        lines.append(data[start:space])
        start = space + 1
    budget.check_size(len(lines) * len(newline))
    return from_bytes(to_bytes(newline or "\n").join([*lines, data[start:]]))


def _without_spaces(text: str) -> str:
    """goutils reads each byte as a character, which garbles other scripts whenever it removes anything."""
    characters = to_bytes(text).decode("latin-1")
    kept = characters.translate(dict.fromkeys(map(ord, SPACES)))
    return text if kept == characters else kept


def _trim_all(budget: Budget, characters: str, text: str) -> str:
    budget.spend(len(characters) * len(text) // 10_000)
    return text.strip(characters)


_TRIM_ALL = Function(_trim_all, "budget string string")

FUNCTIONS = {
    "hello": Function(lambda: "Hello!"),
    "abbrev": Function(lambda width, text: _abbreviate_both(0, width, text), "int string"),
    "abbrevboth": Function(_abbreviate_both, "int int string"),
    "cat": Function(lambda budget, *values: _join(budget, " ", list(values)), "budget any..."),
    "contains": Function(lambda part, text: part in text, "string string"),
    "hasPrefix": Function(lambda prefix, text: text.startswith(prefix), "string string"),
    "hasSuffix": Function(lambda suffix, text: text.endswith(suffix), "string string"),
    "indent": Function(_indent, "budget int string"),
    "nindent": Function(lambda budget, width, text: _indent(budget, width, text, "\n"), "budget int string"),
    "join": Function(_join, "budget string any"),
    "nospace": Function(_without_spaces, "string"),
    "plural": Function(lambda one, many, count: one if count == 1 else many, "string string int"),
    "quote": _quoting(quote),
    "squote": _quoting("'{}'".format),
    "repeat": Function(_repeat, "budget int string"),
    "replace": Function(_replace, "budget string string string"),
    "split": Function(lambda *arguments: _numbered(_split(*arguments)), "budget string string"),
    "splitList": Function(lambda *arguments: StringList(_split(*arguments)), "budget string string"),
    "splitn": Function(
        lambda budget, separator, count, text: _numbered(_split(budget, separator, text, count)),
        "budget string int string",
    ),
    "substr": Function(_substring, "int int string"),
    "toString": Function(to_string, "budget any"),
    "toStrings": Function(to_strings, "budget any"),
    "trim": Function(lambda text: _like(text, text.strip(SPACES)), "string"),
    "trimAll": _TRIM_ALL,
    "trimall": _TRIM_ALL,
    "trimPrefix": Function(lambda prefix, text: text.removeprefix(prefix), "string string"),
    "trimSuffix": Function(lambda suffix, text: text.removesuffix(suffix), "string string"),
    "trunc": Function(_truncate, "int string"),
    "wrap": Function(
        lambda budget, width, text: _wrap(budget, width, "\n", text, cut_words=False), "budget int string"
    ),
    "wrapWith": Function(_wrap, "budget int string string"),
}
