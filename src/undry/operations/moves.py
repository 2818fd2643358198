"""What `undry promote`, `undry rollback` and `undry hold` share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache

from undry.fleet.execution.engine import Engine
from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.index import AppHold
from undry.hydrate.plan import Plan
from undry.hydrate.planning.targets import BranchTarget, find_server
from undry.hydrate.publishing.push import push_plan
from undry.hydrate.remote.dry import DryRepoView
from undry.hydrate.remote.servers import Servers
from undry.hydrate.run import ROUNDS, load_scope
from undry.model.problems import InputError, UndryError
from undry.model.text import printable
from undry.operations.remotes import PullRequests, RemoteAccess, open_servers, with_pull_requests
from undry.promote.environment import Environment, find_staging, no_such_app, read_environment
from undry.promote.move import Move, plan_push, plan_request
from undry.sources.git.revisions import HEADS
from undry.sources.retry import back_off
from undry.sources.services import Services

_LONGEST_REASON = 500


@dataclass(frozen=True, kw_only=True)
class MoveRequest:
    # The branch that Argo CD syncs.
    branch: str
    # What is left empty is found out.
    repo_url: str = ""
    staging: str = ""
    access: RemoteAccess = field(default_factory=RemoteAccess)
    push: bool = False
    # Proposes the change instead of making it.
    pull_requests: PullRequests | None = None


def make_move(services: Services, request: MoveRequest, decide: Callable[[Environment, Servers, Blobs], Move]) -> Plan:
    """After a lost race, `decide` is asked again about the branches as they then are."""
    servers, name = open_servers(services, request.access), request.branch.removeprefix(HEADS)
    blobs = services.cleanup.enter_context(Blobs(services.scratch))
    targets = cache(lambda: _branch_targets(services, servers))
    server = find_server(servers, name, request.repo_url, targets)
    staging = find_staging(Branch.fetch(server, name), request.staging.removeprefix(HEADS), targets)
    for attempt in range(1, ROUNDS + 1):
        environment = read_environment(server, name, staging)
        if not environment.live.commit:
            raise InputError(f"{name} was deleted meanwhile")
        move = decide(environment, servers, blobs)
        if services.options.apps and not move.apps:
            raise no_such_app(services.options, environment)
        plan = Plan(((plan_request if request.pull_requests else plan_push)(environment, move),))
        if request.push or request.pull_requests:
            plan = push_plan(services, servers, plan, blobs)
        if plan.branches[0].status != "moved":
            break
        back_off(attempt)
    return with_pull_requests(services, servers, plan, request.pull_requests, move.message)


def new_hold(servers: Servers, reason: str) -> AppHold:
    if len(reason) > _LONGEST_REASON:
        raise InputError(f"the reason has more than {_LONGEST_REASON} characters", hint="link to the details instead")
    who = servers.caller.identity("author")
    by = printable("{} <{}>".format(*who)) if who else ""
    return AppHold(f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}", by, printable(" ".join(reason.split())))


def require_apps(services: Services) -> None:
    if not services.options.apps:
        raise InputError("no app is named", hint="pass --app NAME, or --app '*' for all")


def _branch_targets(services: Services, servers: Servers) -> list[BranchTarget]:
    """Only asked for if the branches do not say enough. The apps may be defined elsewhere, such as on a cluster."""
    try:
        return load_scope(Engine(services), DryRepoView.current(services, servers)).branch_targets
    except UndryError:
        return []
