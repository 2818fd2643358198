"""Finding the schema for a kind on a cluster."""

import re
from collections.abc import Callable
from typing import NamedTuple

from undry.check.schemas import argocd
from undry.check.schemas.builtin import NEWEST, OLDEST, BuiltInSchemas
from undry.check.schemas.openapi import Definitions, KindVersion
from undry.check.schemas.schema import Schema
from undry.check.schemas.structure import Dialect
from undry.check.schemas.supplied import Supplied
from undry.model.argocd_versions import ArgocdVersion
from undry.model.objects import ARGO_GROUP, Resource, dig
from undry.model.problems import InputError, did_you_mean
from undry.model.resources.kinds import BUILT_IN_GROUPS, is_cluster_scoped
from undry.sources.memo import Memo

# Given a cluster, a group and a kind: the CRD that the fleet renders for it.
FindCrd = Callable[[str, str, str], Resource | None]


class NotServed(NamedTuple):
    """We know what the cluster serves in this group, and this is not among it."""

    message: str
    hint: str


def minor_of(kube_version: str) -> int:
    if found := re.match(r"v?1\.(\d+)", kube_version):
        return int(found[1])
    raise InputError(f"{kube_version!r} is not a Kubernetes version", hint="write it as 1.34 or v1.34.1")


class Library:
    def __init__(self, releases: BuiltInSchemas, supplied: Supplied, find_crd: FindCrd) -> None:
        self._releases, self._supplied, self._find_crd = releases, supplied, find_crd
        self._schemas: Memo[Schema | NotServed | None] = Memo()
        self.notes: set[str] = set()

    @property
    def saved_version(self) -> str:
        """The version of the last cluster whose schemas were supplied."""
        return self._supplied.clusters[-1].kube_version if self._supplied.clusters else ""

    def is_cluster_scoped(self, cluster: str, group: str, kind: str) -> bool:
        if crd := self._crd(cluster, group, kind):
            return is_cluster_scoped(group, kind, [crd.value])
        return is_cluster_scoped(group, kind) or (group, kind) in self._supplied.cluster_scoped

    def has_crd(self, cluster: str, group: str, kind: str) -> bool:
        return self._crd(cluster, group, kind) is not None

    def find(
        self, cluster: str, kind: KindVersion, minor: int, argocd_version: ArgocdVersion
    ) -> Schema | NotServed | None:
        """None when nothing is known of the kind."""
        if kind.group in BUILT_IN_GROUPS:
            return self._schemas.get((kind, minor), lambda: self._built_in(kind, minor))
        if crd := self._crd(cluster, kind.group, kind.kind):
            return self._schemas.get((kind, id(crd)), lambda: _from_crd(crd, kind))
        found = self._schemas.get(kind, lambda: self._other(kind))
        if found is None and kind.group == ARGO_GROUP and kind.kind in argocd.KINDS:
            if kind.version != argocd.SERVED:
                return NotServed(f"Argo CD does not serve {kind}", f"it serves {argocd.SERVED}")
            return argocd.argocd_schema(kind.kind, argocd_version)
        return found

    def _crd(self, cluster: str, group: str, kind: str) -> Resource | None:
        """What the fleet renders comes first, since it is what the cluster is about to have."""
        if group in BUILT_IN_GROUPS or "." not in group:
            return None
        return self._find_crd(cluster, group, kind) or self._supplied.crds.get((group, kind))

    def _built_in(self, kind: KindVersion, minor: int) -> Schema | NotServed | None:
        saved = [it.definitions for it in self._supplied.clusters if minor_of(it.kube_version) == minor]
        nearest = minor if saved else min(max(minor, OLDEST), NEWEST)
        if nearest != minor:
            self.notes.add(f"there are no schemas for Kubernetes 1.{minor}, so those of 1.{nearest} were used")
        definitions = saved[-1] if saved else self._releases.release(nearest)
        if kind in definitions.kinds:
            return definitions.schema(kind)
        return _not_served(f"Kubernetes 1.{minor}", kind, definitions) if nearest == minor else None

    def _other(self, kind: KindVersion) -> Schema | NotServed | None:
        for _, definitions in reversed(self._supplied.clusters):
            if kind in definitions.kinds:
                try:
                    return definitions.schema(kind)
                except ValueError as error:
                    raise InputError(f"the saved schema of {kind} is not usable: {error}") from None
        if schema := self._supplied.json_schema(kind):
            return schema
        if "." not in kind.group and kind.group != "extensions":
            hint = did_you_mean(kind.group, BUILT_IN_GROUPS) or "a custom resource's group has a dot in it"
            return NotServed(f"there is no API group {kind.group!r}", hint)
        return None


def _not_served(server: str, kind: KindVersion, definitions: Definitions) -> NotServed:
    elsewhere = sorted(str(known) for known in definitions.kinds if known.kind == kind.kind)
    in_group = (known.kind for known in definitions.kinds if known.group == kind.group)
    hint = f"it has {', '.join(elsewhere)}" if elsewhere else did_you_mean(kind.kind, in_group)
    return NotServed(f"{server} has no {kind}", hint)


def _from_crd(crd: Resource, kind: KindVersion) -> Schema | NotServed | None:
    versions = dig(crd.value, "spec", "versions")
    if crd.value.get("apiVersion") != "apiextensions.k8s.io/v1" or not isinstance(versions, list):
        return None
    served = {str(dig(version, "name")): version for version in versions if dig(version, "served")}
    if kind.version not in served:
        return NotServed(f"its CRD does not serve {kind}", f"it serves {', '.join(served) or 'no version'}")
    root = dig(served[kind.version], "schema", "openAPIV3Schema")
    if not isinstance(root, dict):
        return None
    has_status = dig(served[kind.version], "subresources", "status") is not None
    try:
        return Schema(root, Dialect.CRD, {}, drops_status=has_status)
    except ValueError as error:
        return NotServed(f"the CRD of {kind} has a malformed schema: {error}", f"it comes from {crd.origin}")
