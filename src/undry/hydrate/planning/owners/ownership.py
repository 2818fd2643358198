"""Whose a path is. It passes to another app only when its owner is known to have left it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from undry.fleet.app import App
from undry.fleet.coverage import Unknown
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.index import Entry
from undry.hydrate.branch.paths import ancestors
from undry.hydrate.planning.policy import Policy
from undry.hydrate.planning.scope import HydrationScope
from undry.hydrate.planning.targets import AppTarget, BranchTarget, is_git
from undry.hydrate.remote.servers import Servers
from undry.model.problems import Problem, UndryError
from undry.sources.git.revisions import HEADS
from undry.sources.tree import clean


class Ownership:
    def __init__(
        self, entries: Mapping[str, Entry], claimed: Collection[str], scope: HydrationScope, *, by_project: bool
    ) -> None:
        """`claimed` are the paths of this run's apps, which have been checked against each other."""
        self._entries, self._claimed, self._scope, self._by_project = entries, claimed, scope, by_project
        self._below: dict[str, list[str]] = defaultdict(list)
        for path in entries:
            for folder in ancestors(path):
                self._below[folder].append(path)

    def conflict(self, target: AppTarget) -> Problem | None:
        around = (path for path in (*ancestors(target.path), *self._below[target.path]) if path not in self._claimed)
        for path in (target.path, *around):
            old = self._entries.get(path)
            if old and not self._may_take(old, target):
                what = "belongs to" if path == target.path else f"overlaps {path!r}, which belongs to"
                message = f"hydrated path {target.path!r} {what} {old.app} of {old.defined_in or 'another repository'}"
                return Problem(message, hint="choose another path, or prune that one first from where it is defined")
        return None

    def _may_take(self, old: Entry, target: AppTarget) -> bool:
        scope, same_project = self._scope, old.project == target.app.application.project
        if old.app == target.name:
            # The same app may have moved to another project, or to another repository, but not both at once.
            return same_project or scope.owns(old)
        is_allowed = scope.owns(old) and (same_project or not self._by_project)
        return is_allowed and not isinstance(scope.owner_of(old), Unknown)


def handover_refusal(
    target: AppTarget, place: BranchTarget, branch: Branch, scope: HydrationScope, policy: Policy
) -> Problem | None:
    """Until Argo CD has the changed Applications, it deploys whatever a path holds as its former app."""
    old = branch.index.paths.get(target.path)
    if not old or old.app == target.name or policy.apps_are_applied:
        return None
    message = (
        f"hydrated path {target.path!r} holds the manifests of {old.app}, and Argo CD may still sync it for that app"
    )
    owner = scope.by_name.get(old.app)
    if owner and not _has_moved_on(owner, target.path, place, scope):
        return Problem(message, hint="choose an unused path, or first move that app to one and let that go live")
    hint = "choose an unused path, or pass --prune once Argo CD no longer syncs that app from there"
    return None if policy.prune else Problem(message, hint=hint)


def _has_moved_on(owner: App, path: str, place: BranchTarget, scope: HydrationScope) -> bool:
    for branch_target in scope.branch_targets:
        for target in (it for it in branch_target.apps if it.app is owner):
            try:
                live = branch_target.server and Branch.fetch(branch_target.server, branch_target.sync_branch)
                entry = live.index.paths.get(target.path) if live else None
            except UndryError:
                return False
            return bool(entry and entry.app == target.name)
    return not still_synced(path, place, [owner], scope.view.servers)


def still_synced(path: str, branch_target: BranchTarget, apps: Sequence[App], servers: Servers) -> Problem | None:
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


def is_staged_elsewhere(owner: App, path: str, target: BranchTarget, servers: Servers) -> bool:
    """A staging branch inherits what others have promoted to its sync branch. Pruning that would delete a live app."""
    assert target.server
    for url, revision, folder, _ in _synced_places(owner) if owner.hydration else ():
        is_promoted_there = revision == target.sync_branch or target.branch.startswith(f"{revision}-next/")
        if folder == path and is_promoted_there and servers.is_at(url, target.server):
            return True
    return False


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
