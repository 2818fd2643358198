"""The volumes of a pod."""

from undry.check.apiserver.checks import (
    all_of,
    at_most_one,
    between,
    each,
    exactly_one,
    not_negative_quantity,
    one_of,
    repeated,
    required,
    struct,
    text_that,
    unique,
)
from undry.check.apiserver.core.environment import RESOURCE_FIELD_REF, VOLUME_FIELD_REF
from undry.check.apiserver.core.storage import CLAIM_SPEC, HOST_PATH, NFS
from undry.check.apiserver.field import Field, Refusals
from undry.check.apiserver.formats import CSI_DRIVER_NAME, DNS_LABEL, SUBDOMAIN
from undry.check.apiserver.metadata import LABELS_AND_ANNOTATIONS

_FILE_PATH = required(
    text_that(
        lambda path: not path.startswith(("/", "..")) and ".." not in path.split("/"),
        "must be a relative path that neither contains nor starts with ..",
    )
)
_PROJECTIONS = ("secret", "configMap", "downwardAPI", "serviceAccountToken", "clusterTrustBundle", "podCertificate")


def _file_mode(mode: Field) -> Refusals:
    if not 0 <= mode.number <= 0o777:
        yield mode.refuse("must be between 0 and 0777 (511)", "an octal mode needs its leading zero, as in 0644")


def _one_source(volume: Field) -> Refusals:
    """A volume without a source is an emptyDir."""
    yield from at_most_one(*(key for key, _ in volume.entries() if key != "name"))(volume)


def _projected_paths_differ(projected: Field) -> Refusals:
    sources = (source[kind] for source in projected["sources"] for kind in ("secret", "configMap", "downwardAPI"))
    return repeated((item["path"] for source in sources for item in source["items"]), "the path of an earlier file")


def _only_labels_and_annotations(metadata: Field) -> Refusals:
    for key, value in metadata.entries():
        if value and key not in ("labels", "annotations"):
            yield value.refuse("must not be set in a claim's template")


_KEYS = each(struct({"key": required(), "path": _FILE_PATH, "mode": _file_mode}))
_POD_FIELDS = each(
    struct(
        {
            "path": _FILE_PATH,
            "mode": _file_mode,
            "fieldRef": VOLUME_FIELD_REF,
            "resourceFieldRef": all_of(RESOURCE_FIELD_REF, struct({"containerName": required()})),
        },
        exactly_one("fieldRef", "resourceFieldRef"),
    )
)
_PROJECTION = struct(
    {
        "secret": struct({"name": required(), "items": _KEYS}),
        "configMap": struct({"name": required(), "items": _KEYS}),
        "downwardAPI": struct({"items": _POD_FIELDS}),
        "serviceAccountToken": struct({"path": _FILE_PATH, "expirationSeconds": between(600, 2**32)}),
    },
    at_most_one(*_PROJECTIONS),
)
_CLAIM_TEMPLATE = struct(
    {"metadata": all_of(LABELS_AND_ANNOTATIONS, _only_labels_and_annotations), "spec": required(CLAIM_SPEC)}
)
_SECRET_REF = struct({"name": required(SUBDOMAIN)})
_VOLUME = struct(
    {
        "name": required(DNS_LABEL),
        "emptyDir": struct({"sizeLimit": not_negative_quantity}),
        "hostPath": HOST_PATH,
        "nfs": NFS,
        "secret": struct({"secretName": required(), "defaultMode": _file_mode, "items": _KEYS}),
        "configMap": struct({"name": required(), "defaultMode": _file_mode, "items": _KEYS}),
        "persistentVolumeClaim": struct({"claimName": required()}),
        "downwardAPI": struct({"defaultMode": _file_mode, "items": _POD_FIELDS}),
        "projected": struct({"defaultMode": _file_mode, "sources": each(_PROJECTION)}, _projected_paths_differ),
        "csi": struct({"driver": required(CSI_DRIVER_NAME), "nodePublishSecretRef": _SECRET_REF}),
        "ephemeral": struct({"volumeClaimTemplate": required(_CLAIM_TEMPLATE)}),
        "image": struct({"pullPolicy": one_of("Always", "IfNotPresent", "Never")}),
    },
    _one_source,
)
VOLUMES = all_of(each(_VOLUME), unique("name"))
