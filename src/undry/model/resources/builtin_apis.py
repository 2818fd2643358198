"""The APIs of a Kubernetes cluster with default settings, named as Argo CD names them to Helm.

`python -m tools.kubernetes_apis` writes the table: each `group/version/Kind` with its first and last minor version.
"""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from undry.model.objects import Object, dig, text_at
from undry.model.resources.kinds import BUILT_IN_GROUPS, defined_kind

# Argo CD names only what it can watch, so these never show, whatever is installed.
_UNWATCHABLE_GROUPS = ("metrics.k8s.io", "custom.metrics.k8s.io", "external.metrics.k8s.io")


@cache
def _table() -> dict[str, list[int]]:
    table: dict[str, list[int]] = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    return table


@cache
def newest_minor() -> int:
    return max(last for _, last in _table().values())


@cache
def builtin_apis(minor: int) -> frozenset[str]:
    """Those of Kubernetes 1.`minor`. A version outside the table gets the nearest one's."""
    minor = max(min(minor, newest_minor()), min(first for first, _ in _table().values()))
    return with_group_versions(name for name, (first, last) in _table().items() if first <= minor <= last)


def with_group_versions(kinds: Iterable[str]) -> frozenset[str]:
    return frozenset(name for kind in kinds for name in (kind, kind.rpartition("/")[0]))


def is_add_on(api: str) -> bool:
    """Whether it could be installed on a cluster, so that the version of Kubernetes does not tell."""
    group = api.partition("/")[0]
    return "." in group and group not in BUILT_IN_GROUPS and group not in _UNWATCHABLE_GROUPS


def defined_apis(obj: Object) -> frozenset[str]:
    """What a cluster serves once it has this object, if it is a CustomResourceDefinition."""
    if not (defined := defined_kind(obj)) or not isinstance(versions := dig(obj, "spec", "versions"), list):
        return frozenset()
    served = (text_at(version, "name") for version in versions if dig(version, "served") is True)
    return with_group_versions(f"{defined[0]}/{name}/{defined[1]}" for name in served)
