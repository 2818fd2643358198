"""The `check` section of `undry.yaml`."""

from typing import Literal

from undry.model.config.base import Section


class Exemption(Section, frozen=True):
    """Switches off the findings that match every glob given."""

    rule: str
    app: str = "*"
    group: str = "*"
    kind: str = "*"
    namespace: str = "*"
    name: str = "*"
    message: str = "*"
    reason: str = ""


class CheckConfig(Section, frozen=True):
    """Paths start at the repository's root. No key names a program: those come from the caller."""

    # YAML reads a bare `off` as false. `true` keeps the rule's own severity.
    rules: dict[str, Literal["error", "warning", "off"] | bool] = {}
    ignore: tuple[Exemption, ...] = ()
    schemas: tuple[str, ...] = ()
    conftest: tuple[str, ...] = ()
    kyverno: tuple[str, ...] = ()
