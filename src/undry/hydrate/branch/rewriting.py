"""Moving apps' folders between commits without rendering, so that the index, the metadata and the note stay true."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, cast

from msgspec.structs import replace

from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.index import Entry, encode_index
from undry.hydrate.branch.notes import Waiting, make_note, with_extras
from undry.hydrate.branch.past import FileChange, differences
from undry.hydrate.branch.paths import ATTRIBUTES, INDEX, METADATA, is_hydrated_file
from undry.hydrate.plan import Edit, Mode


class Folder(NamedTuple):
    """What undry owns at one path. Without an entry, that is nothing."""

    entry: Entry | None
    dry_sha: str
    files: tuple[Edit, ...]


def folder_of(branch: Branch, path: str, recorded: tuple[Branch, Entry] | None = None) -> Folder:
    """`recorded` is an entry to use instead of the branch's own, and where it was found."""
    holder, entry = recorded or (branch, branch.index.paths.get(path))
    if not entry:
        return Folder(None, "", ())
    files = (copy_of(branch, f"{path}/{name}") for name in branch.owned_files(path))
    entry = replace(entry, basis=entry.basis or holder.index.basis)
    return Folder(entry, branch.dry_sha_of(path), tuple(it for it in files if it.blob))


def copy_of(branch: Branch, file: str) -> Edit:
    found = branch.entries.get(file)
    return Edit(file, found.id, cast(Mode, f"{found.mode:o}")) if found and not found.is_folder else Edit(file)


def as_edit(change: FileChange) -> Edit:
    return Edit(change.path, change.blob, cast(Mode, change.mode)) if change.blob else Edit(change.path)


def edits_between(old: Branch, new: Branch) -> tuple[Edit, ...]:
    """Deletions come first, since a folder may take the place of a file."""
    return tuple(sorted(map(as_edit, differences(old, new)), key=lambda it: bool(it.blob)))


def to_waiting(folder: Folder, branch: Branch, blobs: Blobs) -> Waiting:
    assert folder.entry

    def content(blob: str) -> bytes:
        return blobs.get(blob) if blob in blobs else branch.server.scratch_repository.read(blob) or b""

    files = {it.path.rpartition("/")[2]: (it.mode == "100755", content(it.blob)) for it in folder.files if it.blob}
    return Waiting(replace(folder.entry, hold=None), folder.dry_sha, files)


def from_waiting(waiting: Waiting, path: str, blobs: Blobs) -> Folder:
    files = (
        Edit(f"{path}/{name}", blobs.put(content), "100755" if is_executable else "100644")
        for name, (is_executable, content) in waiting.files.items()
        if "/" not in name and is_hydrated_file(f"{path}/{name}")
    )
    return Folder(waiting.entry, waiting.dry_sha, tuple(files))


def with_folders(
    branch: Branch,
    folders: Mapping[str, Folder],
    blobs: Blobs,
    *,
    root: Branch | None = None,
    edits: Iterable[Edit] = (),
    waiting: Mapping[str, Waiting] | None = None,
    names: tuple[str, str] | None = None,
) -> Branch:
    """The branch as it would be with these folders and further `edits`.

    `root` gives the dry commit that the branch names as a whole, and `names` are its staging and its sync branch.
    """
    index, root, edits = branch.index, root or branch, list(edits)
    entries, stands_for = dict(index.paths), {path: branch.dry_sha_of(path) for path in index.paths}
    is_mixed = index.mixed
    for path, (entry, dry_sha, files) in folders.items():
        old = entries.pop(path, None)
        owned = branch.owned_files(path) if old else branch.manifest_files(path)
        edits += [*(Edit(f"{path}/{name}") for name in owned if branch.blob(f"{path}/{name}")), *files]
        is_mixed |= (old and old.blob) != (entry and entry.blob)
        stands_for[path] = dry_sha
        if entry:
            entries[path] = replace(entry, basis=None) if entry.basis == index.basis else entry
    if entries != index.paths:
        index = replace(index, branch=names[0], sync_branch=names[1]) if names else index
        content = encode_index(replace(index, mixed=is_mixed, paths=entries))
        edits += [Edit(branch.own_file(INDEX), blobs.put(content)), *branch.superseded_indexes(folders)]
    # Where the active path is an app's own folder, the metadata there is that app's.
    if root.blob(metadata := branch.own_file(METADATA)) and branch.active_path not in (*entries, *folders):
        edits += [copy_of(root, metadata), *([] if branch.blob(ATTRIBUTES) else [copy_of(root, ATTRIBUTES)])]
    still_held = {path: it for path, it in (branch.waiting | dict(waiting or {})).items() if path in entries}
    still_held = {path: it for path, it in still_held.items() if entries[path].hold}
    dry_sha = root.dry_sha or branch.dry_sha
    note = with_extras(make_note(dry_sha, stands_for), still_held, branch.other_repositories) if dry_sha else None
    return branch.edited(edits, blobs, note)
