"""Edits that the API server refuses, so that the sync fails or the resource is replaced."""

from collections.abc import Iterator

from undry.diff.pairing import Pair
from undry.diff.report import Risk
from undry.model.kubernetes.immutable import RefusedEdit
from undry.model.kubernetes.updates import Fate, judge_update
from undry.model.objects import Object

_OUTCOMES = {
    Fate.FAILS: "the sync fails until the resource is deleted and recreated",
    Fate.FORCED: "the sync deletes and recreates it (Force=true)",
    Fate.RECONCILED: "the sync deletes and recreates it",
}


def immutable_fields(pair: Pair, application: Object | None) -> Iterator[Risk]:
    """`application` is the app as it will be, or None where that is unknown."""
    if pair.old is None or pair.new is None or pair.is_renamed:
        return
    edits, fate = judge_update(pair.old, pair.new, application)
    alike: dict[tuple[str, str], list[RefusedEdit]] = {}
    for edit in edits:
        alike.setdefault((edit.reason, edit.unless), []).append(edit)
    for (reason, unless), group in alike.items():
        message = f"{', '.join('.'.join(edit.path) for edit in group)} {reason}: {_OUTCOMES[fate]}"
        if unless:
            yield Risk("immutable-field", "medium", f"{message}, unless {unless}", pair.label)
        else:
            yield Risk("immutable-field", "medium" if fate is Fate.RECONCILED else "high", message, pair.label)
