"""PersistentVolumes and their claims."""

from undry.check.apiserver.checks import (
    all_of,
    each,
    even_if_empty,
    one_of,
    required,
    struct,
    text_that,
)
from undry.check.apiserver.core.scheduling import NODE_SELECTOR
from undry.check.apiserver.field import Field, Refusals
from undry.check.apiserver.formats import CSI_DRIVER_NAME, DNS_LABEL, NO_BACKSTEPS, SUBDOMAIN
from undry.check.apiserver.labels import SELECTOR
from undry.model.kubernetes.volumes import volume_sources

_HOST_PATH_TYPES = ("DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket", "CharDevice", "BlockDevice")


def _positive_size(size: Field) -> Refusals:
    if size.quantity is not None and size.quantity <= 0:
        yield size.refuse("must be more than zero")


def _single_pod_access_stands_alone(modes: Field) -> Refusals:
    if "ReadWriteOncePod" in modes.texts and len(set(modes.texts)) > 1:
        yield modes.refuse("cannot combine ReadWriteOncePod with another mode")


def _core_source_is_a_claim(source: Field) -> Refusals:
    if not source["apiGroup"] and source["kind"].text not in ("", "PersistentVolumeClaim"):
        yield source["kind"].refuse("must be PersistentVolumeClaim when there is no apiGroup")


def _data_sources_agree(spec: Field) -> Refusals:
    source, reference = spec["dataSource"], spec["dataSourceRef"]
    differs = any(source[key].text != reference[key].text for key in ("apiGroup", "kind", "name"))
    if source.is_set and reference.is_set and differs:
        yield source.refuse("must match dataSourceRef")


def _data_source_is_valid(spec: Field) -> Refusals:
    """The server drops a lone dataSource of any other kind, without a word."""
    source = spec["dataSource"]
    kind = source["apiGroup"].text, source["kind"].text
    is_known = kind in (("", "PersistentVolumeClaim"), ("snapshot.storage.k8s.io", "VolumeSnapshot"))
    if source.is_set and (is_known or spec["dataSourceRef"].is_set):
        yield from _DATA_SOURCE(source)


def _one_volume_source(spec: Field) -> Refusals:
    sources = volume_sources(spec.value)
    if not sources:
        yield spec.refuse("needs a source, such as csi, nfs or local")
    elif len(sources) > 1:
        yield spec[sources[1]].refuse(f"cannot be set together with {sources[0]}")


def _local_volume_names_its_node(spec: Field) -> Refusals:
    if spec["local"].is_set and not spec["nodeAffinity"].is_set:
        yield spec["nodeAffinity"].refuse("is required for a local volume")


def _root_is_not_recycled(spec: Field) -> Refusals:
    if spec["hostPath"]["path"].text == "/" and spec["persistentVolumeReclaimPolicy"].text == "Recycle":
        yield spec["persistentVolumeReclaimPolicy"].refuse("cannot be Recycle for the node's root folder")


def _storage_alone(capacity: Field) -> Refusals:
    yield from (
        size.refuse("is not allowed: a volume has only storage") for key, size in capacity.entries() if key != "storage"
    )


HOST_PATH = struct({"path": required(NO_BACKSTEPS), "type": one_of(*_HOST_PATH_TYPES)})
NFS = struct({"server": required(), "path": required(text_that(lambda it: it[0] == "/", "must be an absolute path"))})

_SHARED = {
    "accessModes": required(
        each(one_of("ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod")),
        _single_pod_access_stands_alone,
    ),
    "storageClassName": SUBDOMAIN,
    "volumeAttributesClassName": SUBDOMAIN,
    "volumeMode": even_if_empty(one_of("Block", "Filesystem")),
}
_SIZE = struct({"storage": required(_positive_size)})
_DATA_SOURCE = struct({"name": required(), "kind": required(), "apiGroup": SUBDOMAIN}, _core_source_is_a_claim)
CLAIM_SPEC = struct(
    {
        **_SHARED,
        "selector": SELECTOR,
        "resources": required(struct({"requests": required(_SIZE)})),
        "dataSourceRef": _DATA_SOURCE,
    },
    _data_source_is_valid,
    _data_sources_agree,
)
PERSISTENT_VOLUME_CLAIM = struct({"spec": required(CLAIM_SPEC)})

_SECRET_REF = struct({"name": required(SUBDOMAIN), "namespace": required(DNS_LABEL)})
_CSI_SECRETS = (
    "controllerPublishSecretRef",
    "controllerExpandSecretRef",
    "nodePublishSecretRef",
    "nodeExpandSecretRef",
)
_VOLUME_SPEC = struct(
    {
        **_SHARED,
        "capacity": required(all_of(_SIZE, _storage_alone)),
        "persistentVolumeReclaimPolicy": one_of("Delete", "Recycle", "Retain"),
        "nodeAffinity": struct({"required": required(NODE_SELECTOR)}),
        "hostPath": HOST_PATH,
        "nfs": NFS,
        "local": struct({"path": required(NO_BACKSTEPS)}),
        "csi": struct(
            {
                "driver": required(CSI_DRIVER_NAME),
                "volumeHandle": required(),
                **dict.fromkeys(_CSI_SECRETS, _SECRET_REF),
            }
        ),
    },
    _one_volume_source,
    _local_volume_names_its_node,
    _root_is_not_recycled,
)
PERSISTENT_VOLUME = struct({"spec": required(_VOLUME_SPEC)})
