"""What becomes of an Application on its way into the cluster."""

from collections.abc import Iterator
from typing import Any

from undry.golang.selectors import is_label_key, is_label_value
from undry.model.objects import Object, dig, strings_at
from undry.model.typed import FieldError

_ANNOTATION_BYTES = 256 * 1024


def metadata_faults(document: Object) -> Iterator[FieldError]:
    """Why the API server would refuse to create it."""
    metadata, hint = document["metadata"], "pipe the parameter through `normalize` or `slugify`"
    name = metadata["name"]
    if len(name) > 253 or not is_label_key(f"{name}/a"):
        yield FieldError(f"{name!r} is not a valid name", ("metadata", "name"), hint=hint)
    for key, value in strings_at(metadata, "labels").items():
        if not is_label_key(key) or not is_label_value(value):
            advice = (
                "a label takes at most 63 letters, digits and inner '-', '_' or '.'; use `slugify`, or an annotation"
            )
            yield FieldError(f"the label {key}: {value!r} is not valid", ("metadata", "labels"), hint=advice)
    annotations = strings_at(metadata, "annotations")
    for key in annotations:
        if not is_label_key(key.lower()):
            yield FieldError(f"the annotation key {key!r} is not valid", ("metadata", "annotations"), hint=hint)
    if sum(len(f"{key}{value}".encode(errors="replace")) for key, value in annotations.items()) > _ANNOTATION_BYTES:
        yield FieldError("the annotations exceed 256 KiB", ("metadata", "annotations"), hint="shorten them")
    for finalizer in metadata.get("finalizers") or ():
        if not is_label_key(finalizer):
            yield FieldError(f"the finalizer {finalizer!r} is not valid", ("metadata", "finalizers"), hint=hint)


def has_null_values(application: Object) -> bool:
    """Elsewhere in an Application, a null means the same as no entry."""
    spec = application.get("spec")
    sources = dig(spec, "sources")
    sources = [
        *(sources if isinstance(sources, list) else ()),
        dig(spec, "source"),
        dig(spec, "sourceHydrator", "drySource"),
    ]
    return any(values != without_nulls(values) for source in sources if (values := dig(source, "helm", "valuesObject")))


def without_nulls(value: Any) -> Any:
    """What client-side apply makes of an object that it creates. A null in a list stays."""
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value
