"""Making what is staged live."""

from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.joining import join
from undry.hydrate.branch.past import differences, recorded_entry
from undry.hydrate.branch.paths import ROOT_FILES
from undry.hydrate.branch.rewriting import folder_of, with_folders
from undry.hydrate.plan import AppResult, Change
from undry.model.problems import InputError, Problem
from undry.promote.environment import Environment, Selection
from undry.promote.move import Move, names_of


def promote(environment: Environment, is_selected: Selection | None, blobs: Blobs) -> Move:
    """Without a selection, all of the staging branch goes, with any files that people have added to it."""
    live = environment.live
    joined = join(environment.staged, live, blobs)
    staged = joined.branch if joined.branch.commit else live
    paths = sorted({*live.index.paths, *live.hydrated_paths(), *staged.index.paths, *staged.hydrated_paths()})
    chosen = [path for path in paths if not is_selected or _is_chosen(path, live, staged, is_selected)]
    apps = [_result(path, live, staged) for path in chosen]
    moving = [it for it in apps if it.change not in ("held", "unchanged")]
    warnings = tuple(
        Problem(f"{it.path}: edited by hand on {staged.name}, and promoted like that")
        for it in moving
        if it.path in staged.index.paths and not recorded_entry(staged, it.path, None)
    )
    # While the apps differ, the branch's dry commit is that of the oldest.
    is_mixed = moving and (is_selected or staged.index.mixed)
    message = f"Promote {names_of([it.app for it in moving]) if is_mixed else staged.dry_sha[:7]} to {live.name}\n"
    if is_selected:
        folders = {it.path: folder_of(staged, it.path) for it in moving}
        after = with_folders(live, folders, blobs, names=(staged.name, live.name)) if moving else live
        if not moving or any(it.path not in ROOT_FILES for it in differences(after, staged)):
            return Move(after, joined, tuple(apps), message, warnings)
    after = staged.edited((), blobs, staged.note and staged.note.without_waiting())
    return Move(after, joined, tuple(apps), message, warnings, is_merge=True)


def _is_chosen(path: str, live: Branch, staged: Branch, is_selected: Selection) -> bool:
    owners = {it.index.paths[path].app for it in (live, staged) if path in it.index.paths}
    left_out = [app for app in owners if not is_selected(app)]
    if left_out and len(left_out) < len(owners):
        message = f"{path} passes from {live.index.paths[path].app} to {staged.index.paths[path].app}"
        raise InputError(message, hint="select both apps")
    return bool(owners) and not left_out


def _result(path: str, live: Branch, staged: Branch) -> AppResult:
    entry = staged.index.paths.get(path) or live.index.paths.get(path)
    app, before, after = entry.app if entry else path, live.manifest_id(path), staged.manifest_id(path)
    if hold := live.index.holds.get(path):
        return AppResult(app, path, "held", live.dry_sha_of(path), (str(hold),))
    change: Change = "unchanged" if before == after else "pruned" if not after else "modified" if before else "added"
    return AppResult(app, path, change, staged.dry_sha_of(path))
