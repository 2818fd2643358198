"""The commits and the note that bring a branch up to date, once each path is decided."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.index import Entry, Index, encode_index
from undry.hydrate.branch.message import commit_message
from undry.hydrate.branch.metadata import DryCommit, attributes, read_metadata, root_metadata
from undry.hydrate.branch.notes import Note, Waiting, make_note
from undry.hydrate.branch.paths import ATTRIBUTES, INDEX, METADATA
from undry.hydrate.plan import AppResult, Change, Commit, Edit
from undry.hydrate.planning.scope import GroupKey, HydrationScope
from undry.hydrate.planning.targets import AppTarget
from undry.model.problems import Problem
from undry.model.settings.argocd_cm import Settings


class Decision(msgspec.Struct, frozen=True):
    """What a run does to one path."""

    result: AppResult
    warnings: tuple[Problem, ...] = ()
    edits: tuple[Edit, ...] = ()
    target: AppTarget | None = None
    entry: Entry | None = None
    """Both are set if the path is up to date afterwards."""
    waiting: Waiting | None = None
    """The output of a held app."""
    is_unreviewed: bool = False
    """Stops the whole branch, even with `--keep-going`."""


class Group(NamedTuple):
    """The paths of a branch that share a dry source, and so a commit."""

    revision: str
    dry: DryCommit
    settings: Settings
    decisions: list[Decision]


def leave(
    branch: Branch, app: str, path: str, change: Change, problem: Problem | None = None, detail: str = ""
) -> Decision:
    return Decision(AppResult(app, path, change, branch.dry_sha_of(path), problem=problem, detail=detail))


def group_by_dry_source(decisions: Sequence[Decision], scope: HydrationScope) -> list[Group]:
    """A pruned path has no dry source, and goes with the first."""
    members: dict[GroupKey, list[Decision]] = defaultdict(list)
    for decision in decisions:
        if decision.target:
            members[scope.group_key(decision.target)].append(decision)
    if pruned := [it for it in decisions if it.result.change == "pruned"]:
        members[min(members, default=("", scope.view.branch))] += pruned
    groups = []
    for (_, revision), listed in sorted(members.items()):
        first = listed[0].target
        settings = first.app.context.catalog.settings if first else Settings()
        groups.append(Group(revision, scope.dry_commit(first), settings, listed))
    return groups


def write_history(
    branch: Branch, groups: list[Group], decisions: Sequence[Decision], head: Index, blobs: Blobs, *, is_whole: bool
) -> tuple[tuple[Commit, ...], Note | None]:
    """The commits, and the note of the final tip.

    `head` is the new index without its paths. `is_whole` is False if an app is known to stay behind.
    """
    changing = [group for group in groups if any(_needs_commit(it, branch) for it in group.decisions)]
    if (
        is_whole
        and branch.index.mixed
        and len(groups) == 1
        and read_metadata(branch.read(branch.own_file(METADATA)))[1] != groups[0].dry.sha
    ):
        # The last app has caught up, and gitops-promoter waits for the root metadata to say so.
        changing = groups
    entries = {path: replace(old, basis=old.basis or branch.index.basis) for path, old in branch.index.paths.items()}
    stands_for = {
        it.result.path: branch.dry_sha_of(it.result.path) for it in decisions if it.result.change != "orphaned"
    }

    def advance(group: Group) -> None:
        for decision in group.decisions:
            path = decision.result.path
            if decision.entry:
                entries[path], stands_for[path] = decision.entry, group.dry.sha
            else:
                del entries[path], stands_for[path]

    def note_for(group: Group) -> Note:
        # Argo CD and gitops-promoter take the note to speak for every app on the branch.
        return make_note(group.dry.sha if is_whole else branch.dry_sha or group.dry.sha, stands_for)

    for group in groups:
        if group not in changing:
            advance(group)
    commits = []
    for group in changing:
        advance(group)
        note = note_for(group)
        index = replace(head, mixed=note.undry is not None or note.dry_sha != group.dry.sha, paths=entries)
        edits = (
            *(edit for it in group.decisions for edit in it.edits),
            *_root_edits(branch, group, note, index, blobs),
        )
        author = (group.settings.commit_author_name, group.settings.commit_author_email)
        commits.append(Commit(commit_message(group.dry, group.settings), edits, note, *author))
    if commits:
        return tuple(commits), commits[-1].note
    # Among several dry sources, staying with the one that the note names keeps an idle run from writing.
    return (), note_for(next((group for group in groups if group.dry.sha == branch.dry_sha), groups[0]))


def _needs_commit(decision: Decision, branch: Branch) -> bool:
    """A new key alone is not worth a commit: it costs one more render, until the next commit records it."""
    old, new = branch.index.paths.get(decision.result.path), decision.entry
    return bool(decision.edits) or not old or not new or _committed_fields(old) != _committed_fields(new)


def _committed_fields(entry: Entry) -> tuple[object, ...]:
    return entry.app, entry.defined_in, entry.project, entry.blob, entry.foreign_readme


def _root_edits(branch: Branch, group: Group, note: Note, index: Index, blobs: Blobs) -> Iterator[Edit]:
    yield Edit(branch.own_file(INDEX), blobs.put(encode_index(index)))
    yield Edit(ATTRIBUTES, blobs.put(attributes(branch.read(ATTRIBUTES))))
    # Where the active path is an app's own folder, that app's metadata serves.
    if note.dry_sha == group.dry.sha and branch.active_path not in index.paths:
        yield Edit(branch.own_file(METADATA), blobs.put(root_metadata(group.dry)))
    yield from branch.superseded_indexes([it.result.path for it in group.decisions])
