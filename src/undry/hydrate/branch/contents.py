"""A hydrated branch at one commit.

A staging branch that gitops-promoter promotes one folder of keeps its index and its metadata in that folder. Nothing
else of the branch survives a promotion, and files at the root would conflict with those of the other folders' branches.
"""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from undry.hydrate.blobs import Blobs, blob_id
from undry.hydrate.branch.index import Index, parse_index
from undry.hydrate.branch.metadata import read_files, read_metadata
from undry.hydrate.branch.notes import NOTES_REF, Note, Waiting, note_paths, parse_note
from undry.hydrate.branch.paths import INDEX, MANIFEST, METADATA, README, active_path_in, is_within
from undry.hydrate.branch.resource_files import joined
from undry.hydrate.plan import Edit
from undry.hydrate.remote.scratch import EMPTY_TREE, file_command
from undry.hydrate.remote.servers import Listing, Server
from undry.model.problems import InputError
from undry.sources.git.revisions import HEADS
from undry.sources.tree import FOLDER, Entry, read_all


class Branch:
    """`commit` must have been fetched, with the notes of `listing`. None stands for a branch not yet made."""

    def __init__(self, server: Server, listing: Listing, name: str, commit: str | None, active_path: str = "") -> None:
        """`active_path` is for a branch that is about to get its index there, and for the sync branch of such a one."""
        self.server, self.name, self.commit = server, name, commit
        self._manifest_ids: dict[str, str | None] = {}
        self._listing, self._notes = listing, listing.refs.get(NOTES_REF)
        self._planned_path = active_path

    @classmethod
    def fetch(cls, server: Server, name: str, start: str = "", active_path: str = "") -> "Branch":
        """While the branch does not exist, it has the files of the branch `start`, from which it will fork."""
        listing = server.listing
        commit = listing.tip(name) or listing.tip(start)
        server.fetch([commit, listing.refs.get(NOTES_REF)])
        return cls(server, listing, name, commit, active_path)

    def at(self, commit: str | None) -> "Branch":
        return Branch(self.server, self._listing, self.name, commit, self.active_path)

    def edited(self, edits: Sequence[Edit], blobs: Blobs, note: Note | None) -> "Branch":
        """The branch as it would be, on a commit that is never pushed. Contents that `blobs` lacks are in git."""
        commit = self.commit
        if edits:
            contents = (blobs.get(it) for it in {edit.blob for edit in edits} if it and it in blobs)
            files = (file_command(it.path, it.mode, it.blob) for it in edits)
            commit = self.server.scratch_repository.draft(self.commit, contents, files)
        made = self.at(commit)
        made.note = note
        return made

    @property
    def tree_id(self) -> str:
        return self.server.scratch_repository.tree(self.commit).id if self.commit else EMPTY_TREE

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """Every file and folder."""
        return dict(self.server.scratch_repository.tree(self.commit).walk(submodules=False)) if self.commit else {}

    def blob(self, path: str) -> str | None:
        entry = self.entries.get(path)
        return entry.id if entry and entry.is_file else None

    def has_folder(self, path: str) -> bool:
        return path in self.entries and self.entries[path].mode == FOLDER

    def read(self, path: str) -> bytes | None:
        entry = self.server.scratch_repository.tree(self.commit).lookup(path) if self.commit else None
        return entry.read() if entry and entry.is_file else None

    def manifest(self, path: str) -> bytes | None:
        """The objects of the app at `path`."""
        names = self.manifest_files(path)
        if not names or names == [MANIFEST]:
            return self.read(f"{path}/{MANIFEST}")
        files = {name: self.entries[f"{path}/{name}"] for name in names}
        contents = {file.id: content for file, content in read_all(files.values())}
        return joined({name: contents[file.id] for name, file in files.items()})

    def manifest_id(self, path: str) -> str | None:
        """What the index records as the `blob` of these objects."""
        if path not in self._manifest_ids:
            single = self.blob(f"{path}/{MANIFEST}")
            parts = None if single else self.manifest(path)
            self._manifest_ids[path] = blob_id(parts) if parts else single
        return self._manifest_ids[path]

    def manifest_files(self, path: str) -> list[str]:
        """The names of the files that hold those objects."""
        if self.blob(f"{path}/{MANIFEST}"):
            return [MANIFEST]
        return [name for name in read_files(self.read(f"{path}/{METADATA}")) if self.blob(f"{path}/{name}")]

    def owned_files(self, path: str) -> list[str]:
        """The names of the files in an app's folder that undry may replace and prune."""
        entry = self.index.paths.get(path)
        return [*self.manifest_files(path), METADATA, *([] if entry and entry.foreign_readme else [README])]

    @cached_property
    def active_path(self) -> str:
        """The only folder that this branch speaks for. Empty if it speaks for all."""
        named = active_path_in(self.name)
        return self._planned_path or (named if named and self.read(f"{named}/{INDEX}") else "")

    def own_file(self, name: str) -> str:
        """Where the branch keeps its index, or the metadata that names its dry commit as a whole."""
        return posixpath.join(self.active_path, name)

    @cached_property
    def index(self) -> Index:
        """Of all that the branch speaks for. Empty on a branch that undry has not written."""
        if self.active_path:
            index = self._read_index(own if self.read(own := self.own_file(INDEX)) else INDEX)
            return replace(index, paths={at: it for at, it in index.paths.items() if is_within(at, self.active_path)})
        root = self._read_index(INDEX)
        paths = {path: entry for path, entry in root.paths.items() if not self._folder_of(path)}
        for folder, index in self.folder_indexes.items():
            inside = (path for path in index.paths if is_within(path, folder))
            paths |= {at: replace(index.paths[at], basis=index.paths[at].basis or index.basis) for at in inside}
        return replace(root, paths=paths)

    @cached_property
    def folder_indexes(self) -> dict[str, Index]:
        """Those that promotions of single folders have brought here."""
        files = () if self.active_path else (path for path in self.entries if path.endswith(f"/{INDEX}"))
        return {posixpath.dirname(file): self._read_index(file) for file in files}

    def superseded_indexes(self, paths: Collection[str]) -> list[Edit]:
        """Deletes those of `folder_indexes` that would go stale once the root's index records these paths."""
        touched = (folder for folder in self.folder_indexes if any(is_within(path, folder) for path in paths))
        return [Edit(f"{folder}/{INDEX}") for folder in touched]

    @cached_property
    def note(self) -> Note | None:
        if not self.commit or not self._notes:
            return None
        found = (self.server.scratch_repository.read(f"{self._notes}:{path}") for path in note_paths(self.commit))
        return parse_note(next(filter(None, found), None))

    @property
    def waiting(self) -> dict[str, Waiting]:
        return self.note.undry.waiting if self.note and self.note.undry else {}

    @property
    def other_repositories(self) -> tuple[str, ...]:
        return self.note.undry.repositories if self.note and self.note.undry else ()

    @cached_property
    def dry_sha(self) -> str:
        """The dry commit of the branch as a whole. A commit that a merge made has no note, but keeps the metadata."""
        return self.note.dry_sha if self.note else read_metadata(self.read(self.own_file(METADATA)))[1]

    def dry_sha_of(self, path: str) -> str:
        """The dry commit that a path stands for, or nothing if it is not hydrated."""
        if not self.manifest_id(path):
            return ""
        if folder := self._folder_of(path):
            index = self.folder_indexes[folder]
            if (entry := index.paths.get(path)) and (entry.basis or index.mixed):
                return entry.dry_sha
            return read_metadata(self.read(f"{folder}/{METADATA}"))[1]
        if self.note:
            return self._exceptions.get(path, self.note.dry_sha)
        entry = self.index.paths.get(path)
        is_as_recorded = entry.blob == self.manifest_id(path) if entry else not self.index.paths
        if entry and is_as_recorded and (entry.basis or self.index.mixed):
            return entry.dry_sha
        if is_as_recorded and self.dry_sha:
            return self.dry_sha
        # A folder that someone copied from another commit brings its own metadata.
        return read_metadata(self.read(f"{path}/{METADATA}"))[1] or self.dry_sha

    def former_path(self, app: str, path: str) -> str:
        """Where an app that is to go to `path` has its manifest so far."""
        if self.manifest_id(path):
            return path
        return next((other for other, entry in self.index.paths.items() if entry.app == app), path)

    def hydrated_paths(self) -> Iterator[str]:
        """The folders that any hydrator has written."""
        for path in self.entries:
            folder, _, name = path.rpartition("/")
            is_indexed = name == MANIFEST and folder in self.index.paths and not self.blob(f"{folder}/{METADATA}")
            if (
                folder
                and is_within(folder, self.active_path)
                and (is_indexed or (name == METADATA and self.manifest_files(folder)))
            ):
                yield folder

    def _read_index(self, file: str) -> Index:
        content = self.read(file)
        return Index() if content is None else parse_index(content, self.name)

    def _folder_of(self, path: str) -> str:
        return next((folder for folder in self.folder_indexes if is_within(path, folder)), "")

    @cached_property
    def _exceptions(self) -> dict[str, str]:
        return self.note.dry_shas() if self.note else {}


def hydrated_branches(server: Server, but: Collection[str] = ()) -> list[Branch]:
    """The branches that undry hydrates to. Their notes tell them from most others without a fetch."""
    listing = server.listing
    tips = {ref.removeprefix(HEADS): sha for ref, sha in listing.refs.items() if ref.startswith(HEADS)}
    others = [Branch(server, listing, name, sha) for name, sha in sorted(tips.items()) if name not in but]
    if not others or NOTES_REF not in listing.refs:
        return []
    server.fetch([listing.refs[NOTES_REF]])
    noted = [branch for branch in others if branch.note]
    server.fetch(branch.commit for branch in noted)
    return list(filter(_names_itself, noted))


def _names_itself(branch: Branch) -> bool:
    try:
        return branch.index.branch == branch.name
    except InputError:
        return False
