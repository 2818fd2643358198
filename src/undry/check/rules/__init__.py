"""The families of rules. Each is a module with `RULES` and `check(context)`."""

from undry.check.findings import RENDER_FAILED, Rule
from undry.check.rules import (
    applications,
    conflicts,
    hydration,
    metadata,
    pinning,
    policies,
    projects,
    schemas,
    server,
    variation,
)

FAMILIES = (schemas, metadata, applications, projects, conflicts, hydration, variation, pinning, policies, server)

RULES: dict[str, Rule] = {RENDER_FAILED.name: RENDER_FAILED} | {
    rule.name: rule for family in FAMILIES for rule in family.RULES
}
