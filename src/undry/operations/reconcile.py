"""The controller's hydration: of Applications that a cluster holds, and of one branch at a time."""

from functools import cached_property

from msgspec.structs import replace

from undry.fleet.execution.engine import Engine
from undry.fleet.fleet import Fleet
from undry.fleet.load import load_fleet
from undry.hydrate.blobs import Blobs
from undry.hydrate.plan import Plan
from undry.hydrate.planning.planner import plan_hydration
from undry.hydrate.planning.policy import Policy
from undry.hydrate.planning.scope import HydrationScope
from undry.hydrate.remote.dry import DryRepository, DryRepoView
from undry.hydrate.remote.servers import Server, Servers
from undry.hydrate.run import OUTSIDE
from undry.model.config.file import Config
from undry.model.objects import Object, Resource, identify
from undry.model.problems import InputError, Origin
from undry.sources.services import Services


def load_cluster_apps(
    engine: Engine,
    services: Services,
    servers: Servers,
    server: Server,
    commit: str,
    objects: list[Object],
    namespace: str,
) -> Fleet:
    """`objects` are Applications whose dry source is this commit, and what Argo CD in `namespace` knows besides."""
    view = _ClusterRepoView(services, servers, server, commit, namespace)
    return load_fleet(engine, view, resources=[Resource(obj, Origin(str(identify(obj)))) for obj in objects])


def plan_cluster_branch(
    fleets: list[Fleet], namespace: str, policy: Policy, blobs: Blobs, *, is_narrowed: bool
) -> Plan:
    """Several fleets share the branch, and each app's dry commit is read through the view of its own."""
    views = [it.view for it in fleets if isinstance(it.view, DryRepoView)]
    apps, errors = [app for it in fleets for app in it.apps], [error for it in fleets for error in it.errors]
    roots = [OUTSIDE] if is_narrowed else []
    merged = Fleet(fleets[0].engine, views[0], apps, errors=errors, paths=roots)
    plan, _ = plan_hydration(HydrationScope(merged, views[0], roots, f"cluster:{namespace}", views), policy, blobs)
    if plan.errors or len(plan.branches) != 1:
        raise InputError("; ".join(map(str, plan.errors)) or "the apps do not go to one branch")
    return plan


class _ClusterRepoView(DryRepoView):
    def __init__(
        self, services: Services, servers: Servers, server: Server, commit: str, argocd_namespace: str
    ) -> None:
        self._argocd_namespace = argocd_namespace
        super().__init__(services, servers, DryRepository(services, server), commit, "")

    @cached_property
    def config(self) -> Config:
        """A repository may choose its tools, but what the cluster knows, the repository has no say in."""
        given = super().config
        instances = given.all_instances()
        chosen = next((it for it in instances if it.name == self.services.options.instance), instances[0])
        name = self.services.options.instance or chosen.name
        instance = replace(chosen, name=name, namespace=self._argocd_namespace, roots=(), clusters=(), settings=())
        return Config(instances=(instance,), hydrate=given.hydrate)
