"""Putting back what an app had on its sync branch before."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from undry.hydrate.blobs import Blobs
from undry.hydrate.branch import past
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.index import AppHold, Basis, Entry
from undry.hydrate.branch.joining import join
from undry.hydrate.branch.metadata import read_metadata
from undry.hydrate.branch.paths import METADATA
from undry.hydrate.branch.rewriting import Folder, folder_of, with_folders
from undry.hydrate.plan import AppResult, Change
from undry.hydrate.remote.dry import ANY_OWN_REVISION, resolve_revision
from undry.hydrate.remote.servers import Servers
from undry.model.problems import InputError, Problem
from undry.promote.environment import Environment, Selection
from undry.promote.move import Move, names_of


class Earlier(NamedTuple):
    """For each path, the folder that it goes back to, and the last commit that had it."""

    paths: dict[str, tuple[Folder, Branch]]
    warnings: tuple[Problem, ...]


def find_earlier(environment: Environment, is_selected: Selection, to: str, servers: Servers) -> Earlier:
    """`to` is a dry revision. Without it, each app takes one step back, and a pruned one returns."""
    live, found, warnings = environment.live, {}, []
    hint = "`undry status --app NAME` shows its history"
    for path, entry in _selected(live, is_selected).items():
        versions = list(past.versions(live, path, entry.app))
        version, warning = _at(to, versions, path, servers) if to else (_previous(versions, live, path), None)
        if version:
            found[path] = _folder(version.last, path, entry, environment.staged), version.last
        else:
            when = f"at {to} or before" if to else "before"
            warning = Problem(f"{path} had nothing on {live.name} {when}, so it is not rolled back", hint=hint)
        warnings += [warning] if warning else []
    if warnings and not found:
        raise InputError(warnings[0].message, hint=hint)
    return Earlier(found, tuple(warnings))


def roll_back(environment: Environment, earlier: Earlier, hold: AppHold, blobs: Blobs) -> Move:
    live, staged = environment
    folders, apps = {}, []
    for path, (folder, branch) in earlier.paths.items():
        assert folder.entry
        now, before = live.index.paths.get(path), live.manifest_id(path)
        if now and now.app != folder.entry.app:
            raise InputError(f"{path} now belongs to {now.app}", hint="bring the app back through the dry branch")
        change: Change = "held" if before == branch.manifest_id(path) else "modified" if before else "added"
        own = replace(hold, reason=hold.reason or f"rolled back to {folder.dry_sha[:7]}")
        own = now.hold if now and now.hold and change == "held" else own
        folders[path] = folder._replace(entry=replace(folder.entry, hold=own))
        apps.append(AppResult(folder.entry.app, path, change, folder.dry_sha, (f"at {folder.dry_sha[:7]}", str(own))))
    after = with_folders(live, folders, blobs, root=_oldest_root(live, [it for _, it in earlier.paths.values()]))
    lines = [f"Roll back {names_of([it.app for it in apps])} on {live.name}", *filter(None, [hold.reason])]
    message = "\n\n".join([*lines, "\n".join(f"{it.path}: dry commit {it.dry_sha}" for it in apps)]) + "\n"
    return Move(after, join(staged, live, blobs, to=after), tuple(apps), message, earlier.warnings)


def _selected(live: Branch, is_selected: Selection) -> dict[str, Entry]:
    """The apps that the branch has, or else those that it had last."""

    def candidates() -> Iterator[Branch]:
        yield live
        removals = dict.fromkeys(it.commit for it in past.own_log(live) if not it.blob)
        yield from (past.parents(live.at(commit))[0] for commit in removals)

    found = ({path: it for path, it in branch.index.paths.items() if is_selected(it.app)} for branch in candidates())
    return next(filter(None, found), {})


def _previous(versions: list[past.Version], live: Branch, path: str) -> past.Version | None:
    """A second rollback goes further back, and never returns to what the first one undid."""
    if not live.manifest_id(path):
        return next(iter(versions), None)
    ids, at = [it.first.manifest_id(path) for it in versions], 0
    while at < len(ids) and path in versions[at].first.index.holds and ids[at] in ids[at + 1 :]:
        at = ids.index(ids[at], at + 1)
    return next((it for it, blob in zip(versions[at:], ids[at:], strict=True) if blob != ids[at]), None)


def _at(
    to: str, versions: list[past.Version], path: str, servers: Servers
) -> tuple[past.Version | None, Problem | None]:
    """The version of that dry commit, or else of its nearest ancestor that had one."""
    by_sha = {}
    for version in reversed(versions):
        for sha in filter(None, (_rendered_from(version.last, path), version.last.dry_sha_of(path))):
            by_sha[sha] = version
    if len(exact := [sha for sha in by_sha if len(to) >= 7 and sha.startswith(to.lower())]) == 1 or not versions:
        return by_sha[exact[0]] if exact else None, None
    server = servers.open(read_metadata(versions[0].last.read(f"{path}/{METADATA}"))[0])
    commit = resolve_revision(server, to)
    server.fetch([commit], history=True)
    line = server.scratch_repository.git("rev-list", "--topo-order", commit).split()
    nearest = next((sha for sha in line if sha in by_sha), "")
    message = f"{path}: nothing was made live from {commit[:7]} itself, so it gets what it had from {nearest[:7]}"
    return by_sha.get(nearest), Problem(message) if nearest != commit else None


def _rendered_from(branch: Branch, path: str) -> str:
    return read_metadata(branch.read(f"{path}/{METADATA}"))[1]


def _folder(branch: Branch, path: str, today: Entry, staged: Branch) -> Folder:
    if path in branch.index.paths:
        return folder_of(branch, path, past.recorded_entry(branch, path, staged))
    # Argo CD's hydrator wrote it, so only the folder says where it came from.
    sha, blob = branch.dry_sha_of(path) or today.dry_sha, str(branch.manifest_id(path))
    basis = Basis(sha, {ANY_OWN_REVISION: sha})
    entry = Entry(
        today.app, sha, blob, today.defined_in, today.project, foreign_readme=today.foreign_readme, basis=basis
    )
    return folder_of(branch, path, (branch, entry))


def _oldest_root(live: Branch, others: list[Branch]) -> Branch:
    """The branch may name only a dry commit that all of its apps have reached, or gitops-promoter would go ahead."""
    file = live.own_file(METADATA)
    order = [it.blob for it in past.own_log(live, file)][::-1]
    return min((it for it in (live, *others) if it.blob(file)), key=lambda it: order.index(it.blob(file)), default=live)
