"""Pushing a plan. No renderer runs here.

Each attempt lists the target's refs first, checks the dry refs second, and pushes third, never forced. Every
hydration also moves the notes ref. So a run from a newer dry commit either pushed before our listing, and the
check finds us stale, or pushed after it, and the server refuses us. An older commit cannot replace a newer one.
`ordering` keeps that true on a server that cannot move a branch and the notes together.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.notes import NOTES_REF
from undry.hydrate.plan import BranchPlan, Commit, DryRef, Plan
from undry.hydrate.publishing.commits import Built, CommitBuilder
from undry.hydrate.publishing.ordering import Sender
from undry.hydrate.remote.rejections import RejectedError
from undry.hydrate.remote.servers import Listing, Server, Servers
from undry.model.problems import Problem, UndryError
from undry.sources.git.revisions import find_ref
from undry.sources.retry import back_off
from undry.sources.workspace import Workspace

_ATTEMPTS = {"race": 12, "network": 3, "unknown": 2}


def push_plan(workspace: Workspace, servers: Servers, plan: Plan, blobs: Blobs) -> Plan:
    """Push each pending branch, and return the plan with the outcomes. One branch's failure stops no other."""
    outcomes = list(plan.branches)
    by_server: dict[Server, dict[int, BranchPlan]] = {}
    for number, branch in enumerate(plan.branches):
        if branch.status in ("pending", "current"):
            try:
                by_server.setdefault(servers.open(branch.repo_url), {})[number] = branch
            except UndryError as error:
                outcomes[number] = branch.ended("failed", error.problem)
    for server, branches in by_server.items():
        for number, outcome in _Pusher(workspace, servers, server, blobs).push(branches):
            outcomes[number] = outcome
    return replace(plan, branches=tuple(outcomes))


def stale_reason(ref: DryRef, listing: Listing) -> Problem | None:
    name = find_ref(listing.refs, ref.revision, ref.tag_prefix)
    now = listing.refs[name] if name else None
    if now == ref.commit:
        return None
    what = f"{ref.revision or 'HEAD'} of {ref.repo_url or 'this repository'}"
    message = f"not pushed: {ref.commit[:7]} was rendered, but {what} " + (f"is at {now[:7]}" if now else "is gone")
    hint = "only the current dry commit is deployed: hydrate that one. To go back, see `undry rollback`"
    return Problem(message, hint=hint, temporary=True)


