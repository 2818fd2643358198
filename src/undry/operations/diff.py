"""`undry diff`."""

from dataclasses import dataclass

from undry.diff.fleets import compare_fleets
from undry.diff.report import Report
from undry.fleet.execution.engine import Engine
from undry.fleet.fleet import Fleet
from undry.fleet.stored.change import load_affected
from undry.model.problems import Problem
from undry.model.resources.application import AppId
from undry.operations.fleets import judge_selection
from undry.operations.progress import Progress, no_progress
from undry.sources.repo_view import RepoView
from undry.sources.services import Services


@dataclass(frozen=True)
class DiffRequest:
    # What the change will be merged into. By default, the default branch.
    base: str | None = None


@dataclass(frozen=True)
class Preview:
    report: Report
    # Those that the change adds, each with its app if it has one.
    warnings: list[tuple[AppId | None, Problem]]

    @property
    def exit_status(self) -> int:
        return self.report.exit_status


def diff(services: Services, request: DiffRequest, progress: Progress = no_progress) -> Preview:
    engine, view = Engine(services), RepoView.preview(services)
    base, head = load_affected(engine, view, request.base)
    judge_selection(head, base)
    report = compare_fleets(base, head, progress)
    warnings: list[tuple[AppId | None, Problem]] = [(None, it) for it in _added(base.warnings, head.warnings)]
    for app_id in (AppId(*app.identity) for app in report.apps):
        old, new = (engine.warnings(it.by_id[app_id]) if app_id in it.by_id else [] for it in (base, head))
        warnings += ((app_id, it) for it in _added(old, new))
    warnings += ((None, it) for it in _mark_holds(report, base))
    return Preview(report, warnings)


def _mark_holds(report: Report, base: Fleet) -> list[Problem]:
    """Where an app is held is the base's to say. Returns the warnings."""
    changes = {AppId(*it.identity): it for it in report.apps}
    hydrated = [app for app in base.apps if app.id in changes and app.hydration]
    if not hydrated:
        return []
    from undry.hydrate.inspect.holds import find_holds
    from undry.hydrate.remote.servers import Servers

    servers = Servers(base.services, read=base.services.credentials)
    servers.call_own(base.view.config.urls)
    holds, warnings = find_holds(hydrated, servers, base.services)
    for app_id, sentence in holds.items():
        changes[app_id].held = sentence
    return warnings


def _added(old: list[Problem], new: list[Problem]) -> list[Problem]:
    known = {warning.message for warning in old}
    return [warning for warning in new if warning.message not in known]
