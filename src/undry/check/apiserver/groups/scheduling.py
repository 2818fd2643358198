"""PriorityClasses."""

from undry.check.apiserver.checks import even_if_empty, one_of, struct
from undry.check.apiserver.field import Field, Refusals

_SYSTEM_CLASSES = ("system-cluster-critical", "system-node-critical")
_HIGHEST = 1_000_000_000


def _system_priorities_are_reserved(priority: Field) -> Refusals:
    name = priority["metadata"]["name"]
    if name.text in _SYSTEM_CLASSES:
        return
    if name.text.startswith("system-"):
        yield name.refuse("must not start with system-")
    if priority["value"].number > _HIGHEST:
        yield priority["value"].refuse(f"must be at most {_HIGHEST}")


PRIORITY_CLASS = struct(
    {"preemptionPolicy": even_if_empty(one_of("PreemptLowerPriority", "Never"))}, _system_priorities_are_reserved
)
