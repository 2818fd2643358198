"""Fields that an older Argo CD does not have. Its CRD drops them, so they have no effect."""

from typing import Any

from undry.model.argocd_versions import ArgocdVersion, rules_of
from undry.model.fields import format_path
from undry.model.problems import Code
from undry.model.typed import FieldError, FieldPath

# The user chooses the keys below these.
_FREE_FORM = frozenset(["valuesObject", "elements", "values", "parameters", "metadata", "selector", "info"])


def without_later_fields(value: Any, version: ArgocdVersion, path: FieldPath) -> tuple[Any, list[FieldError]]:
    """`value`, which stands at `path`, as that version stores it, and a warning for each field that it loses."""
    later, warnings = rules_of(version).later_fields, []

    def pruned(node: Any, at: FieldPath, parent: object) -> Any:
        if isinstance(node, list):
            return [pruned(item, (*at, index), parent) for index, item in enumerate(node)]
        if not isinstance(node, dict):
            return node
        kept = {}
        for key, item in node.items():
            if f"{parent}.{key}" not in later:
                kept[key] = item if key in _FREE_FORM else pruned(item, (*at, key), key)
            elif item and key != "name":
                message = f"Argo CD {version.series} has no field {format_path((*at, key))}, so it is ignored"
                hint = "remove it, or correct argocdVersion in undry.yaml"
                warnings.append(FieldError(message, (*at, key), hint=hint, code=Code.LATER_FIELD))
        return kept

    return (pruned(value, path, path[-1]) if later else value), warnings
