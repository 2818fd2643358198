"""Edits that the API server refuses to make to the object that the base revision created."""

from undry.check.apiserver.cel.rules import transition_rules
from undry.check.checked_app import CheckedObject
from undry.check.context import CheckContext
from undry.check.findings import Rule
from undry.check.rules.validation import CEL_RULE, report_rules, schema_with_rules
from undry.model.kubernetes.updates import Fate, is_recreated, judge_update
from undry.model.objects import Object, dig, same_data

IMMUTABLE_FIELD = Rule("immutable-field", "error", "The API server refuses this edit to an object that exists.")
RULES = (IMMUTABLE_FIELD, CEL_RULE)

_RECREATE = "undo it, rename the object, or have it deleted and recreated with the sync options Force=true,Replace=true"
_HINTS = {
    # Recreating these would lose data, so we do not suggest it.
    "PersistentVolumeClaim": "undo it, or move the data to a claim with another name",
    "PersistentVolume": "undo it, or move the data to a volume with another name",
    "CustomResourceDefinition": "undo it, or migrate its objects first",
    "StatefulSet": "undo it, or delete the StatefulSet with `kubectl delete --cascade=orphan` before the sync",
}


def check(context: CheckContext) -> None:
    for obj in context.objects if context.base else ():
        if obj.checked and not obj.is_definition:
            before = context.before(obj.checked)
            if before and before.output.problem:
                context.notes.add(f"{before.app.id} cannot be rendered in the base, so its edits were not checked")
                continue
            is_same_cluster = before and before.cluster_key == obj.cluster
            old = before.by_id.get(obj.entry.id) if before and is_same_cluster else None
            if old is None or not same_data(old.value, obj.entry.value):
                _judge(context, obj, old.value if old else None, obj.checked.app.document)


def _judge(context: CheckContext, obj: CheckedObject, old: Object | None, application: Object) -> None:
    new = obj.entry.value
    if old and (update := judge_update(old, new, application)).fate is Fate.FAILS:
        for edit in update.edits:
            message = f"{'.'.join(edit.path)}: {edit.reason}, so the sync fails"
            hint = _HINTS.get(obj.entry.id.kind, _RECREATE)
            if edit.unless:
                context.add_on(IMMUTABLE_FIELD, obj, f"{message} unless {edit.unless}", edit.path, hint, "warning")
            else:
                context.add_on(IMMUTABLE_FIELD, obj, message, edit.path, hint)
    if obj.fits_schema and (schema := schema_with_rules(context, obj)):
        if old and dig(old, "apiVersion") != dig(new, "apiVersion"):
            context.notes.add(
                f"{obj.entry.id} moves to another version, so its CRD's transition rules were not checked"
            )
            return
        earlier = schema.prepared(old) if old and not is_recreated(old, new, application) else None
        outcome = transition_rules(schema.prepared(new), earlier, schema.structure, server_side=obj.mode.server_side)
        report_rules(context, obj, outcome)
