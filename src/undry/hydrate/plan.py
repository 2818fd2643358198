"""What a hydration would do, as plain data that can pass to another process or machine."""

from typing import Literal

import msgspec

from undry.hydrate.branch.notes import Note
from undry.hydrate.branch.paths import Sha
from undry.model.problems import Problem

Change = Literal["added", "modified", "unchanged", "failed", "unselected", "pruned", "orphaned", "held", "released"]
Mode = Literal["100644", "100755", "120000", "160000"]

BranchStatus = Literal["pending", "pushed", "current", "failed", "moved", "stale"]
"""
pending: there is something to push.
pushed:  the branch and its note have moved.
current: nothing needed to move.
failed:  the branch is as it was; its problems or its apps' problems say why.
moved:   another writer changed the branch after it was planned. Plan again.
stale:   a dry ref no longer names the commit that was rendered. Plan again from the new commit.
"""


class _Data(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    pass


class AppResult(_Data, frozen=True):
    app: str
    """`instance/namespace/name`."""
    path: str
    change: Change
    dry_sha: str = ""
    """The dry commit that the path stands for once the branch is pushed."""
    causes: tuple[str, ...] = ()
    """Why the app changed, where that is anything but an edit in the dry repository."""
    problem: Problem | None = None
    detail: str = ""
    """A masked diff that belongs to the problem."""


class Edit(_Data, frozen=True):
    """One file to write, or to delete if it has no blob."""

    path: str
    blob: Sha | None = None
    mode: Mode = "100644"
    is_copy: bool = False
    """The commit that is merged has the same, so the plan need not carry the content."""


class Commit(_Data, frozen=True):
    message: str
    edits: tuple[Edit, ...]
    note: Note | None
    author_name: str = ""
    author_email: str = ""
    merge: Sha | None = None
    """A second parent, from a branch's sync branch or from its staging branch. Only the first commit has one."""


class DryRef(_Data, frozen=True):
    """A revision that was read, and must still mean the same commit when the result is pushed."""

    repo_url: str
    """Empty for the repository that the command runs in, if it has no remote."""
    revision: str
    commit: Sha
    tag_prefix: str = ""


class BranchPlan(_Data, frozen=True):
    repo_url: str
    branch: str
    sync_branch: str
    status: BranchStatus
    tip: Sha | None = None
    """The branch when it was planned, if it existed."""
    base: Sha | None = None
    """What the commits build on: the tip, else that of the sync branch, else a new empty commit."""
    base_note: Note | None = None
    commits: tuple[Commit, ...] = ()
    note: Note | None = None
    """The note of the final tip."""
    dry_refs: tuple[DryRef, ...] = ()
    hydrated_sha: str = ""
    """The final tip, once it is known."""
    apps: tuple[AppResult, ...] = ()
    problems: tuple[Problem, ...] = ()
    warnings: tuple[Problem, ...] = ()
    pull_request: str = ""
    staging: "BranchPlan | None" = None
    """For a sync branch: its staging branch, which moves in the same push, and merges the new tip if it has commits."""

    @property
    def dry_sha(self) -> str:
        return self.note.dry_sha if self.note else ""

    @property
    def all_problems(self) -> list[Problem]:
        return [*self.problems, *(app.problem for app in self.apps if app.problem)]

    @property
    def temporary(self) -> bool:
        """Whether trying again can help without an edit."""
        return any(problem.temporary for problem in self.all_problems)

    def ended(self, status: BranchStatus, problem: Problem) -> "BranchPlan":
        return msgspec.structs.replace(self, status=status, problems=(*self.problems, problem))


class Plan(_Data, frozen=True):
    """Planning makes one, and pushing returns a copy with each branch's outcome."""

    branches: tuple[BranchPlan, ...] = ()
    errors: tuple[Problem, ...] = ()
    """What belongs to no one branch, such as an ApplicationSet that failed."""
    warnings: tuple[Problem, ...] = ()

    @property
    def exit_status(self) -> int:
        return 0 if self.ok else 2

    @property
    def ok(self) -> bool:
        return not self.errors and not any(branch.all_problems for branch in self.branches)

    def blob_ids(self) -> list[str]:
        edits = (edit for branch in self.branches for commit in branch.commits for edit in commit.edits)
        return list(dict.fromkeys(edit.blob for edit in edits if edit.blob and not edit.is_copy))
