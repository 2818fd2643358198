"""Fields that Argo CD leaves out when it compares, from an Application or from argocd-cm."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from undry.golang.yaml.errors import YamlError
from undry.golang.yaml.reader import load
from undry.model.objects import Object, dig

CUSTOMIZATIONS = "resource.customizations"
IGNORE_PREFIX = f"{CUSTOMIZATIONS}.ignoreDifferences."


class IgnoreRule(msgspec.Struct, frozen=True, rename="camel"):
    """`group` and `kind` are globs. An empty name or namespace matches all."""

    group: str = ""
    kind: str = ""
    name: str = ""
    namespace: str = ""
    json_pointers: tuple[str, ...] = ()
    jq_path_expressions: tuple[str, ...] = ()
    managed_fields_managers: tuple[str, ...] = ()


def rules_of_application(application: Object) -> list[IgnoreRule]:
    entries = dig(application, "spec", "ignoreDifferences")
    return [rule for entry in entries for rule in _rule(entry)] if isinstance(entries, list) else []


def rules_of_settings(data: Mapping[str, str]) -> tuple[IgnoreRule, ...]:
    """A key of its own replaces the same kind's entry in `resource.customizations` (util/settings/settings.go)."""
    legacy = _parsed(data.get(CUSTOMIZATIONS))
    texts = {key: dig(entry, "ignoreDifferences") for key, entry in legacy.items()}
    for key, text in data.items():
        if key.startswith(IGNORE_PREFIX):
            name = key.removeprefix(IGNORE_PREFIX)
            texts["*/*" if name == "all" else name.replace("_", "/")] = text
    kinds = ((key.rpartition("/"), _parsed(text)) for key, text in texts.items())
    return tuple(
        rule for (group, _, kind), entry in kinds if entry for rule in _rule(entry | {"group": group, "kind": kind})
    )


def _rule(entry: Any) -> Iterator[IgnoreRule]:
    """Argo CD refuses what is no rule, so that it ignores nothing."""
    if isinstance(entry, dict):
        try:
            yield msgspec.convert({key: value for key, value in entry.items() if value is not None}, IgnoreRule)
        except msgspec.ValidationError:
            return


def _parsed(text: object) -> Object:
    try:
        value = load(text) if isinstance(text, str) else None
    except YamlError:
        return {}
    return value if isinstance(value, dict) else {}
