"""Held apps. They are rendered like others, but their output waits in the branch's note until they are released."""

from msgspec.structs import replace

from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.index import Basis
from undry.hydrate.branch.rewriting import Folder, folder_of, from_waiting, to_waiting, with_folders
from undry.hydrate.plan import AppResult
from undry.hydrate.planning.history import Decision
from undry.model.problems import Problem


def without_holds(branch: Branch, blobs: Blobs) -> Branch:
    """The branch as it would be if nothing had been held. Renders are compared with that."""
    folders = {path: from_waiting(it, path, blobs) for path, it in branch.waiting.items() if path in branch.index.holds}
    return with_folders(branch, folders, blobs) if folders else branch


def heed_hold(decision: Decision, branch: Branch, unheld: Branch, basis: Basis, blobs: Blobs) -> Decision:
    """What becomes of a decision about `unheld`. Nothing that is wrong with a held app stops its branch."""
    result, holds = decision.result, branch.index.holds
    place = result.path if result.path in holds else next((it for it in holds if _app(branch, it) == result.app), "")
    if not place or (place != result.path and result.change in ("orphaned", "pruned")):
        return decision
    path, warnings = result.path, decision.warnings
    held = AppResult(result.app, path, "held", branch.dry_sha_of(path), (str(holds[place]),))
    if (place, _app(branch, place)) != (path, result.app):
        message = f"{result.app} is not written to {path} while {_app(branch, place)} is held at {place}"
        return Decision(held, (Problem(message, hint="release the hold, or keep the app at its path"),))
    if result.problem:
        return Decision(held, (*warnings, result.problem.reworded(f"{path}, which is held: {result.problem.message}")))
    if not decision.entry:
        return Decision(held, waiting=branch.waiting.get(path) if result.change == "unselected" else None)
    if decision.entry.blob == branch.manifest_id(path):
        return Decision(replace(held, dry_sha=result.dry_sha), warnings, (), decision.target, branch.index.paths[path])
    files = {it.path: it for it in (*folder_of(unheld, path).files, *decision.edits)}
    folder = Folder(replace(decision.entry, basis=basis), result.dry_sha, tuple(files.values()))
    held = replace(held, causes=(*held.causes, "a change waits"))
    return Decision(held, warnings, waiting=to_waiting(folder, unheld, blobs))


def _app(branch: Branch, path: str) -> str:
    return branch.index.paths[path].app
