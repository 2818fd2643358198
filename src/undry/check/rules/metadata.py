"""Names, labels and annotations. The API server checks them in code, so no schema covers them."""

from undry.check.apiserver.field import Field, Target
from undry.check.apiserver.metadata import object_metadata
from undry.check.context import CheckContext
from undry.check.findings import Rule
from undry.model.fields import format_path
from undry.model.objects import with_metadata

INVALID_METADATA = Rule("invalid-metadata", "error", "Kubernetes rejects this name, label or annotation.")
RULES = (INVALID_METADATA,)


def check(context: CheckContext) -> None:
    for obj in context.objects:
        placed = with_metadata(obj.entry.value, namespace=obj.entry.id.namespace or None)
        for path, message, hint, _ in object_metadata(Field(placed, Target(obj.minor))):
            if not obj.breaks_schema_at(path):
                context.add_on(INVALID_METADATA, obj, f"{format_path(path)}: {message}", path, hint)
