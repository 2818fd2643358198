"""An app as the rules see it: its objects, each where Argo CD would put it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from undry.check.schemas.structure import Fault, Violation
from undry.fleet.app import App, Output
from undry.fleet.outputs import cluster_key, cluster_of
from undry.model.argocd_versions import ArgocdVersion
from undry.model.objects import Object, ResourceId, identify
from undry.model.problems import Origin
from undry.model.resources.cluster import Cluster
from undry.model.resources.source import Source
from undry.model.resources.sync_options import ApplyMode, hook_phases
from undry.model.secrets import Masker, masker_for
from undry.model.typed import FieldPath
from undry.render.application import SourcePlan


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
            found, hooks = identify(obj), hook_phases(obj)
            if (hooks is None or hooks) and not settings.excludes(found.group, found.kind, server):
                is_namespaced = not self.is_cluster_scoped(self.cluster_key, found.group, found.kind)
                placed = found._replace(namespace=(found.namespace or destination.namespace) if is_namespaced else "")
                entries.append(Entry(placed, obj, origin, is_namespaced, bool(hooks)))
        return entries

    @cached_property
    def by_id(self) -> dict[ResourceId, Entry]:
        return {entry.id: entry for entry in self.entries if entry.id.name}


@dataclass(slots=True, eq=False)
class CheckedObject:
    """An object with all that decides whether the API server takes it."""

    entry: Entry
    # None for an ApplicationSet or AppProject that is applied from outside git.
    checked: CheckedApp | None
    cluster: str
    minor: int
    argocd_version: ArgocdVersion
    mode: ApplyMode
    # Whether it is one of Argo CD's own resources as the repository defines it, and not a part of an app's output.
    is_definition: bool = False
    # Whether an ApplicationSet makes it, and so gives it the right types.
    is_generated: bool = False
    # The rules for schemas fill this in, so that later rules do not say the same again.
    violations: list[Violation] = field(default_factory=list)

    @property
    def fits_schema(self) -> bool:
        return all(violation.fault is Fault.UNKNOWN_FIELD for violation in self.violations)

    def breaks_schema_at(self, path: FieldPath) -> bool:
        faults = (it.path for it in self.violations if it.fault in (Fault.VALUE, Fault.MISSING))
        return any(path[: len(place)] == place for place in faults)
