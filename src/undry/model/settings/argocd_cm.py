"""The settings of one Argo CD installation that change what is rendered (util/settings/settings.go)."""

import json
from collections.abc import Iterable, Iterator

import msgspec

from undry.golang.glob import GlobError, gobwas_match
from undry.golang.yaml.reader import YamlError, load
from undry.model.objects import Object, Resource, dig
from undry.model.problems import InputError, Origin, Problem, did_you_mean
from undry.model.resources.plugin import PLUGIN_KIND, Plugin, parse_plugin
from undry.model.settings import argocd_chart
from undry.model.settings.build_options import EXEC_SWITCHES, split_build_options
from undry.model.settings.ignore_differences import CUSTOMIZATIONS, IGNORE_PREFIX, IgnoreRule, rules_of_settings
from undry.model.settings.repo_server import DEFAULT_LAYER_TYPES, LAYER_TYPES_KEY, PARAMETERS_MAP, repo_server_settings

TRACKING_METHODS = ("annotation", "label", "annotation+label")


class ResourceFilter(msgspec.Struct, frozen=True, rename="camel"):
    """One entry of `resource.exclusions` or `resource.inclusions`. An empty list matches everything."""

    api_groups: tuple[str, ...] | None = None
    kinds: tuple[str, ...] | None = None
    clusters: tuple[str, ...] | None = None

    def covers(self, server: str) -> bool:
        return not self.clusters or any(_glob_match(pattern, server) for pattern in self.clusters)

    def matches(self, group: str, kind: str, server: str) -> bool:
        return (
            (not self.kinds or "*" in self.kinds or kind in self.kinds)
            and (not self.api_groups or any(_glob_match(pattern, group) for pattern in self.api_groups))
            and self.covers(server)
        )


def _glob_match(pattern: str, text: str) -> bool:
    try:
        return gobwas_match(pattern, text)
    except GlobError:
        return False


# util/settings/resources_filter.go
_ALWAYS_EXCLUDED = (
    ResourceFilter(api_groups=("events.k8s.io", "metrics.k8s.io")),
    ResourceFilter(api_groups=("",), kinds=("Event",)),
    ResourceFilter(api_groups=("coordination.k8s.io",), kinds=("Lease",)),
)


class Settings(msgspec.Struct, frozen=True):
    """The defaults are those of an empty argocd-cm. An empty template means Argo CD's own."""

    kustomize_build_options: tuple[str, ...] = ()
    dropped_build_options: tuple[str, ...] = ()
    # The names that `source.kustomize.version` may use. Their paths are in Argo CD's image, so we never use them.
    kustomize_versions: tuple[str, ...] = ()
    value_file_schemes: tuple[str, ...] = ("https", "http")
    # Empty means the default of that version of Argo CD.
    tracking_method: str = ""
    instance_label_key: str = "app.kubernetes.io/instance"
    installation_id: str = ""
    # Any of "Helm", "Kustomize" and "Jsonnet".
    disabled_types: tuple[str, ...] = ()
    resource_exclusions: tuple[ResourceFilter, ...] = ()
    resource_inclusions: tuple[ResourceFilter, ...] = ()
    commit_message_template: str = ""
    readme_template: str = ""
    commit_author_name: str = ""
    commit_author_email: str = ""
    # The YAML text of `globalProjects`.
    global_projects: str = ""
    in_cluster_enabled: bool = True
    # Annotations of Secrets whose values are to be masked like their data.
    sensitive_annotations: tuple[str, ...] = ()
    ignore_differences: tuple[IgnoreRule, ...] = ()
    oci_layer_types: tuple[str, ...] = DEFAULT_LAYER_TYPES
    # In the order in which Argo CD tries them.
    plugins: tuple[Plugin, ...] = ()

    def excludes(self, group: str, kind: str, server: str) -> bool:
        """Whether Argo CD leaves such a resource out of every app on that cluster."""
        if any(rule.matches(group, kind, server) for rule in _ALWAYS_EXCLUDED + self.resource_exclusions):
            return True
        if any(rule.matches(group, kind, server) for rule in self.resource_inclusions):
            return False
        return any(rule.covers(server) for rule in self.resource_inclusions)


