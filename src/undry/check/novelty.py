"""Telling the findings that a change adds from those that its base has too."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from undry.check.checked_app import Entry
from undry.check.findings import Finding
from undry.model.fields import format_path
from undry.model.objects import text_at
from undry.model.secrets import split_hashed_name
from undry.model.typed import FieldPath

# Positions in a file or a list, which an edit above them shifts.
_POSITION = re.compile(r"(?<=\.yaml):\d+|(?<=\.yml):\d+|(?<=\.json):\d+|(?<=\bitem) \d+")


class Sorted(NamedTuple):
    added: list[Finding]
    # Counts by rule.
    old: Counter[str]
    fixed: Counter[str]


def identity_of(finding: Finding, message: str, entry: Entry | None, path: FieldPath) -> Hashable:
    """Equal for one finding in two revisions. `message` is as the rule wrote it, before any masking."""
    if entry is None:
        return finding.rule, finding.severity, finding.app, _POSITION.sub("", message)
    hashed = split_hashed_name(entry.id.name) if entry.id.kind in ("ConfigMap", "Secret") else None
    subject = entry.id._replace(name=hashed[0]) if hashed else entry.id
    text = _POSITION.sub("", message.removeprefix(format_path(path)))
    return finding.rule, finding.severity, finding.app, subject, _by_name(entry.value, path), text


def sort_findings(head: Mapping[Finding, Hashable], base: Mapping[Finding, Hashable]) -> Sorted:
    """Of several that are alike, as many are old as the base has."""
    left, added, old = Counter(base.values()), [], Counter[str]()
    words = {(identity, finding.message) for finding, identity in base.items()}
    for finding in sorted(head, key=lambda it: (head[it], it.message) not in words):
        if left[head[finding]]:
            left[head[finding]] -= 1
            old[finding.rule] += 1
        else:
            added.append(finding)
    return Sorted(added, old, Counter(finding.rule for finding in base) - old)


def _by_name(value: Any, path: FieldPath) -> tuple[str, ...]:
    """The path with the name of each list item, where it has one, in place of its position."""
    steps = []
    for step in path:
        try:
            value = value[step]
        except (LookupError, TypeError):
            value = None
        steps.append(step if isinstance(step, str) else text_at(value, "name"))
    return tuple(steps)