class _Pusher:
    def __init__(self, workspace: Workspace, servers: Servers, server: Server, blobs: Blobs) -> None:
        self._servers, self._server = servers, server
        self._builder = CommitBuilder(workspace, servers.caller, server.scratch_repository, blobs)
        self._sender = Sender(server, self._builder)
        self._built: dict[int, Built] = {}

    def push(self, branches: dict[int, BranchPlan]) -> Iterator[tuple[int, BranchPlan]]:
        """Branches go together, and one by one only if the server objects to some of them."""
        waiting, attempt = dict(branches), 0
        while waiting:
            attempt += 1
            try:
                yield from self._attempt(waiting)
            except UndryError as error:
                rejection = error.rejection if isinstance(error, RejectedError) else None
                if rejection and attempt < _ATTEMPTS.get(rejection.reason, 0):
                    # After a dropped connection the push may have gone through. The next listing shows that.
                    back_off(attempt)
                    continue
                for number, branch in waiting.items():
                    if rejection and rejection.concerns_one_branch and len(waiting) > 1:
                        yield from self.push({number: branch})
                    else:
                        yield number, branch.ended("failed", error.problem)
                return

    def _attempt(self, waiting: dict[int, BranchPlan]) -> Iterator[tuple[int, BranchPlan]]:
        listing = self._server.list_again()
        notes_tip = listing.refs.get(NOTES_REF)
        tips = (listing.tip(plan.branch) or plan.base for plan in waiting.values() if plan.status == "pending")
        self._server.fetch([notes_tip, *tips, *(listing.tip(it.sync_branch) for it in waiting.values() if _merges(it))])
        dry_listings: dict[Server, Listing | UndryError] = {self._server: listing}
        for number, plan in list(waiting.items()):
            if outcome := self._settled(number, plan, listing, dry_listings):
                del waiting[number]
                yield number, outcome
        if not waiting:
            return
        for number, plan in waiting.items():
            if (fenced := self._sender.fenced(plan, listing)) is not plan:
                waiting[number] = fenced
                self._built.pop(number, None)
        unbuilt = {number: plan for number, plan in waiting.items() if number not in self._built}
        self._built.update(zip(unbuilt, self._builder.build(list(unbuilt.values())), strict=True))
        for number in self._sender.send(dict(waiting), self._built, listing):
            yield number, replace(waiting.pop(number), status="pushed", hydrated_sha=self._built[number].tip)

    def _settled(
        self, number: int, plan: BranchPlan, listing: Listing, dry_listings: dict[Server, Listing | UndryError]
    ) -> BranchPlan | None:
        """The outcome of a branch that is not to be pushed now."""
        tip = listing.tip(plan.branch)
        now = Branch(self._server, listing, plan.branch, tip)
        if tip and (built := self._built.get(number)) and tip == built.tip and now.note == plan.note:
            staging_tip = listing.tip(plan.staging.branch) if plan.staging else None
            if built.staging_tip in ("", staging_tip):
                return replace(plan, status="pushed", hydrated_sha=tip)
        for ref in plan.dry_refs:
            dry = self._dry_listing(ref, dry_listings)
            if isinstance(dry, UndryError):
                return plan.ended("failed", dry.problem)
            if problem := stale_reason(ref, dry):
                return plan.ended("stale", problem)
        if plan.status == "current":
            return plan
        # A merge may change no file, and is still needed.
        is_due = plan.staging or (tip == plan.tip if _merges(plan) else not plan.commits and tip != plan.tip)
        if tip and not is_due and now.note == plan.note and _holds(now, plan.commits):
            return replace(plan, status="current", hydrated_sha=tip)
        base = tip or listing.tip(plan.sync_branch)
        if not plan.base and number in self._built and base == self._built[number].base and not tip:
            # An earlier push of this run has made the sync branch.
            return None
        if moved := self._moved(plan, listing) or (plan.staging and self._moved(plan.staging, listing)):
            message = f"not pushed: another writer changed {moved} after this hydration was planned"
            return plan.ended("moved", Problem(message, hint="hydrate again", temporary=True))
        return None

    def _moved(self, plan: BranchPlan, listing: Listing) -> str:
        """The name of a branch that is no longer as the plan found it."""
        tip, sync_tip = listing.tip(plan.branch), listing.tip(plan.sync_branch)
        note = Branch(self._server, listing, plan.branch, tip).note
        if (tip, tip or sync_tip) != (plan.tip, plan.base) or (tip and note != plan.base_note):
            return plan.branch
        return plan.sync_branch if _merges(plan) and plan.commits[0].merge != sync_tip else ""

    def _dry_listing(self, ref: DryRef, known: dict[Server, Listing | UndryError]) -> Listing | UndryError:
        try:
            server = self._servers.open(ref.repo_url)
        except UndryError as error:
            return error
        if server not in known:
            try:
                known[server] = server.list_again()
            except UndryError as error:
                known[server] = error
        return known[server]


def _merges(plan: BranchPlan) -> bool:
    """Whether a staging branch merges its sync branch."""
    return plan.branch != plan.sync_branch and any(commit.merge for commit in plan.commits)


def _holds(branch: Branch, commits: Sequence[Commit]) -> bool:
    """Whether the branch already has what these commits would write, as after a twin run or a repeated push."""
    wanted = {edit.path: edit.blob for commit in commits for edit in commit.edits}
    return all(branch.blob(path) == blob for path, blob in wanted.items())
