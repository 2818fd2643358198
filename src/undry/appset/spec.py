"""The fields of an ApplicationSet that are not a generator's own."""

from typing import Any

from undry.model.objects import Object, dig
from undry.model.resources.source import Fields

EXPRESSIONS_ANNOTATION = "undry.dev/expressions"


class SetSyncPolicy(Fields, frozen=True):
    preserve_resources_on_deletion: bool = False
    applications_sync: str = ""


class SetSpec(Fields, frozen=True):
    generators: tuple[Object, ...] = ()
    go_template: bool = False
    go_template_options: tuple[str, ...] = ()
    template: Object | None = None
    untyped_template: str | None = None
    template_patch: str | None = None
    sync_policy: SetSyncPolicy = SetSyncPolicy()
    # These steer the controller, not what is generated.
    strategy: Any = None
    preserved_fields: Any = None
    ignore_application_differences: Any = None
    apply_nested_selectors: bool = False


def has_expressions(document: Object) -> bool:
    return bool(dig(document, "metadata", "annotations", EXPRESSIONS_ANNOTATION) == "true")


def is_typed(document: Object) -> bool:
    """Whether a set uses our templating, so that Argo CD needs it compiled."""
    return has_expressions(document) or dig(document, "spec", "untypedTemplate") is not None
