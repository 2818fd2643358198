"""The families of rules. Each is a module with `RULES` and `check(context)`; adding one takes a line in `_NAMES`."""

from importlib import import_module

from undry.check.findings import RENDER_FAILED, Rule

# The schemas come first, since later families leave out what they have said.
_NAMES = (
    "schemas",
    "validation",
    "updates",
    "applying",
    "namespaces",
    "repeated_keys",
    "applications",
    "projects",
    "conflicts",
    "hydration",
    "variation",
    "values",
    "pinning",
    "policies",
    "server",
)
FAMILIES = [import_module(f"{__name__}.{name}") for name in _NAMES]
# These run programs or ask a server.
COSTLY = [FAMILIES[_NAMES.index(name)] for name in ("variation", "values", "policies", "server")]
RULES: dict[str, Rule] = {RENDER_FAILED.name: RENDER_FAILED} | {
    rule.name: rule for family in FAMILIES for rule in family.RULES
}
