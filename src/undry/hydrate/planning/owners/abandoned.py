"""Branches that undry wrote and to which no app goes now, also in repositories to which none goes."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from undry.hydrate.branch.contents import Branch, hydrated_branches
from undry.hydrate.branch.notes import NOTES_REF
from undry.hydrate.planning.scope import HydrationScope
from undry.hydrate.planning.targets import BranchTarget
from undry.hydrate.remote.rejections import RejectedError
from undry.hydrate.remote.servers import Server
from undry.model.problems import Problem, UndryError
from undry.sources.git import urls


class Abandoned(NamedTuple):
    targets: list[BranchTarget]
    # The other repositories that have this one's apps, or may still have. Each branch's note remembers them.
    repositories: tuple[str, ...]
    warnings: list[Problem]


def find_abandoned(scope: HydrationScope) -> Abandoned:
    own, used = scope.view.server, {it.server: it.repo_url for it in scope.branch_targets if it.server}
    targets, remembered = list[BranchTarget](), set[str]()
    for server, url in ({own: scope.defining_url} | used).items():
        ours = [it for it in scope.branch_targets if it.server is server]
        try:
            branches = hydrated_branches(server, but={name for it in ours for name in (it.branch, it.sync_branch)})
            targets += (BranchTarget(server, url, it.name, it.name) for it in branches)
            remembered.update(_remembered(server, [it.branch for it in ours] + [it.name for it in branches]))
        except UndryError:
            # The branches that apps do go to report this server's trouble.
            continue
    repositories, warnings, seen = {url for server, url in used.items() if server is not own}, [], {own, *used}
    for url in _candidates(scope, remembered):
        try:
            if (server := scope.view.servers.open(url)) not in seen:
                seen.add(server)
                branches = [it for it in hydrated_branches(server) if any(map(scope.owns, it.index.paths.values()))]
                targets += (BranchTarget(server, url, it.name, it.name) for it in branches)
                repositories.update([url] if branches else [])
        except UndryError as error:
            if url in remembered:
                warnings.append(error.problem.reworded(f"{url} may still have removed apps: {error.problem.message}"))
                is_deleted = isinstance(error, RejectedError) and error.rejection.reason == "missing"
                repositories.update([] if is_deleted else [url])
    return Abandoned(targets, tuple(sorted(repositories)), warnings)


def _remembered(server: Server, names: Collection[str]) -> Iterator[str]:
    listing = server.listing
    server.fetch([listing.refs.get(NOTES_REF)])
    return (url for name in names for url in Branch(server, listing, name, listing.tip(name)).other_repositories)


def _candidates(scope: HydrationScope, remembered: set[str]) -> list[str]:
    """A wrong one costs a look. Only an index that names this repository makes a branch ours."""
    by_rule = (rule.repo_url for rule in scope.view.config.hydrate.rules if "{{" not in rule.repo_url)
    named = (*by_rule, *scope.services.options.repo_map)
    return [*sorted(remembered), *(urls.without_password(url) for url in named if url)]
