"""Keeping a staging branch such that merging it into its sync branch is clean, and leaves held apps alone.

Git merges from the last commit that two branches share. So whatever happens on the sync branch, the staging branch
merges it back, and decides each file itself. From then on a merge gives exactly the staging branch's files.
"""

from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from undry.hydrate.blobs import Blobs
from undry.hydrate.branch import past
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.paths import INDEX, METADATA, is_hydrated_file, is_within
from undry.hydrate.branch.rewriting import (
    Folder,
    as_edit,
    edits_between,
    folder_of,
    from_waiting,
    to_waiting,
    with_folders,
)
from undry.hydrate.plan import Commit, Edit
from undry.model.problems import Problem
from undry.model.text import some

_LISTED = 8


class Divergence(NamedTuple):
    """What happened on a sync branch that its staging branch does not know of."""

    exists: bool = False
    # The apps' paths that were reverted or edited there. Their staged files stay.
    replaced: tuple[str, ...] = ()
    # The changes to files that belong to no staged app. The staging branch takes them over.
    kept: tuple[Edit, ...] = ()
    # Whether all of it happened outside the staging branch's active path.
    is_elsewhere: bool = False


class Joined(NamedTuple):
    """The staging branch once it has merged the sync branch. There is no commit if it need not."""

    branch: Branch
    commit: Commit | None = None
    warnings: tuple[Problem, ...] = ()


def divergence(staged: Branch, live: Branch, claimed: Collection[str] = ()) -> Divergence:
    """`claimed` are paths that the staging branch is hydrated at, besides those in its index."""
    if not live.commit or staged.commit in (None, live.commit):
        return Divergence()
    bases = past.merge_bases(staged, live)
    if [base.tree_id for base in bases] == [live.tree_id]:
        return Divergence()
    base = bases[0] if bases else live.at(None)
    differing = {it.path for it in past.differences(staged, live)} - {*map(staged.own_file, (INDEX, METADATA))}
    happened = list(past.differences(base, live))
    changes = [it for it in happened if it.path in differing]
    since = past.log(staged, "--diff-merges=off", *(f"^{it.commit}" for it in bases)) if changes else ()
    promoted = {(it.path, it.blob) for it in since}
    paths = {
        *claimed,
        *(staged.index.paths or staged.hydrated_paths()),
        *(live.index.paths if live.index.branch == staged.name else ()),
    }
    folders = paths & {it.path.rpartition("/")[0] for it in changes}
    owned = {
        f"{path}/{name}" for path in folders for side in (staged, live, base) for name in _owned(side, staged, path)
    }
    by_hand = [it for it in changes if (it.path, it.blob) not in promoted]
    # A pull request can promote what waited for a release, before the staging branch has had it.
    waited = {path for path, it in staged.waiting.items() if it.entry.blob == live.manifest_id(path)}
    replaced = sorted({it.path.rpartition("/")[0] for it in by_hand if it.path in owned} - waited)
    kept = sorted((as_edit(it) for it in by_hand if it.path not in owned), key=lambda it: bool(it.blob))
    is_elsewhere = bool(staged.active_path) and not any(is_within(it.path, staged.active_path) for it in happened)
    return Divergence(True, tuple(replaced), tuple(kept), is_elsewhere)


def changed_by_hand(staged: Branch, live: Branch, found: Divergence) -> list[str]:
    """The paths at which a promotion would undo what someone did on the sync branch."""
    differing = (path for path in live.index.paths if live.manifest_id(path) != staged.manifest_id(path))
    return sorted({*found.replaced, *(path for path in differing if not past.recorded_entry(live, path, staged))})


def join(
    staged: Branch,
    live: Branch,
    blobs: Blobs,
    claimed: Collection[str] = (),
    to: Branch | None = None,
    *,
    only_for_own_folder: bool = False,
) -> Joined:
    """`to` is what the sync branch is about to become, by a change to its holds.

    With `only_for_own_folder`, the promotions of other active paths are no reason to merge. Git merges past those.
    """
    if not live.commit or not staged.commit:
        return Joined(staged)
    found, wanted = divergence(staged, live, claimed), to or live
    replaced = [path for path in changed_by_hand(staged, live, found) if path not in wanted.index.holds]
    warnings = _warnings(staged, live, replaced, found)
    # An entry from another staging branch would pass for that of a removed app here.
    ours = (
        it for it in wanted.index.holds if it in staged.index.paths or wanted.index.branch in (staged.name, live.name)
    )
    held = {path: folder_of(wanted, path) for path in ours if not _is_same(staged, wanted, path)}
    released = {it: _released(staged, wanted, it, blobs) for it in staged.index.holds if it not in wanted.index.holds}
    is_due = found.exists and not (only_for_own_folder and found.is_elsewhere)
    if not (is_due or held or released):
        return Joined(staged, None, warnings)
    behind = [path for path in held if staged.manifest_id(path) != wanted.manifest_id(path)]
    displaced = (path for path in behind if path not in staged.waiting and past.recorded_entry(staged, path, None))
    waiting = {path: to_waiting(folder_of(staged, path), staged, blobs) for path in displaced}
    # A branch names only a dry commit that all of its apps have reached, or gitops-promoter would go ahead.
    root = wanted if behind else None
    joined = with_folders(staged, held | released, blobs, root=root, edits=found.kept, waiting=waiting)
    own = set(edits_between(staged, live))
    edits = tuple(replace(it, is_copy=it in own) for it in edits_between(staged, joined))
    message = "\n\n".join([f"Merge {live.name} into {staged.name}", *(it.message for it in warnings)]) + "\n"
    return Joined(joined, Commit(message, edits, joined.note, merge=live.commit), warnings)


def _owned(side: Branch, staged: Branch, path: str) -> list[str]:
    """Only the staging branch's index has a say about the README."""
    return [*side.manifest_files(path), *staged.owned_files(path)]


def _is_same(staged: Branch, live: Branch, path: str) -> bool:
    one, other = folder_of(staged, path), folder_of(live, path)
    return one.files == other.files and staged.index.holds.get(path) == live.index.holds[path]


def _released(staged: Branch, live: Branch, path: str, blobs: Blobs) -> Folder:
    if waiting := staged.waiting.get(path):
        return from_waiting(waiting, path, blobs)
    folder = folder_of(staged, path)
    assert folder.entry
    return folder._replace(entry=replace(folder.entry, hold=None))


def _warnings(staged: Branch, live: Branch, replaced: list[str], found: Divergence) -> tuple[Problem, ...]:
    warnings = []
    if replaced:
        message = f"{some(replaced, _LISTED)}: reverted or edited on {live.name}, which the next promotion undoes"
        warnings.append(Problem(message, hint=f"to keep it as it is, run `undry hold {live.name} --app NAME`"))
    # Another staging branch of the same sync branch is no person.
    own = (it.path for it in found.kept if is_within(it.path, staged.active_path))
    if kept := [path for path in own if not is_hydrated_file(path) or live.index.branch == staged.name]:
        warnings.append(Problem(f"{some(kept, _LISTED)}: changed by hand on {live.name}, and copied to {staged.name}"))
    return tuple(warnings)
