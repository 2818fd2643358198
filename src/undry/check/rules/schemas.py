"""Objects against the schemas of their kinds."""

from undry.check.checked_app import CheckedObject
from undry.check.context import CheckContext
from undry.check.findings import Rule, Severity
from undry.check.schemas import argocd
from undry.check.schemas.library import NotServed
from undry.check.schemas.openapi import KindVersion
from undry.check.schemas.removed import REMOVALS
from undry.check.schemas.structure import Fault, Violation
from undry.model.fields import format_path
from undry.model.objects import ARGO_GROUP, text_at

SCHEMA = Rule("schema", "error", "A field is missing, or has the wrong type or value.")
UNKNOWN_FIELD = Rule("unknown-field", "error", "The kind has no such field.")
UNKNOWN_API = Rule("unknown-api", "error", "The cluster does not serve this kind in this version.")
REMOVED_API = Rule("removed-api", "error", "This Kubernetes version has removed the API.")
DUPLICATE_LIST_KEY = Rule("duplicate-list-key", "error", "Server-side apply refuses a list with two items of one key.")
NO_SCHEMA = Rule("no-schema", "warning", "There is no schema for the kind.", on_by_default=False)
RULES = (SCHEMA, UNKNOWN_FIELD, UNKNOWN_API, REMOVED_API, DUPLICATE_LIST_KEY, NO_SCHEMA)


def check(context: CheckContext) -> None:
    # With these off, there is no reason to fetch schemas.
    needs_schemas = any(map(context.is_on, (SCHEMA, UNKNOWN_FIELD, UNKNOWN_API, NO_SCHEMA)))
    for obj in context.objects:
        kind = kind_of(obj)
        removal = REMOVALS.get(kind)
        if not kind.version or not kind.kind:
            context.add_on(SCHEMA, obj, f"{'apiVersion' if kind.kind else 'kind'}: is required")
        elif removal and removal.minor <= obj.minor:
            message = f"{kind} was removed in Kubernetes 1.{removal.minor}, and this app is for 1.{obj.minor}"
            context.add_on(REMOVED_API, obj, message, ("apiVersion",), f"use {removal.replacement}")
        elif needs_schemas and not obj.is_generated:
            _validate(context, obj, kind)


def kind_of(obj: CheckedObject) -> KindVersion:
    found = obj.entry.id
    return KindVersion(found.group, text_at(obj.entry.value, "apiVersion").rpartition("/")[2], found.kind)


def _validate(context: CheckContext, obj: CheckedObject, kind: KindVersion) -> None:
    schema = context.library.find(obj.cluster, kind, obj.minor, obj.argocd_version)
    if schema is None:
        context.without_schema[str(kind)] += 1
        context.add_on(NO_SCHEMA, obj, f"no schema for {kind}", hint="supply its CRD with --schemas")
    elif isinstance(schema, NotServed):
        context.add_on(UNKNOWN_API, obj, schema.message, ("apiVersion",), schema.hint)
    else:
        obj.violations = schema.violations(obj.entry.value)
        for violation in obj.violations:
            _report(context, obj, violation)


def _report(context: CheckContext, obj: CheckedObject, violation: Violation) -> None:
    path, message, hint, fault = violation
    rule, mode = SCHEMA, obj.mode
    severity: Severity | None = None
    if (fault is Fault.MISSING and mode.allows_partial) or (fault is Fault.REPEATED_KEY and not mode.server_side):
        return
    if fault is Fault.REPEATED_KEY:
        rule, hint = DUPLICATE_LIST_KEY, "remove one of the two: server-side apply cannot merge them"
    elif fault is Fault.UNKNOWN_FIELD:
        rule, hint = UNKNOWN_FIELD, _later_argocd(obj, violation) or hint
        if not mode.validate and not mode.server_side:
            severity, message = "warning", f"{message}, which is dropped under Validate=false"
    context.add_on(rule, obj, f"{format_path(path) or 'the object'}: {message}", path, hint, severity)


def _later_argocd(obj: CheckedObject, violation: Violation) -> str:
    if obj.entry.id.group != ARGO_GROUP or obj.entry.id.kind not in argocd.KINDS:
        return ""
    release = argocd.first_release_with(obj.entry.value, violation.path, obj.argocd_version)
    return release and f"Argo CD has it since {release}; if you run that, say so with argocdVersion in undry.yaml"
