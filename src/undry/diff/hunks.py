"""A unified diff of two objects, lined up by structure, with each hunk named after its fields."""

import json
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from undry.golang.yaml.writer import dump
from undry.model.fields import ABSENT, FieldPath, Item, align, format_path
from undry.model.objects import same_data
from undry.model.secrets import Masked
from undry.model.sequences import compare_sequences

CONTEXT_LINES = 3
UNSTABLE_NOTE = "(differs on every render)"

_NAMED_FIELDS = 3
_LEADING_KEYS = {"apiVersion": 0, "kind": 1, "metadata": 2, "name": 3}


class Row(NamedTuple):
    sign: str
    text: str
    path: FieldPath


def diff_objects(old: Any, new: Any, unstable: Collection[str] = (), *, context: int = CONTEXT_LINES) -> str:
    """The diff of two concealed objects, either of which may be None. `unstable` holds formatted paths."""
    return diff_and_rest(old, new, unstable, context)[0]


def diff_and_rest(old: Any, new: Any, unstable: Collection[str], context: int) -> tuple[str, list[str]]:
    """The diff, and the unchanged lines before each of its hunks and after the last."""
    if old is None or new is None:
        sign, whole = ("+", new) if old is None else ("-", old)
        lines = (sign + row.text for row in _entries(whole, whole, (), ""))
        return "\n".join(["@@ whole resource @@", *lines]) + "\n", []
    hunks, rest = [], [""]
    for is_hunk, rows in _runs(list(_entries(old, new, (), "")), context):
        if is_hunk:
            hunks.append(_format_hunk(rows, unstable))
            rest.append("")
        else:
            rest[-1] = "".join(f"{row.text}\n" for row in rows)
    return "".join(hunks), rest


def _entries(old: dict[str, Any], new: dict[str, Any], path: FieldPath, indent: str) -> Iterator[Row]:
    for key in sorted(old.keys() | new.keys(), key=lambda key: (_LEADING_KEYS.get(key, len(_LEADING_KEYS)), key)):
        yield from _rows(old.get(key, ABSENT), new.get(key, ABSENT), (*path, key), indent, f"{_scalar(key)}:")


def _rows(old: Any, new: Any, path: FieldPath, indent: str, lead: str) -> Iterator[Row]:
    """The lines of one map entry or list item. `lead` is `key:` or `-`."""
    inner = indent + "  "
    if old and new and isinstance(old, dict) and isinstance(new, dict):
        yield from _under(lead, list(_entries(old, new, path, inner)), path, indent)
    elif old and new and isinstance(old, list) and isinstance(new, list):
        yield Row(" ", indent + lead, path)
        for step, left, right in align(old, new):
            yield from _rows(left, right, (*path, step), inner, "-")
    elif same_data(old, new):
        yield from _leaf(" ", new, path, indent, lead)
    elif isinstance(old, str) and isinstance(new, str) and (blocks := _as_blocks(old, new)):
        yield from _block_rows(*blocks, path, indent, lead)
    else:
        removed, added = (list(_side(sign, value, path, indent, lead)) for sign, value in (("-", old), ("+", new)))
        yield from _tell_apart(removed, added)


def _under(lead: str, rows: list[Row], path: FieldPath, indent: str) -> Iterator[Row]:
    if lead != "-":
        yield Row(" ", indent + lead, path)
        yield from rows
        return
    # A list item's dash goes on its first line, and the two sides may start with different lines.
    waiting = {"-", "+"}
    for row in rows:
        sides = {"-", "+"} if row.sign == " " else {row.sign}
        yield row._replace(text=f"{indent}- {row.text[len(indent) + 2 :]}") if sides <= waiting else row
        waiting -= sides


def _side(sign: str, value: Any, path: FieldPath, indent: str, lead: str) -> Iterator[Row]:
    if value is not ABSENT:
        yield from (Row(sign, row.text, path) for row in _rows(value, value, path, indent, lead))


def _leaf(sign: str, value: Any, path: FieldPath, indent: str, lead: str) -> Iterator[Row]:
    if isinstance(value, str) and "\n" in value:
        yield Row(sign, f"{indent}{lead} {_block_header(value)}", path)
        yield from (Row(sign, f"{indent}  {line}", path) for line in _lines(value))
    else:
        yield Row(sign, f"{indent}{lead} {_scalar(value)}", path)


