"""The library: what the commands of the same names print, as data."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike, fspath
from typing import Any

from undry import fleet as engine
from undry.fleet.changes import load_base
from undry.model.options import Options
from undry.model.problems import Origin, Problem
from undry.sources.repo_view import RepoView
from undry.sources.session import Session


@dataclass(frozen=True, kw_only=True)
class App:
    """One Application. `objects` is None if it failed or was only listed, so that it never passes for empty."""

    instance: str
    namespace: str
    name: str
    parent: str | None
    origin: Origin
    application: dict[str, Any]
    objects: list[dict[str, Any]] | None
    error: Problem | None
    warnings: list[Problem]


@dataclass(frozen=True, kw_only=True)
class Apps:
    """The selected apps, parents first. `errors` belong to no one app, and any of them may be hiding apps."""

    apps: list[App]
    errors: list[Problem]
    warnings: list[Problem]

    @property
    def ok(self) -> bool:
        return not self.errors and not any(app.error for app in self.apps)


def list_apps(*paths: str | PathLike[str], options: Options | None = None) -> Apps:
    """As `undry apps`. It renders only the apps that may produce others."""
    with _open_fleet(paths, options) as fleet:
        apps = [_app(app, None, app.problem, app.warnings) for app in fleet.selected()]
        return Apps(apps=apps, errors=fleet.errors, warnings=fleet.warnings)


def render_apps(*paths: str | PathLike[str], options: Options | None = None) -> Apps:
    """As `undry render`. Secret values are not masked."""
    with _open_fleet(paths, options) as fleet:
        outputs = fleet.render_many(fleet.selected())
        apps = [_app(app, None if it.problem else it.objects, it.problem, it.warnings) for app, it in outputs]
        return Apps(apps=apps, errors=fleet.errors, warnings=fleet.warnings)


def diff_apps(base: str | None = None, *, options: Options | None = None) -> dict[str, Any]:
    """The report of `undry diff BASE -o json`."""
    from undry.diff.fleets import compare_fleets
    from undry.diff.formats import format_report

    with _open_fleet((), options) as fleet:
        return dict(
            json.loads(format_report(compare_fleets(load_base(fleet.session, fleet.view, base), fleet), "json"))
        )


def check_apps(*paths: str | PathLike[str], options: Options | None = None) -> dict[str, Any]:
    """The report of `undry check -o json`."""
    from undry.check.formats import FORMATS
    from undry.check.rules import RULES
    from undry.check.run import check_fleet

    with _open_fleet(paths, options) as fleet:
        return dict(json.loads(FORMATS["json"](check_fleet(fleet)[0], RULES)))


def hydrate_apps(
    *paths: str | PathLike[str], push: bool = False, prune: bool = False, options: Options | None = None
) -> dict[str, Any]:
    """The report of `undry hydrate -o json`. A push uses git's own credentials, never those in `options`."""
    from undry.hydrate.planning.policy import Policy
    from undry.hydrate.remote.servers import Servers
    from undry.hydrate.report import plan_report
    from undry.hydrate.run import Hydration

    with Session(options) as session, Session() as writer:
        session.service(Servers).writer = writer
        run = Hydration(session, Policy(prune=prune), [fspath(path) for path in paths])
        return plan_report(run.push() if push else run.plan())


@contextmanager
def _open_fleet(paths: tuple[str | PathLike[str], ...], options: Options | None) -> Iterator[engine.Fleet]:
    notices: list[Problem] = []
    with Session(options, notices.append) as session:
        fleet = engine.load_fleet(session, RepoView.preview(session), [fspath(path) for path in paths])
        yield fleet
        fleet.warnings += notices


def _app(app: engine.App, objects: list[dict[str, Any]] | None, error: Problem | None, warnings: list[Problem]) -> App:
    return App(
        **app.id._asdict(),
        parent=app.parent.name if app.parent else None,
        origin=app.origin,
        application=app.document,
        objects=objects,
        error=error,
        warnings=warnings,
    )
