"""Doing each piece of work once, whichever thread asks first."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from undry.model.problems import UndryError

V = TypeVar("V")


class Memo(Generic[V]):
    """Results by key. A failure is remembered too, so that a hundred apps wait out one outage once."""

    def __init__(self) -> None:
        self._values: dict[Hashable, V] = {}
        self._failures: dict[Hashable, UndryError] = {}
        self._locks: dict[Hashable, threading.RLock] = {}

    def get(self, key: Hashable, compute: Callable[[], V]) -> V:
        if key in self._values:
            return self._values[key]
        with self._locks.setdefault(key, threading.RLock()):
            if key in self._failures:
                raise self._failures[key].with_traceback(None)
            if key not in self._values:
                try:
                    self._values[key] = compute()
                except UndryError as error:
                    self._failures[key] = error
                    raise
            self._locks.pop(key, None)
            return self._values[key]

    def __contains__(self, key: Hashable) -> bool:
        return key in self._values

    def values(self) -> list[V]:
        return list(self._values.values())
