"""The order in which built commits and their notes reach a server.

With atomic pushes, a branch and its note move together.

Without them, the notes go first and then each branch alone. Nobody can see the note of a commit that no branch has
yet, so readers find every branch wholly old or wholly new, and the next run simply pushes what a crash left out.
A run between its two steps may be overtaken by a newer one, though. If that one moves the branch, the server refuses
the older. But if it only renews the note, the older could still land. So the first step also records the commit
that the branch is about to leave, and a run that finds the branch still there moves it with an empty commit.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from undry.hydrate.branch.notes import NOTES_REF
from undry.hydrate.plan import BranchPlan, Commit
from undry.hydrate.publishing.commits import Built, CommitBuilder
from undry.hydrate.remote.rejections import RejectedError
from undry.hydrate.remote.servers import Listing, Server
from undry.sources.git.revisions import HEADS

# Above this, GitLab by default fires no webhook for a push. A URL does not tell whether a server is a GitLab.
_BRANCHES_IN_A_PUSH = 3


class _Update(NamedTuple):
    number: int
    branch: str
    built: Built
    heads: dict[str, str]
    """The refs that must move, in order. A plan that only renews a note has none."""


class Sender:
    def __init__(self, server: Server, builder: CommitBuilder) -> None:
        self._server, self._builder = server, builder
        self._is_atomic = True

    def fenced(self, plan: BranchPlan, listing: Listing) -> BranchPlan:
        """The plan, with an empty commit if it has none and another run's push of the branch may still arrive."""
        notes = listing.refs.get(NOTES_REF)
        if plan.commits or not (notes and plan.base and plan.note):
            return plan
        if self._server.scratch_repository.read(f"{notes}:{_leaving(plan.branch)}") != plan.base.encode():
            return plan
        message = f"{plan.note.dry_sha[:7]}: no change to the manifests\n\nThis commit supersedes an unfinished push.\n"
        return replace(plan, commits=(Commit(message, (), plan.note),))

    def send(self, plans: Mapping[int, BranchPlan], built: Mapping[int, Built], listing: Listing) -> Iterator[int]:
        """Yields the number of each plan once the server has all of it."""
        updates, notes_tip = _updates(plans, built, listing), listing.refs.get(NOTES_REF)
        if self._is_atomic:
            try:
                yield from self._atomically(updates, notes_tip)
                return
            except RejectedError as error:
                if error.rejection.reason != "atomic":
                    raise
                self._is_atomic = False
        yield from self._notes_first(updates, notes_tip)

    def _atomically(self, updates: Sequence[_Update], notes_tip: str | None) -> Iterator[int]:
        for batch in _batches(updates):
            notes = {sha: note for update in batch for sha, note in update.built.notes.items()}
            heads = {ref: sha for update in batch for ref, sha in update.heads.items()}
            notes_tip = self._builder.add_notes(notes_tip, notes)
            self._server.push({NOTES_REF: notes_tip} | heads, ", ".join(update.branch for update in batch))
            yield from (update.number for update in batch)

    def _notes_first(self, updates: Sequence[_Update], notes_tip: str | None) -> Iterator[int]:
        notes = {sha: note for update in updates for sha, note in update.built.notes.items()}
        leaving = {_leaving(it.branch): it.built.base for it in updates if it.built.tip != it.built.base}
        what = ", ".join(update.branch for update in updates)
        self._server.push({NOTES_REF: self._builder.add_notes(notes_tip, notes, leaving)}, what)
        for update in sorted(updates, key=lambda update: bool(update.heads)):
            for ref, sha in update.heads.items():
                self._server.push({ref: sha}, update.branch)
            yield update.number


def _updates(plans: Mapping[int, BranchPlan], built: Mapping[int, Built], listing: Listing) -> list[_Update]:
    updates, refs = [], dict(listing.refs)
    for number, plan in plans.items():
        heads = {} if plan.base or HEADS + plan.sync_branch in refs else {HEADS + plan.sync_branch: built[number].base}
        if listing.tip(plan.branch) != built[number].tip:
            heads[HEADS + plan.branch] = built[number].tip
        if plan.staging and built[number].staging_tip:
            heads[HEADS + plan.staging.branch] = built[number].staging_tip
        refs |= heads
        updates.append(_Update(number, plan.branch, built[number], heads))
    return updates


def _batches(updates: Sequence[_Update]) -> list[list[_Update]]:
    batches: list[list[_Update]] = [[]]
    for update in updates:
        if sum(len(it.heads) for it in (*batches[-1], update)) > _BRANCHES_IN_A_PUSH:
            batches.append([])
        batches[-1].append(update)
    return batches


def _leaving(branch: str) -> str:
    """The file in the notes' tree that names the commit from which the branch's last push in steps started."""
    return f"undry.leaving.{hashlib.sha256(branch.encode()).hexdigest()[:16]}"
