"""From a fleet to a plan. Needs no write access."""

from collections.abc import Collection

from undry.fleet.app import App
from undry.fleet.fleet import in_shard
from undry.golang.glob import gobwas_match
from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.notes import NOTES_REF
from undry.hydrate.plan import AppResult, BranchPlan, Plan
from undry.hydrate.planning.branch import Draft, Means
from undry.hydrate.planning.causes import Causes
from undry.hydrate.planning.orphans import abandoned_branches
from undry.hydrate.planning.policy import Policy
from undry.hydrate.planning.renders import Progress, Renders
from undry.hydrate.planning.scope import HydrationScope
from undry.hydrate.planning.targets import BranchTarget
from undry.model.problems import Problem, UndryError
from undry.sources.git import urls


class Planner:
    """Planning again, as after a lost race, reads the branches anew and renders only what it has not yet."""

    def __init__(self, scope: HydrationScope, policy: Policy, blobs: Blobs, progress: Progress | None = None) -> None:
        self._scope, self._policy = scope, policy
        self._renders = Renders(scope.engine, blobs, progress)
        self._means = Means(scope, policy, self._renders, Causes(scope), blobs)

    def plan(self, only: Collection[tuple[str, str]] | None = None) -> Plan:
        """`only` names branches by repository URL and name, as an earlier plan has them."""
        scope = self._scope
        branch_targets = [it for it in self._branch_targets() if only is None or (it.repo_url, it.branch) in only]
        with scope.services.timings.stage("read branches"):
            _prefetch(branch_targets)
            drafts = [self._draft(branch_target) for branch_target in branch_targets]
        open_drafts = [draft for draft in drafts if isinstance(draft, Draft)]
        with scope.services.timings.stage("render"):
            self._renders.render({it.app: why for draft in open_drafts for it, why in draft.to_render().items()})
            changing = (placed.app for draft in open_drafts for placed in draft.changing())
            self._renders.repeat([app for app in changing if self._must_repeat(app)])
        with scope.services.timings.stage("plan commits"):
            branches = [
                _finish(draft, branch_target) for draft, branch_target in zip(drafts, branch_targets, strict=True)
            ]
        shown = tuple(branch for branch in branches if branch.apps or branch.problems)
        return Plan(shown, tuple(scope.failures), (*scope.fleet.warnings, *scope.unhydrated_parents))

    def _branch_targets(self) -> list[BranchTarget]:
        scope = self._scope
        branch_targets = [it for it in scope.branch_targets if any(placed.app in scope.selected for placed in it.apps)]
        if scope.is_whole_repository and not scope.coverage.gaps:
            branch_targets += abandoned_branches(scope.branch_targets, scope.view.server, scope.defining_url)
        shard = scope.services.options.shard
        return [it for it in branch_targets if in_shard(f"{urls.identity(it.repo_url)} {it.branch}", shard)]

    def _draft(self, branch_target: BranchTarget) -> Draft | BranchPlan:
        try:
            return Draft(branch_target, self._means) if branch_target.server else _failed(branch_target, None)
        except UndryError as error:
            return _failed(branch_target, error.problem)

    def _must_repeat(self, app: App) -> bool:
        exempt = (*self._policy.allow_varying, *self._scope.view.config.hydrate.allow_varying)
        return self._scope.engine.may_vary(app) and not any(gobwas_match(pattern, app.id.name) for pattern in exempt)


def _prefetch(branch_targets: list[BranchTarget]) -> None:
    """One fetch for each server, rather than for each branch. A failure shows again when its branch is read."""
    for server in {branch_target.server for branch_target in branch_targets if branch_target.server}:
        try:
            listing = server.listing
            tips = (
                listing.tip(it.branch) or listing.tip(it.sync_branch) for it in branch_targets if it.server is server
            )
            server.fetch([listing.refs.get(NOTES_REF), *tips])
        except UndryError:
            continue


def _finish(draft: Draft | BranchPlan, branch_target: BranchTarget) -> BranchPlan:
    try:
        return draft.finish() if isinstance(draft, Draft) else draft
    except UndryError as error:
        return _failed(branch_target, error.problem)


def _failed(branch_target: BranchTarget, problem: Problem | None) -> BranchPlan:
    """A branch that cannot even be read. Trouble that all of its apps share is told once."""
    own = {
        it: it.problem if it.problem and not (problem and it.problem.message == problem.message) else None
        for it in branch_target.apps
    }
    apps = tuple(AppResult(it.name, it.path, "failed", problem=own[it]) for it in branch_target.apps)
    problems = (problem,) if problem else ()
    return BranchPlan(
        branch_target.repo_url, branch_target.branch, branch_target.sync_branch, "failed", apps=apps, problems=problems
    )
