"""ResourceQuotas and LimitRanges."""

import re
from itertools import combinations

from undry.check.apiserver.checks import (
    all_of,
    each,
    each_key,
    each_value,
    not_negative_quantity,
    one_of,
    required,
    struct,
    text_that,
    unique,
)
from undry.check.apiserver.core.resources import RESOURCE_NAME, is_extended
from undry.check.apiserver.field import Field, Refusals
from undry.check.apiserver.labels import values_fit_the_operator
from undry.golang.selectors import is_label_key

_COUNTED = (
    *("pods", "services", "services.nodeports", "services.loadbalancers", "replicationcontrollers"),
    *("resourcequotas", "secrets", "configmaps", "persistentvolumeclaims"),
)
_COMPUTE = re.compile(r"(?:(?:requests|limits)\.)?(?:cpu|memory)")
_OTHER_AMOUNTS = re.compile(
    r"(?:(?:requests|limits)\.)?ephemeral-storage|requests\.storage|(?:requests\.)?hugepages-.*"
)
_POD_SCOPES = ("Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "CrossNamespacePodAffinity")
_SCOPE = one_of(*_POD_SCOPES, "PriorityClass", "VolumeAttributesClass")
# From the smallest to the largest.
_BOUNDS = ("min", "defaultRequest", "default", "max")


def _is_standard(name: str) -> bool:
    return name in _COUNTED or bool(_COMPUTE.fullmatch(name) or _OTHER_AMOUNTS.fullmatch(name))


def _counts_are_whole(hard: Field) -> Refusals:
    for name, amount in hard.entries():
        is_count = name in _COUNTED or (is_extended(name) and not name.startswith("requests."))
        if is_count and (amount.quantity or 0) % 1:
            yield amount.refuse("must be a whole number")


def _scopes_apply(spec: Field) -> Refusals:
    selected = [requirement["scopeName"] for requirement in spec["scopeSelector"]["matchExpressions"]]
    for scopes in (list(spec["scopes"]), selected):
        for scope in scopes:
            if scope.text.startswith("Not") and any(other.text == scope.text[3:] for other in scopes):
                yield scope.refuse(f"contradicts {scope.text[3:]}")
            for name, _ in spec["hard"].entries() if scope.text in (*_POD_SCOPES, "PriorityClass") else ():
                if (
                    _is_standard(name)
                    and name != "pods"
                    and (scope.text == "BestEffort" or not _COMPUTE.fullmatch(name))
                ):
                    yield scope.refuse(f"does not apply to {name}")


def _plain_scopes_only_exist(requirement: Field) -> Refusals:
    if requirement["scopeName"].text in _POD_SCOPES and requirement["operator"].text != "Exists":
        yield requirement["operator"].refuse("must be Exists for this scope")


def _bounds_are_in_order(limit: Field) -> Refusals:
    for lower, upper in combinations(_BOUNDS, 2):
        for name, amount in limit[lower].entries():
            low, high = amount.quantity, limit[upper][name].quantity
            if low is not None and high is not None and low > high:
                yield amount.refuse(f"is more than {upper}")
    for _, ratio in limit["maxLimitRequestRatio"].entries():
        if ratio.quantity is not None and ratio.quantity < 1:
            yield ratio.refuse("must be at least 1")


def _limit_fits_its_type(limit: Field) -> Refusals:
    kind = limit["type"].text
    for key in ("default", "defaultRequest") if kind == "Pod" else ():
        if limit[key]:
            yield limit[key].refuse("must not be set with the type Pod")
    for key in (*_BOUNDS, "maxLimitRequestRatio") if kind in ("Pod", "Container") else ():
        yield from each_key(RESOURCE_NAME)(limit[key])
    if kind == "PersistentVolumeClaim" and not (limit["min"]["storage"].is_set or limit["max"]["storage"].is_set):
        yield limit.refuse("needs min.storage or max.storage")


_QUOTA_NAME = text_that(
    lambda name: is_label_key(name) and ("/" in name or name == "storage" or _is_standard(name)),
    "must be a standard resource such as requests.cpu, or have a prefix such as count/",
)
_SCOPE_REQUIREMENT = struct(
    {"scopeName": required(_SCOPE), "operator": required(one_of("In", "NotIn", "Exists", "DoesNotExist"))},
    values_fit_the_operator,
    _plain_scopes_only_exist,
)
_QUOTA_SPEC = {
    "hard": all_of(each_key(_QUOTA_NAME), each_value(not_negative_quantity), _counts_are_whole),
    "scopes": each(_SCOPE),
    "scopeSelector": struct({"matchExpressions": each(_SCOPE_REQUIREMENT)}),
}
RESOURCE_QUOTA = struct({"spec": struct(_QUOTA_SPEC, _scopes_apply)})

_LIMIT_TYPE = text_that(
    lambda name: name in ("Pod", "Container", "PersistentVolumeClaim") or ("/" in name and is_label_key(name)),
    "must be Pod, Container or PersistentVolumeClaim",
)
_LIMIT = struct({"type": required(_LIMIT_TYPE)}, _bounds_are_in_order, _limit_fits_its_type)
LIMIT_RANGE = struct({"spec": struct({"limits": all_of(each(_LIMIT), unique("type"))})})
