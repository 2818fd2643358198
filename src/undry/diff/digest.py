"""The hash that stands for an app's output in reports."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from undry.diff.masking.inline import passwords_in, scrub_inline
from undry.model.objects import Object, identify
from undry.model.secrets import Masker, conceal

_TRACKING_ANNOTATION = "argocd.argoproj.io/tracking-id"


def digest_objects(objects: Iterable[Object], masker: Masker | None = None) -> str:
    """Hash an app's output with Secret values blanked.

    The order of objects does not count, nor does what hydration changes, so a hydrated manifest has the
    hash of the render that it came from.
    """
    entries = []
    objects = list(objects)
    passwords = Masker()
    for obj in objects:
        passwords.add(passwords_in(obj))
    for obj in conceal(objects, masker):
        obj = scrub_inline(obj, passwords)
        text = json.dumps(_whole_numbers(_as_hydrated(obj)), sort_keys=True, separators=(",", ":"))
        found = identify(obj)
        # The sort is stable: among duplicates the last one wins, so their order does count.
        entries.append(([str(found.group), str(found.kind), str(found.namespace), str(found.name)], text))
    entries.sort(key=lambda entry: (entry[0], "" if entry[0][-1] else entry[1]))
    return "sha256:" + hashlib.sha256("\n".join(text for _, text in entries).encode()).hexdigest()


def _as_hydrated(obj: Object) -> Object:
    metadata = obj.get("metadata")
    if not isinstance(metadata, dict):
        return obj
    metadata = dict(metadata)
    if isinstance(metadata.get("annotations"), dict):
        metadata["annotations"] = {k: v for k, v in metadata["annotations"].items() if k != _TRACKING_ANNOTATION}
    kept = {key: value for key, value in metadata.items() if value or key not in ("annotations", "labels")}
    return {**obj, "metadata": kept}


def _whole_numbers(value: Any) -> Any:
    """Go writes 1.0 as 1."""
    if isinstance(value, dict):
        return {key: _whole_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_whole_numbers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
