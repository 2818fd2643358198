"""Answers from outside git: from `undry.lock` where it has them, else fetched once in a run."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from undry.model.lock import LOCK_FILE, Lock, PinId, is_same, parse_lock
from undry.model.problems import MissingInputError, Problem, UndryError
from undry.sources.memo import Memo
from undry.sources.tree import Tree
from undry.sources.workspace import Workspace

Fetch = Callable[[], Any]


class _Watchers(threading.local):
    def __init__(self) -> None:
        self.seen: set[PinId] = set()


class Pins:
    """The outside answers of one revision."""

    def __init__(self, workspace: Workspace, answers: Memo[Any], tree: Tree) -> None:
        self._workspace, self._answers, self._tree = workspace, answers, tree
        self._fetchers: dict[PinId, Fetch] = {}
        self._watchers = _Watchers()
        # Which pins to ask for again. Only `undry lock` sets it.
        self.is_stale: Callable[[PinId], bool] = lambda pin: False
        # Every answer that was given.
        self.used: dict[PinId, Any] = {}
        # Stale pins that were kept: with the failure, or with None if there was nobody to ask.
        self.unrefreshed: dict[PinId, Problem | None] = {}

    @cached_property
    def lock(self) -> Lock:
        text = self._tree.read(LOCK_FILE)
        return {} if text is None else parse_lock(text, self._workspace.yaml_limits)

    def resolve(self, section: str, key: str, fetch: Fetch) -> Any:
        """The JSON value for a key. It is fetched once in a run, so both sides of a diff see the same."""
        pin = PinId(section, key)
        if pin in self.lock:
            self._fetchers[pin] = fetch
            self.note([pin])
            value = self._refreshed(pin, fetch) if self.is_stale(pin) else self.lock[pin]
        else:
            self.require_unlocked(str(pin))
            value = self._answers.get(pin, fetch)
        self.used[pin] = value
        return value

    def recall(self, section: str, key: str) -> Any:
        """The pinned value or None, for a caller that has nobody to ask."""
        pin = PinId(section, key)
        if pin not in self.lock:
            return None
        self.note([pin])
        if self.is_stale(pin):
            self.unrefreshed.setdefault(pin, None)
        return self.used.setdefault(pin, self.lock[pin])

    def require_unlocked(self, what: str, hint: str = f"run `undry lock`, and commit {LOCK_FILE}") -> None:
        if self._workspace.options.locked:
            raise MissingInputError(f"{what} is not pinned, and --locked allows only what is", hint=hint)

    @contextmanager
    def watching(self, seen: set[PinId]) -> Iterator[None]:
        """Adds the lock's pins that this thread uses meanwhile to `seen`."""
        outer, self._watchers.seen = self._watchers.seen, seen
        try:
            yield
        finally:
            self._watchers.seen = outer

    def note(self, pins: Iterable[PinId]) -> None:
        """Counts pins as used by this thread, as when it takes a remembered result that rests on them."""
        self._watchers.seen.update(pins)

    def is_current(self, pin: PinId) -> bool | None:
        """Whether the outside still gives the answer of a pin that was used. None if it cannot be asked."""
        if pin not in self._fetchers or self._workspace.options.locked:
            return None
        try:
            return is_same(self._answers.get(pin, self._fetchers[pin]), self.used[pin])
        except UndryError:
            return None

    def _refreshed(self, pin: PinId, fetch: Fetch) -> Any:
        try:
            return self._answers.get(pin, fetch)
        except UndryError as error:
            self.unrefreshed[pin] = error.problem
            return self.lock[pin]
