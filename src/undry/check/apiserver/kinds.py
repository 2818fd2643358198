"""Which rules judge which kind."""

from undry.check.apiserver.core import configuration, pods, quotas, services
from undry.check.apiserver.core import storage as volumes
from undry.check.apiserver.field import Check, Field, Refusal, Target
from undry.check.apiserver.groups import (
    admissionregistration,
    apiextensions,
    apps,
    autoscaling,
    batch,
    networking,
    policy,
    rbac,
    scheduling,
    storage,
)
from undry.model.objects import Object, text_at

_AUTOSCALERS = {"HorizontalPodAutoscaler": autoscaling.HORIZONTAL_POD_AUTOSCALER}
_CHECKS: dict[str, dict[str, Check]] = {
    "v1": {
        "ConfigMap": configuration.CONFIG_MAP,
        "LimitRange": quotas.LIMIT_RANGE,
        "PersistentVolume": volumes.PERSISTENT_VOLUME,
        "PersistentVolumeClaim": volumes.PERSISTENT_VOLUME_CLAIM,
        "Pod": pods.POD,
        "PodTemplate": pods.POD_TEMPLATE,
        "ResourceQuota": quotas.RESOURCE_QUOTA,
        "Secret": configuration.SECRET,
        "Service": services.SERVICE,
    },
    "admissionregistration.k8s.io/v1": {
        "MutatingWebhookConfiguration": admissionregistration.WEBHOOK_CONFIGURATION,
        "ValidatingWebhookConfiguration": admissionregistration.WEBHOOK_CONFIGURATION,
    },
    "apiextensions.k8s.io/v1": {"CustomResourceDefinition": apiextensions.CUSTOM_RESOURCE_DEFINITION},
    "apps/v1": {
        "DaemonSet": apps.DAEMON_SET,
        "Deployment": apps.DEPLOYMENT,
        "ReplicaSet": apps.REPLICA_SET,
        "StatefulSet": apps.STATEFUL_SET,
    },
    "autoscaling/v1": _AUTOSCALERS,
    "autoscaling/v2": _AUTOSCALERS,
    "batch/v1": {"CronJob": batch.CRON_JOB, "Job": batch.JOB},
    "networking.k8s.io/v1": {
        "Ingress": networking.INGRESS,
        "IngressClass": networking.INGRESS_CLASS,
        "NetworkPolicy": networking.NETWORK_POLICY,
    },
    "policy/v1": {"PodDisruptionBudget": policy.POD_DISRUPTION_BUDGET},
    "rbac.authorization.k8s.io/v1": {
        "ClusterRole": rbac.CLUSTER_ROLE,
        "ClusterRoleBinding": rbac.CLUSTER_ROLE_BINDING,
        "Role": rbac.ROLE,
        "RoleBinding": rbac.ROLE_BINDING,
    },
    "scheduling.k8s.io/v1": {"PriorityClass": scheduling.PRIORITY_CLASS},
    "storage.k8s.io/v1": {"CSIDriver": storage.CSI_DRIVER, "StorageClass": storage.STORAGE_CLASS},
}


def refusals(obj: Object, target: Target) -> list[Refusal]:
    """Why the API server would not create the object, besides its schema and its metadata."""
    check = _CHECKS.get(text_at(obj, "apiVersion"), {}).get(text_at(obj, "kind"))
    return list(dict.fromkeys(check(Field(obj, target)))) if check else []
