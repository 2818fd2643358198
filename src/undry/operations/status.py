"""`undry status`."""

from collections.abc import Sequence
from dataclasses import dataclass

from undry.fleet.execution.engine import Engine
from undry.hydrate.inspect.status import BranchStatus, read_status
from undry.hydrate.remote.dry import DryRepoView
from undry.hydrate.run import load_scope
from undry.model.problems import Problem
from undry.operations.fleets import judge_selection
from undry.operations.remotes import RemoteAccess, open_servers
from undry.sources.services import Services


@dataclass(frozen=True)
class StatusRequest:
    paths: Sequence[str] = ()
    dry_branch: str = ""
    remote: str = ""


@dataclass(frozen=True)
class Status:
    branches: list[BranchStatus]
    errors: list[Problem]
    warnings: list[Problem]

    @property
    def exit_status(self) -> int:
        return 2 if self.errors or any(branch.problems for branch in self.branches) else 0


def status(services: Services, request: StatusRequest) -> Status:
    servers = open_servers(services, RemoteAccess(request.remote))
    view = DryRepoView.current(services, servers, request.dry_branch, may_be_empty=bool(request.paths))
    scope = load_scope(Engine(services), view, request.paths)
    judge_selection(scope.fleet)
    return Status(read_status(scope), scope.failures, scope.fleet.warnings)
