"""Where a run's time went, for `--timings`, and how far it is."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple, TypeVar

T = TypeVar("T")
_PROGRESS_SECONDS = 30


def with_counts(items: Iterable[T], total: int, show: Callable[[str], object]) -> Iterator[T]:
    """Shows how far long work is, seldom enough for a log."""
    shown = time.monotonic()
    for count, item in enumerate(items, 1):
        if time.monotonic() - shown >= _PROGRESS_SECONDS:
            shown = time.monotonic()
            show(f"{count} of {total}")
        yield item


class AppTiming(NamedTuple):
    app: str
    seconds: float
    reason: str
    cached: bool


class Timings:
    def __init__(self) -> None:
        self.started = time.monotonic()
        self.stages: dict[str, float] = defaultdict(float)
        self.apps: list[AppTiming] = []
        # For each source that was rendered, how: in a batch, with other shortcuts, or by the plain command.
        self.ways: list[Literal["batched", "fast", "plain"]] = []

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        start = time.monotonic()
        try:
            yield
        finally:
            self.stages[name] += time.monotonic() - start
