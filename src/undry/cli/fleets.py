"""What the commands that list or print apps have in common."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from undry.cli.console import open_session, show_error, show_warning
from undry.fleet import App, Fleet, load_fleet
from undry.model.options import Options
from undry.model.problems import Problem, UndryError, did_you_mean
from undry.sources.repo_view import RepoView


@contextmanager
def open_fleet(options: Options, paths: Sequence[str], *, as_json: bool = False) -> Iterator[tuple[Fleet, list[App]]]:
    """The previewed Fleet and its selected apps. Its warnings come first and its errors last."""
    with open_session(options) as session:
        try:
            fleet = load_fleet(session, RepoView.preview(session), paths)
            selected = fleet.selected()
        except UndryError as error:
            if as_json:
                write_json_report([], [error.problem])
            raise
        explain_absences(fleet, named=bool(paths))
        for warning in fleet.warnings:
            show_warning(warning)
        yield fleet, selected
        for problem in fleet.errors:
            show_error(problem)


def write_json_report(apps: Iterable[object], errors: Sequence[Problem]) -> None:
    """One document, written app by app."""
    write = sys.stdout.write
    write('{"apps": [')
    for index, app in enumerate(apps):
        write(("," if index else "") + "\n" + json.dumps(app, ensure_ascii=False))
    write(f'\n], "errors": {json.dumps([error.as_json() for error in errors], ensure_ascii=False)}}}\n')


def explain_absences(fleet: Fleet, *, named: bool) -> None:
    options = fleet.session.options
    if not fleet.apps and not fleet.sets and not fleet.errors:
        hint = "name a file or folder that has some, or the chart that makes them; `undry init` looks for it"
        (fleet.errors if named else fleet.warnings).append(Problem("no Application was found", hint=hint))
    if not (options.apps or options.selector):
        return
    chosen = set(fleet.selected(sharded=False))
    hiding = [app for app in fleet.apps if app not in chosen and app.walked and app.problem]
    if hiding:
        names = ", ".join(str(app.id) for app in hiding[:5]) + (", …" if hiding[5:] else "")
        fleet.warnings.append(Problem(f"apps outside the selection failed, and may have children in it: {names}"))
    if not chosen and fleet.apps:
        close = did_you_mean(options.apps[0], (app.id.name for app in fleet.apps)) if options.apps else ""
        fleet.errors.append(Problem("no app matches the selection", hint=close or "`undry apps` lists them"))
