"""HorizontalPodAutoscalers, in v1 and v2."""

from undry.check.apiserver.checks import (
    POSITIVE,
    all_of,
    between,
    by_version,
    each,
    even_if_empty,
    one_of,
    required,
    struct,
)
from undry.check.apiserver.core.resources import RESOURCE_NAME
from undry.check.apiserver.field import Check, Field, Refusals
from undry.check.apiserver.formats import DNS_LABEL, PATH_SEGMENT

_SOURCES = {
    "Resource": "resource",
    "ContainerResource": "containerResource",
    "Pods": "pods",
    "Object": "object",
    "External": "external",
}


def _max_is_not_below_min(spec: Field) -> Refusals:
    if 0 < spec["maxReplicas"].number < spec["minReplicas"].number:
        yield spec["maxReplicas"].refuse("must be at least minReplicas")


def _source_fits_the_type(metric: Field) -> Refusals:
    if wanted := _SOURCES.get(metric["type"].text):
        if not metric[wanted].is_set:
            yield metric[wanted].refuse(f"is required with the type {metric['type'].text}")
        for other in metric.set_among(_SOURCES.values()):
            if other != wanted:
                yield metric[other].refuse(f"must not be set with the type {metric['type'].text}")


def _positive_amount(amount: Field) -> Refusals:
    if amount.quantity is not None and amount.quantity <= 0:
        yield amount.refuse("must be more than zero")


def _target(*keys: str, both: bool = False) -> Check:
    """It needs one of `keys`, whatever its type says."""

    def has_an_amount(target: Field) -> Refusals:
        given = target.set_among(keys)
        if not given or (len(given) > 1 and not both):
            yield target.refuse(f"needs {'either ' * (len(keys) > 1)}{' or '.join(keys)}")

    fields = {
        "type": required(one_of("Utilization", "Value", "AverageValue")),
        "value": _positive_amount,
        "averageValue": _positive_amount,
        "averageUtilization": POSITIVE,
    }
    return required(struct(fields, has_an_amount))


def _names_its_group(reference: Field) -> Refusals:
    version = reference["apiVersion"]
    if version.text.count("/") > 1:
        yield version.refuse("must be a group and a version, such as apps/v1")
    elif not version.text.rpartition("/")[0] and reference["kind"].text != "ReplicationController":
        yield version.refuse("must name the API group, as in apps/v1")


_REFERENCE = {"kind": required(PATH_SEGMENT), "name": required(PATH_SEGMENT)}
_NAMED = required(struct({"name": required(PATH_SEGMENT)}))
_USAGE = _target("averageUtilization", "averageValue")
_METRIC = struct(
    {
        "type": required(one_of(*_SOURCES)),
        "resource": struct({"name": required(), "target": _USAGE}),
        "containerResource": struct(
            {"name": required(RESOURCE_NAME), "container": required(DNS_LABEL), "target": _USAGE}
        ),
        "pods": struct({"metric": _NAMED, "target": _target("averageValue")}),
        "object": struct(
            {
                "metric": _NAMED,
                "describedObject": required(struct(_REFERENCE)),
                "target": _target("value", "averageValue", both=True),
            }
        ),
        "external": struct({"metric": _NAMED, "target": _target("value", "averageValue")}),
    },
    _source_fits_the_type,
)
_POLICY = {
    "type": required(one_of("Pods", "Percent")),
    "value": required(POSITIVE),
    "periodSeconds": required(between(1, 1800)),
}


def _some_policy(policies: Field) -> Refusals:
    if policies.value == []:
        yield policies.refuse("must not be empty", "leave it out to get the default")


_SCALING = struct(
    {
        "stabilizationWindowSeconds": between(0, 3600),
        "selectPolicy": even_if_empty(one_of("Max", "Min", "Disabled")),
        "policies": all_of(each(struct(_POLICY)), _some_policy),
    },
)
_SPEC = {
    "scaleTargetRef": required(struct(_REFERENCE, by_version(34, since=_names_its_group))),
    # Zero needs a feature gate that is off until then.
    "minReplicas": by_version(37, before=POSITIVE, since=between(0)),
    "maxReplicas": required(POSITIVE),
    "targetCPUUtilizationPercentage": POSITIVE,
    "metrics": each(_METRIC),
    "behavior": struct({"scaleUp": _SCALING, "scaleDown": _SCALING}),
}
HORIZONTAL_POD_AUTOSCALER = struct({"spec": required(struct(_SPEC, _max_is_not_below_min))})
