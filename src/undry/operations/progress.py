"""How a caller watches long work."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

T = TypeVar("T")


class Progress(Protocol):
    def __call__(self, items: Iterable[T], total: int, /) -> Iterable[T]: ...


def no_progress(items: Iterable[T], total: int) -> Iterable[T]:
    return items
