"""Which dry commit each app has staged and live, and how far behind that is. Renders nothing of its own."""

import msgspec

from undry.hydrate.branch.contents import Branch
from undry.hydrate.planning.scope import HydrationScope
from undry.hydrate.planning.targets import AppTarget, BranchTarget
from undry.model.problems import Problem, UndryError
from undry.sources.memo import Memo


class Position(msgspec.Struct, frozen=True, rename="camel"):
    dry_sha: str
    behind: int | None
    """The dry commits since. None if that cannot be counted, as when the dry history was rewritten."""


class AppStatus(msgspec.Struct, frozen=True, rename="camel"):
    instance: str
    namespace: str
    name: str
    path: str
    dry_sha: str
    """Where its dry source is now."""
    staged: Position | None
    live: Position | None
    """Both are None where the app has no manifest. Without a staging branch they are the same."""
    awaits_promotion: bool
    edited: bool
    """Whether a manifest is not the one that the index records."""


class BranchStatus(msgspec.Struct, frozen=True):
    repo_url: str
    branch: str
    sync_branch: str
    apps: tuple[AppStatus, ...]
    problems: tuple[Problem, ...]


def read_status(scope: HydrationScope) -> list[BranchStatus]:
    counter = _Counter(scope)
    chosen = (it for it in scope.branch_targets if any(target.app in scope.selected for target in it.apps))
    return [_branch_status(branch_target, scope, counter) for branch_target in chosen]


def _branch_status(branch_target: BranchTarget, scope: HydrationScope, counter: "_Counter") -> BranchStatus:
    apps, problems = [], []
    sides: Memo[Branch] = Memo()

    def side(name: str) -> Branch:
        server = branch_target.server
        assert server
        return sides.get(name, lambda: Branch.fetch(server, name))

    for target in (target for target in branch_target.apps if target.app in scope.selected):
        if target.problem:
            problems.append(target.problem)
            continue
        try:
            apps.append(
                _app_status(target, side(branch_target.branch), side(branch_target.sync_branch), scope, counter)
            )
        except UndryError as error:
            problems.append(error.problem)
    names = branch_target.repo_url, branch_target.branch, branch_target.sync_branch
    return BranchStatus(*names, tuple(apps), tuple(dict.fromkeys(problems)))


def _app_status(
    target: AppTarget, staged: Branch, live: Branch, scope: HydrationScope, counter: "_Counter"
) -> AppStatus:
    path, now = target.path, scope.dry_commit(target)
    url = target.dry_source.repo_url if target.dry_source else ""

    def position(branch: Branch) -> Position | None:
        sha = branch.dry_sha_of(path)
        return Position(sha, counter.between(url, sha, now.sha)) if sha else None

    def is_edited(branch: Branch) -> bool:
        return path in branch.index.paths and branch.index.paths[path].blob != branch.manifest_id(path)

    awaits = staged.manifest_id(path) not in (None, live.manifest_id(path))
    edited = is_edited(staged) or is_edited(live)
    return AppStatus(*target.app.id, path, now.sha, position(staged), position(live), awaits, edited)


class _Counter:
    def __init__(self, scope: HydrationScope) -> None:
        self._servers = scope.view.servers
        self._counts: Memo[int | None] = Memo()

    def between(self, url: str, old: str, new: str) -> int | None:
        return 0 if old == new else self._counts.get((url, old, new), lambda: self._count(url, old, new))

    def _count(self, url: str, old: str, new: str) -> int | None:
        try:
            server = self._servers.open(url)
            server.fetch([new], history=True)
        except UndryError:
            return None
        result = server.scratch_repository.run("rev-list", "--left-right", "--count", f"{old}...{new}")
        only_old, _, only_new = result.stdout.decode().strip().partition("\t")
        return int(only_new) if only_old == "0" else None
