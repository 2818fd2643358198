"""The plan of one branch, from the decisions about its paths."""

from collections.abc import Mapping

from msgspec.structs import replace

from undry.hydrate.blobs import Blobs
from undry.hydrate.plan import BranchPlan
from undry.hydrate.planning.decisions import decide_app
from undry.hydrate.planning.history import group_by_dry_source, write_history
from undry.hydrate.planning.orphans import decide_orphan
from undry.hydrate.planning.policy import Policy
from undry.hydrate.planning.renders import Render
from undry.hydrate.planning.scope import HydrationScope
from undry.hydrate.planning.state import BranchState
from undry.hydrate.planning.targets import AppTarget
from undry.model.problems import Problem


def plan_branch(
    state: BranchState, renders: Mapping[AppTarget, Render], scope: HydrationScope, policy: Policy, blobs: Blobs
) -> BranchPlan:
    target, branch, claimed = state.target, state.branch, {it.path for it in state.target.apps}
    own = [decide_app(it, state, renders.get(it), scope, policy, blobs) for it in target.apps]
    unclaimed = (path for path in branch.index.paths if path not in claimed)
    decisions = own + [decide_orphan(path, state, scope, policy, blobs) for path in unclaimed]
    groups = group_by_dry_source(decisions, scope)
    warnings = [*state.warnings, *(warning for it in decisions for warning in it.warnings)]
    if len(groups) > 1:
        names = ", ".join(f"{it.dry.repo_url} at {it.revision or 'HEAD'}" for it in groups)
        message = f"it is fed by several dry sources, and its note can name only one: {names}"
        warnings.append(Problem(message, hint="give each dry source a branch of its own"))
    plan = BranchPlan(
        target.repo_url,
        target.branch,
        target.sync_branch,
        "failed",
        tip=state.tip,
        base=branch.commit,
        base_note=branch.note,
        apps=tuple(it.result for it in decisions),
        warnings=tuple(dict.fromkeys(warnings)),
    )
    has_failures = bool(plan.all_problems)
    if any(it.is_unreviewed for it in decisions) or (has_failures and not policy.keep_going):
        return plan
    if not groups:
        return replace(plan, status="failed" if has_failures else "current", hydrated_sha=state.tip or "")
    is_whole = not has_failures and not any(it.result.change == "unselected" and it.result.dry_sha for it in own)
    commits, note = write_history(branch, groups, decisions, scope.basis(target), blobs, is_whole=is_whole)
    return replace(
        plan,
        status="current" if state.tip and not commits and note == branch.note else "pending",
        commits=commits,
        note=note,
        dry_refs=scope.dry_refs(target),
        hydrated_sha="" if commits else state.tip or "",
    )
