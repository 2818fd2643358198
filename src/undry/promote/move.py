"""From what a sync branch is to become, to a plan that `hydrate/publishing` pushes."""

import hashlib
from typing import NamedTuple

from msgspec.structs import replace

from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.joining import Joined
from undry.hydrate.branch.paths import INDEX
from undry.hydrate.branch.rewriting import edits_between
from undry.hydrate.plan import AppResult, BranchPlan, Commit, Edit
from undry.hydrate.report import app_id
from undry.model.problems import Problem
from undry.model.text import some
from undry.promote.environment import Environment

_NAMED = 3


class Move(NamedTuple):
    # What the two branches become.
    live: Branch
    staged: Joined
    apps: tuple[AppResult, ...]
    message: str
    warnings: tuple[Problem, ...] = ()
    # The sync branch gets all that is staged, so the commit is a merge, and a forge closes the open pull request.
    is_merge: bool = False


def names_of(apps: list[str]) -> str:
    return some(list(dict.fromkeys(str(app_id(app)) for app in apps)), _NAMED)


def plan_push(environment: Environment, move: Move) -> BranchPlan:
    """Both branches move at once, so that a merge of the staging branch never meets a state in between."""
    live, staged = environment
    edits, joining = edits_between(live, move.live), move.staged.commit
    commit = Commit(move.message, edits, move.live.note, merge=staged.commit if move.is_merge else None)
    if edits and move.is_merge:
        joining = joining if joining and joining.edits else None
    elif edits and staged.commit and not joining:
        joining = Commit(f"Merge {live.name} into {staged.name}\n", (), staged.note, merge=live.commit)
    plan = replace(
        _describe(live, move), commits=(commit,) if edits else (), note=move.live.note if edits else live.note
    )
    if not edits and not joining:
        return replace(plan, status="current", hydrated_sha=live.commit or "")
    if not staged.commit:
        return plan
    commits, note = ((joining,), joining.note) if joining else ((), staged.note)
    return replace(plan, staging=replace(_unchanged(staged), sync_branch=live.name, commits=commits, note=note))


def plan_request(environment: Environment, move: Move) -> BranchPlan:
    """One commit on a new branch, which any way of merging can take. The same move gets the same branch."""
    live, plan = environment.live, _describe(environment.live, move)
    if not (edits := edits_between(live, move.live)):
        return replace(plan, status="current", hydrated_sha=live.commit or "", note=live.note)
    name = _request_branch(live, move.message, edits)
    plan = replace(plan, branch=name, tip=None, base_note=None, note=move.live.note)
    if tip := live.server.listing.tip(name):
        return replace(plan, status="current", hydrated_sha=tip)
    return replace(plan, commits=(Commit(move.message, edits, move.live.note),))


def _unchanged(branch: Branch) -> BranchPlan:
    url, name = branch.server.name_in_files, branch.name
    return BranchPlan(url, name, name, "pending", tip=branch.commit, base=branch.commit, base_note=branch.note)


def _describe(live: Branch, move: Move) -> BranchPlan:
    return replace(_unchanged(live), apps=move.apps, warnings=(*move.staged.warnings, *move.warnings))


def _request_branch(live: Branch, message: str, edits: tuple[Edit, ...]) -> str:
    # The index has the time of a hold.
    same = repr((live.commit, message, [it for it in edits if not it.path.endswith(INDEX)]))
    verb, name = message.partition(" ")[0].lower(), live.name.replace("/", "-")
    return f"undry/{verb}-{name}-{hashlib.sha256(same.encode()).hexdigest()[:8]}"
