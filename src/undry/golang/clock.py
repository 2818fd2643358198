"""A second clock, for finding out whether the time reaches a template's output."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from time import time_ns

_moved: ContextVar[int | None] = ContextVar("moved", default=None)


def later(time: datetime) -> datetime:
    """A time that differs in every field that a layout can show, from the decade to the weekday and AM or PM."""
    time = time.astimezone(UTC)
    hour = (time.hour + 6) % 12 + (0 if time.hour >= 12 else 12)
    minute, second, microsecond = (time.minute + 31) % 60, (time.second + 31) % 60, (time.microsecond + 555_555) % 10**6
    # Eleven years, five months and about two weeks, and no whole number of weeks.
    return (time + timedelta(days=4184)).replace(hour=hour, minute=minute, second=second, microsecond=microsecond)


def now_ns() -> int:
    return _moved.get() or time_ns()


@contextmanager
def moved_clock() -> Iterator[None]:
    """Within it, this thread's templates read a later time."""
    token = _moved.set(int(later(datetime.now(UTC)).timestamp() * 1e9))
    try:
        yield
    finally:
        _moved.reset(token)
