"""Which kinds are cluster-scoped, for use where no cluster can be asked."""

from collections.abc import Iterable, Mapping
from typing import Any

_CLUSTER_SCOPED_BY_GROUP = {
    "": "ComponentStatus Namespace Node PersistentVolume",
    "admissionregistration.k8s.io": "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding "
    "MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding "
    "ValidatingWebhookConfiguration",
    "apiextensions.k8s.io": "CustomResourceDefinition",
    "apiregistration.k8s.io": "APIService",
    "authentication.k8s.io": "SelfSubjectReview TokenReview",
    "authorization.k8s.io": "SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview",
    "certificates.k8s.io": "CertificateSigningRequest ClusterTrustBundle",
    "extensions": "PodSecurityPolicy",
    "flowcontrol.apiserver.k8s.io": "FlowSchema PriorityLevelConfiguration",
    "internal.apiserver.k8s.io": "StorageVersion",
    "networking.k8s.io": "ClusterCIDR IPAddress IngressClass ServiceCIDR",
    "node.k8s.io": "RuntimeClass",
    "policy": "PodSecurityPolicy",
    "rbac.authorization.k8s.io": "ClusterRole ClusterRoleBinding",
    "resource.k8s.io": "DeviceClass DeviceTaintRule ResourceClass ResourcePoolStatusRequest ResourceSlice",
    "scheduling.k8s.io": "PriorityClass",
    "storage.k8s.io": "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass",
    "storagemigration.k8s.io": "StorageVersionMigration",
}
CLUSTER_SCOPED = frozenset((group, kind) for group, kinds in _CLUSTER_SCOPED_BY_GROUP.items() for kind in kinds.split())
BUILT_IN_GROUPS = frozenset(_CLUSTER_SCOPED_BY_GROUP) | {
    "apps",
    "autoscaling",
    "batch",
    "coordination.k8s.io",
    "discovery.k8s.io",
    "events.k8s.io",
}


def defined_kind(obj: Mapping[str, Any]) -> tuple[str, str] | None:
    """The group and kind that a CustomResourceDefinition defines. None for any other object."""
    if obj.get("kind") != "CustomResourceDefinition":
        return None
    if not str(obj.get("apiVersion")).startswith("apiextensions.k8s.io/"):
        return None
    match obj.get("spec"):
        case {"group": str(group), "names": {"kind": str(kind)}}:
            return group, kind
    return None


def is_cluster_scoped(group: str, kind: str, crds: Iterable[Mapping[str, Any]] = ()) -> bool:
    """Whether objects of this kind have no namespace.

    `crds` may hold any objects; those that are not CustomResourceDefinitions are passed over.
    Like Argo CD (controller/state.go), we take an unknown kind to be namespaced.
    """
    if (group, kind) in CLUSTER_SCOPED:
        return True
    if "." not in group:  # No CRD can define such a group.
        return False
    return any(defined_kind(crd) == (group, kind) and crd["spec"].get("scope") == "Cluster" for crd in crds)
