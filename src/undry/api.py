"""The library: what the commands of the same names print, as data."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike, fspath
from typing import Any

import msgspec

from undry.fleet.app import App as FleetApp
from undry.fleet.fleet import Fleet
from undry.model.options import Options
from undry.model.problems import Origin, Problem
from undry.sources.services import Services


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


def list_apps(
    *paths: str | PathLike[str], uses: Sequence[str | PathLike[str]] = (), options: Options | None = None
) -> Apps:
    """As `undry apps`, with each of `uses` as a `--uses`. It renders only the apps that may produce others."""
    from undry.operations import apps

    notices: list[Problem] = []
    with Services(options, notices.append) as services:
        listing = apps.list_apps(services, _texts(paths), _texts((uses,) if isinstance(uses, str) else uses))
    return _apps([_app(it.app, None, it.problem, it.warnings) for it in listing.apps], listing.fleet, notices)


def render_apps(*paths: str | PathLike[str], options: Options | None = None) -> Apps:
    """As `undry render`. Secret values are not masked."""
    from undry.operations.render import RenderRequest, render

    notices: list[Problem] = []
    with Services(options, notices.append) as services:
        rendering = render(services, RenderRequest(_texts(paths)))
        apps = [_app(app, None if it.problem else it.objects, it.problem, it.warnings) for app, it in rendering]
    return _apps(apps, rendering.fleet, notices)


def diff_apps(base: str | None = None, *, options: Options | None = None) -> dict[str, Any]:
    """The report of `undry diff BASE -o json`."""
    from undry.diff.formats import format_report
    from undry.operations.diff import DiffRequest, diff

    with Services(options) as services:
        return dict(json.loads(format_report(diff(services, DiffRequest(base)).report, "json")))


def check_apps(*paths: str | PathLike[str], options: Options | None = None) -> dict[str, Any]:
    """The report of `undry check -o json`."""
    from undry.check.formats import FORMATS
    from undry.check.rules import RULES
    from undry.operations.check import CheckScope, check

    with Services(options) as services:
        return dict(json.loads(FORMATS["json"](check(services, CheckScope(_texts(paths))).report, RULES)))


def hydrate_apps(
    *paths: str | PathLike[str],
    push: bool = False,
    prune: bool = False,
    rotate: Sequence[str] = (),
    options: Options | None = None,
) -> dict[str, Any]:
    """The report of `undry hydrate -o json`. A push uses git's own credentials, never those in `options`."""
    from undry.hydrate.planning.policy import Policy
    from undry.hydrate.report import plan_report
    from undry.operations.hydrate import HydrateRequest, hydrate

    with Services(options) as services:
        return plan_report(
            hydrate(
                services,
                HydrateRequest(paths=_texts(paths), policy=Policy(prune=prune, rotate=tuple(rotate)), push=push),
            )
        )


def promote_apps(branch: str, *apps: str, push: bool = False, options: Options | None = None) -> dict[str, Any]:
    """The report of `undry promote BRANCH -o json`, with each of `apps` as an `--app`."""
    from undry.operations.promote import promote

    return _move(promote, branch, apps, push, options)


def roll_back_apps(
    branch: str, *apps: str, to: str = "", reason: str = "", push: bool = False, options: Options | None = None
) -> dict[str, Any]:
    """The report of `undry rollback BRANCH -o json`, with each of `apps` as an `--app`."""
    from undry.operations.rollback import rollback

    return _move(partial(rollback, to=to, reason=reason), branch, apps, push, options)


def hold_apps(
    branch: str, *apps: str, reason: str = "", release: bool = False, push: bool = False, options: Options | None = None
) -> dict[str, Any]:
    """The report of `undry hold BRANCH -o json`, with each of `apps` as an `--app`."""
    from undry.operations.hold import hold

    return _move(partial(hold, reason=reason, release=release), branch, apps, push, options)


def status_of_apps(*paths: str | PathLike[str], options: Options | None = None) -> dict[str, Any]:
    """The report of `undry status -o json`."""
    from undry.operations.status import StatusRequest, status

    with Services(options) as services:
        return status(services, StatusRequest(_texts(paths))).as_json()


def explain_app(
    app: str, resource: str | None = None, field: str | None = None, *, options: Options | None = None
) -> dict[str, Any]:
    """The report of `undry explain APP [KIND/NAME FIELD] -o json`."""
    from undry.operations.explain import ExplainRequest, explain

    with Services(options) as services:
        # A masked string still holds what it hides, and JSON text does not.
        return dict(json.loads(json.dumps(explain(services, ExplainRequest(app, resource, field)).report)))


def list_images(*paths: str | PathLike[str], options: Options | None = None) -> dict[str, Any]:
    """The report of `undry images -o json`."""
    from undry.operations import images

    with Services(options) as services:
        return images.list_images(services, _texts(paths)).as_json()


def compare_apps(left: str, right: str, *, options: Options | None = None) -> dict[str, Any]:
    """The report of `undry compare APP APP -o json`."""
    from undry.operations.compare import compare

    with Services(options) as services:
        return compare(services, left, right).as_json()


def _move(
    operation: Callable[..., Any], branch: str, apps: tuple[str, ...], push: bool, options: Options | None
) -> dict[str, Any]:
    from undry.hydrate.report import plan_report
    from undry.operations.moves import MoveRequest

    options = options or Options()
    with Services(msgspec.structs.replace(options, apps=(*options.apps, *apps))) as services:
        return plan_report(operation(services, MoveRequest(branch=branch, push=push)))


def _texts(paths: Sequence[str | PathLike[str]]) -> list[str]:
    return [fspath(path) for path in paths]


def _apps(apps: list[App], fleet: Fleet, notices: list[Problem]) -> Apps:
    return Apps(apps=apps, errors=fleet.errors, warnings=fleet.warnings + notices)


def _app(app: FleetApp, objects: list[dict[str, Any]] | None, error: Problem | None, warnings: list[Problem]) -> App:
    return App(
        **app.id._asdict(),
        parent=app.parent.name if app.parent else None,
        origin=app.origin,
        application=app.document,
        objects=objects,
        error=error,
        warnings=warnings,
    )
