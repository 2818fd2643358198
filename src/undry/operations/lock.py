"""`undry lock`."""

from collections.abc import Sequence
from dataclasses import dataclass

from undry.fleet.execution.engine import Engine
from undry.fleet.locking import LockPlan, plan_lock
from undry.model.lock import LOCK_FILE, format_lock
from undry.model.problems import InputError
from undry.sources.files import write_atomically
from undry.sources.repo_view import RepoView
from undry.sources.services import Services


@dataclass(frozen=True)
class LockRequest:
    paths: Sequence[str] = ()
    # Globs for the pins to ask for again.
    update: Sequence[str] = ()
    # Whether to write nothing, and only tell whether the lock is current.
    check: bool = False


@dataclass(frozen=True)
class Locked:
    plan: LockPlan
    exit_status: int


def lock(services: Services, request: LockRequest) -> Locked:
    view = RepoView.preview(services)
    root = view.repository.work_tree
    if request.check:
        plan = plan_lock(Engine(services), view, request.paths, request.update or ("*",))
        return Locked(plan, 2 if plan.errors else 1 if plan.changes else 0)
    if not (root and view.is_working_tree):
        raise InputError(f"{LOCK_FILE} is written in the working tree", hint="leave out --rev, or add --check")
    if (root / LOCK_FILE).exists() and view.tree.read(LOCK_FILE) is None:
        raise InputError(f"git ignores {LOCK_FILE}, so it has no effect", hint="take it out of .gitignore")
    plan = plan_lock(Engine(services), view, request.paths, request.update)
    if plan.changes or not (plan.errors or (root / LOCK_FILE).exists()):
        write_atomically(root / LOCK_FILE, format_lock(plan.pins), durable=True)
    return Locked(plan, 2 if plan.errors else 0)
