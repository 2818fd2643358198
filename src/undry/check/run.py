"""Checking a Fleet."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from types import ModuleType

from msgspec.structs import replace

from undry.check.context import CheckContext, CheckRequest
from undry.check.findings import RENDER_FAILED
from undry.check.novelty import Sorted, sort_findings
from undry.check.report import NotChecked, Report, Shard, combine
from undry.check.rules import COSTLY, FAMILIES, RULES
from undry.check.rules.conflicts import DUPLICATE_APP
from undry.fleet.changes import AppPair
from undry.fleet.fleet import Fleet
from undry.fleet.old_failures import old_errors
from undry.fleet.outputs import Outputs, Progress
from undry.model.problems import Problem
from undry.model.resources.application import AppId


def check_fleet(
    fleet: Fleet, request: CheckRequest | None = None, *, base: Fleet | None = None, progress: Progress | None = None
) -> tuple[Report, list[tuple[AppId, Problem]]]:
    """The report on the selected apps, and the warnings of their renders.

    With `base`, only the apps that the change affects are checked, by the base's switches, schemas and policies, and
    only the findings that the base lacks are reported.
    """
    outputs = Outputs(fleet, progress)
    context = CheckContext(outputs, Outputs(base) if base else None, request or CheckRequest(), RULES)
    old = old_errors(base, fleet) if base else []
    for problem in fleet.errors:
        if problem not in old:
            context.add_error(problem)
    _run(context, FAMILIES)
    not_checked = _add_failed_apps(context) + [NotChecked.of(None, it, fleet.services.secrets) for it in old]
    findings = _sort(context) if base else Sorted(list(context.findings), Counter(), Counter())
    claims = context.claims()
    report = combine([_gathered(context, findings, not_checked)], claims)
    if shard := fleet.services.options.shard:
        report = replace(report, shard=Shard(*shard, _run_id(fleet, base), claims))
    return report, _warnings(context)


def _run(context: CheckContext, families: Iterable[ModuleType]) -> None:
    for family in families:
        if any(map(context.is_on, family.RULES)):
            name = family.__name__.rpartition(".")[2]
            with context.reporting_errors(), context.services.timings.stage(f"check {name}"):
                family.check(context)


def _sort(context: CheckContext) -> Sorted:
    """A part that cannot run on the base finds nothing there, so that its findings count as new."""
    found = {finding.rule for finding in context.findings}
    earlier = context.of_base()
    _run(earlier, [it for it in FAMILIES if it not in COSTLY or any(rule.name in found for rule in it.RULES)])
    # Nothing is known of an app that fails now, so nothing in it is fixed.
    failed = {str(it.app.id) for it in context.checked_apps if it.output.problem}
    known = {it: identity for it, identity in earlier.findings.items() if it.app not in failed or it.rule in found}
    return sort_findings(context.findings, known)


def _add_failed_apps(context: CheckContext) -> list[NotChecked]:
    """Returns those that the change is not to blame for."""
    old = dict(context.old_failures)
    # Conflicting definitions make an app fail, which needs no second finding.
    explained = {finding.app for finding in context.findings if finding.rule == DUPLICATE_APP.name}
    for checked in context.checked_apps:
        app, problem = checked.app, checked.output.problem
        if not problem or app in old:
            continue
        before = context.before(checked)
        if before and before.output.problem and AppPair(app.id, before.app, app).is_untouched(context.fleet.engine):
            old[app] = problem
        elif before or not (app.definition_problem and str(app.id) in explained):
            context.add(RENDER_FAILED, checked, problem.message, hint=problem.hint, at=problem.at)
    return [NotChecked.of(str(app.id), problem, context.services.secrets) for app, problem in old.items()]


def _gathered(context: CheckContext, findings: Sorted, not_checked: list[NotChecked]) -> Report:
    return Report(
        findings=findings.added,
        errors=context.errors,
        apps=[str(checked.app.id) for checked in context.checked_apps],
        objects=sum(len(checked.entries) for checked in context.checked_apps),
        without_schema=context.without_schema,
        ignored=Counter(finding.rule for finding in context.ignored),
        notes=[*context.notes, *context.library.notes, *context.files.notes],
        unchecked_rules=context.unchecked_rules,
        old=findings.old,
        fixed=findings.fixed,
        not_checked=not_checked,
    )


def _warnings(context: CheckContext) -> list[tuple[AppId, Problem]]:
    """Those that no rule has taken over, and that the base lacks."""
    found = []
    for checked in context.checked_apps:
        before = context.before(checked)
        known = context.covered_warnings | {it.message for it in (before.output.warnings if before else ())}
        found += [(checked.app.id, warning) for warning in checked.output.warnings if warning.message not in known]
    return found


def _run_id(fleet: Fleet, base: Fleet | None) -> str:
    """Not the working tree's id, which files that a CI job leaves lying about would change."""
    parts = (fleet.view.commit, base and base.view.commit, [app.id for app in fleet.selected(sharded=False)])
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
