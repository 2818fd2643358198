"""What the commands that list or print apps have in common."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from undry.cli.console import show_error, show_warning
from undry.fleet.fleet import Fleet
from undry.model.problems import Problem, UndryError


@contextmanager
def json_on_failure(wanted: bool, empty: Mapping[str, object] | None = None) -> Iterator[None]:
    """Programs get their document even if no app could be loaded. `empty` is its form, if that is no list of apps."""
    try:
        yield
    except UndryError as error:
        if wanted and empty is not None:
            write_json({**empty, "errors": [error.problem.as_json()]})
        elif wanted:
            write_json_report([], [error.problem])
        raise


@contextmanager
def showing_problems(fleet: Fleet) -> Iterator[None]:
    """A fleet's warnings come first, and its errors last."""
    for warning in fleet.warnings:
        show_warning(warning)
    yield
    for problem in fleet.errors:
        show_error(problem)


def write_json(document: Mapping[str, object]) -> None:
    sys.stdout.write(json.dumps(document, indent=2, ensure_ascii=False) + "\n")


def write_json_report(apps: Iterable[object], errors: Sequence[Problem]) -> None:
    """One document, written app by app."""
    write = sys.stdout.write
    write('{"apps": [')
    for index, app in enumerate(apps):
        write(("," if index else "") + "\n" + json.dumps(app, ensure_ascii=False))
    write(f'\n], "errors": {json.dumps([error.as_json() for error in errors], ensure_ascii=False)}}}\n')