_TEXT_FIELDS = {
    "application.resourceTrackingMethod": "tracking_method",
    "application.instanceLabelKey": "instance_label_key",
    "installationID": "installation_id",
    "sourceHydrator.commitMessageTemplate": "commit_message_template",
    "sourceHydrator.readmeMessageTemplate": "readme_template",
    "globalProjects": "global_projects",
    "commit.author.name": "commit_author_name",
    "commit.author.email": "commit_author_email",
}
_LIST_FIELDS = {
    "helm.valuesFileSchemes": "value_file_schemes",
    "resource.sensitive.mask.annotations": "sensitive_annotations",
    LAYER_TYPES_KEY: "oci_layer_types",
}
_FILTER_FIELDS = {"resource.exclusions": "resource_exclusions", "resource.inclusions": "resource_inclusions"}
_TYPE_SWITCHES = {"helm.enable": "Helm", "kustomize.enable": "Kustomize", "jsonnet.enable": "Jsonnet"}
_OPERATOR_FIELDS = {
    "kustomizeBuildOptions": "kustomize.buildOptions",
    "resourceTrackingMethod": "application.resourceTrackingMethod",
    "applicationInstanceLabelKey": "application.instanceLabelKey",
    "installationID": "installationID",
    "resourceExclusions": "resource.exclusions",
    "resourceInclusions": "resource.inclusions",
}
_BUILD_OPTIONS = "kustomize.buildOptions"
_IN_CLUSTER = "cluster.inClusterEnabled"
_KEYS = {*_TEXT_FIELDS, *_LIST_FIELDS, *_FILTER_FIELDS, *_TYPE_SWITCHES, _BUILD_OPTIONS, _IN_CLUSTER, CUSTOMIZATIONS}
_VERSION_PREFIXES = ("kustomize.path.", "kustomize.version.")

_Entries = dict[str, tuple[str, Origin]]


def holds_settings(obj: Object) -> bool:
    """Whether `read_settings` has a use for this object or values file."""
    kind = obj.get("kind")
    if kind is None:
        return argocd_chart.chart_values(obj) is not None
    if kind == "ConfigMap":
        return dig(obj, "metadata", "name") == "argocd-cm" or any(_plugin_texts(obj)) or bool(_parameters(obj))
    if kind == "Application":
        return any(_argocd_sources(obj))
    return kind == PLUGIN_KIND or (kind == "ArgoCD" and str(obj.get("apiVersion")).startswith("argoproj.io/"))


def read_settings(resources: Iterable[Resource], *, allow_exec: bool) -> tuple[Settings, list[Problem]]:
    """Combine all that the resources say into settings and warnings.

    A resource with no `kind` counts as values of the Argo CD chart. Key by key, argocd-cm beats an ArgoCD
    resource, which beats inline values and then values files; among equals the last wins,
    with a warning if they disagree.
    """
    problems: list[Problem] = []
    layers: list[tuple[int, Object, Origin]] = []
    plugins: dict[str, Plugin] = {}
    for resource in resources:
        try:
            layers += [(rank, data, resource.origin) for rank, data in _config_maps(resource.value)]
            plugins |= {plugin.name: plugin for plugin in _plugins(resource)}
        except InputError as error:
            problems.append(error.problem)
        except YamlError as error:
            problems.append(Problem(f"cannot read Argo CD's settings here: {error}", resource.origin))
    entries = _combine(layers, problems)
    ordered = tuple(sorted(plugins.values(), key=lambda plugin: f"{plugin.name}.sock"))
    return msgspec.structs.replace(_interpret(entries, allow_exec, problems), plugins=ordered), problems


def _argocd_sources(application: Object) -> Iterator[Object]:
    sources = dig(application, "spec", "sources") or [dig(application, "spec", "source")]
    listed = sources if isinstance(sources, list) else ()
    return (it for it in listed if argocd_chart.is_argocd_chart(it) or argocd_chart.mentions_chart_values(it))


def _chart_values(obj: Object) -> list[Object]:
    documents = [] if "kind" in obj else [obj]
    if obj.get("kind") == "Application":
        documents = [argocd_chart.inline_values(source) for source in _argocd_sources(obj)]
    return [argocd_chart.chart_values(document) or document for document in documents]


def _config_maps(obj: Object) -> Iterator[tuple[int, Object]]:
    """Each argocd-cm that the object stands for, with its rank."""
    for values in _chart_values(obj):
        yield 0, argocd_chart.CHART_DEFAULTS
        yield 2 if "kind" in obj else 1, argocd_chart.config_map_data(values)
    if obj.get("kind") == "ArgoCD" and holds_settings(obj):
        data = {key: dig(obj, "spec", field) for field, key in _OPERATOR_FIELDS.items()}
        versions, extra = dig(obj, "spec", "kustomizeVersions"), dig(obj, "spec", "extraConfig")
        for version in versions if isinstance(versions, list) else ():
            data[f"kustomize.path.{dig(version, 'version')}"] = ""
        data |= repo_server_settings(dig(obj, "spec", "cmdParams"), dig(obj, "spec", "repo", "env"))
        yield 3, data | (extra if isinstance(extra, dict) else {})
    is_argocd_cm = obj.get("kind") == "ConfigMap" and dig(obj, "metadata", "name") == "argocd-cm"
    if is_argocd_cm and isinstance(obj.get("data"), dict):
        yield 4, obj["data"]
    yield 4, _parameters(obj)


