"""The plan of one branch, from the decisions about its paths."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.index import Index
from undry.hydrate.branch.metadata import read_metadata
from undry.hydrate.branch.notes import with_extras
from undry.hydrate.branch.paths import METADATA
from undry.hydrate.plan import BranchPlan, Commit
from undry.hydrate.planning.decisions import decide_app
from undry.hydrate.planning.history import Decision, group_by_dry_source, write_history
from undry.hydrate.planning.holds import heed_hold
from undry.hydrate.planning.owners.orphans import decide_orphan
from undry.hydrate.planning.policy import Policy
from undry.hydrate.planning.renders import Render
from undry.hydrate.planning.scope import HydrationScope
from undry.hydrate.planning.state import BranchState
from undry.hydrate.planning.targets import AppTarget
from undry.model.problems import Problem


def plan_branch(
    state: BranchState,
    renders: Mapping[AppTarget, Render],
    scope: HydrationScope,
    policy: Policy,
    blobs: Blobs,
    repositories: tuple[str, ...] | None,
) -> BranchPlan:
    """`repositories` are the others that the note is to remember. None leaves them as they are."""
    target, (branch, merge, _), claimed = state.target, state.joined, {it.path for it in state.target.apps}
    decisions = [decide_app(it, state, renders.get(it), scope, policy, blobs) for it in target.apps]
    unclaimed = (path for path in branch.index.paths if path not in claimed)
    decisions += [decide_orphan(path, state, scope, policy, blobs) for path in unclaimed]
    basis = scope.basis(target)
    decisions = [heed_hold(it, branch, state.branch, basis, blobs) for it in decisions]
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
        base=state.found.commit,
        base_note=state.found.note,
        apps=tuple(it.result for it in decisions),
        warnings=tuple(dict.fromkeys(warnings)),
    )
    has_failures = bool(plan.all_problems)
    if any(it.is_unreviewed for it in decisions) or (has_failures and not policy.keep_going):
        return plan
    if not groups and (has_failures or not (merge or branch.index.holds)):
        return replace(plan, status="failed" if has_failures else "current", hydrated_sha=state.tip or "")
    is_whole = not has_failures and not any(_stays_behind(it) for it in decisions if it.result.path in claimed)
    head = Index(
        branch=target.branch, basis=basis, sync_branch=target.sync_branch if target.apps else branch.index.sync_branch
    )
    commits, note = (
        write_history(branch, groups, decisions, head, blobs, is_whole=is_whole) if groups else ((), branch.note)
    )
    commits = (merge, *commits) if merge else commits
    waiting = {it.result.path: it.waiting for it in decisions if it.waiting}
    remembered = branch.other_repositories if repositories is None else repositories
    note = note and with_extras(note, waiting, tuple(url for url in remembered if url != target.repo_url))
    is_current = not commits and (not note or (state.tip and note == state.found.note))
    if unseen := _unseen_by_promoter(state, decisions, commits, blobs):
        plan = replace(plan, warnings=(*plan.warnings, unseen))
    return replace(
        plan,
        status="current" if is_current else "pending",
        commits=commits,
        note=note,
        dry_refs=scope.dry_refs(target),
        hydrated_sha="" if commits else state.tip or "",
    )


def _stays_behind(decision: Decision) -> bool:
    return not decision.entry and bool(decision.result.dry_sha)


def _unseen_by_promoter(
    state: BranchState, decisions: Sequence[Decision], commits: Sequence[Commit], blobs: Blobs
) -> Problem | None:
    """gitops-promoter opens no pull request while the metadata of both branches name one dry commit."""
    target, file = state.target, state.found.own_file(METADATA)
    changed = [it for it in decisions if it.edits]
    if target.branch == target.sync_branch or not changed:
        return None
    before, edits = read_metadata(state.found.read(file))[1], [edit for commit in commits for edit in commit.edits]
    written = next((it.blob for it in reversed(edits) if it.path == file and it.blob and it.blob in blobs), None)
    # The sync branch is never ahead, so a new dry commit settles it.
    if not before or (written and read_metadata(blobs.get(written))[1] != before):
        return None
    live = Branch.fetch(state.branch.server, target.sync_branch)
    is_live = all(live.manifest_id(it.result.path) == (it.entry.blob if it.entry else None) for it in changed)
    if is_live or read_metadata(live.read(file))[1] != before:
        return None
    message = f"gitops-promoter will not promote this change, since {target.sync_branch} already names {before[:7]}"
    hint = "if you use it, repair any failed app, then push a dry commit that changes a manifest; or merge by hand"
    return Problem(message, hint=hint)
