"""What a generator yields for one Application."""

from typing import Any, NamedTuple

from undry.golang.template import StringList, StringMap, format_value
from undry.model.objects import Object


class Parameters(NamedTuple):
    """`tree` is what Go templates see. Without `goTemplate`, `flat` is what `{{name}}` sees.

    A typed set without `goTemplate` uses both.
    """

    tree: Object
    flat: Object | None

    @property
    def stock(self) -> Object:
        """The form that Argo CD would hold."""
        return self.tree if self.flat is None else self.flat

    def under(self, outer: "Parameters | None") -> "Parameters":
        """These and an outer generator's, which win."""
        if outer is None:
            return self
        return Parameters(overlay(self.tree, outer.tree), None if self.flat is None else self.flat | outer.stock)


def flatten(value: Object, *, string_maps: bool = True) -> dict[str, str]:
    """Dotted keys and Go's `%v`. Empty maps and lists vanish (github.com/jeremywohl/flatten)."""
    flat: dict[str, str] = {}

    def add(key: str, item: Any) -> None:
        if isinstance(item, dict) and (string_maps or not isinstance(item, StringMap)):
            for name, inner in item.items():
                add(f"{key}.{name}", inner)
        elif isinstance(item, list) and not isinstance(item, StringList):
            for index, inner in enumerate(item):
                add(f"{key}.{index}", inner)
        else:
            flat[key] = stringify(item)

    for key, item in value.items():
        add(key, item)
    return flat


def stringify(value: Any) -> str:
    return value if isinstance(value, str) else format_value(value)


def overlay(base: Object, winner: Object) -> Object:
    """mergo's Merge with override: maps merge, and anything else replaces, even if it is empty."""
    merged = type(base)(base)
    for key, value in winner.items():
        old = merged.get(key)
        merged[key] = overlay(old, value) if isinstance(old, dict) and isinstance(value, dict) else value
    return merged


def crashes_argocd(base: Object, winner: Object) -> str | None:
    """The key at which mergo would put a map of any values over a map of strings, and panic."""
    for key, value in winner.items():
        old = base.get(key)
        if isinstance(old, dict) and isinstance(value, dict) and value:
            if isinstance(old, StringMap) and not isinstance(value, StringMap):
                return key
            if inner := crashes_argocd(old, value):
                return f"{key}.{inner}"
    return None
