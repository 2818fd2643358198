"""Rendering each app at most once, and only when something asks."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from undry.fleet.app import App, Output
from undry.fleet.fleet import Fleet
from undry.model.objects import Resource
from undry.model.resources.cluster import IN_CLUSTER_SERVER, Cluster
from undry.model.resources.kinds import defined_kind
from undry.render.sandbox import mentions

# Wraps renders as they finish, given their number.
Progress = Callable[[Iterable[tuple[App, Output]], int], Iterable[tuple[App, Output]]]


class Outputs:
    def __init__(self, fleet: Fleet, progress: Progress | None = None) -> None:
        self.fleet, self._progress = fleet, progress or (lambda renders, _: renders)
        self._known: dict[App, Output] = {}

    def of(self, apps: list[App], reason: str) -> list[tuple[App, Output]]:
        if missing := [app for app in apps if app not in self._known]:
            self._known.update(
                self._progress(self.fleet.engine.render_many(missing, reason, examine=True), len(missing))
            )
        return [(app, self._known[app]) for app in apps]

    def on_cluster(self, cluster: str, reason: str) -> list[tuple[App, Output]]:
        return self.of([app for app in self.fleet.apps if cluster_key(app) == cluster], reason)

    def find_crd(self, cluster: str, group: str, kind: str) -> Resource | None:
        """The CRD that some app renders to this cluster, or else to another."""
        by_cluster = self._crds.get((group, kind), {})
        return by_cluster.get(cluster) or next(iter(by_cluster.values()), None)

    def crds_of(self, apps: Iterable[App]) -> Iterator[tuple[tuple[str, str], App, Resource]]:
        for app, output in self.of([app for app in apps if self.may_define_kinds(app)], "it may hold a CRD"):
            for obj, origin in zip(output.objects, output.origins, strict=True):
                if kind := defined_kind(obj):
                    yield kind, app, Resource(obj, origin or app.origin)

    def may_define_kinds(self, app: App) -> bool:
        return not self.fleet.services.options.skip or self.fleet.engine.plan(app).mentions(mentions.CRDS)

    @cached_property
    def _crds(self) -> dict[tuple[str, str], dict[str, Resource]]:
        """From all apps, so that the answer does not depend on which are being checked."""
        found: dict[tuple[str, str], dict[str, Resource]] = {}
        for kind, app, crd in self.crds_of(self.fleet.apps):
            found.setdefault(kind, {})[cluster_key(app)] = crd
        return found


def cluster_of(app: App) -> Cluster | None:
    return app.context.catalog.cluster_for(app.application.spec.destination)


def cluster_key(app: App) -> str:
    """Equal for apps on one cluster. A bare name, like the in-cluster address, means something to one Argo CD only."""
    key = app.context.catalog.cluster_key(app.application.spec.destination)
    return key if "://" in key and key != IN_CLUSTER_SERVER else f"{app.id.instance}:{key}"
