"""Comparing JSON data: lining up lists, and naming the fields that differ."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any, Final, NamedTuple

from undry.model.objects import same_data
from undry.model.secrets import Masked
from undry.model.sequences import compare_sequences

ABSENT: Final = object()

# Fields that identify an entry of a list, the most telling first.
_ITEM_KEYS = ("name", "mountPath", "containerPort", "port", "key", "host", "path", "type")
_PLAIN_KEY = re.compile(r"[A-Za-z0-9_][\w-]*")


class Item(NamedTuple):
    """A step into a list. `label` is `name=web` where entries have names, else the position."""

    position: int
    label: str


FieldPath = tuple[str | Item, ...]
# A field with its old and its new value, either of which may be ABSENT.
FieldChange = tuple[FieldPath, Any, Any]


def format_path(path: Sequence[str | int | Item]) -> str:
    """As in `spec.containers[name=web].image` or `metadata.labels["helm.sh/chart"]`."""
    parts = []
    for step in path:
        if not isinstance(step, str):
            parts.append(f"[{step.label if isinstance(step, Item) else step}]")
        else:
            parts.append(f".{step}" if _PLAIN_KEY.fullmatch(step) else f"[{json.dumps(step, ensure_ascii=False)}]")
    return "".join(parts).removeprefix(".")


def align(old: list[Any], new: list[Any]) -> Iterator[tuple[Item, Any, Any]]:
    """Pair the entries of two lists, in order. An entry without a partner is paired with ABSENT."""
    key = next((key for key in _ITEM_KEYS if _identifies(key, old) and _identifies(key, new)), None)

    def step(position: int, entry: Any) -> Item:
        return Item(position, f"{key}={_one_line(entry[key])}" if key else str(position))

    marks = [[_fingerprint(entry[key] if key else entry) for entry in side] for side in (old, new)]
    for tag, old_start, old_end, new_start, new_end in compare_sequences(*marks):
        olds, news = range(old_start, old_end), range(new_start, new_end)
        # Differently named entries are different things, unless one simply took the other's place.
        if tag == "replace" and key and len(olds) != len(news):
            yield from ((step(index, old[index]), old[index], ABSENT) for index in olds)
            yield from ((step(index, new[index]), ABSENT, new[index]) for index in news)
            continue
        for left, right in zip_longest(olds, news):
            if right is None:
                yield step(left, old[left]), old[left], ABSENT
            else:
                yield step(right, new[right]), ABSENT if left is None else old[left], new[right]


def changed_fields(old: Any, new: Any, path: FieldPath = ()) -> Iterator[FieldChange]:
    """The innermost fields that differ, with both values."""
    if same_data(old, new):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in sorted(old.keys() | new.keys()):
            yield from changed_fields(old.get(key, ABSENT), new.get(key, ABSENT), (*path, key))
    elif isinstance(old, list) and isinstance(new, list):
        for step, left, right in align(old, new):
            yield from changed_fields(left, right, (*path, step))
    else:
        yield path, old, new


def _identifies(key: str, entries: list[Any]) -> bool:
    values = [entry.get(key) if isinstance(entry, dict) else None for entry in entries]
    return all(isinstance(value, str | int) for value in values) and len(set(values)) == len(values)


def _one_line(value: object) -> str:
    return " ".join(str(value).split())


def _fingerprint(value: Any) -> str:
    return repr(value.hidden) if isinstance(value, Masked) else json.dumps(value, sort_keys=True)
