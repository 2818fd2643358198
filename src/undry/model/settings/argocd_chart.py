"""Where the values of the Argo CD Helm chart keep argocd-cm and plugins."""

import re
from collections.abc import Iterator
from typing import Any

from undry.golang.yaml.reader import load
from undry.model.objects import Object, dig
from undry.model.settings.repo_server import repo_server_settings

CHART_NAME = "argo-cd"
# Unless told otherwise, the chart writes this into argocd-cm.
CHART_DEFAULTS = {"application.instanceLabelKey": "argocd.argoproj.io/instance"}
_CM_KEY = re.compile(r"\bconfigs:\s(?s:.*)\scmp?:\s")


def is_argocd_chart(source: object) -> bool:
    """Whether an Application's source installs the Argo CD chart from a chart repository or a registry."""
    name = dig(source, "chart") or dig(source, "repoURL")
    from_git = not dig(source, "chart") and not str(name).startswith("oci://")
    return isinstance(name, str) and not from_git and name.rstrip("/").rpartition("/")[2] == CHART_NAME


def chart_values(document: Object) -> Object | None:
    """The chart's part of a values file: all of it, or under one key in an umbrella chart's. None if it has none."""
    candidates = (document, *(value for key, value in document.items() if "argo" in key.lower()))
    return next(filter(_has_settings, candidates), None)


def _has_settings(values: object) -> bool:
    if _repo_server(values):
        return True
    old = dig(values, "server", "config")
    return any(isinstance(dig(values, "configs", key), dict) for key in ("cm", "cmp")) or (
        isinstance(old, dict) and "kustomize.buildOptions" in old
    )


def mentions_chart_values(source: object) -> bool:
    """A cheap test of a source's inline values, which most apps fail."""
    inline = dig(source, "helm", "valuesObject") or dig(source, "helm", "values")
    if isinstance(inline, dict):
        return bool(chart_values(inline))
    return "configs:" in str(inline) and bool(_CM_KEY.search(str(inline)))


def inline_values(source: Object) -> Object:
    """The values that an Application's source gives inline, with its parameters on top."""
    values = dig(source, "helm", "valuesObject")
    if not isinstance(values, dict):
        text = dig(source, "helm", "values")
        values = load(text) if isinstance(text, str) else None
    merged: Object = values if isinstance(values, dict) else {}
    parameters = dig(source, "helm", "parameters")
    for parameter in parameters if isinstance(parameters, list) else ():
        nested: Any = dig(parameter, "value")
        for key in reversed(re.split(r"(?<!\\)\.", str(dig(parameter, "name")))):
            nested = {key.replace("\\.", "."): nested}
        merged = merge_values(merged, nested)
    return merged


def merge_values(base: Object, over: Object) -> Object:
    """Helm's rule for several values files: maps merge, and anything else is replaced."""
    merged = dict(base)
    for key, value in over.items():
        old = merged.get(key)
        merged[key] = merge_values(old, value) if isinstance(old, dict) and isinstance(value, dict) else value
    return merged


def config_map_data(values: Object) -> Object:
    """The argocd-cm that these values ask for. `server.config` is where charts before 6.0 kept it."""
    data: Object = {}
    for section in (dig(values, "server", "config"), dig(values, "configs", "cm")):
        if isinstance(section, dict):
            data |= section
    return data | _repo_server(values)


def _repo_server(values: object) -> Object:
    return repo_server_settings(dig(values, "configs", "params"), dig(values, "repoServer", "env"))


def plugin_specs(values: Object) -> Iterator[tuple[str, object]]:
    plugins = dig(values, "configs", "cmp", "plugins")
    if isinstance(plugins, dict):
        yield from plugins.items()
