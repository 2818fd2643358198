"""Keeping the generators live whose answer is outside git. Frozen, they would delete apps that we do not know."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import msgspec

from undry.appset import expand
from undry.appset.generators import GENERATORS
from undry.compile.hydration import syncing_from, target_by_rule
from undry.model.objects import Object, Resource, dig, text_at
from undry.model.problems import UndryError
from undry.model.resources.application import Destination, parse_application
from undry.model.resources.cluster import IN_CLUSTER_NAME, Cluster
from undry.sources.context import InstanceContext

LIVE_GENERATORS = ("clusters", "clusterDecisionResource", "scmProvider", "pullRequest", "plugin")
_UNKNOWN_CLUSTER = '{{ fail (printf "undry compiled this set without the cluster %s: give it that cluster" .name) }}'


def generators_in(holder: Any) -> Iterator[tuple[str, Object]]:
    """The kind and the entry of each generator that is not a matrix or a merge, at any depth."""
    for entry in dig(holder, "generators") or ():
        for kind in GENERATORS:
            if dig(entry, kind) is not None:
                yield from generators_in(entry[kind]) if kind in ("matrix", "merge") else [(kind, entry)]


def with_hydrated_template(resource: Resource, context: InstanceContext, wanted: list[Object]) -> Object | None:
    """The set with its own generators, and a template that syncs from the hydrated paths.

    A rule is applied to the template as if its tags were values. That counts only if it then yields just `wanted`.
    """
    document, spec = resource.value, resource.value["spec"]
    if not isinstance(template := spec.get("template"), dict):
        return None
    tagged = replace(context, catalog=replace(context.catalog, clusters=(_tagged_cluster(spec, context),)))
    metadata = {"namespace": text_at(document, "metadata", "namespace")} | (template.get("metadata") or {})
    for rule in context.view.config.hydrate.rules:
        try:
            application = {**template, "metadata": metadata}
            target = target_by_rule(rule, application, parse_application(application), tagged)
        except (UndryError, ValueError):
            continue
        candidate = {**document, "spec": {**spec, "template": syncing_from(template, target)}}
        expansion = expand(Resource(candidate, resource.origin), context)
        if not expansion.errors and [it.document for it in expansion.applications] == wanted:
            return candidate
    return None


def _tagged_cluster(spec: Object, context: InstanceContext) -> Cluster:
    """The template's destination, whose name and labels are the tags by which the cluster generator gives them."""
    is_go, destination = spec.get("goTemplate") is True, dig(spec, "template", "spec", "destination")
    keys = {key for cluster in context.catalog.clusters for key in cluster.labels}
    label = '{{ index .metadata.labels "%s" }}' if is_go else "{{metadata.labels.%s}}"
    server = text_at(destination, "server") or ("{{ .server }}" if is_go else "{{server}}")
    name = text_at(destination, "name") or ("{{ .name }}" if is_go else "{{name}}")
    known = context.catalog.cluster_for(msgspec.convert({"server": server, "name": name}, Destination))
    return known or Cluster(name=name, server=server, labels={key: label % key for key in keys})


def halting_on_other_clusters(frozen: Object, written: Object, context: InstanceContext) -> Object:
    """A frozen set that fails in Argo CD if a cluster turns up that we do not know. A failed set deletes nothing."""
    names = sorted({IN_CLUSTER_NAME, *(cluster.name for cluster in context.catalog.clusters)})
    unknown = {"matchExpressions": [{"key": "name", "operator": "NotIn", "values": names}]}
    template = {"metadata": {"name": _UNKNOWN_CLUSTER}, "spec": {"project": "default", "destination": {}}}
    guards = []
    for _, entry in filter(lambda it: it[0] == "clusters", generators_in(written["spec"])):
        selector = entry["clusters"].get("selector") or {}
        # Within a matrix, a selector may hold the tags of another generator.
        settings = {} if b"{{" in msgspec.json.encode(selector) else {"selector": selector}
        guards.append({"clusters": {**settings, "template": template}, "selector": unknown})
    spec = frozen["spec"]
    return {**frozen, "spec": {**spec, "goTemplate": True, "generators": [*spec["generators"], *guards]}}
