"""Changed fields that follow from another change, and so tell a reviewer nothing new."""

import re
from collections.abc import Collection, Sequence

from undry.diff.images import is_new_version
from undry.diff.pairing import Pair
from undry.model.fields import ABSENT, FieldChange, FieldPath
from undry.model.objects import text_at
from undry.model.secrets import MASK

# Not the bare `version`, by which service meshes route traffic.
_VERSION_KEYS = frozenset(
    {"helm.sh/chart", "chart", "app.kubernetes.io/version"}
    | {"controller-gen.kubebuilder.io/version", "operator.prometheus.io/version"}
    | {"gateway.networking.k8s.io/bundle-version"}
)
_CHECKSUM_KEY = re.compile(r"checksum|hash|sha256", re.IGNORECASE)
_CHECKSUM = re.compile(rf"[0-9a-f]{{8,128}}|{re.escape(MASK)}")
_SOPS_STAMPS = {("sops", "mac"), ("sops", "lastmodified"), ("sops", "version")}
_WORKLOADS = frozenset({"Deployment", "StatefulSet", "DaemonSet", "Rollout", "DeploymentConfig"})

Renames = Collection[tuple[str, str]]


def renames_in(pairs: Sequence[Pair]) -> Renames:
    """The old and new names of generated ConfigMaps and Secrets."""
    return {
        (text_at(pair.old, "metadata", "name"), text_at(pair.new, "metadata", "name"))
        for pair in pairs
        if pair.is_renamed
    }


def mechanical_fields(pair: Pair, fields: Sequence[FieldChange], renames: Renames) -> dict[FieldPath, str]:
    """The fields to fold, each with its reason."""
    edits = [(path, old, new) for path, old, new in fields if isinstance(old, str) and isinstance(new, str)]
    found = {path: reason for path, old, new in edits if (reason := _reason(path, old, new, renames))}
    if "version" in found.values():
        # Where the image is the whole change, its lines are what a reviewer expects to see.
        found |= {path: "image" for path, old, new in edits if is_new_version(pair, path, old, new)}
    if pair.id.kind == "CustomResourceDefinition":
        found |= {path: "description" for path, _, _ in edits if path[-1] == "description" and "schema" in path}
    for path, old, new in fields:
        if path[-2:] == ("metadata", "creationTimestamp") and all(
            side is None or side is ABSENT for side in (old, new)
        ):
            found[path] = "timestamp"
    return found


def replaces_pods(pair: Pair, path: FieldPath) -> bool:
    return pair.id.kind in _WORKLOADS and path[:2] == ("spec", "template")


def _reason(path: FieldPath, old: str, new: str, renames: Renames) -> str:
    if (old, new) in renames:
        return "suffix"
    if path in _SOPS_STAMPS:
        return "sops"
    # Nothing in a claim template may change, so there even a label matters.
    if path[-3:-1] not in (("metadata", "labels"), ("metadata", "annotations")) or "volumeClaimTemplates" in path:
        return ""
    if path[-1] in _VERSION_KEYS:
        return "version"
    is_checksum = _CHECKSUM_KEY.search(str(path[-1])) and _CHECKSUM.fullmatch(old) and _CHECKSUM.fullmatch(new)
    return "checksum" if is_checksum else ""
