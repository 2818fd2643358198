"""Our CustomResourceDefinition."""

from undry.model.objects import OUR_GROUP, Object
from undry.model.resources.additions import VALUES_KIND


def application_values_crd() -> Object:
    plural = VALUES_KIND.lower()
    values = {
        "description": "Helm values, for the Applications that name this resource in helm.valuesRef.",
        "type": "object",
        "x-kubernetes-preserve-unknown-fields": True,
    }
    schema = {
        "description": "Helm values that Applications share.",
        "type": "object",
        "required": ["spec"],
        "properties": {
            "apiVersion": {"type": "string"},
            "kind": {"type": "string"},
            "metadata": {"type": "object"},
            "spec": {"type": "object", "properties": {"values": values}},
        },
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{OUR_GROUP}"},
        "spec": {
            "group": OUR_GROUP,
            "names": {"kind": VALUES_KIND, "listKind": f"{VALUES_KIND}List", "plural": plural, "singular": plural},
            "scope": "Namespaced",
            "versions": [{"name": "v1alpha1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}],
        },
    }
