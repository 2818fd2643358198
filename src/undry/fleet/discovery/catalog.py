"""Gathering what an instance knows: settings, clusters, projects and values."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from undry.fleet.discovery.documents import Documents
from undry.fleet.discovery.typos import cluster_doubt, find_typo
from undry.model.argocd_versions import DEFAULT_ARGOCD, nearest_known, rules_of
from undry.model.config.file import CONFIG_FILE, ClusterConfig, Instance
from undry.model.objects import Resource, identify, same_data
from undry.model.problems import Code, InputError, Origin, Problem, UndryError
from undry.model.resources.additions import VALUES_KIND, is_application_values
from undry.model.resources.application import DEFAULT_NAMESPACE, is_application
from undry.model.resources.cluster import (
    IN_CLUSTER_NAME,
    IN_CLUSTER_SERVER,
    Cluster,
    cluster_from_secret,
    is_cluster_secret,
)
from undry.model.settings.argocd_cm import holds_settings, read_settings
from undry.sources.catalog import Catalog
from undry.sources.repo_view import RepoView
from undry.sources.tree import clean


def build_catalog(
    view: RepoView, documents: Documents, instance: Instance, found: Iterable[Resource], given: Sequence[Resource] = ()
) -> tuple[Catalog, list[Problem]]:
    """The catalog and warnings. Of two resources with one name the later wins. `given` are the caller's own."""
    services = view.services
    resources = [*found, *_named_settings(view, documents, instance), *given]
    namespace = instance.namespace or _argocd_namespace(resources)
    holding = [resource for resource in resources if "kind" not in resource.value or holds_settings(resource.value)]
    settings, warnings = read_settings(holding, allow_exec=services.options.allow_exec)
    unique: dict[tuple[str, ...], Resource] = {}
    for resource in resources:
        group, kind, own_namespace, name = identify(resource.value)
        if kind and not is_application(resource.value):
            unique[group, kind, own_namespace or namespace, name] = resource
    ordered = tuple(resource for _, resource in sorted(unique.items()))
    callers = [
        *_callers_clusters(services.options.clusters, documents),
        *(it for it in given if is_cluster_secret(it.value)),
    ]
    clusters = _clusters([it for it in ordered if is_cluster_secret(it.value)], callers, instance, warnings)
    return Catalog(settings, clusters, ordered, namespace), warnings


def renders_the_same(one: Catalog, other: Catalog) -> bool:
    def rendered_against(catalog: Catalog) -> object:
        version = nearest_known(catalog.argocd.version) if catalog.argocd else DEFAULT_ARGOCD
        installed = version.series, rules_of(version), catalog.idle_plugins, catalog.installed_apis
        return catalog.settings, catalog.clusters, catalog.namespace, [it.value for it in catalog.resources], installed

    return rendered_against(one) == rendered_against(other)


def conflicting_values(files: list[Resource], rendered: list[Resource], catalog: Catalog) -> Iterator[Problem]:
    """ApplicationValues of one name that differ. A file may differ from what an app makes of it."""

    def by_name(resources: list[Resource]) -> dict[tuple[str, str], list[Resource]]:
        groups = defaultdict(list)
        for resource in resources:
            if is_application_values(resource.value):
                *_, namespace, name = identify(resource.value)
                groups[namespace or catalog.namespace, name].append(resource)
        return groups

    for name, group in (by_name(files) | by_name(rendered)).items():
        used = catalog.find(VALUES_KIND, *name)
        for other in group:
            if used and not same_data(other.value.get("spec"), used.value.get("spec")):
                message = f"{identify(other.value)} is ignored, as {used.origin} defines it differently"
                yield Problem(message, other.origin, "rename one")


def _named_settings(view: RepoView, documents: Documents, instance: Instance) -> list[Resource]:
    resources = []
    for path in instance.settings:
        if (text := view.tree.read(clean(path))) is None:
            raise InputError(f"the settings file {path!r} does not exist", at=Origin(CONFIG_FILE), hint="correct it")
        resources += documents.of_text(path, text)
    return resources


def _argocd_namespace(resources: Sequence[Resource]) -> str:
    """Where argocd-cm or the ArgoCD resource is, if they agree."""
    names = (identify(resource.value) for resource in resources)
    namespaces = {it.namespace for it in names if it.kind == "ArgoCD" or it.name == "argocd-cm"} - {""}
    return namespaces.pop() if len(namespaces) == 1 else DEFAULT_NAMESPACE


def _callers_clusters(files: Iterable[Path], documents: Documents) -> list[Resource]:
    secrets = []
    for file in files:
        resources = documents.of_file(file)
        for resource in resources:
            if typo := find_typo(resource.value) or (
                not is_cluster_secret(resource.value) and cluster_doubt(resource.value)
            ):
                raise InputError(typo.problem.message, at=resource.origin, hint=typo.problem.hint)
        found = [it for it in resources if is_cluster_secret(it.value)]
        if not found:
            hint = "it needs Secrets labelled argocd.argoproj.io/secret-type: cluster"
            raise InputError(f"{file} holds no cluster Secret", hint=hint)
        secrets += found
    return secrets


def _clusters(
    found: list[Resource], callers: list[Resource], instance: Instance, warnings: list[Problem]
) -> tuple[Cluster, ...]:
    by_secret: dict[str, Cluster] = {}
    for secret in found:
        try:
            by_secret[identify(secret.value).name] = cluster_from_secret(secret, trusted=False)
        except UndryError as error:
            warnings.append(msgspec.structs.replace(error.problem, code=Code.DOUBTFUL_CLUSTER))
    trusted = [
        msgspec.structs.replace(cluster_from_secret(it, trusted=True), given_in=Path(it.origin.file).name)
        for it in callers
    ]
    replaced = {(cluster.name, cluster.server) for cluster in trusted}
    for secret in callers:
        by_secret.pop(identify(secret.value).name, None)
    clusters = trusted + [cluster for cluster in by_secret.values() if (cluster.name, cluster.server) not in replaced]
    for entry in instance.clusters:
        matching = [index for index, cluster in enumerate(clusters) if _describes(entry, cluster)]
        if not matching:
            matching.append(len(clusters))
            server = entry.server or (IN_CLUSTER_SERVER if entry.name == IN_CLUSTER_NAME else "")
            name = entry.name or (IN_CLUSTER_NAME if server == IN_CLUSTER_SERVER else server)
            clusters.append(Cluster(name=name, server=server))
        for index in matching:
            clusters[index] = _extended(clusters[index], entry)
    return tuple(sorted(clusters, key=lambda cluster: (cluster.name, cluster.server)))


def _describes(entry: ClusterConfig, cluster: Cluster) -> bool:
    return entry.name == cluster.name if entry.name else entry.server.rstrip("/") == cluster.server.rstrip("/")


def _extended(cluster: Cluster, entry: ClusterConfig) -> Cluster:
    return msgspec.structs.replace(
        cluster,
        project=cluster.project or entry.project,
        labels=entry.labels | cluster.labels,
        annotations=entry.annotations | cluster.annotations,
        kube_version=entry.kube_version or cluster.kube_version,
        api_versions=cluster.api_versions if entry.api_versions is None else entry.api_versions,
    )
