"""What the API server checks beyond a schema: in its own code, and by the CEL rules of a CRD."""

from undry.check.apiserver.cel.rules import Outcome, count_rules, value_rules
from undry.check.apiserver.field import Field, Refusal, Target
from undry.check.apiserver.kinds import refusals
from undry.check.apiserver.metadata import object_metadata
from undry.check.checked_app import CheckedObject
from undry.check.context import CheckContext
from undry.check.findings import Rule
from undry.check.rules.schemas import kind_of
from undry.check.schemas.schema import Schema
from undry.check.schemas.structure import Fault
from undry.model.fields import format_path
from undry.model.objects import with_metadata
from undry.model.resources.kinds import BUILT_IN_GROUPS

INVALID_METADATA = Rule("invalid-metadata", "error", "Kubernetes rejects this name, label or annotation.")
API_VALIDATION = Rule("api-validation", "error", "The API server refuses a value, or values that do not fit together.")
CEL_RULE = Rule("cel-rule", "error", "The object breaks a CEL rule of its CRD.")
RULES = (INVALID_METADATA, API_VALIDATION, CEL_RULE)


def check(context: CheckContext) -> None:
    for obj in context.objects:
        placed = with_metadata(obj.entry.value, namespace=obj.entry.id.namespace or None)
        for refusal in object_metadata(Field(placed, Target(obj.minor))):
            _report(context, INVALID_METADATA, obj, refusal)
        if obj.entry.id.group in BUILT_IN_GROUPS:
            _built_in(context, obj)
        elif schema := schema_with_rules(context, obj):
            prepared = schema.prepared(obj.entry.value)
            if obj.fits_schema:
                report_rules(context, obj, value_rules(prepared, schema.structure))
            else:
                # Nor does the server evaluate them until the schema is met.
                report_rules(context, obj, Outcome([], count_rules(prepared, schema.structure)))


def schema_with_rules(context: CheckContext, obj: CheckedObject) -> Schema | None:
    if obj.entry.id.group in BUILT_IN_GROUPS or not context.is_on(CEL_RULE):
        return None
    schema = context.library.find(obj.cluster, kind_of(obj), obj.minor, obj.argocd_version)
    return schema if isinstance(schema, Schema) and schema.has_cel_rules else None


def report_rules(context: CheckContext, obj: CheckedObject, outcome: Outcome) -> None:
    if outcome.unchecked:
        context.unchecked_rules[str(kind_of(obj))] += outcome.unchecked
    for refusal in outcome.refusals:
        _report(context, CEL_RULE, obj, refusal)


def _built_in(context: CheckContext, obj: CheckedObject) -> None:
    found = refusals(obj.entry.value, Target(obj.minor)) if context.is_on(API_VALIDATION) else []
    is_incomplete = any(it.is_missing for it in found) or any(it.fault is Fault.MISSING for it in obj.violations)
    if is_incomplete and obj.mode.allows_partial:
        context.notes.add(f"{obj.entry.id} only patches a live object, so its fields were checked one by one")
        found = refusals(obj.entry.value, Target(obj.minor, is_partial=True))
    for refusal in found:
        _report(context, API_VALIDATION, obj, refusal)


def _report(context: CheckContext, rule: Rule, obj: CheckedObject, refusal: Refusal) -> None:
    if not obj.breaks_schema_at(refusal.path):
        message = f"{format_path(refusal.path) or 'the object'}: {refusal.message}"
        context.add_on(rule, obj, message, refusal.path, refusal.hint)