class _Block(NamedTuple):
    """Text to compare line by line. `compared` differs from `shown` where values are masked."""

    header: str
    shown: list[str]
    compared: list[str]


def _as_blocks(old: str, new: str) -> tuple[_Block, _Block] | None:
    if "\n" in old or "\n" in new:
        return _text_block(old), _text_block(new)
    left, right = _json_block(old), _json_block(new)
    return (left, right) if left and right and left.compared != right.compared else None


def _text_block(text: str) -> _Block:
    shown = _lines(text)
    real = _lines(text.hidden) if isinstance(text, Masked) and isinstance(text.hidden, str) else shown
    return _Block(_block_header(text), shown, real if len(real) == len(shown) else shown)


def _json_block(text: str) -> _Block | None:
    """JSON that was written on one line, spread out."""
    shown = _json_lines(text)
    real = _json_lines(text.hidden) if isinstance(text, Masked) and isinstance(text.hidden, str) else shown
    return _Block("| # JSON on one line", shown, real) if shown and len(real) == len(shown) else None


def _json_lines(text: str) -> list[str]:
    try:
        value = json.loads(text) if text.startswith(("{", "[")) else None
        return json.dumps(value, indent=2, ensure_ascii=False).split("\n") if value else []
    except (ValueError, RecursionError):
        return []


def _block_rows(old: _Block, new: _Block, path: FieldPath, indent: str, lead: str) -> Iterator[Row]:
    if old.header == new.header:
        yield Row(" ", f"{indent}{lead} {new.header}", path)
    else:
        yield Row("-", f"{indent}{lead} {old.header}", path)
        yield Row("+", f"{indent}{lead} {new.header}", path)
    for tag, old_start, old_end, new_start, new_end in compare_sequences(old.compared, new.compared):
        removed = [Row("-", f"{indent}  {line}", path) for line in old.shown[old_start:old_end]]
        added = [Row("+", f"{indent}  {line}", path) for line in new.shown[new_start:new_end]]
        yield from (row._replace(sign=" ") for row in added) if tag == "equal" else _tell_apart(removed, added)


def _tell_apart(removed: list[Row], added: list[Row]) -> Iterator[Row]:
    """Masked lines can look alike although they differ."""
    yield from removed
    looks_same = [row.text for row in removed] == [row.text for row in added]
    yield from (row._replace(text=row.text + "  # changed") if looks_same else row for row in added)


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n")


def _block_header(text: str) -> str:
    return "|" if text.endswith("\n") else "|-"


def _scalar(value: Any) -> str:
    if isinstance(value, Masked) and value.isprintable():
        return str(value)
    if isinstance(value, str) and not value.isprintable():
        return json.dumps(value)
    return dump(value).rstrip("\n")


def _runs(rows: list[Row], context: int) -> Iterator[tuple[bool, list[Row]]]:
    """Hunks, and the rows between them."""
    wanted = [False] * len(rows)
    for index, row in enumerate(rows):
        if row.sign != " ":
            for near in range(max(0, index - context), min(len(rows), index + context + 1)):
                wanted[near] = True
    for is_wanted, run in groupby(zip(wanted, rows, strict=True), key=lambda pair: pair[0]):
        yield is_wanted, [row for _, row in run]


def _format_hunk(rows: list[Row], unstable: Collection[str]) -> str:
    paths = list(dict.fromkeys(row.path for row in rows if row.sign != " "))
    names = list(dict.fromkeys(map(format_path, paths)))
    marked = [f"{name} {UNSTABLE_NOTE}" for name in names if name in unstable]
    steady = [path for path in paths if format_path(path) not in unstable]
    header = ", ".join(filter(None, [_describe(steady), *marked]))
    return "\n".join([f"@@ {header} @@", *(row.sign + row.text for row in rows)]) + "\n"


def _describe(paths: list[FieldPath]) -> str:
    """The fields of a hunk: each by name, or what they have in common when there are many."""
    names = list(dict.fromkeys(map(format_path, paths)))
    if len(names) <= _NAMED_FIELDS:
        return ", ".join(names)
    common: list[str | Item] = []
    for steps in zip(*paths, strict=False):
        if len(set(steps)) > 1:
            break
        common.append(steps[0])
    return format_path(tuple(common)) or f"{', '.join(names[:_NAMED_FIELDS])} and {len(names) - _NAMED_FIELDS} more"
