"""The families of rules. Each is a module with `RULES` and `check(context)`."""

from undry.check.findings import RENDER_FAILED, Rule
from undry.check.rules import (
    applications,
    applying,
    conflicts,
    hydration,
    namespaces,
    pinning,
    policies,
    projects,
    repeated_keys,
    schemas,
    server,
    updates,
    validation,
    values,
    variation,
)

# The schemas come first, since later families leave out what they have said.
FAMILIES = (
    *(schemas, validation, updates, applying, namespaces, repeated_keys),
    *(applications, projects, conflicts, hydration, variation, values, pinning, policies, server),
)
# These run programs or ask a server.
COSTLY = (values, variation, values, policies, server)

RULES: dict[str, Rule] = {RENDER_FAILED.name: RENDER_FAILED} | {
    rule.name: rule for family in FAMILIES for rule in family.RULES
}
