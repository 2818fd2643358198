"""Names, labels, annotations and the rest of an object's metadata (apimachinery's pkg/api/validation)."""

from undry.check.apiserver.checks import (
    REQUIRED,
    all_of,
    by_version,
    each,
    required,
    struct,
    text_that,
)
from undry.check.apiserver.field import Check, Field, Refusals
from undry.check.apiserver.formats import (
    CSI_DRIVER_NAME,
    DNS_1035_LABEL,
    DNS_LABEL,
    PATH_SEGMENT,
    QUALIFIED_NAME,
    SUBDOMAIN,
    is_dns_label,
    is_subdomain,
)
from undry.golang.selectors import is_label_key, is_label_value
from undry.model.objects import group_kind

ANNOTATION_BYTES = 256 * 1024

_BAD_KEY = "is not a valid key: an optional domain and slash, then at most 63 letters, digits and inner -_."
_TEMPLATES = (("spec", "template"), ("spec", "jobTemplate", "spec", "template"))
_STANDARD_FINALIZERS = ("kubernetes", "orphan", "foregroundDeletion")
# Those that share the core group's validation of metadata. They include all that have pod templates.
_ORIGINAL_GROUPS = ("", "apps", "autoscaling", "batch", "networking.k8s.io", "policy", "rbac.authorization.k8s.io")
# These allow nearly any name, or have rules of their own.
_FREE_GROUPS = ("apiregistration.k8s.io", "certificates.k8s.io", "rbac.authorization.k8s.io")
_FREE_KINDS = ("Event", "IPAddress", "PodDisruptionBudget")
# The server cuts a generated name's prefix to 58 characters, and adds five.
_LONGEST_PREFIX = 58


def _at_most(length: int) -> Check:
    return text_that(lambda name: len(name) <= length, f"must have at most {length} characters")


_WORDS = text_that(
    lambda name: len(name) > 253 or is_subdomain(name), "must be lower-case letters, digits, and inner dashes and dots"
)
_WORD = text_that(
    lambda name: len(name) > 63 or is_dns_label(name), "must be lower-case letters, digits and inner dashes"
)
_ANY_NAME = all_of(_at_most(253), _WORDS)
_NAMES: dict[tuple[str, str], Check] = {
    ("", "Namespace"): all_of(_at_most(63), _WORD),
    ("", "Service"): by_version(36, before=DNS_1035_LABEL, since=DNS_LABEL),
    ("apps", "StatefulSet"): all_of(_at_most(63), _WORD),
    ("storage.k8s.io", "CSIDriver"): CSI_DRIVER_NAME,
    ("batch", "CronJob"): all_of(_at_most(52), _WORDS),
}


def object_metadata(obj: Field) -> Refusals:
    yield from _name(obj)
    yield from _METADATA(obj["metadata"])
    if group_kind(obj.value)[0] in _ORIGINAL_GROUPS:
        yield from _finalizers_have_a_domain(obj["metadata"]["finalizers"])
        for steps in _TEMPLATES:
            template = obj
            for step in steps:
                template = template[step]
            yield from LABELS_AND_ANNOTATIONS(template["metadata"])


def annotation_bytes(annotations: Field) -> int:
    return sum(len((key + value.text).encode(errors="replace")) for key, value in annotations.entries())


def _name(obj: Field) -> Refusals:
    group, kind = group_kind(obj.value)
    name, prefix = obj["metadata"]["name"], obj["metadata"]["generateName"]
    check = PATH_SEGMENT if group in _FREE_GROUPS or kind in _FREE_KINDS else _NAMES.get((group, kind), _ANY_NAME)
    if name:
        yield from check(name)
    elif not prefix:
        yield name.refuse(REQUIRED)
    if prefix.text and check is not PATH_SEGMENT:
        start = prefix.text[:_LONGEST_PREFIX]
        yield from (SUBDOMAIN if kind == "CronJob" else check)(prefix.holding(start + "x"))


def _labels(labels: Field) -> Refusals:
    for key, value in labels.entries():
        if not is_label_key(key):
            yield value.refuse(_BAD_KEY)
        if not is_label_value(value.text):
            yield value.refuse("the value must be at most 63 letters, digits and inner -_.")


def _annotations(annotations: Field) -> Refusals:
    yield from (value.refuse(_BAD_KEY) for key, value in annotations.entries() if not is_label_key(key.lower()))
    if annotation_bytes(annotations) > ANNOTATION_BYTES:
        yield annotations.refuse(f"must total at most {ANNOTATION_BYTES} bytes")


def _finalizers_have_a_domain(finalizers: Field) -> Refusals:
    for finalizer in finalizers:
        if is_label_key(finalizer.text) and "/" not in finalizer.text and finalizer.text not in _STANDARD_FINALIZERS:
            yield finalizer.refuse("needs a domain and slash before its name")


def _one_way_to_delete(finalizers: Field) -> Refusals:
    if {"orphan", "foregroundDeletion"} <= set(finalizers.texts):
        yield finalizers.refuse("cannot have both orphan and foregroundDeletion")


def _one_controller(owners: Field) -> Refusals:
    if len({owner["uid"].text for owner in owners if owner["controller"].value is True}) > 1:
        yield owners.refuse("may name only one controller")


_OWNER = struct({key: required() for key in ("apiVersion", "kind", "name", "uid")})
LABELS_AND_ANNOTATIONS = struct({"labels": _labels, "annotations": _annotations})
_METADATA = struct(
    {
        "namespace": DNS_LABEL,
        "labels": _labels,
        "annotations": _annotations,
        "finalizers": all_of(each(QUALIFIED_NAME), _one_way_to_delete),
        "ownerReferences": all_of(each(_OWNER), _one_controller),
    }
)
