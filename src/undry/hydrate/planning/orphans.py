"""Paths that the index owns and no app claims any more."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from undry.fleet.app import App
from undry.fleet.coverage import Coverage, Unknown
from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.notes import NOTES_REF
from undry.hydrate.branch.paths import INDEX, ancestors
from undry.hydrate.plan import AppResult, Edit
from undry.hydrate.planning.history import Decision, leave
from undry.hydrate.planning.policy import Policy
from undry.hydrate.planning.reviews import expect
from undry.hydrate.planning.scope import HydrationScope
from undry.hydrate.planning.state import BranchState
from undry.hydrate.planning.targets import BranchTarget, is_git
from undry.hydrate.remote.servers import Server, Servers
from undry.model.problems import Problem, UndryError
from undry.sources.git.revisions import HEADS
from undry.sources.tree import clean


def decide_orphan(path: str, state: BranchState, scope: HydrationScope, policy: Policy, blobs: Blobs) -> Decision:
    branch, old = state.branch, state.branch.index.paths[path]
    owner = scope.by_name.get(old.app)
    if not scope.owns(old):
        return leave(branch, old.app, path, "unselected")
    if isinstance(found := scope.owner_of(old), Unknown):
        if scope.coverage.is_narrowed and owner not in scope.selected:
            return leave(branch, old.app, path, "unselected")
        message = f"the app is missing, and a failure may be hiding it, so its files stay: {found.cause.message}"
        return leave(branch, old.app, path, "failed", found.cause.reworded(message))
    warning = _still_synced(path, state.target, scope.fleet.apps, scope.view.servers)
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


def abandoned_branches(
    branch_targets: Sequence[BranchTarget], own: Server, defining_url: str
) -> Iterator[BranchTarget]:
    """Branches that undry wrote and to which no app goes now. Their notes tell them from all the others."""
    urls = {own: defining_url} | {
        branch_target.server: branch_target.repo_url for branch_target in branch_targets if branch_target.server
    }
    for server, url in urls.items():
        taken = {name for it in branch_targets if it.server is server for name in (it.branch, it.sync_branch)}
        try:
            yield from (BranchTarget(server, url, name, name) for name in _written_by_us(server, taken))
        except UndryError:
            # The branches that apps do go to report this server's trouble.
            continue


def _written_by_us(server: Server, taken: set[str]) -> list[str]:
    listing = server.listing
    tips = {ref.removeprefix(HEADS): sha for ref, sha in listing.refs.items() if ref.startswith(HEADS)}
    others = [Branch(server, listing, name, sha) for name, sha in sorted(tips.items()) if name not in taken]
    if not others or NOTES_REF not in listing.refs:
        return []
    server.fetch([listing.refs[NOTES_REF]])
    noted = [branch for branch in others if branch.note]
    server.fetch(branch.commit for branch in noted)
    return [branch.name for branch in noted if branch.read(INDEX) and branch.index.branch == branch.name]


def _reason_not_to_prune(coverage: Coverage) -> Problem | None:
    if coverage.is_narrowed:
        hint = "run --prune without PATH, --app, -l, --instance or --no-recurse"
        return Problem("nothing is pruned while only some apps are selected", hint=hint)
    if coverage.gaps:
        return Problem("nothing is pruned while a failure could be hiding apps", hint="repair it, and run again")
    return None


def _still_synced(path: str, branch_target: BranchTarget, apps: Sequence[App], servers: Servers) -> Problem | None:
    """A warning if some Application, as Argo CD gets it, reads this path."""
    assert branch_target.server
    for app in apps:
        for url, revision, folder, recurses in _synced_places(app):
            covers = folder == path or (recurses and folder in ("", *ancestors(path)))
            if (
                covers
                and revision in (branch_target.branch, branch_target.sync_branch)
                and servers.is_at(url, branch_target.server)
            ):
                hint = "remove that Application or point it elsewhere, or it loses these manifests once they are pruned"
                return Problem(f"Argo CD still syncs {path} on {revision}, for {app.id}", app.origin, hint)
    return None


def _synced_places(app: App) -> Iterator[tuple[str, str, str, bool]]:
    if target := app.hydration:
        places = [(target.repo_url, target.sync_branch, target.path, False)]
    else:
        sources = filter(is_git, app.application.sources)
        places = [
            (it.repo_url, it.target_revision, it.path, bool(it.directory and it.directory.recurse)) for it in sources
        ]
    for url, revision, folder, recurses in places:
        try:
            yield url, revision.removeprefix(HEADS), clean(folder), recurses
        except UndryError:
            continue
