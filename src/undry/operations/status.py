"""`undry status`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from undry.fleet.execution.engine import Engine
from undry.hydrate.blobs import Blobs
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

    def as_json(self) -> dict[str, Any]:
        branches = [
            {
                "repoURL": it.repo_url,
                "branch": it.branch,
                "syncBranch": it.sync_branch,
                "apps": msgspec.json.decode(msgspec.json.encode(it.apps)),
                "errors": [problem.as_json() for problem in it.problems],
            }
            for it in self.branches
        ]
        return {"branches": branches, "errors": [problem.as_json() for problem in self.errors]}


def status(services: Services, request: StatusRequest) -> Status:
    servers = open_servers(services, RemoteAccess(request.remote))
    view = DryRepoView.current(services, servers, request.dry_branch, may_be_empty=bool(request.paths))
    scope = load_scope(Engine(services), view, request.paths)
    with Blobs(services.scratch) as blobs:
        branches = read_status(scope, blobs)
    # A removed app is in no fleet, and may still be asked for.
    if not any(not app.dry_sha for branch in branches for app in branch.apps):
        judge_selection(scope.fleet)
    return Status(branches, scope.failures, [*scope.fleet.warnings, *(it for each in branches for it in each.warnings)])
