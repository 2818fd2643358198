"""What backs a PersistentVolume."""

from typing import Any

_SETTINGS = (
    *("accessModes", "capacity", "claimRef", "mountOptions", "nodeAffinity", "persistentVolumeReclaimPolicy"),
    *("storageClassName", "volumeAttributesClassName", "volumeMode"),
)


def volume_sources(spec: Any) -> list[str]:
    """The keys of a volume's spec that name a source, such as csi. A valid one has exactly one."""
    fields = spec.items() if isinstance(spec, dict) else ()
    return [key for key, value in fields if value is not None and key not in _SETTINGS]
