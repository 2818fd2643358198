"""Bring Argo CD's objects and undry's to one form, changing no more than the lab's API forces."""

import json

from tools.lab.base import Json

TRACKING = "argocd.argoproj.io/tracking-id"
INSTANCE_LABEL = "app.kubernetes.io/instance"


def without_tracking(obj: Json) -> Json:
    metadata = obj.get("metadata") or {}
    annotations = {key: value for key, value in (metadata.get("annotations") or {}).items() if key != TRACKING}
    rest = {key: value for key, value in metadata.items() if key != "annotations"}
    return obj | {"metadata": rest | ({"annotations": annotations} if annotations else {})}


def without_instance_label(obj: Json) -> Json:
    """Argo CD 2 tracks with this label, and so hides what the object itself had there."""
    metadata = dict(obj.get("metadata") or {})
    labels = {key: value for key, value in (metadata.pop("labels", None) or {}).items() if key != INSTANCE_LABEL}
    return obj | {"metadata": metadata | ({"labels": labels} if labels else {})}


def comparable(obj: Json) -> str:
    """Text, because Python holds 1, 1.0 and True to be equal."""
    # Tracking overwrites an empty or missing map, so the lab cannot show which it was.
    metadata = {key: value for key, value in (obj.get("metadata") or {}).items() if value or key != "annotations"}
    obj = obj | {"metadata": metadata}
    if (obj.get("apiVersion"), obj.get("kind")) == ("v1", "Secret"):
        # The API folds stringData into data, and masks the values.
        keys = {*(obj.pop("data", None) or ()), *(obj.pop("stringData", None) or ())}
        obj["data"] = sorted(keys)
    return json.dumps(json.loads(json.dumps(obj), parse_int=_number), indent=1, sort_keys=True, ensure_ascii=False)


def _number(digits: str) -> int | float:
    """Go's JSON spells a float below 1e21 without an exponent."""
    return int(digits) if abs(int(digits)) < 2**63 else float(digits)
