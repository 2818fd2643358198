"""All that an app of one Argo CD instance is rendered against."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from undry.model.config.file import Instance
from undry.model.objects import Resource, identify
from undry.model.resources.application import DEFAULT_INSTANCE, DEFAULT_NAMESPACE, Destination
from undry.model.resources.cluster import IN_CLUSTER_NAME, IN_CLUSTER_SERVER, Cluster
from undry.model.settings.argocd_cm import Settings
from undry.sources.repo_view import RepoView
from undry.sources.session import Session
from undry.sources.tools.finder import DEFAULT_ARGOCD, ArgocdVersion, Tool, parse_argocd_version


@dataclass(frozen=True)
class Catalog:
    """What an instance knows besides its apps: settings, clusters, and resources such as AppProjects."""

    settings: Settings = field(default_factory=Settings)
    clusters: tuple[Cluster, ...] = ()
    resources: tuple[Resource, ...] = ()
    # Argo CD's own namespace.
    namespace: str = DEFAULT_NAMESPACE

    def of_kind(self, kind: str) -> list[Resource]:
        return [resource for resource in self.resources if resource.value.get("kind") == kind]

    def find(self, kind: str, namespace: str, name: str) -> Resource | None:
        """A resource that names no namespace counts as in Argo CD's."""
        return self._by_name.get((kind, namespace or self.namespace, name))

    def cluster_for(self, destination: Destination) -> Cluster | None:
        return _find_cluster(self.clusters, destination) or _find_cluster([_IN_CLUSTER], destination)

    @cached_property
    def _by_name(self) -> dict[tuple[str, str, str], Resource]:
        named = ((identify(resource.value), resource) for resource in self.resources)
        return {(it.kind, it.namespace or self.namespace, it.name): resource for it, resource in named}


_IN_CLUSTER = Cluster(name=IN_CLUSTER_NAME, server=IN_CLUSTER_SERVER)


def _find_cluster(clusters: Iterable[Cluster], destination: Destination) -> Cluster | None:
    if server := destination.server.rstrip("/"):
        return next((cluster for cluster in clusters if cluster.server.rstrip("/") == server), None)
    return next((cluster for cluster in clusters if destination.name and cluster.name == destination.name), None)


@dataclass(frozen=True)
class InstanceContext:
    session: Session
    view: RepoView
    instance: Instance
    catalog: Catalog

    @cached_property
    def argocd_version(self) -> ArgocdVersion:
        """Such as (3, 4)."""
        named = self.session.options.argocd_version or str(self.instance.argocd_version)
        return parse_argocd_version(named) if named else DEFAULT_ARGOCD

    def tool(self, name: str, version: str = "") -> Tool:
        """`helm` or `kustomize`, as this instance's Argo CD has it unless `version` says otherwise."""
        wanted = version or getattr(self.instance.tools, name)
        tools, argocd, pins = self.session.tools, self.argocd_version, self.view.pins
        key = f"{name} {wanted}" if wanted else f"{name} of Argo CD {argocd[0]}.{argocd[1]}"
        pinned = pins.resolve("tools", key, lambda: tools.find(name, argocd, wanted).version)
        tool = tools.find(name, argocd, pinned if ("tools", key) in pins.lock else wanted)
        if tool.version != pinned:
            pins.require_unlocked(
                f"{name} {tool.version}", f"undry.lock has {pinned}: use that, or `undry lock --update`"
            )
        return tool

    def is_home(self, destination: Destination) -> bool:
        """Whether it is the cluster that this Argo CD runs in."""
        cluster = self.catalog.cluster_for(destination)
        return cluster is not None and cluster.server.rstrip("/") == IN_CLUSTER_SERVER

    def cluster_label(self, destination: Destination) -> str:
        """A cluster's name in the lock. It is the same wherever the lock is read, whatever clusters are known there."""
        label = destination.server.rstrip("/") or destination.name
        label = IN_CLUSTER_NAME if label == IN_CLUSTER_SERVER else label
        return label if self.instance.name == DEFAULT_INSTANCE else f"{self.instance.name}/{label}"
