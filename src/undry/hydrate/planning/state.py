"""A branch as planning finds it, and which of its apps need a render."""

from dataclasses import dataclass

from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.joining import Joined, join
from undry.hydrate.branch.paths import active_path_in, is_within
from undry.hydrate.planning import guards
from undry.hydrate.planning.holds import without_holds
from undry.hydrate.planning.manifests import input_key
from undry.hydrate.planning.owners.ownership import Ownership
from undry.hydrate.planning.policy import Policy
from undry.hydrate.planning.scope import HydrationScope
from undry.hydrate.planning.secrets.generated import rotation
from undry.hydrate.planning.signatures import signature_refusal
from undry.hydrate.planning.targets import AppTarget, BranchTarget
from undry.model.config.file import CONFIG_FILE
from undry.model.problems import InputError, Problem


@dataclass(frozen=True)
class BranchState:
    target: BranchTarget
    # None while the branch does not exist.
    tip: str | None
    # As the server has it, or else its sync branch.
    found: Branch
    # Once it has merged its sync branch.
    joined: Joined
    # The same as if no app were held. Each app is decided against this.
    branch: Branch
    # Why each app may not be written, whatever it renders.
    refusals: dict[AppTarget, Problem | None]
    warnings: tuple[Problem, ...]


def read_branch(target: BranchTarget, scope: HydrationScope, policy: Policy, blobs: Blobs) -> BranchState:
    assert target.server
    tip = target.server.listing.tip(target.branch)
    found = Branch.fetch(target.server, target.branch, start=target.sync_branch, active_path=_active_path(target))
    if found.blob(CONFIG_FILE) and not found.dry_sha:
        message = f"{target.branch} holds {CONFIG_FILE}, so it is a dry branch, and is never hydrated to"
        raise InputError(message, hint="hydrate to a branch of its own, such as 'env/dev'")
    claimed, is_staging = {it.path for it in target.apps}, tip and target.branch != target.sync_branch
    can_join = is_staging and not all(it.problem for it in target.apps)
    joined = Joined(found)
    if can_join:
        live = Branch.fetch(target.server, target.sync_branch, active_path=found.active_path)
        joined = join(found, live, blobs, claimed, only_for_own_folder=True)
    branch = without_holds(joined.branch, blobs)
    ownership = Ownership(branch.index.paths, claimed, scope, by_project=policy.guard_projects)

    def refusal(it: AppTarget) -> Problem | None:
        problem = it.problem or (policy.objection and policy.objection(it.app)) or scope.engine.problem(it.app)
        problem = problem or _outside_active_path(it, branch)
        problem = problem or guards.path_conflict(branch, it.path) or ownership.conflict(it)
        if not problem and it.app in scope.selected:
            problem = signature_refusal(it.app, scope.engine.files)
        return problem.located(it.app.origin) if problem else None

    warnings = [*target.warnings, *joined.warnings]
    if tip and not target.server.listing.tip(target.sync_branch):
        message = f"its sync branch {target.sync_branch} does not exist, so Argo CD has nothing to sync"
        warnings.append(Problem(message, hint=f"create it from the first commit of {target.branch}"))
    return BranchState(target, tip, found, joined, branch, {it: refusal(it) for it in target.apps}, tuple(warnings))


def apps_to_render(state: BranchState, scope: HydrationScope, policy: Policy) -> dict[AppTarget, str]:
    """With the reason for each. Even `--no-skip` leaves an app that may vary alone, so that it keeps its bytes."""
    reasons = {}
    for target, refusal in state.refusals.items():
        if refusal or target.app not in scope.selected:
            continue
        if not has_same_inputs(target, state.branch, scope):
            is_known = target.path in state.branch.index.paths
            reasons[target] = "its inputs changed" if is_known else "the index does not have it"
        elif rotation(target.app, policy.rotate):
            reasons[target] = "--rotate"
        elif not scope.services.options.skip and not scope.engine.may_vary(target.app):
            reasons[target] = "--no-skip"
    return reasons


def has_same_inputs(target: AppTarget, branch: Branch, scope: HydrationScope) -> bool:
    old = branch.index.paths.get(target.path)
    if not old:
        return False
    now = target.name, input_key(scope.engine, target.app), branch.manifest_id(target.path)
    return (old.app, old.key, old.blob) == now


def _active_path(target: BranchTarget) -> str:
    folder = active_path_in(target.branch)
    is_named_so = target.branch == f"{target.sync_branch}-next/{folder}"
    return folder if is_named_so and all(is_within(it.path, folder) for it in target.apps) else ""


def _outside_active_path(target: AppTarget, branch: Branch) -> Problem | None:
    if is_within(target.path, branch.active_path):
        return None
    message = f"hydrated path {target.path!r} is outside {branch.active_path!r}, the only folder of {branch.name}"
    return Problem(message, hint="gitops-promoter would drop it: move it there, or give it its own staging branch")
