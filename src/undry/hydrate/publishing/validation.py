"""The checks of `undry push`: a bundle may write only to branches that are hydrated already, or new."""

from collections.abc import Sequence

from msgspec.structs import replace

from undry.golang.glob import gobwas_match
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.paths import INDEX, MANIFEST, METADATA, ancestors
from undry.hydrate.branch.resource_files import is_resource_file
from undry.hydrate.branch.rewriting import edits_between
from undry.hydrate.plan import BranchPlan, Plan
from undry.hydrate.remote.servers import Server, Servers
from undry.model.problems import InputError, TemporaryError, UndryError
from undry.sources.git.revisions import HEADS

# What a forge puts into a new repository.
_STARTER_FILES = {"README.md", "LICENSE", ".gitignore", ".gitattributes", "CODEOWNERS"}


def validate_bundle(servers: Servers, plan: Plan, allowed: Sequence[str] = ()) -> Plan:
    """Fail each branch that the bundle may not write to. If `allowed` has globs, only those branches pass."""
    branches = []
    for branch in plan.branches:
        try:
            if branch.status in ("pending", "current"):
                _validate(servers, branch, allowed)
            branches.append(branch)
        except UndryError as error:
            branches.append(branch.ended("failed", error.problem))
    return replace(plan, branches=tuple(branches))


def _validate(servers: Servers, plan: BranchPlan, allowed: Sequence[str]) -> None:
    server = servers.open(plan.repo_url)
    written = {plan.branch} | ({plan.sync_branch} if not plan.base else set())
    named = all(any(gobwas_match(pattern, name) for pattern in allowed) for name in written)
    if allowed and not named:
        raise InputError(f"--branch does not allow {' and '.join(sorted(written))}", hint="add it, if that is intended")
    if plan.status == "current":
        return
    if not plan.dry_refs:
        raise InputError("the bundle names no dry commit, so it cannot be shown to be current")
    for name in written & _dry_branches(servers, server, plan):
        raise InputError(f"{name} is a dry branch, and is never hydrated to")
    base = Branch.fetch(server, plan.branch, start=plan.sync_branch)
    if not (named or _is_hydrated(base) or base.entries.keys() <= _STARTER_FILES):
        hint = f"if it is meant to become one, pass --branch {plan.branch}"
        raise InputError(f"{base.name} is not a hydrated branch", hint=hint)
    # Any other base is refused when it comes to pushing, unless the bundle has been pushed already.
    if base.commit == plan.base:
        validate_merge(servers, plan)
        _validate_edits(plan, base)


def validate_merge(servers: Servers, plan: BranchPlan) -> None:
    """A merge of the sync branch may bring along any file, but only as that branch has it."""
    if not plan.commits or not (first := plan.commits[0]).merge:
        return
    server = servers.open(plan.repo_url)
    staged, live = Branch.fetch(server, plan.branch), Branch.fetch(server, plan.sync_branch)
    if (staged.commit, live.commit) != (plan.base, first.merge):
        raise TemporaryError(
            f"{live.name} or {staged.name} has moved since the merge was planned", hint="hydrate again"
        )
    if live.name in _dry_branches(servers, server, plan):
        raise InputError(f"{live.name} is a dry branch, and is never merged into a hydrated one")
    for edit in {replace(it, is_copy=False) for it in first.edits if it.is_copy} - set(edits_between(staged, live)):
        raise InputError(f"the bundle would change {edit.path} to what {live.name} does not have")


def _is_hydrated(branch: Branch) -> bool:
    return bool(branch.blob(METADATA)) or any(path.rpartition("/")[2] == INDEX for path in branch.entries)


def _dry_branches(servers: Servers, server: Server, plan: BranchPlan) -> set[str]:
    revisions = [ref.revision for ref in plan.dry_refs if servers.is_at(ref.repo_url, server)]
    # The default branch of a repository that holds only hydrated manifests is a fair target.
    names = {server.listing.default_branch} if revisions else set()
    return names | {revision.removeprefix(HEADS) for revision in revisions}


def _validate_edits(plan: BranchPlan, base: Branch) -> None:
    edits = [edit for commit in plan.commits for edit in commit.edits if not edit.is_copy]
    split = {it.path.rpartition("/")[0] for it in edits if it.blob and is_resource_file(it.path.rpartition("/")[2])}
    for edit in edits:
        folder, _, name = edit.path.rpartition("/")
        is_owned = name in base.owned_files(folder)
        # The manifest of another hydrator makes way for a file for each resource.
        may_go = name == INDEX or (is_owned and (folder in base.index.paths or (name == MANIFEST and folder in split)))
        if not edit.blob and edit.path in base.entries and not may_go:
            raise InputError(f"the bundle would delete {edit.path}, which undry does not own")
        if is_resource_file(name) and edit.path in base.entries and not is_owned:
            raise InputError(f"the bundle would replace {edit.path}, which undry does not own")
        in_the_way = any(it in base.entries and not base.has_folder(it) for it in ancestors(edit.path))
        if in_the_way or (edit.path in base.entries and not base.blob(edit.path)):
            raise InputError(f"writing {edit.path} would remove other files")
