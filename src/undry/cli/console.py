"""Diagnostics and progress, on standard error."""

import os
import sys
import time
import traceback
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

import click

from undry.model.options import Options
from undry.model.problems import Problem, UndryError
from undry.model.text import printable
from undry.sources.timings import with_counts

if TYPE_CHECKING:
    from undry.sources.services import Services

T = TypeVar("T")

_COLOURS = {"error": "red", "warning": "yellow"}
_shown: Counter[tuple[str, str]] = Counter()
# After so many apps, the same warning says nothing new.
_REPEATS = 3


@contextmanager
def open_services(options: Options) -> Iterator["Services"]:
    """Services whose notices and `--timings` are shown."""
    from undry.sources.services import Services

    with Services(options, report=lambda notice: _show("", notice, "", services)) as services:
        yield services
        if options.timings:
            _show_timings(services)


def wants_colour() -> bool:
    """On standard output."""
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def show_error(problem: Problem, about: object = "") -> None:
    _show("error", problem, about)


def show_warning(problem: Problem, about: object = "") -> None:
    _shown["warning", problem.message] += 1
    count = _shown["warning", problem.message]
    if count <= _REPEATS:
        _show("warning", problem, about)
    elif count == _REPEATS + 1:
        _show("warning", Problem(f"more apps have this warning: {problem.message}"), "")


def show_failure(error: Exception) -> None:
    """For whatever ends a command."""
    if isinstance(error, UndryError):
        show_error(error.problem)
    elif isinstance(error, OSError):
        show_error(Problem(str(error), hint="check the path, its permissions and the free space"))
    elif os.environ.get("UNDRY_DEBUG"):
        traceback.print_exception(error)
    else:
        # Its text could quote a Secret.
        place = traceback.extract_tb(error.__traceback__)[-1]
        message = f"internal error: {type(error).__name__} at {place.filename}:{place.lineno}"
        show_error(Problem(message, hint="please report it; UNDRY_DEBUG=1 shows the details"))


def with_progress(items: Iterable[T], total: int, label: str = "Rendering") -> Iterator[T]:
    """Shows a bar on a terminal while the caller waits for items, and in a log a line every half minute."""
    if not sys.stderr.isatty() or total < 2:
        yield from with_counts(items, total, lambda count: sys.stderr.write(f"{label}: {count}\n"))
        return
    with click.progressbar(items, length=total, label=label, file=sys.stderr, show_pos=True) as bar:
        yield from bar


def _show(level: str, problem: Problem, about: object, services: "Services | None" = None) -> None:
    text = (f"{about}: " if about else "") + str(problem)
    text = "\n".join(map(printable, (services.secrets.scrub(text) if services else text).split("\n")))
    colour = sys.stderr.isatty() and not os.environ.get("NO_COLOR")
    prefix = level and (click.style(f"{level}: ", fg=_COLOURS[level], bold=True) if colour else f"{level}: ")
    sys.stderr.write(f"{prefix}{text}\n")


def _show_timings(services: "Services") -> None:
    timings = services.timings
    lines = [f"{time.monotonic() - timings.started:8.3f}s  in all"]
    lines += [f"{seconds:8.3f}s  {stage}" for stage, seconds in timings.stages.items()]
    ran = sorted((app for app in timings.apps if not app.cached), key=lambda app: -app.seconds)
    lines.append(f"{sum(app.seconds for app in ran):8.3f}s  {len(ran)} rendered, {len(timings.apps) - len(ran)} reused")
    if timings.ways:
        batched, fast, plain = (sum(it == way for it in timings.ways) for way in ("batched", "fast", "plain"))
        lines.append(f"{'':9}  sources: {batched} in batches, {fast} with other shortcuts, {plain} on the plain path")
    lines += [f"{app.seconds:8.3f}s    {printable(app.app)}: {app.reason}" for app in ran]
    sys.stderr.write("\n".join(lines) + "\n")
