"""The edits that the API server refuses to make to an object that exists (the Validate…Update functions)."""

import base64
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from undry.model.kubernetes.defaults import without_defaults
from undry.model.kubernetes.volumes import volume_sources
from undry.model.objects import Object, dig, group_kind, strings_at, text_at


class RefusedEdit(NamedTuple):
    path: tuple[str, ...]
    reason: str = "is immutable"
    # Where the answer depends on the cluster: when the edit is accepted after all.
    unless: str = ""

    def __str__(self) -> str:
        return f"{'.'.join(self.path)} {self.reason}"


Edits = Iterator[RefusedEdit]
_Rule = Callable[[Object, Object], Iterable[RefusedEdit]]

_SAME_AS_LIVE = "that is the value which the cluster filled in"
_SUSPENDED_JOBS_MAY_CHANGE = ("nodeSelector", "affinity", "tolerations", "schedulingGates")
_PODS_MAY_CHANGE = ("activeDeadlineSeconds", "tolerations", "schedulingGates", "terminationGracePeriodSeconds")


def refused_edits(old: Object, new: Object, *, is_replaced: bool = False) -> list[RefusedEdit]:
    """`old` is the manifest that made the live object. `is_replaced` says that `new` is put in its place whole."""
    kind = group_kind(new)
    if old == new or not (rules := _RULES.get(kind)):
        return []
    before, after = (without_defaults(side, kind[1]) for side in (old, new))
    edits = [edit for rule in rules for edit in rule(before, after)]
    return edits or (list(_generated_fields(after)) if is_replaced else [])


def _fixed(*fields: str) -> _Rule:
    paths = [tuple(field.split(".")) for field in fields]
    return lambda old, new: (RefusedEdit(path) for path in paths if dig(old, *path) != dig(new, *path))


def _filled_in(old: Object, new: Object, field: str) -> Edits:
    """For a field of the spec that the cluster sets if the manifest does not."""
    before, after = dig(old, "spec", field), dig(new, "spec", field)
    if before != after:
        yield RefusedEdit(("spec", field), unless=_SAME_AS_LIVE if before is None else "")


def _service(old: Object, new: Object) -> Edits:
    types = {text_at(side, "spec", "type") for side in (old, new)}
    # The server keeps what it allocated when a manifest stops naming it.
    address = dig(new, "spec", "clusterIP")
    if address and "ExternalName" not in types:
        for edit in _filled_in(old, new, "clusterIP"):
            yield edit._replace(unless="") if address == "None" else edit
    if types == {"LoadBalancer"}:
        yield from _filled_in(old, new, "loadBalancerClass")
        if dig(new, "spec", "healthCheckNodePort") and dig(old, "spec", "externalTrafficPolicy") == "Local":
            yield from _filled_in(old, new, "healthCheckNodePort")


def _claim(old: Object, new: Object) -> Edits:
    yield from _filled_in(old, new, "storageClassName")
    yield from _filled_in(old, new, "volumeName")
    # The server copies each of these to the other, which also restores one that is removed.
    sources = [dig(side, "spec", "dataSourceRef") or dig(side, "spec", "dataSource") for side in (old, new)]
    if sources[1] and sources[0] != sources[1]:
        yield RefusedEdit(("spec", "dataSourceRef" if dig(new, "spec", "dataSourceRef") else "dataSource"))
    size = ("spec", "resources", "requests", "storage")
    before, after = dig(old, *size), dig(new, *size)
    if isinstance(before, Fraction) and isinstance(after, Fraction) and after < before:
        yield RefusedEdit(size, "cannot shrink")


def _volume(old: Object, new: Object) -> Edits:
    for source in sorted({*volume_sources(old.get("spec")), *volume_sources(new.get("spec"))}):
        before, after = dig(old, "spec", source), dig(new, "spec", source)
        if dig(before, "controllerExpandSecretRef") is None:
            after = _without(after, "controllerExpandSecretRef")
        if before != after:
            yield RefusedEdit(("spec", source))
    if dig(old, "spec", "nodeAffinity"):
        yield from _fixed("spec.nodeAffinity")(old, new)


def _frozen_data(old: Object, new: Object) -> Edits:
    if old.get("immutable") is not True:
        return
    if new.get("immutable") is not True:
        yield RefusedEdit(("immutable",))
    if new.get("kind") == "ConfigMap":
        yield from _fixed("data", "binaryData")(old, new)
    elif _secret_data(old) != _secret_data(new):
        yield RefusedEdit(("stringData" if old.get("data") == new.get("data") else "data",))


def _secret_data(secret: Object) -> dict[str, str]:
    plain = strings_at(secret, "stringData").items()
    encoded = {key: text.replace("\n", "") for key, text in strings_at(secret, "data").items()}
    return encoded | {key: base64.b64encode(text.encode(errors="replace")).decode() for key, text in plain}


