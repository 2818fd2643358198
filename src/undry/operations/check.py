"""`undry check`."""

from collections.abc import Sequence
from dataclasses import dataclass

from undry.check.context import CheckRequest
from undry.check.findings import Severity
from undry.check.report import Report
from undry.check.run import check_fleet
from undry.fleet.changes import load_base
from undry.model.problems import Problem
from undry.model.resources.application import AppId
from undry.operations.fleets import load_selected
from undry.operations.progress import Progress, no_progress
from undry.sources.services import Services


@dataclass(frozen=True)
class CheckScope:
    paths: Sequence[str] = ()
    # Whether to check only what differs from the merge base with `base`.
    changed: bool = False
    base: str | None = None


@dataclass(frozen=True)
class Checked:
    report: Report
    # Each with its app, if it has one.
    warnings: list[tuple[AppId | None, Problem]]

    def exit_status(self, fail_on: Severity = "warning") -> int:
        return self.report.exit_status(fail_on)


def check(
    services: Services, scope: CheckScope, request: CheckRequest | None = None, progress: Progress = no_progress
) -> Checked:
    fleet = load_selected(services, scope.paths)
    base = load_base(fleet.engine, fleet.view, scope.base, scope.paths) if scope.changed or scope.base else None
    report, warnings = check_fleet(fleet, request, base=base, progress=progress)
    return Checked(report, [*((None, warning) for warning in fleet.warnings), *warnings])
