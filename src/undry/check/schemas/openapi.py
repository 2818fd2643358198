"""A set of OpenAPI definitions, as Kubernetes publishes them, and where it needs correcting."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from undry.check.schemas.schema import Schema
from undry.check.schemas.structure import Dialect, Node

_BUILT_IN_PREFIXES = ("io.k8s.api.", "io.k8s.apiextensions-apiserver.", "io.k8s.kube-aggregator.")
_CORE = "io.k8s.api.core.v1."
_REPLACED: dict[str, Node] = {
    "io.k8s.apimachinery.pkg.api.resource.Quantity": {"type": ["string", "number"], "format": "quantity"},
    "io.k8s.apimachinery.pkg.util.intstr.IntOrString": {"type": ["string", "integer"], "format": "int32"},
    "io.k8s.apimachinery.pkg.runtime.RawExtension": {},
}
# Published as required, though the server fills them in or accepts their zero value.
_OPTIONAL = {
    "io.k8s.api.apps.v1.StatefulSetSpec": "serviceName",
    "io.k8s.api.batch.v1.PodFailurePolicy": "rules",
    "io.k8s.api.batch.v1.PodFailurePolicyOnPodConditionsPattern": "status",
    "io.k8s.api.networking.v1.NetworkPolicySpec": "podSelector",
    "io.k8s.api.rbac.v1.RoleRef": "apiGroup",
    "io.k8s.api.scheduling.v1.PriorityClass": "value",
    "io.k8s.api.storage.v1.CSIDriver": "spec",
    "io.k8s.api.storage.v1.TokenRequest": "audience",
    "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.CustomResourceDefinitionVersion": "served storage",
    _CORE + "HTTPHeader": "value",
    _CORE + "ISCSIPersistentVolumeSource": "lun",
    _CORE + "ISCSIVolumeSource": "lun",
    _CORE + "LimitRangeSpec": "limits",
    _CORE + "PreferredSchedulingTerm": "preference",
    _CORE + "SleepAction": "seconds",
    _CORE + "Sysctl": "value",
}
_PORT: Node = {"minimum": 1, "maximum": 65535}
_PROTOCOL: Node = {"enum": ["", "SCTP", "TCP", "UDP"]}
# Often broken, long stable, and enforced by the server's code rather than its schema. "" gets a default.
_STRICTER: dict[str, dict[str, Node]] = {
    _CORE + "Container": {"imagePullPolicy": {"enum": ["", "Always", "IfNotPresent", "Never"]}},
    _CORE + "ContainerPort": {"containerPort": _PORT, "protocol": _PROTOCOL},
    _CORE + "PodSpec": {"containers": {"minItems": 1}, "restartPolicy": {"enum": ["", "Always", "Never", "OnFailure"]}},
    _CORE + "ServicePort": {"port": _PORT, "protocol": _PROTOCOL},
    _CORE + "ServiceSpec": {"type": {"enum": ["", "ClusterIP", "ExternalName", "LoadBalancer", "NodePort"]}},
    "io.k8s.api.batch.v1.CronJobSpec": {"concurrencyPolicy": {"enum": ["", "Allow", "Forbid", "Replace"]}},
    "io.k8s.api.networking.v1.HTTPIngressPath": {"pathType": {"enum": ["Exact", "ImplementationSpecific", "Prefix"]}},
}


class KindVersion(NamedTuple):
    group: str
    version: str
    kind: str

    def __str__(self) -> str:
        return f"{self.group}/{self.version} {self.kind}".removeprefix("/")


class Definitions:
    def __init__(self, definitions: Mapping[str, Node]) -> None:
        self._definitions = {name: _corrected(name, node) for name, node in definitions.items()}
        self.kinds = {
            KindVersion(entry["group"], entry["version"], entry["kind"]): name
            for name, node in definitions.items()
            if not name.startswith("io.k8s.apimachinery.")
            for entry in node.get("x-kubernetes-group-version-kind") or ()
        }

    def schema(self, kind: KindVersion) -> Schema:
        name = self.kinds[kind]
        dialect = Dialect.BUILT_IN if name.startswith(_BUILT_IN_PREFIXES) else Dialect.CRD
        return Schema(self._definitions[name], dialect, self._definitions)


def without_descriptions(node: Any) -> Any:
    """They are nine tenths of the bytes. A field that is named `description` has a map as its value."""
    if isinstance(node, list):
        return [without_descriptions(item) for item in node]
    if not isinstance(node, dict):
        return node
    return {
        key: without_descriptions(value)
        for key, value in node.items()
        if not (key == "description" and isinstance(value, str))
    }


def _corrected(name: str, node: Node) -> Node:
    if name in _REPLACED:
        return _REPLACED[name]
    if name in _OPTIONAL:
        optional = _OPTIONAL[name].split()
        node = {**node, "required": [field for field in node.get("required", ()) if field not in optional]}
    if name in _STRICTER:
        fields = {key: {**child, **_STRICTER[name].get(key, {})} for key, child in node["properties"].items()}
        node = {**node, "properties": fields}
    return node