def _job(old: Object, new: Object) -> Edits:
    edits = list(_JOB_FIELDS(old, new))
    templates = [dig(side, "spec", "template") for side in (old, new)]
    if dig(old, "spec", "suspend") is True:
        templates = [_without(dig(template, "spec"), *_SUSPENDED_JOBS_MAY_CHANGE) for template in templates]
    if templates[0] != templates[1]:
        edits.append(RefusedEdit(("spec", "template")))
    before, after = _completions(old), _completions(new)
    is_elastic = dig(new, "spec", "completionMode") == "Indexed" and after == (dig(new, "spec", "parallelism") or 1)
    if before != after and not is_elastic and any(dig(side, "spec", "completions") is not None for side in (old, new)):
        edits.append(RefusedEdit(("spec", "completions")))
    expires = dig(old, "spec", "ttlSecondsAfterFinished") is not None
    yield from (edit._replace(unless="the finished Job has expired by then") if expires else edit for edit in edits)


def _completions(job: Object) -> Any:
    given = dig(job, "spec", "completions")
    return 1 if given is None and dig(job, "spec", "parallelism") is None else given


def _pod(old: Object, new: Object) -> Edits:
    before, after = (_without(side.get("spec"), *_PODS_MAY_CHANGE) for side in (old, new))
    if not isinstance(before, dict) or not isinstance(after, dict):
        return
    for field in sorted(before.keys() | after.keys()):
        values = [side.get(field) for side in (before, after)]
        if field in ("containers", "initContainers"):
            values = [[_without(it, "image") for it in side] if isinstance(side, list) else side for side in values]
        if values[0] != values[1]:
            # Admission fills in several fields of a Pod, such as its account.
            yield RefusedEdit(("spec", field), unless=_SAME_AS_LIVE if values[0] is None else "")


def _quota_scopes(old: Object, new: Object) -> Edits:
    before, after = (set(map(str, _items(dig(side, "spec", "scopes")))) for side in (old, new))
    if before != after:
        yield RefusedEdit(("spec", "scopes"))


def _stored_version_stays(old: Object, new: Object) -> Edits:
    kept = [text_at(version, "name") for version in _items(dig(new, "spec", "versions"))]
    for version in _items(dig(old, "spec", "versions")):
        if dig(version, "storage") is True and (name := text_at(version, "name")) not in kept:
            yield RefusedEdit(("spec", "versions"), f"must keep {name}, in which its objects are stored")


def _generated_fields(new: Object) -> Edits:
    """What the cluster has added, and a replacement would take away."""
    reason = "was set by the cluster, and Replace=true would remove it"
    if new.get("kind") == "Job" and not dig(new, "spec", "manualSelector"):
        expires = dig(new, "spec", "ttlSecondsAfterFinished") is not None
        yield RefusedEdit(("spec", "selector"), reason, "the finished Job has expired by then" if expires else "")
    if new.get("kind") == "PersistentVolumeClaim" and not dig(new, "spec", "volumeName"):
        yield RefusedEdit(("spec", "volumeName"), reason, "the claim is not bound yet")


def _without(value: Any, *keys: str) -> Any:
    return {key: item for key, item in value.items() if key not in keys} if isinstance(value, dict) else value


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


_JOB_FIELDS = _fixed(
    *("spec.selector", "spec.completionMode", "spec.podFailurePolicy", "spec.successPolicy"),
    *("spec.backoffLimitPerIndex", "spec.managedBy"),
)
_SELECTOR = _fixed("spec.selector")
_RULES: dict[tuple[str, str], tuple[_Rule, ...]] = {
    ("", "ConfigMap"): (_frozen_data,),
    ("", "PersistentVolume"): (_fixed("spec.volumeMode"), _volume),
    ("", "PersistentVolumeClaim"): (
        _fixed("spec.accessModes", "spec.volumeMode", "spec.selector", "spec.resources.limits"),
        _claim,
    ),
    ("", "Pod"): (_pod,),
    ("", "ResourceQuota"): (_quota_scopes,),
    ("", "Secret"): (_fixed("type"), _frozen_data),
    ("", "Service"): (_service,),
    ("apiextensions.k8s.io", "CustomResourceDefinition"): (
        _fixed("spec.scope", "spec.names.kind"),
        _stored_version_stays,
    ),
    ("apps", "DaemonSet"): (_SELECTOR,),
    ("apps", "Deployment"): (_SELECTOR,),
    ("apps", "ReplicaSet"): (_SELECTOR,),
    ("apps", "StatefulSet"): (
        _SELECTOR,
        _fixed("spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"),
    ),
    ("batch", "Job"): (_job,),
    ("networking.k8s.io", "IngressClass"): (_fixed("spec.controller"),),
    ("node.k8s.io", "RuntimeClass"): (_fixed("handler"),),
    ("rbac.authorization.k8s.io", "ClusterRoleBinding"): (_fixed("roleRef"),),
    ("rbac.authorization.k8s.io", "RoleBinding"): (_fixed("roleRef"),),
    ("scheduling.k8s.io", "PriorityClass"): (_fixed("value", "preemptionPolicy"),),
    ("storage.k8s.io", "CSIDriver"): (_fixed("spec.attachRequired", "spec.volumeLifecycleModes"),),
    ("storage.k8s.io", "StorageClass"): (_fixed("provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"),),
}
