"""The cluster generator (applicationset/generators/cluster.go)."""

from typing import Any

from undry.appset.generators.call import Call, ValuedSettings
from undry.appset.parameters import Parameters
from undry.golang.sprig import normalize
from undry.golang.template import StringMap
from undry.model.objects import LAST_APPLIED, Object
from undry.model.problems import Code
from undry.model.resources.cluster import IN_CLUSTER_NAME, IN_CLUSTER_SERVER, SECRET_TYPE_LABEL, Cluster

HOW_TO_NAME_CLUSTERS = "pass their Secrets with --clusters FILE, or list them under `clusters` in undry.yaml"
_IS_CLUSTER = {SECRET_TYPE_LABEL: "cluster"}


class ClusterSettings(ValuedSettings, frozen=True):
    selector: Object = {}
    flat_list: bool = False


def generate(call: Call) -> list[Parameters]:
    settings = call.read(ClusterSettings)
    selector = call.label_selector(settings.selector, (*call.path, "selector"))
    known = registered_clusters(call)
    if not known and not call.run.context.services.options.clusters:
        if not selector.empty:
            raise call.error("no clusters are known, so the selector can match none", hint=HOW_TO_NAME_CLUSTERS)
        call.run.warn(
            "no clusters are known, so this yields only in-cluster",
            call.path,
            HOW_TO_NAME_CLUSTERS,
            code=Code.NO_CLUSTERS,
        )
    chosen = _matching(call, known, settings.selector)
    results = [_parameters(call, cluster) for cluster in chosen]
    if selector.empty and all(cluster.server != IN_CLUSTER_SERVER for cluster in chosen):
        results.append(call.parameters(_identity(Cluster(name=IN_CLUSTER_NAME, server=IN_CLUSTER_SERVER))))
    results = [call.with_values(parameters, settings.values) for parameters in results]
    if settings.flat_list:
        return [
            call.parameters({"clusters": [one.tree for one in results]}, {"clusters": [one.stock for one in results]})
        ]
    return results


def registered_clusters(call: Call) -> list[Cluster]:
    """Those that have a Secret, or stand for one. An entry that only describes the local cluster does not."""
    return [
        cluster
        for cluster in call.run.context.catalog.clusters
        if cluster.labels or cluster.annotations or not _is_plain_local(cluster)
    ]


def _is_plain_local(cluster: Cluster) -> bool:
    return cluster.name in ("", IN_CLUSTER_NAME) and cluster.server in ("", IN_CLUSTER_SERVER)


def _matching(call: Call, clusters: list[Cluster], written: Any) -> list[Cluster]:
    """By name, where Argo CD's order is random. Of several with one name, it keeps the last."""
    forced = {**written, "matchLabels": (written.get("matchLabels") or {}) | _IS_CLUSTER}
    selector = call.label_selector(forced, (*call.path, "selector"))
    by_name = {cluster.name: cluster for cluster in clusters if selector.matches(cluster.labels | _IS_CLUSTER)}
    return [by_name[name] for name in sorted(by_name)]


def _identity(cluster: Cluster) -> Object:
    name = cluster.name
    return {"name": name, "nameNormalized": normalize(name), "server": cluster.server, "project": cluster.project}


def _parameters(call: Call, cluster: Cluster) -> Parameters:
    metadata = {"labels": StringMap(cluster.labels | _IS_CLUSTER)}
    # kubectl's copy repeats the Secret's credentials.
    if annotations := {key: value for key, value in cluster.annotations.items() if key != LAST_APPLIED}:
        metadata["annotations"] = StringMap(annotations)
    return call.parameters({**_identity(cluster), "metadata": metadata})
