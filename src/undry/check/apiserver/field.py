"""A value with its place in an object, and what the API server says of it."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from undry.golang.quantity import parse_quantity
from undry.model.typed import FieldPath


class Refusal(NamedTuple):
    """The message may quote a name, but no other value of the object."""

    path: FieldPath
    message: str
    hint: str = ""
    # Whether the object lacks the field.
    is_missing: bool = False


class Target(NamedTuple):
    """What the rules know besides the object."""

    # The 34 of Kubernetes 1.34.
    minor: int
    # The object only patches a live one, so what it leaves out is unknown.
    is_partial: bool = False


class Field:
    """Reads as Go does: a missing field has its zero value. So has one of the wrong type, which the schema reports."""

    __slots__ = ("path", "target", "value")

    def __init__(self, value: Any, target: Target, path: FieldPath = ()) -> None:
        self.value, self.target, self.path = value, target, path

    def __getitem__(self, key: str) -> "Field":
        value = self.value.get(key) if type(self.value) is dict else None
        return Field(value, self.target, (*self.path, key))

    def __bool__(self) -> bool:
        return bool(self.value)

    def __iter__(self) -> Iterator["Field"]:
        """The items of a list."""
        if type(self.value) is list:
            for index, item in enumerate(self.value):
                yield Field(item, self.target, (*self.path, index))

    def __len__(self) -> int:
        return len(self.value) if type(self.value) in (list, dict) else 0

    @property
    def is_set(self) -> bool:
        """For pointers in Go, where an empty map or a zero differs from nothing."""
        return self.value is not None

    @property
    def text(self) -> str:
        return self.value if type(self.value) is str else ""

    @property
    def number(self) -> int:
        return self.value if type(self.value) is int else 0

    @property
    def quantity(self) -> Fraction | None:
        return parse_quantity(self.value)

    @property
    def texts(self) -> list[str]:
        return [item.text for item in self]

    def entries(self) -> Iterator[tuple[str, "Field"]]:
        """The keys and values of a map."""
        if type(self.value) is dict:
            for key, item in self.value.items():
                yield key, Field(item, self.target, (*self.path, key))

    def set_among(self, keys: Iterable[str]) -> list[str]:
        return [key for key in keys if self.value.get(key) is not None] if type(self.value) is dict else []

    def holding(self, value: Any) -> "Field":
        """Another value in this place, such as the key of an entry or a part of a text."""
        return Field(value, self.target, self.path)

    def refuse(self, message: str, hint: str = "") -> Refusal:
        return Refusal(self.path, message, hint, self.value is None)


Refusals = Iterator[Refusal]
Check = Callable[[Field], Iterable[Refusal]]
