"""Edits to an Application that change where or how it deploys."""

import json
from collections.abc import Iterator
from typing import Any

from undry.diff.report import Risk
from undry.diff.risks.removal import has_finalizer
from undry.model.fields import ABSENT, changed_fields, format_path
from undry.model.objects import Object, dig


def edited_application(old: Object, new: Object) -> Iterator[Risk]:
    if moves := spec_edits(old, new, "destination"):
        yield Risk("destination-changed", "high", f"the destination changes: {moves}")
    before, after = (dig(side, "spec", "project") or "default" for side in (old, new))
    if before != after:
        yield Risk("project-changed", "high", f"the project changes: {before} → {after}")
    if edits := spec_edits(old, new, "syncPolicy"):
        yield Risk("sync-policy-changed", "medium", f"the sync policy changes: {edits}")
    if has_finalizer(old) != has_finalizer(new):
        outcome = "now deletes" if has_finalizer(new) else "no longer deletes"
        yield Risk("sync-policy-changed", "medium", f"the finalizer changes: deleting the app {outcome} its resources")


def spec_edits(old: Object, new: Object, field: str) -> str:
    fields = changed_fields(dig(old, "spec", field) or {}, dig(new, "spec", field) or {})
    return ", ".join(f"{format_path(path) or field} {_show(left)} → {_show(right)}" for path, left, right in fields)


def _show(value: Any) -> str:
    if value is ABSENT:
        return "(unset)"
    return str(value) if isinstance(value, str) and value else json.dumps(value, sort_keys=True)
