"""One container, as far as it can be judged without its pod."""

from undry.check.apiserver.checks import (
    all_of,
    between,
    by_version,
    each,
    even_if_empty,
    forbidden,
    one_of,
    required,
    struct,
    unique,
)
from undry.check.apiserver.core.environment import ENV, ENV_FROM
from undry.check.apiserver.core.probes import LIFECYCLE, LIVENESS_PROBE, READINESS_PROBE
from undry.check.apiserver.core.resources import RESOURCES
from undry.check.apiserver.core.security import CONTAINER_SECURITY
from undry.check.apiserver.field import Check, Field, Refusals
from undry.check.apiserver.formats import DNS_LABEL, NO_BACKSTEPS, PORT_NAME, RELATIVE_PATH


def _one_sub_path(mount: Field) -> Refusals:
    if mount["subPath"] and mount["subPathExpr"]:
        yield mount["subPathExpr"].refuse("cannot be set together with subPath")


def _recursive_read_only_fits(mount: Field) -> Refusals:
    recursive = mount["recursiveReadOnly"]
    is_plain = mount["readOnly"] and mount["mountPropagation"].text in ("", "None")
    if recursive.text in ("Enabled", "IfPossible") and not is_plain:
        yield recursive.refuse("needs readOnly, and no mountPropagation")


def _bidirectional_mounts_are_privileged(container: Field) -> Refusals:
    for mount in container["volumeMounts"]:
        if mount["mountPropagation"].text == "Bidirectional" and not container["securityContext"]["privileged"]:
            yield mount["mountPropagation"].refuse("can be Bidirectional only in a privileged container")


def _devices_are_not_mounted(container: Field) -> Refusals:
    for device in container["volumeDevices"]:
        for own, other in (("name", "name"), ("devicePath", "mountPath")):
            if any(mount[other].text == device[own].text for mount in container["volumeMounts"]):
                yield device[own].refuse("is also in volumeMounts")


def _only_sidecars_have_probes(container: Field) -> Refusals:
    if container["restartPolicy"].text != "Always":
        for key in container.set_among(("lifecycle", "livenessProbe", "readinessProbe", "startupProbe")):
            yield container[key].refuse("must not be set in an init container without restartPolicy: Always")


_PORT = struct({"name": PORT_NAME, "hostPort": between(1, 65535, or_zero=True)})
_MOUNT = struct(
    {
        "name": required(),
        "mountPath": required(),
        "subPath": RELATIVE_PATH,
        "subPathExpr": RELATIVE_PATH,
        "mountPropagation": even_if_empty(one_of("None", "HostToContainer", "Bidirectional")),
        "recursiveReadOnly": even_if_empty(one_of("Disabled", "Enabled", "IfPossible")),
    },
    _one_sub_path,
    _recursive_read_only_fits,
)
_DEVICE = struct({"name": required(), "devicePath": required(NO_BACKSTEPS)})
_RESIZE_POLICY = struct(
    {
        "resourceName": required(one_of("cpu", "memory")),
        "restartPolicy": required(one_of("NotRequired", "RestartContainer")),
    }
)
_FIELDS: dict[str, Check] = {
    "name": required(DNS_LABEL),
    "image": required(),
    "terminationMessagePolicy": one_of("File", "FallbackToLogsOnError"),
    "ports": all_of(each(_PORT), unique("name")),
    "env": ENV,
    "envFrom": ENV_FROM,
    "resources": RESOURCES,
    "resizePolicy": all_of(each(_RESIZE_POLICY), unique("resourceName")),
    "volumeMounts": all_of(each(_MOUNT), unique("mountPath")),
    "volumeDevices": all_of(each(_DEVICE), unique("name"), unique("devicePath")),
    "securityContext": CONTAINER_SECURITY,
    "lifecycle": LIFECYCLE,
    "livenessProbe": LIVENESS_PROBE,
    "startupProbe": LIVENESS_PROBE,
    "readinessProbe": READINESS_PROBE,
}
_RULES = (_bidirectional_mounts_are_privileged, _devices_are_not_mounted)


def _restart_policy(before: Check) -> dict[str, Check]:
    return {"restartPolicy": even_if_empty(by_version(35, before=before, since=one_of("Always", "Never", "OnFailure")))}


CONTAINER = struct(_FIELDS | _restart_policy(forbidden("outside an init container")), *_RULES)
INIT_CONTAINER = struct(_FIELDS | _restart_policy(one_of("Always")), *_RULES, _only_sidecars_have_probes)
