"""A whole hydration: read the dry commit, plan, push, and plan again after a lost race."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from undry.fleet.app import App
from undry.fleet.execution.engine import Engine
from undry.fleet.load import load_fleet
from undry.fleet.outputs import Progress
from undry.hydrate.blobs import Blobs
from undry.hydrate.plan import Plan
from undry.hydrate.planning.planner import plan_hydration
from undry.hydrate.planning.policy import Policy
from undry.hydrate.planning.renders import Render
from undry.hydrate.planning.scope import HydrationScope
from undry.hydrate.publishing.push import push_plan
from undry.hydrate.remote.dry import DryRepoView
from undry.hydrate.remote.servers import Servers
from undry.model.problems import Problem
from undry.sources.retry import back_off
from undry.sources.services import Services

ROUNDS = 8
# Stands in the index for a PATH that is not in the repository.
OUTSIDE = "-"


def load_scope(engine: Engine, view: DryRepoView, paths: Sequence[str] = ()) -> HydrationScope:
    services = view.services
    return HydrationScope(load_fleet(engine, view, paths), view, [_in_repository(services, path) for path in paths])


class Hydration:
    """The apps that the checkout's remote defines, at the tip of `branch` or else of its default branch."""

    def __init__(
        self,
        services: Services,
        servers: Servers,
        policy: Policy,
        paths: Sequence[str] = (),
        branch: str = "",
        progress: Progress | None = None,
    ) -> None:
        view = DryRepoView.current(services, servers, branch, may_be_empty=bool(paths))
        self.blobs = services.cleanup.enter_context(Blobs(services.scratch))
        self.scope = load_scope(Engine(services), view, paths)
        self._policy, self._progress = policy, progress
        self._renders: dict[App, Render] = {}

    def plan(self) -> Plan:
        plan, view = self._plan(), self.scope.view
        if view.branch and view.server.listing.tip(view.branch) != view.commit:
            warning = Problem(f"{view.commit[:7]} is not the tip of {view.branch}, so this cannot be pushed")
            return replace(plan, warnings=(*plan.warnings, warning))
        return plan

    def push(self) -> Plan:
        plan = self._push(self._plan())
        for attempt in range(1, ROUNDS):
            moved = {(it.repo_url, it.branch) for it in plan.branches if it.status == "moved"}
            if not moved:
                break
            again = {(it.repo_url, it.branch): it for it in self._push(self._plan(moved)).branches}
            kept = (it for it in plan.branches if it.status != "moved" or (it.repo_url, it.branch) in again)
            plan = replace(plan, branches=tuple(again.get((it.repo_url, it.branch), it) for it in kept))
            if any(it.status == "moved" for it in plan.branches):
                back_off(attempt)
        return plan

    def _plan(self, only: Collection[tuple[str, str]] | None = None) -> Plan:
        plan, self._renders = plan_hydration(self.scope, self._policy, self.blobs, self._progress, only, self._renders)
        return plan

    def _push(self, plan: Plan) -> Plan:
        with self.scope.services.timings.stage("push"):
            return push_plan(self.scope.services, self.scope.view.servers, plan, self.blobs)


def _in_repository(services: Services, path: str) -> str:
    place, root = (services.options.directory / path).resolve(), services.checkout.work_tree
    return str(place.relative_to(root)) if path != "-" and root and place.is_relative_to(root) else OUTSIDE
