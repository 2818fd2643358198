"""Paths that the index owns and no app claims any more."""

from msgspec.structs import replace

from undry.fleet.coverage import Coverage, Unknown
from undry.hydrate.blobs import Blobs
from undry.hydrate.plan import AppResult, Edit
from undry.hydrate.planning.history import Decision, leave
from undry.hydrate.planning.owners.ownership import is_staged_elsewhere, still_synced
from undry.hydrate.planning.policy import Policy
from undry.hydrate.planning.reviews import expect
from undry.hydrate.planning.scope import HydrationScope
from undry.hydrate.planning.state import BranchState
from undry.model.problems import Problem


def decide_orphan(path: str, state: BranchState, scope: HydrationScope, policy: Policy, blobs: Blobs) -> Decision:
    branch, old = state.branch, state.branch.index.paths[path]
    owner = scope.by_name.get(old.app)
    if not scope.owns(old) or (owner and is_staged_elsewhere(owner, path, state.target, scope.view.servers)):
        return leave(branch, old.app, path, "unselected")
    if isinstance(found := scope.owner_of(old), Unknown):
        if scope.coverage.is_narrowed and owner not in scope.selected:
            return leave(branch, old.app, path, "unselected")
        message = f"the app is missing, and a failure may be hiding it, so its files stay: {found.cause.message}"
        return leave(branch, old.app, path, "failed", found.cause.reworded(message))
    warning = still_synced(path, state.target, scope.fleet.apps, scope.view.servers)
    if owner and not warning:
        message = f"{owner.id} has left {path}, but Argo CD still syncs it until it has the new Application"
        warning = Problem(message, owner.origin, "let that change reach the cluster before you prune")
    doubt = _reason_not_to_prune(scope.coverage) if policy.prune else None
    warnings = tuple(filter(None, (warning, doubt)))
    if doubt or not policy.prune:
        return replace(leave(branch, old.app, path, "orphaned"), warnings=warnings)
    if not owner and (objection := expect.objection(policy.reviews, branch, old.app, path, None, scope.view, blobs)):
        return replace(leave(branch, old.app, path, "failed", *objection), warnings=warnings, is_unreviewed=True)
    edits = tuple(Edit(f"{path}/{name}") for name in branch.owned_files(path) if branch.blob(f"{path}/{name}"))
    return Decision(AppResult(old.app, path, "pruned"), warnings, edits)


def _reason_not_to_prune(coverage: Coverage) -> Problem | None:
    if coverage.is_narrowed:
        hint = "run --prune without PATH, --app, -l, --instance or --no-recurse"
        return Problem("nothing is pruned while only some apps are selected", hint=hint)
    if coverage.gaps:
        return Problem("nothing is pruned while a failure could be hiding apps", hint="repair it, and run again")
    return None
