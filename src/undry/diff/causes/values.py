"""The Helm values that differ, after each layer has overridden those before it."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from undry.diff.folding.lines import one_line
from undry.diff.report import WITHHELD, Cause
from undry.model.fields import ABSENT, FieldChange, FieldPath, Item, changed_fields, format_path
from undry.model.objects import Object, same_data

_WIDTH = 80


class ValueLayer(NamedTuple):
    """`file` is empty for what the Application holds."""

    file: str
    values: Object


def changed_values(
    old: Sequence[ValueLayer], new: Sequence[ValueLayer], diff: str, scrub: Callable[[str], str]
) -> list[Cause]:
    """A value may be bound for a Secret, so it is given only if `diff`, the masked change, prints it too."""
    removed, added = ("\n".join(line for line in diff.split("\n") if line.startswith(sign)) for sign in "-+")
    causes = []
    for path, before, after in (
        leaf for field in changed_fields(merged_values(old), merged_values(new)) for leaf in _leaves(field)
    ):
        # The label of a list's entry is one of its values.
        steps = (Item(step.position, str(step.position)) if isinstance(step, Item) else step for step in path)
        sides = _shown(before, removed, scrub), _shown(after, added, scrub)
        causes.append(Cause("value", scrub(format_path(tuple(steps))), *sides, _edited_file(old, new, path)))
    # Those that can be seen to reach the output come first.
    return sorted(causes, key=lambda cause: {cause.before, cause.after} <= {None, WITHHELD})


def merged_values(layers: Sequence[ValueLayer]) -> Any:
    values: Any = {}
    for layer in layers:
        values = _merged(values, layer.values)
    return values


def _edited_file(old: Sequence[ValueLayer], new: Sequence[ValueLayer], path: FieldPath) -> str:
    """The highest layer that says something else of a field than it did."""
    for layers in zip_longest(reversed(new), reversed(old), fillvalue=ValueLayer("", {})):
        after, before = (_value_at(layer.values, path) for layer in layers)
        if not same_data(before, after):
            return layers[after is ABSENT].file
    return ""


def _merged(lower: Any, upper: Any) -> Any:
    if not (isinstance(lower, dict) and isinstance(upper, dict)):
        return upper
    return lower | {key: _merged(lower.get(key), value) for key, value in upper.items()}


def _leaves(field: FieldChange) -> Iterator[FieldChange]:
    path, old, new = field
    maps = [side for side in (old, new) if isinstance(side, dict) and side]
    if not maps or not any(side is ABSENT or side is None for side in (old, new)):
        yield field
        return
    for key, value in maps[0].items():
        yield from _leaves(((*path, key), value, ABSENT) if maps[0] is old else ((*path, key), ABSENT, value))


def _value_at(values: Any, path: FieldPath) -> Any:
    """A list is replaced whole, so the walk ends there."""
    return _value_at(values.get(path[0], ABSENT), path[1:]) if path and isinstance(values, dict) else values


def _shown(value: Any, lines: str, scrub: Callable[[str], str]) -> str | None:
    if value is ABSENT:
        return None
    if isinstance(value, bool) or value in (None, "", [], {}):
        return one_line(value)
    text = str(value)
    if isinstance(value, dict | list) or len(text) > _WIDTH or scrub(text) != text:
        return WITHHELD
    return one_line(value) if re.search(rf"(?<![^\W_]){re.escape(text)}(?![^\W_])", lines) else WITHHELD
