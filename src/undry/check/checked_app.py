"""An app as the rules see it: its objects, each where Argo CD would put it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from undry.fleet.app import App, Output
from undry.model.objects import Object, ResourceId, identify, strings_at
from undry.model.problems import Origin
from undry.model.resources.cluster import IN_CLUSTER_SERVER, Cluster
from undry.model.resources.source import Source
from undry.model.secrets import Masker, masker_for
from undry.model.typed import FieldPath
from undry.render.application import SourcePlan

_ARGO_HOOKS = {"PreSync", "Sync", "PostSync", "SyncFail", "PreDelete", "PostDelete"}
_HELM_HOOKS = {f"{when}-{what}" for when in ("pre", "post") for what in ("install", "upgrade", "delete")}


class Entry(NamedTuple):
    # With the namespace that the object ends up in.
    id: ResourceId
    value: Object
    origin: Origin | None
    is_namespaced: bool
    is_hook: bool


@dataclass(eq=False)
class CheckedApp:
    app: App
    output: Output
    plans: list[SourcePlan]
    # Given a cluster, a group and a kind.
    is_cluster_scoped: Callable[[str, str, str], bool]

    @cached_property
    def cluster(self) -> Cluster | None:
        return cluster_of(self.app)

    @cached_property
    def cluster_key(self) -> str:
        return cluster_key(self.app)

    @cached_property
    def masker(self) -> Masker:
        return masker_for(self.output.objects, self.app.context.services.secrets)

    @property
    def sources(self) -> list[tuple[FieldPath, Source]]:
        """Each source with its place in the Application, also those that only lend files."""
        application = self.app.application
        if application.has_multiple_sources:
            return [(("spec", "sources", index), source) for index, source in enumerate(application.sources)]
        place = ("spec", "sourceHydrator", "drySource") if application.spec.source_hydrator else ("spec", "source")
        return [(place, source) for source in application.sources]

    @cached_property
    def entries(self) -> list[Entry]:
        """Without what Argo CD never sends to the cluster."""
        destination, settings = self.app.application.spec.destination, self.app.context.catalog.settings
        server = self.cluster.server if self.cluster else destination.server
        entries = []
        for obj, origin in zip(self.output.objects, self.output.origins, strict=True):
            found, hooks = identify(obj), _hooks(obj)
            if (hooks is None or hooks) and not settings.excludes(found.group, found.kind, server):
                is_namespaced = not self.is_cluster_scoped(self.cluster_key, found.group, found.kind)
                placed = found._replace(namespace=(found.namespace or destination.namespace) if is_namespaced else "")
                entries.append(Entry(placed, obj, origin, is_namespaced, bool(hooks)))
        return entries


def cluster_of(app: App) -> Cluster | None:
    return app.context.catalog.cluster_for(app.application.spec.destination)


def cluster_key(app: App) -> str:
    """Equal for apps on one cluster. A bare name, like the in-cluster address, means something to one Argo CD only."""
    known = cluster_of(app) or app.application.spec.destination
    server = known.server.rstrip("/")
    return server if server not in ("", IN_CLUSTER_SERVER) else f"{app.id.instance}:{server or known.name}"


def _hooks(obj: Object) -> set[str] | None:
    """When Argo CD runs it (gitops-engine/pkg/sync/hook), which may be never. None if it is no hook."""
    annotations = strings_at(obj, "metadata", "annotations")
    for key, known in (("argocd.argoproj.io/hook", _ARGO_HOOKS), ("helm.sh/hook", _HELM_HOOKS)):
        if annotations.get(key, "crd-install") != "crd-install":
            return known.intersection(map(str.strip, annotations[key].split(",")))
    return None
