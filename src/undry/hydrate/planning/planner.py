"""From a fleet to a plan: read the branches, render what they lack, and plan their commits. Needs no write access."""

from collections.abc import Collection, Mapping

from undry.fleet.app import App
from undry.fleet.fleet import in_shard
from undry.fleet.outputs import Progress
from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.notes import NOTES_REF
from undry.hydrate.plan import AppResult, BranchPlan, Plan
from undry.hydrate.planning.branch import plan_branch
from undry.hydrate.planning.owners.abandoned import find_abandoned
from undry.hydrate.planning.policy import Policy
from undry.hydrate.planning.renders import Render, inherited_doubts, render_manifests, repeat_renders
from undry.hydrate.planning.scope import HydrationScope
from undry.hydrate.planning.secrets.generated import rotation
from undry.hydrate.planning.state import BranchState, apps_to_render, read_branch
from undry.hydrate.planning.targets import BranchTarget
from undry.model.problems import InputError, Problem, UndryError
from undry.sources.git import urls


def plan_hydration(
    scope: HydrationScope,
    policy: Policy,
    blobs: Blobs,
    progress: Progress | None = None,
    only: Collection[tuple[str, str]] | None = None,
    earlier: Mapping[App, Render] | None = None,
) -> tuple[Plan, dict[App, Render]]:
    """To plan again after a lost race, name the branches by URL and name in `only`, and pass the `earlier` renders."""
    for pattern in policy.rotate:
        if not any(app.hydration and rotation(app, [pattern]) for app in scope.selected):
            raise InputError(
                f"--rotate {pattern} names no hydrated app that is selected", hint="`undry apps` lists them"
            )
    timings, engine, renders = scope.services.timings, scope.engine, dict(earlier or {})
    abandoned = find_abandoned(scope) if scope.is_whole_repository and not scope.coverage.gaps else None
    targets = [
        it
        for it in _branch_targets(scope, abandoned.targets if abandoned else [])
        if only is None or (it.repo_url, it.branch) in only
    ]
    states: list[BranchState] = []
    plans: dict[BranchTarget, BranchPlan] = {it: _failed(it, None) for it in targets if not it.server}
    with timings.stage("read branches"):
        _prefetch(targets)
        for target in (it for it in targets if it.server):
            try:
                states.append(read_branch(target, scope, policy, blobs))
            except UndryError as error:
                plans[target] = _failed(target, error.problem)
    with timings.stage("render"):
        needed = {it: (state, why) for state in states for it, why in apps_to_render(state, scope, policy).items()}
        reasons = {it.app: why for it, (_, why) in needed.items() if it.app not in renders}
        renders |= inherited_doubts(scope.fleet, reasons)
        reasons = {app: why for app, why in reasons.items() if app not in renders}
        renders |= render_manifests(engine, reasons, blobs, progress)
        changing = (
            it for it, (state, _) in needed.items() if renders[it.app].blob != state.branch.manifest_id(it.path)
        )
        renders |= repeat_renders(engine, {it.app: renders[it.app] for it in changing}, blobs, progress)
    with timings.stage("plan commits"):
        by_target = {it: renders[it.app] for it in needed}
        remembered = abandoned.repositories if abandoned else None
        for state in states:
            try:
                plans[state.target] = plan_branch(state, by_target, scope, policy, blobs, remembered)
            except UndryError as error:
                plans[state.target] = _failed(state.target, error.problem)
    shown = tuple(plans[it] for it in targets if plans[it].apps or plans[it].problems)
    warnings = (*scope.fleet.warnings, *scope.unhydrated_parents, *(abandoned.warnings if abandoned else ()))
    return Plan(shown, tuple(scope.failures), warnings), renders


def _branch_targets(scope: HydrationScope, abandoned: list[BranchTarget]) -> list[BranchTarget]:
    targets = [it for it in scope.branch_targets if any(target.app in scope.selected for target in it.apps)]
    targets += abandoned
    shard = scope.services.options.shard
    return [it for it in targets if in_shard(f"{urls.identity(it.repo_url)} {it.branch}", shard)]


def _prefetch(targets: list[BranchTarget]) -> None:
    """One fetch for each server, rather than for each branch. A failure shows again when its branch is read."""
    for server in {target.server for target in targets if target.server}:
        try:
            listing = server.listing
            tips = (listing.tip(name) for it in targets if it.server is server for name in (it.branch, it.sync_branch))
            server.fetch([listing.refs.get(NOTES_REF), *tips])
        except UndryError:
            continue


def _failed(target: BranchTarget, problem: Problem | None) -> BranchPlan:
    """A branch that cannot even be read. Trouble that all of its apps share is told once."""
    own = {
        it: it.problem for it in target.apps if it.problem and not (problem and it.problem.message == problem.message)
    }
    apps = tuple(AppResult(it.name, it.path, "failed", problem=own.get(it)) for it in target.apps)
    problems = (problem,) if problem else ()
    return BranchPlan(target.repo_url, target.branch, target.sync_branch, "failed", apps=apps, problems=problems)
