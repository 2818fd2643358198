"""Holding apps as they are, and releasing them."""

from msgspec.structs import replace

from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.index import AppHold
from undry.hydrate.branch.joining import join
from undry.hydrate.branch.past import recorded_entry
from undry.hydrate.branch.rewriting import folder_of, with_folders
from undry.hydrate.plan import AppResult
from undry.promote.environment import Environment, Selection
from undry.promote.move import Move, names_of


def set_hold(environment: Environment, is_selected: Selection, hold: AppHold | None, blobs: Blobs) -> Move:
    """None releases. An app that is held already keeps its hold, unless this one gives another reason."""
    live, staged = environment
    folders, apps = {}, []
    for path, entry in live.index.paths.items():
        if not is_selected(entry.app):
            continue
        wanted = entry.hold if hold and entry.hold and hold.reason in ("", entry.hold.reason) else hold
        if wanted != entry.hold:
            folder = folder_of(live, path, recorded_entry(live, path, staged))
            folders[path] = folder._replace(entry=replace(folder.entry or entry, hold=wanted))
        about = entry.app, path
        if wanted:
            apps.append(AppResult(*about, "held", live.dry_sha_of(path), (str(wanted),)))
        else:
            apps.append(AppResult(*about, "released" if entry.hold else "unchanged", live.dry_sha_of(path)))
    after = with_folders(live, folders, blobs) if folders else live
    names = names_of([it.app for it in apps if it.path in folders])
    message = f"{'Hold' if hold else 'Release'} {names} on {live.name}\n"
    reason = f"\n{hold.reason}\n" if hold and hold.reason else ""
    return Move(after, join(staged, live, blobs, to=after), tuple(apps), message + reason)
