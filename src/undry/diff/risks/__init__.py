"""What a reviewer should see first. Each module judges one kind of change."""

from collections.abc import Callable, Iterable

from undry.diff.pairing import Pair
from undry.diff.report import Risk
from undry.diff.risks import rbac, rules

# Each is asked about every resource that differs.
RESOURCE_RISKS: tuple[Callable[[Pair], Iterable[Risk]], ...] = (
    rbac.wider_access,
    rules.edited_rules,
)
