"""One form for the spellings that the API server stores alike (pkg/apis/*/v1/defaults.go).

Only what can be immutable is covered: pod templates, claims, volumes and a few fields at the top of a kind.
"""

from typing import Any

from undry.golang.quantity import parse_quantity

_ANY = ""
_PROBE = {
    "initialDelaySeconds": 0,
    "timeoutSeconds": 1,
    "periodSeconds": 10,
    "successThreshold": 1,
    "failureThreshold": 3,
}
_CONTAINER = {
    "terminationMessagePath": "/dev/termination-log",
    "terminationMessagePolicy": "File",
    **dict.fromkeys(("stdin", "stdinOnce", "tty"), False),
}
_FILE_MODE = {"defaultMode": 0o644}
# By the key that holds the map, or the list that it is in.
_DEFAULTS: dict[str, dict[str, Any]] = {
    _ANY: {"readOnly": False},
    "spec": {
        "dnsPolicy": "ClusterFirst",
        "restartPolicy": "Always",
        "schedulerName": "default-scheduler",
        "terminationGracePeriodSeconds": 30,
        "securityContext": {},
        **dict.fromkeys(("hostNetwork", "hostPID", "hostIPC"), False),
        "volumeMode": "Filesystem",
        "podManagementPolicy": "OrderedReady",
        "completionMode": "NonIndexed",
        "attachRequired": True,
        "volumeLifecycleModes": ["Persistent"],
    },
    "containers": _CONTAINER,
    "initContainers": _CONTAINER,
    **dict.fromkeys(("livenessProbe", "readinessProbe", "startupProbe"), _PROBE),
    **dict.fromkeys(("secret", "configMap", "downwardAPI", "projected"), _FILE_MODE),
    "ports": {"protocol": "TCP", "hostPort": 0},
    "httpGet": {"path": "/", "scheme": "HTTP"},
    "fieldRef": {"apiVersion": "v1"},
    "resourceFieldRef": {"divisor": 0},
    "serviceAccountToken": {"expirationSeconds": 3600},
    "volumes": {"emptyDir": {}},
    "onPodConditions": {"status": "True"},
    "roleRef": {"apiGroup": "rbac.authorization.k8s.io"},
    "volumeClaimTemplates": {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "status": {"phase": "Pending"}},
    # The top of an object goes by its kind.
    "Secret": {"type": "Opaque"},
    "StorageClass": {"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"},
    "PriorityClass": {"preemptionPolicy": "PreemptLowerPriority", "value": 0},
}
# Maps whose keys are the user's own, where an empty string is a value.
_STRING_MAPS = ("labels", "annotations", "matchLabels", "nodeSelector", "parameters", "volumeAttributes")
_DATA = ("data", "binaryData", "stringData")
_AMOUNTS = ("limits", "requests", "overhead", "capacity")
# Go tells an empty map from none only behind a pointer, which these are not.
_NO_POINTERS = (*_STRING_MAPS, *_DATA, *_AMOUNTS, "metadata", "resources", "status")


def without_defaults(value: Any, key: str) -> Any:
    """A copy without what the server would fill in, and with quantities as numbers. `key` is what holds the value."""
    if isinstance(value, list):
        return [without_defaults(item, key) for item in value]
    if not isinstance(value, dict):
        return _amount(value) if key in ("sizeLimit", "divisor") else value
    if key in (*_STRING_MAPS, *_DATA):
        return {name: "" if text is None else text for name, text in value.items()}
    if key in _AMOUNTS:
        return {name: _amount(amount) for name, amount in value.items()}
    defaults = _DEFAULTS[_ANY] | _DEFAULTS.get(key, {}) | _dependent_defaults(value, key)
    fields = {name: without_defaults(item, name) for name, item in value.items() if not _is_nothing(item, name, key)}
    if key == "spec" and "serviceAccount" in fields:
        fields.setdefault("serviceAccountName", fields.pop("serviceAccount"))
    return {
        name: item
        for name, item in fields.items()
        if item != defaults.get(name) and not (item == {} and name in _NO_POINTERS)
    }


def _is_nothing(value: Any, name: str, holder: str) -> bool:
    # A claim with an empty class asks for none, where one without gets the cluster's default.
    is_zero_count = value == 0 and holder.endswith("Probe") and name in _PROBE
    return value is None or value == [] or is_zero_count or (value == "" and name != "storageClassName")


def _amount(value: Any) -> Any:
    quantity = parse_quantity(value)
    return value if quantity is None else quantity


def _dependent_defaults(value: dict[str, Any], key: str) -> dict[str, Any]:
    if key not in ("containers", "initContainers"):
        return {}
    name, _, digest = str(value.get("image")).partition("@")
    tag = name.rpartition("/")[2].partition(":")[2]
    return {"imagePullPolicy": "Always" if tag == "latest" or not (tag or digest) else "IfNotPresent"}
