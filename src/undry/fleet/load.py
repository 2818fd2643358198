"""The loop: nominate, walk, and walk again until what was found changes nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from undry.fleet.catalog import build_catalog, conflicting_values, renders_the_same
from undry.fleet.documents import is_catalogued, is_definition
from undry.fleet.election import elect, reachable
from undry.fleet.fleet import Fleet
from undry.fleet.graph import Edge, Graph, Node
from undry.fleet.planting import plant
from undry.fleet.roots import Candidates, Nominator
from undry.fleet.scan import Scan
from undry.fleet.schedule import in_parallel, tools_at_once
from undry.fleet.settings_sources import settings_pieces
from undry.model.cluster import is_cluster_secret
from undry.model.config import Instance
from undry.model.errors import InputError, Problem, did_you_mean
from undry.model.objects import Resource
from undry.model.settings import holds_settings
from undry.sources.context import Context
from undry.sources.session import Session
from undry.sources.viewpoint import Viewpoint

_ROUNDS = 8


def load_fleet(
    session: Session, viewpoint: Viewpoint, paths: Sequence[str] = (), *, resources: Sequence[Resource] | None = None
) -> Fleet:
    """Roots come from `paths`, else from `undry.yaml`, else from a scan.

    `resources` replaces all three with what the caller holds, such as a cluster's Applications and AppProjects. Nothing
    in the repository then adds to the catalog.
    """
    fleet = Fleet(session, viewpoint)
    instances = _instances(viewpoint, named_roots=bool(paths) or resources is not None)
    if resources is not None:
        candidates = Candidates([resource for resource in resources if is_definition(resource.value)])
        given = [resource for resource in resources if is_catalogued(resource.value)]
        loader = _Loader(viewpoint, instances[0], candidates, [], given)
        loader.add_to(fleet, loader.settle())
        return fleet
    with session.timings.stage("scan"):
        scan = Scan(session, viewpoint.tree, viewpoint.config.ignore)
    scanned = [resource for resource in scan.resources if is_catalogued(resource.value)]
    if len(viewpoint.config.all_instances()) > 1:
        # A scan cannot tell whose settings and clusters these are.
        scanned = [it for it in scanned if not holds_settings(it.value) and not is_cluster_secret(it.value)]
    loaders = [_Loader(viewpoint, it, _nominate(viewpoint, scan, it, paths), scanned, scan=scan) for it in instances]
    with session.timings.stage("discover"):
        # A chain of parents keeps only one core busy, so the instances are walked side by side.
        for loader, settled in in_parallel(_Loader.settle, loaders, tools_at_once(session)):
            loader.add_to(fleet, settled)
    return fleet


def _nominate(viewpoint: Viewpoint, scan: Scan, instance: Instance, paths: Sequence[str]) -> Candidates:
    nominator = Nominator(viewpoint, scan)
    for path in paths:
        nominator.add_named(path)
    for root in () if paths else instance.roots:
        nominator.add_configured(root)
    if not paths and not instance.roots:
        nominator.discover()
    return nominator.found


def _instances(viewpoint: Viewpoint, *, named_roots: bool) -> list[Instance]:
    instances, wanted = viewpoint.config.all_instances(), viewpoint.session.options.instance
    if wanted is None:
        return instances[:1] if named_roots else instances
    names = [instance.name for instance in instances]
    if wanted not in names:
        hint = did_you_mean(wanted, names) or f"undry.yaml has: {', '.join(names)}"
        raise InputError(f"there is no instance {wanted!r}", hint=hint)
    return [instances[names.index(wanted)]]


class _Settled(NamedTuple):
    """An instance's last walk."""

    context: Context
    sources: list[Edge]
    roots: list[Edge]
    live: list[Node]
    # The catalog's resources as that walk found them.
    resources: Sequence[Resource]
    warnings: list[Problem]
    is_stable: bool


class _Loader:
    def __init__(
        self,
        viewpoint: Viewpoint,
        instance: Instance,
        candidates: Candidates,
        scanned: list[Resource],
        given: list[Resource] | None = None,
        scan: Scan | None = None,
    ) -> None:
        self._viewpoint, self._instance, self._candidates = viewpoint, instance, candidates
        self._scanned, self._given, self._scan = scanned, given, scan

    def settle(self) -> _Settled:
        viewpoint = self._viewpoint
        catalog, warnings = build_catalog(viewpoint, self._instance, self._known([]), self._given or ())
        for _ in range(_ROUNDS):
            context = Context(viewpoint.session, viewpoint, self._instance, catalog)
            sources, roots = self._walk(context)
            live = list(reachable([edge.node for edge in sources + roots]))
            if self._given is None:
                catalog, warnings = build_catalog(viewpoint, self._instance, self._known(live))
            if is_stable := catalog is context.catalog or renders_the_same(catalog, context.catalog):
                break
        return _Settled(context, sources, roots, live, catalog.resources, warnings, is_stable)

    def add_to(self, fleet: Fleet, settled: _Settled) -> None:
        (context, sources, roots, live, resources, warnings, is_stable), found = settled, self._candidates
        if not is_stable:
            message = "the settings, clusters or projects that the apps render keep changing one another"
            fleet.errors.append(Problem(message, hint="look for randomness in them"))
        taken = {file for node in live if node.failed for file in node.files}
        fleet.errors += [*found.errors, *(it for it in found.unreadable if not it.at or it.at.file not in taken)]
        fleet.errors += [error for edge in sources for error in edge.node.errors]
        rendered = [resource for node in live for resource in node.catalogued]
        fleet.warnings += [*warnings, *conflicting_values(self._scanned, rendered, context.catalog)]
        fleet.contexts[self._instance.name] = context
        fleet.roots += [(Resource(edge.node.resource.value, edge.origin), context) for edge in roots]
        managed = {id(resource.value) for node in live if node.identity for resource in node.catalogued}
        fleet.unmanaged += [(it, context) for it in resources if id(it.value) not in managed]
        plant(fleet, context, roots)

    def _walk(self, context: Context) -> tuple[list[Edge], list[Edge]]:
        """The source roots and the roots."""
        found = self._candidates
        graph = Graph(context, follow_apps=context.session.options.recurse or found.discovered)
        candidates = [*map(graph.add, found.definitions), *map(graph.add_source, found.sources)]
        graph.explore()
        elected = elect(candidates)
        sources = [edge for edge in elected if not edge.node.identity]
        if not sources:
            return [], elected
        # What a source root makes is applied from outside, just like a file.
        return sources, elect([it for edge in elected for it in ([edge] if edge.node.identity else edge.node.edges)])

    def _known(self, live: list[Node]) -> list[Resource]:
        """What an app renders beats the file that it renders it from."""
        if self._given is not None:
            return []
        taken = {file for node in live if not node.failed for file in node.files}
        files = [resource for resource in self._scanned if resource.origin.file not in taken]
        rendered = [resource for node in reversed(live) for resource in node.catalogued]
        viewpoint = self._viewpoint
        alone = len(viewpoint.config.all_instances()) == 1
        pieces = settings_pieces(viewpoint, self._scan, live, alone=alone) if self._scan else []
        return [*files, *pieces, *rendered, *self._candidates.catalogued]
