"""Checking a Fleet."""

import hashlib
from collections import Counter

from msgspec.structs import replace

from undry.check.context import CheckContext, CheckRequest
from undry.check.findings import RENDER_FAILED
from undry.check.outputs import Outputs, Progress
from undry.check.report import Report, Shard, combine
from undry.check.rules import FAMILIES, RULES
from undry.check.rules.conflicts import DUPLICATE_APP
from undry.fleet.fleet import Fleet
from undry.model.problems import Problem
from undry.model.resources.application import AppId


def check_fleet(
    fleet: Fleet, request: CheckRequest | None = None, *, base: Fleet | None = None, progress: Progress | None = None
) -> tuple[Report, list[tuple[AppId, Problem]]]:
    """The report on the selected apps, and the warnings of their renders.

    With `base`, only the apps that the change affects are checked, by the base's switches, schemas and policies.
    """
    outputs = Outputs(fleet, progress)
    context = CheckContext(outputs, Outputs(base) if base else None, request or CheckRequest(), RULES)
    for problem in fleet.errors:
        context.add_error(problem)
    for family in FAMILIES:
        if any(map(context.is_on, family.RULES)):
            with (
                context.reporting_errors(),
                fleet.services.timings.stage(f"check {family.__name__.rpartition('.')[2]}"),
            ):
                family.check(context)
    _add_failed_apps(context)
    claims = context.claims()
    report = combine([_gathered(context)], claims)
    if shard := fleet.services.options.shard:
        report = replace(report, shard=Shard(*shard, _run_id(fleet, base), claims))
    warnings = ((it.app.id, warning) for it in context.checked_apps for warning in it.output.warnings)
    return report, [(app, warning) for app, warning in warnings if warning.message not in context.covered_warnings]


def _add_failed_apps(context: CheckContext) -> None:
    # Conflicting definitions make an app fail, which needs no second finding.
    explained = {finding.app for finding in context.findings if finding.rule == DUPLICATE_APP.name}
    for checked in context.checked_apps:
        problem = checked.output.problem
        if problem and not (checked.app.definition_problem and str(checked.app.id) in explained):
            context.add(RENDER_FAILED, checked, problem.message, hint=problem.hint, at=problem.at)


def _gathered(context: CheckContext) -> Report:
    return Report(
        findings=context.findings,
        errors=context.errors,
        apps=[str(checked.app.id) for checked in context.checked_apps],
        objects=sum(len(checked.entries) for checked in context.checked_apps),
        without_schema=context.without_schema,
        ignored=Counter(finding.rule for finding in context.ignored),
        notes=[*context.notes, *context.library.notes, *context.files.notes],
    )


def _run_id(fleet: Fleet, base: Fleet | None) -> str:
    """Not the working tree's id, which files that a CI job leaves lying about would change."""
    parts = (fleet.view.commit, base and base.view.commit, [app.id for app in fleet.selected(sharded=False)])
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
