"""What an Argo CD instance knows besides its apps."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from undry.model.argocd_versions import ArgocdVersion
from undry.model.objects import Resource, identify
from undry.model.resources.application import DEFAULT_NAMESPACE, Destination
from undry.model.resources.cluster import IN_CLUSTER_NAME, IN_CLUSTER_SERVER, Cluster
from undry.model.resources.project import Project
from undry.model.settings.argocd_cm import Settings
from undry.sources.memo import Memo


class InstalledArgocd(NamedTuple):
    version: ArgocdVersion
    # Where the repository says so.
    file: str


class InstalledApis(NamedTuple):
    """What the CRDs of a fleet's apps add to one cluster."""

    apis: frozenset[str] = frozenset()
    # Whether an app that failed may add others.
    may_be_more: bool = False


@dataclass(frozen=True)
class Catalog:
    """What an instance knows besides its apps: settings, clusters, and resources such as AppProjects."""

    settings: Settings = field(default_factory=Settings)
    clusters: tuple[Cluster, ...] = ()
    resources: tuple[Resource, ...] = ()
    # Argo CD's own namespace.
    namespace: str = DEFAULT_NAMESPACE
    argocd: InstalledArgocd | None = None
    # The plugins of `settings` that are only defined in some file, and so claim no app.
    idle_plugins: frozenset[str] = frozenset()
    # By `cluster_key`.
    installed_apis: Mapping[str, InstalledApis] = field(default_factory=dict)

    @cached_property
    def projects(self) -> Memo[Project | None]:
        """For callers that work out a project from the rest of the catalog."""
        return Memo()

    def of_kind(self, kind: str) -> list[Resource]:
        return [resource for resource in self.resources if resource.value.get("kind") == kind]

    def find(self, kind: str, namespace: str, name: str) -> Resource | None:
        """A resource that names no namespace counts as in Argo CD's."""
        return self._by_name.get((kind, namespace or self.namespace, name))

    def cluster_for(self, destination: Destination) -> Cluster | None:
        return _find_cluster(self.clusters, destination) or _find_cluster([_IN_CLUSTER], destination)

    def cluster_key(self, destination: Destination) -> str:
        """Equal for destinations that mean one cluster, whether by name or by address."""
        known = self.cluster_for(destination) or destination
        return known.server.rstrip("/") or known.name

    def installed_on(self, destination: Destination) -> InstalledApis:
        return self.installed_apis.get(self.cluster_key(destination), InstalledApis())

    @cached_property
    def _by_name(self) -> dict[tuple[str, str, str], Resource]:
        named = ((identify(resource.value), resource) for resource in self.resources)
        return {(it.kind, it.namespace or self.namespace, it.name): resource for it, resource in named}


_IN_CLUSTER = Cluster(name=IN_CLUSTER_NAME, server=IN_CLUSTER_SERVER)


def _find_cluster(clusters: Iterable[Cluster], destination: Destination) -> Cluster | None:
    if server := destination.server.rstrip("/"):
        return next((cluster for cluster in clusters if cluster.server.rstrip("/") == server), None)
    return next((cluster for cluster in clusters if destination.name and cluster.name == destination.name), None)