def _parameters(obj: Object) -> Object:
    return repo_server_settings(obj.get("data")) if dig(obj, "metadata", "name") == PARAMETERS_MAP else {}


def _plugin_texts(config_map: Object) -> Iterator[str]:
    data = config_map.get("data")
    texts = data.values() if isinstance(data, dict) else ()
    return (text for text in texts if isinstance(text, str) and PLUGIN_KIND in text and "generate" in text)


def _plugins(resource: Resource) -> Iterator[Plugin]:
    obj = resource.value
    for values in _chart_values(obj):
        for name, spec in argocd_chart.plugin_specs(values):
            yield parse_plugin(name, spec, resource.origin)
    documents = map(load, _plugin_texts(obj)) if obj.get("kind") == "ConfigMap" else [obj]
    for document in documents:
        if dig(document, "kind") == PLUGIN_KIND:
            yield parse_plugin(dig(document, "metadata", "name"), dig(document, "spec"), resource.origin)


def _combine(layers: list[tuple[int, Object, Origin]], problems: list[Problem]) -> _Entries:
    entries: _Entries = {}
    ranks: dict[str, int] = {}
    for rank, data, origin in sorted(layers, key=lambda layer: layer[0]):
        for key, value in data.items():
            if value is None or not (
                key in _KEYS or key.startswith((*_VERSION_PREFIXES, IGNORE_PREFIX, f"{_BUILD_OPTIONS}."))
            ):
                continue
            text = value if isinstance(value, str) else json.dumps(value)
            if ranks.get(key) == rank and entries[key][0] != text:
                hint = "if these are two installations, list them under `instances` in undry.yaml"
                problems.append(Problem(f"{key} is also set in {entries[key][1]}; using this one", origin, hint))
            entries[key], ranks[key] = (text, origin), rank
    return entries


def _interpret(entries: _Entries, allow_exec: bool, problems: list[Problem]) -> Settings:
    fields: Object = {"disabled_types": (), "kustomize_versions": ()}
    for key, (text, origin) in sorted(entries.items()):
        if key in _TEXT_FIELDS and text:
            fields[_TEXT_FIELDS[key]] = text
        elif key in _LIST_FIELDS:
            fields[_LIST_FIELDS[key]] = tuple(filter(None, map(str.strip, text.split(","))))
        elif key in _FILTER_FIELDS:
            try:
                fields[_FILTER_FIELDS[key]] = msgspec.convert(load(text) or (), tuple[ResourceFilter, ...])
            except (YamlError, msgspec.ValidationError) as error:
                problems.append(Problem(f"{key} is not valid, and is ignored: {error}", origin))
        elif key in _TYPE_SWITCHES and text not in ("", "true"):
            fields["disabled_types"] += (_TYPE_SWITCHES[key],)
        elif key == _IN_CLUSTER:
            fields["in_cluster_enabled"] = text != "false"
        elif key == _BUILD_OPTIONS:
            kept, dropped = split_build_options(text, allow_exec=allow_exec)
            fields |= {"kustomize_build_options": kept, "dropped_build_options": dropped}
            problems += [_dropped(option, origin) for option in dropped]
        elif key.startswith(_VERSION_PREFIXES):
            fields["kustomize_versions"] += (key.split(".", 2)[2],)
        elif key.startswith(f"{_BUILD_OPTIONS}."):
            # util/kustomize/kustomize.go builds with the general options, whatever the version.
            problems.append(Problem(f"Argo CD does not apply {key}", origin, f"use {_BUILD_OPTIONS}"))
    fields["ignore_differences"] = rules_of_settings({key: text for key, (text, _) in entries.items()})
    method = fields.get("tracking_method", "annotation")
    if method not in TRACKING_METHODS:
        origin = entries["application.resourceTrackingMethod"][1]
        problems.append(Problem(f"unknown tracking method {method!r}", origin, did_you_mean(method, TRACKING_METHODS)))
        del fields["tracking_method"]
    return Settings(**fields)


def _dropped(option: str, origin: Origin) -> Problem:
    runs_code = option.partition("=")[0] in EXEC_SWITCHES
    hint = (
        "it lets the repository run code; pass --allow-exec to keep it" if runs_code else "it is not on the allowlist"
    )
    return Problem(f"Kustomize build option {option!r} is dropped", origin, hint)
