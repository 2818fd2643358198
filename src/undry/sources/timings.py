"""Where a run's time went, for `--timings`."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple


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
