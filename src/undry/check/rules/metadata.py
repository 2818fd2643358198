"""Names, labels and annotations. The API server checks them in code, so no schema covers them."""

import re
from collections.abc import Iterator

from undry.check.checked_app import Entry
from undry.check.context import CheckContext
from undry.check.findings import Rule
from undry.golang.selectors import is_label_key, is_label_value
from undry.model.fields import format_path
from undry.model.objects import Object, dig, strings_at
from undry.model.resources.kinds import BUILT_IN_GROUPS
from undry.model.typed import FieldPath

INVALID_METADATA = Rule("invalid-metadata", "error", "Kubernetes rejects this name, label or annotation.")
RULES = (INVALID_METADATA,)

_WORD = re.compile(r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?")
_ANNOTATION_BYTES = 256 * 1024
_TEMPLATES = (("spec", "template"), ("spec", "jobTemplate", "spec", "template"))
_SINGLE_WORD_NAMES = {("", "Namespace"), ("", "Service"), ("apps", "StatefulSet")}
_LONGEST_NAMES = {("batch", "CronJob"): 52} | dict.fromkeys(_SINGLE_WORD_NAMES, 63)
# These allow nearly any name, or have rules of their own.
_FREE_GROUPS = ("apiregistration.k8s.io", "certificates.k8s.io", "rbac.authorization.k8s.io")
_FREE_KINDS = ("CSIDriver", "Event", "IPAddress", "PodDisruptionBudget")


def check(context: CheckContext) -> None:
    for checked in context.checked_apps:
        for entry in checked.entries:
            for path, complaint in _complaints(entry):
                context.add(INVALID_METADATA, checked, f"{format_path(path)}: {complaint}", entry, path)


def _complaints(entry: Entry) -> Iterator[tuple[FieldPath, str]]:
    if complaint := _name_complaint(entry):
        yield ("metadata", "name"), complaint
    namespace = entry.id.namespace
    if namespace and not (len(namespace) <= 63 and _WORD.fullmatch(namespace)):
        yield ("metadata", "namespace"), "must be at most 63 lower-case letters, digits and inner dashes"
    for place in ((), *(_TEMPLATES if entry.id.group in BUILT_IN_GROUPS else ())):
        if isinstance(metadata := dig(entry.value, *place, "metadata"), dict):
            yield from (((*place, "metadata", *path), text) for path, text in _map_complaints(metadata))


def _name_complaint(entry: Entry) -> str:
    group, kind, _, name = entry.id
    if not name:
        is_given = any(dig(entry.value, "metadata", key) for key in ("name", "generateName"))
        return "" if is_given else "is required"
    if group in _FREE_GROUPS or kind in _FREE_KINDS:
        return "must not contain / or %" if "/" in name or "%" in name else ""
    if len(name) > (longest := _LONGEST_NAMES.get((group, kind), 253)):
        return f"must have at most {longest} characters"
    if (group, kind) in _SINGLE_WORD_NAMES:
        return "" if _WORD.fullmatch(name) else "must be lower-case letters, digits and inner dashes"
    is_subdomain = all(map(_WORD.fullmatch, name.split(".")))
    return "" if is_subdomain else "must be lower-case letters, digits, and inner dashes and dots"


def _map_complaints(metadata: Object) -> Iterator[tuple[FieldPath, str]]:
    bad_key = "is not a valid key: an optional domain and slash, then at most 63 letters, digits and inner -_."
    for key, value in strings_at(metadata, "labels").items():
        if not is_label_key(key):
            yield ("labels", key), bad_key
        if not is_label_value(value):
            yield ("labels", key), "the value must be at most 63 letters, digits and inner -_."
    annotations = strings_at(metadata, "annotations")
    yield from ((("annotations", key), bad_key) for key in annotations if not is_label_key(key.lower()))
    if sum(len((key + value).encode(errors="replace")) for key, value in annotations.items()) > _ANNOTATION_BYTES:
        yield ("annotations",), f"must total at most {_ANNOTATION_BYTES} bytes"
