"""All that an app of one Argo CD instance is rendered against."""

from dataclasses import dataclass
from functools import cached_property, partial

from undry.model.argocd_versions import (
    DEFAULT_ARGOCD,
    ArgocdVersion,
    Rules,
    nearest_known,
    parse_argocd_version,
    rules_of,
)
from undry.model.config.file import Instance
from undry.model.resources.application import DEFAULT_INSTANCE, Destination
from undry.model.resources.cluster import IN_CLUSTER_NAME, IN_CLUSTER_SERVER
from undry.sources.catalog import Catalog
from undry.sources.repo_view import RepoView
from undry.sources.services import Services
from undry.sources.tools.finder import Tool


@dataclass(frozen=True)
class InstanceContext:
    services: Services
    view: RepoView
    instance: Instance
    catalog: Catalog

    def __post_init__(self) -> None:
        # What any revision or instance calls sensitive is hidden in all of them.
        self.services.secrets.add_annotations(self.catalog.settings.sensitive_annotations)

    @cached_property
    def argocd_version(self) -> ArgocdVersion:
        """The one that is named, else the one that the repository installs, else the default."""
        if self.named_version:
            return parse_argocd_version(self.named_version)
        return nearest_known(self.catalog.argocd.version) if self.catalog.argocd else DEFAULT_ARGOCD

    @property
    def named_version(self) -> str:
        return self.services.options.argocd_version or str(self.instance.argocd_version)

    @property
    def tracking_method(self) -> str:
        return self.catalog.settings.tracking_method or self.rules.tracking_method

    @property
    def rules(self) -> Rules:
        return rules_of(self.argocd_version)

    def tool(self, name: str, version: str = "") -> Tool:
        """`helm` or `kustomize`, as this instance's Argo CD has it unless `version` says otherwise."""
        wanted = version or getattr(self.instance.tools, name)
        tools, argocd, pins = self.services.tools, self.argocd_version, self.view.pins
        key = f"{name} {wanted}" if wanted else f"{name} of Argo CD {argocd.series}"
        find = partial(tools.find, name, argocd, or_default=not self.named_version)
        pinned = pins.resolve("tools", key, lambda: find(wanted).version)
        tool = find(pinned if ("tools", key) in pins.lock else wanted)
        if tool.version != pinned:
            pins.require_unlocked(
                f"{name} {tool.version}", f"undry.lock has {pinned}: use that, or `undry lock --update`"
            )
        return tool

    @property
    def is_only_instance(self) -> bool:
        return len(self.view.config.all_instances()) == 1

    def is_home(self, destination: Destination) -> bool:
        """Whether it is the cluster that this Argo CD runs in."""
        cluster = self.catalog.cluster_for(destination)
        return cluster is not None and cluster.server.rstrip("/") == IN_CLUSTER_SERVER

    def cluster_label(self, destination: Destination) -> str:
        """A cluster's name in the lock. It is the same wherever the lock is read, whatever clusters are known there."""
        label = destination.server.rstrip("/") or destination.name
        label = IN_CLUSTER_NAME if label == IN_CLUSTER_SERVER else label
        return label if self.instance.name == DEFAULT_INSTANCE else f"{self.instance.name}/{label}"
