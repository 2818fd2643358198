"""Objects against the schemas of their kinds."""

from undry.check.checked_app import CheckedApp, Entry
from undry.check.context import CheckContext
from undry.check.findings import Rule
from undry.check.schemas.library import NotServed
from undry.check.schemas.openapi import KindVersion
from undry.check.schemas.removed import REMOVALS
from undry.model.fields import format_path
from undry.model.objects import text_at

SCHEMA = Rule("schema", "error", "A field is missing, or has the wrong type or value.")
UNKNOWN_FIELD = Rule("unknown-field", "error", "The kind has no such field.")
UNKNOWN_API = Rule("unknown-api", "error", "The cluster does not serve this kind in this version.")
REMOVED_API = Rule("removed-api", "error", "This Kubernetes version has removed the API.")
NO_SCHEMA = Rule("no-schema", "warning", "There is no schema for the kind.", on_by_default=False)
RULES = (SCHEMA, UNKNOWN_FIELD, UNKNOWN_API, REMOVED_API, NO_SCHEMA)


def check(context: CheckContext) -> None:
    # With these off, there is no reason to fetch schemas.
    needs_schemas = any(context.is_on(rule) for rule in RULES if rule is not REMOVED_API)
    for checked in context.checked_apps:
        minor = context.kube_minor(checked)
        for entry in checked.entries:
            kind = KindVersion(entry.id.group, text_at(entry.value, "apiVersion").rpartition("/")[2], entry.id.kind)
            removal = REMOVALS.get(kind)
            if not kind.version or not kind.kind:
                context.add(SCHEMA, checked, f"{'apiVersion' if kind.kind else 'kind'}: is required", entry)
            elif removal and removal.minor <= minor:
                message = f"{kind} was removed in Kubernetes 1.{removal.minor}, and this app is for 1.{minor}"
                context.add(REMOVED_API, checked, message, entry, ("apiVersion",), f"use {removal.replacement}")
            elif needs_schemas:
                _validate(context, checked, entry, kind, minor)


def _validate(context: CheckContext, checked: CheckedApp, entry: Entry, kind: KindVersion, minor: int) -> None:
    schema = context.library.find(checked.cluster_key, kind, minor)
    if schema is None:
        context.without_schema[str(kind)] += 1
        context.add(NO_SCHEMA, checked, f"no schema for {kind}", entry, hint="supply its CRD with --schemas")
    elif isinstance(schema, NotServed):
        context.add(UNKNOWN_API, checked, schema.message, entry, ("apiVersion",), schema.hint)
    else:
        for path, message, hint, is_unknown_field in schema.violations(entry.value):
            rule = UNKNOWN_FIELD if is_unknown_field else SCHEMA
            context.add(rule, checked, f"{format_path(path) or 'the object'}: {message}", entry, path, hint)
