"""The field that is asked about, and finding it again in the output of an edited input."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from undry.golang.yaml.reader import YamlError, load
from undry.model.fields import ABSENT, Item, align, changed_fields, format_path
from undry.model.objects import Object, identify
from undry.model.problems import InputError, did_you_mean

Steps = tuple[str | Item, ...]

_STEP = re.compile(r"""\.?([^.\[\]"]+)|\.?\[("(?:[^"\\]|\\.)*")\]|\.?\[([^\]]+)\]""")
_SYNTAX = 'write it as the preview does: spec.containers[name=web].image, args[0] or metadata.labels["helm.sh/chart"]'
_MOST_LISTED = 12


def parse_field(text: str, obj: Object) -> Steps:
    """The reverse of `format_path`, for a field that `obj` has. It may lead into YAML or JSON inside a string."""
    steps: list[str | Item] = []
    value: Any = obj
    position, text = 0, text.strip().removeprefix("@@").removesuffix("@@").strip()
    while position < len(text) or not steps:
        if not (found := _STEP.match(text, position)):
            raise InputError(f"cannot read the field {text!r}", hint=_SYNTAX)
        try:
            word = found[1] or found[3] or json.loads(found[2])
        except ValueError:
            raise InputError(f"cannot read the field {text!r}", hint=_SYNTAX) from None
        value = _opened(value)
        options = _entries(value)
        step = _item(value, word) if isinstance(value, list) else options.get(word)
        if step is None:
            raise _missing(word, steps, options)
        steps.append(step)
        value, position = value[step.position if isinstance(step, Item) else step], found.end()
    return tuple(steps)


def labelled(obj: Object, path: Sequence[str | int]) -> Steps | None:
    """A path by positions, with the labels that the preview would give it. None if `obj` has no such field."""
    steps: list[str | Item] = []
    value: Any = obj
    for step in path:
        value = _opened(value)
        try:
            steps.append(list(_entries(value).values())[step] if isinstance(step, int) else step)
            value = value[step]
        except (LookupError, TypeError):
            return None
    return tuple(steps)


def read(obj: Any, steps: Steps, *, by_position: bool = True) -> Any:
    """`by_position` lets an item be found by its place, once an edit has changed the name that labels it."""
    for step in steps:
        obj = _opened(obj)
        if isinstance(step, Item) and isinstance(obj, list):
            item = _item(obj, step.label) or (step if by_position and step.position < len(obj) else None)
            obj = obj[item.position] if item else ABSENT
        else:
            obj = obj.get(step, ABSENT) if isinstance(obj, dict) else ABSENT
    return obj


@dataclass(frozen=True)
class Target:
    """A field of `objects[position]`."""

    objects: list[Object]
    position: int
    steps: Steps

    @property
    def value(self) -> Any:
        return read(self.objects[self.position], self.steps)

    @property
    def key(self) -> str:
        return next((step for step in reversed(self.steps) if isinstance(step, str)), "")

    def among(self, objects: list[Object]) -> "Target | None":
        """The same field in another output. If the edit renamed its object, that is the most alike of the new ones."""
        ours, name = self.objects[self.position], identify(self.objects[self.position])
        names, before = list(map(identify, objects)), list(map(identify, self.objects))
        same = [position for position, other in enumerate(names) if other == name]
        if len(same) == before.count(name):
            return Target(objects, same[before[: self.position].count(name)], self.steps)
        known = set(before)
        renamed = [position for position, other in enumerate(names) if other not in known]
        if not renamed or len(objects) != len(self.objects):
            return None
        alike = [position for position in renamed if names[position].kind == name.kind] or renamed
        nearest = min(alike, key=lambda position: sum(1 for _ in changed_fields(ours, objects[position])))
        return Target(objects, nearest, self.steps)


def _opened(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    try:
        return load(str(value))
    except YamlError:
        return None


def _entries(value: Any) -> dict[str, str | Item]:
    if isinstance(value, list):
        return {step.label: step for step, _, _ in align(value, value)}
    return {key: key for key in value} if isinstance(value, dict) else {}


def _item(items: list[Any], label: str) -> Item | None:
    if label.isdecimal():
        return Item(int(label), label) if len(label) < 10 and int(label) < len(items) else None
    key, _, wanted = label.partition("=")
    found = [
        position
        for position, item in enumerate(items)
        if isinstance(item, dict) and key in item and str(item[key]).split() == wanted.split()
    ]
    return Item(found[0], label) if len(found) == 1 else None


def _missing(word: str, steps: Sequence[str | Item], options: dict[str, str | Item]) -> InputError:
    where = format_path(steps) or "the resource"
    if not options:
        return InputError(f"{where} has no fields", hint=f"ask for {where} itself")
    # A key with dots in it was taken for several.
    dotted = next((key for key in options if key.startswith(f"{word}.")), None)
    names = ", ".join(list(options)[:_MOST_LISTED]) + (", …" if len(options) > _MOST_LISTED else "")
    hint = f"write it as {format_path([*steps, dotted])}" if dotted else did_you_mean(word, options)
    return InputError(f"{where} has no {word!r}", hint=hint or f"it has {names}")
