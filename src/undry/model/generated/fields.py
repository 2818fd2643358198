"""The fields in which two renders of one app differ."""

import copy
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from undry.model.fields import FieldPath, Item, align, format_path
from undry.model.generated.certificates import pems_in
from undry.model.generated.password_hashes import BCRYPT, password_of
from undry.model.generated.texts import VaryingText, in_order, is_reordered
from undry.model.objects import Object, identify, is_secret, same_data
from undry.model.secrets import MASK, Masked

_MARK = "{{ generated }}"


@dataclass(frozen=True, eq=False)
class Field:
    """`text` is set for a string with generated parts. Without it, the whole field is generated or only reordered."""

    position: int
    owner: Object
    path: FieldPath
    value: Any
    text: VaryingText | None = None
    is_reordered: bool = False

    def __str__(self) -> str:
        return f"{identify(self.owner)} {format_path(self.path)}"

    @property
    def values(self) -> tuple[str, ...]:
        return self.text.values if self.text else ()


class Generated:
    """What two renders say about an app. `passwords` lists, on demand, the values that it may have hashed."""

    def __init__(
        self, first: list[Object], second: list[Object], passwords: Callable[[], Iterable[str]] = tuple
    ) -> None:
        self.objects, self._passwords = first, passwords
        self.fields: list[Field] = []
        self.irregular: list[str] = []
        """Where the two differ in structure, so that one value cannot take another's place."""
        if [obj.get("kind") for obj in first] != [obj.get("kind") for obj in second]:
            self.irregular.append("the number or the kinds of objects")
            return
        for position, (one, other) in enumerate(zip(first, second, strict=True)):
            self.fields += self._compare(position, (), one, other)

    def __bool__(self) -> bool:
        return bool(self.fields or self.irregular)

    def password_of(self, hashed: str) -> str | None:
        return password_of(hashed, self._candidates)

    @cached_property
    def values(self) -> set[str]:
        return {value for field in self.fields for value in field.values}

    def outline(self) -> list[Object]:
        """The objects with a mark for each generated value. Any two renders of the same inputs give the same."""
        return self.with_values({field: self._outline(field) for field in self.fields})

    def with_values(self, values: dict[Field, Any]) -> list[Object]:
        changed = {field.position for field in values}
        objects = [copy.deepcopy(obj) if position in changed else obj for position, obj in enumerate(self.objects)]
        for field, value in values.items():
            *above, last = (step.position if isinstance(step, Item) else step for step in field.path)
            holder: Any = objects[field.position]
            for step in above:
                holder = holder[step]
            holder[last] = value
        return objects

    @cached_property
    def _candidates(self) -> list[str]:
        generated = (value for field in self.fields for value in field.values if value.isalnum() and len(value) < 64)
        return [*generated, *self._passwords()]

    def _compare(self, position: int, path: FieldPath, one: Any, other: Any) -> Iterator[Field]:
        if same_data(one, other):
            return
        owner = self.objects[position]
        if isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys():
            for key in one:
                yield from self._compare(position, (*path, key), one[key], other[key])
        elif isinstance(one, list) and isinstance(other, list) and sorted_form(one) == sorted_form(other):
            yield Field(position, owner, path, one, is_reordered=True)
        elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
            for step, item, _ in align(one, one):
                yield from self._compare(position, (*path, step), item, other[step.position])
        elif isinstance(one, str) and isinstance(other, str):
            if is_reordered(one, other):
                yield Field(position, owner, path, one, is_reordered=True)
            else:
                is_base64 = is_secret(owner) and path[0] == "data"
                yield Field(position, owner, path, one, VaryingText.of(one, other, is_base64=is_base64))
        elif isinstance(one, dict | list) or isinstance(other, dict | list):
            self.irregular.append(str(Field(position, owner, path, one)))
        else:
            yield Field(position, owner, path, one)

    def _outline(self, field: Field) -> Any:
        if not field.text:
            return sorted_form(field.value) if field.is_reordered else _MARK
        marks = [_MARK + "".join(pem.names for pem in pems_in(value)) for value in field.values]
        outline = field.text.outline(marks)
        hashed = (self.password_of(found) for value in field.values for found in BCRYPT.findall(value))
        given = [password for password in hashed if password and password not in self.values]
        return Masked(MASK, [outline, *given]) if given else outline


def sorted_form(value: Any) -> Any:
    if isinstance(value, str):
        return "".join(in_order(value))
    return sorted(value, key=lambda item: json.dumps(item, sort_keys=True)) if isinstance(value, list) else value
