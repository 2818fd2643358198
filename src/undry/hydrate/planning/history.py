"""The commits and the note that bring a branch up to date, once each app's files are settled."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.index import Basis, Entry, Index, encode_index
from undry.hydrate.branch.message import commit_message
from undry.hydrate.branch.metadata import DryCommit, attributes, root_metadata
from undry.hydrate.branch.notes import Note, make_note
from undry.hydrate.branch.paths import ATTRIBUTES, INDEX, METADATA
from undry.hydrate.plan import Commit, Edit
from undry.model.settings.argocd_cm import Settings


@dataclass
class Group:
    """The apps of a branch that share a dry source, and so a commit."""

    dry: DryCommit
    settings: Settings
    entries: dict[str, Entry | None] = field(default_factory=dict)
    """The paths that are up to date after this run. None marks one that is pruned."""
    edits: list[Edit] = field(default_factory=list)
    needs_commit: bool = False
    """Set with no edits when the index alone must change."""
    is_whole: bool = True
    """False if an app of the group is known to stay behind."""


def write_history(
    branch: Branch, groups: list[Group], behind: Mapping[str, str], basis: Basis, blobs: Blobs
) -> tuple[tuple[Commit, ...], Note]:
    """The commits, and the note of the final tip. `behind` has the dry commit of each path that is left alone."""
    changing = [group for group in groups if group.needs_commit]
    entries = {path: replace(old, basis=old.basis or branch.index.basis) for path, old in branch.index.paths.items()}
    stands_for = dict(behind) | {path: branch.dry_sha_of(path) for group in changing for path in group.entries}

    def advance(group: Group) -> None:
        for path, entry in group.entries.items():
            if entry:
                entries[path], stands_for[path] = entry, group.dry.sha
            else:
                entries.pop(path, None)
                stands_for.pop(path, None)

    def note_for(group: Group) -> Note:
        # Argo CD and gitops-promoter take the note to speak for every app on the branch.
        return make_note(group.dry.sha if group.is_whole else branch.dry_sha or group.dry.sha, stands_for)

    for group in groups:
        if not group.needs_commit:
            advance(group)
    commits = []
    for group in changing:
        advance(group)
        note = note_for(group)
        index = Index(branch=branch.name, basis=basis, mixed=note.undry is not None, paths=entries)
        edits = (*group.edits, *_root_edits(branch, group, note, index, blobs))
        author = (group.settings.commit_author_name, group.settings.commit_author_email)
        commits.append(Commit(commit_message(group.dry, group.settings), edits, note, *author))
    if commits:
        return tuple(commits), commits[-1].note
    # Among several dry sources, staying with the one that the note names keeps an idle run from writing.
    return (), note_for(next((group for group in groups if group.dry.sha == branch.dry_sha), groups[0]))


def _root_edits(branch: Branch, group: Group, note: Note, index: Index, blobs: Blobs) -> Iterator[Edit]:
    yield Edit(INDEX, blobs.put(encode_index(index)))
    yield Edit(ATTRIBUTES, blobs.put(attributes(branch.read(ATTRIBUTES))))
    if note.dry_sha == group.dry.sha:
        yield Edit(METADATA, blobs.put(root_metadata(group.dry)))
