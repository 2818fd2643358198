"""What fails because of the way in which Argo CD applies objects."""

import msgspec

from undry.check.apiserver.field import Field, Target
from undry.check.apiserver.metadata import ANNOTATION_BYTES, annotation_bytes
from undry.check.checked_app import CheckedApp, CheckedObject
from undry.check.context import CheckContext
from undry.check.findings import Rule
from undry.model.objects import LAST_APPLIED, Object, text_at
from undry.model.resources.sync_options import OPTIONS_ANNOTATION, hook_phases, refuses_to_empty
from undry.render.applied import is_crd, tracked

TOO_LARGE = Rule("too-large-to-apply", "error", "Client-side apply cannot keep a copy of an object this large.")
GENERATE_NAME = Rule("generate-name", "error", "Argo CD cannot give this object a name of its own.")
SYNC_OPTIONS = Rule("sync-options", "error", "kubectl refuses these sync options together.")
EMPTY_APP = Rule("empty-app", "error", "An automated sync refuses to prune every resource of an app.")
RULES = (TOO_LARGE, GENERATE_NAME, SYNC_OPTIONS, EMPTY_APP)

# Go writes each of these as six characters, such as \u003c.
_ESCAPED = {b"<": 5, b">": 5, b"&": 5, "\u2028".encode(): 3, "\u2029".encode(): 3}


def check(context: CheckContext) -> None:
    for obj in context.objects:
        if obj.checked and not obj.is_definition:
            _size(context, obj, obj.checked)
            if obj.mode.force and obj.mode.server_side:
                message = "Force=true cannot be used with ServerSideApply=true"
                hint = "add Replace=true or ServerSideApply=false to this object's options"
                context.add_on(SYNC_OPTIONS, obj, message, ("metadata", "annotations", OPTIONS_ANNOTATION), hint)
    for checked in context.checked_apps:
        _generated_names(context, checked)
        _emptied(context, checked)


def _size(context: CheckContext, obj: CheckedObject, checked: CheckedApp) -> None:
    entry, app = obj.entry, checked.app
    # With its own annotations counted twice, an object this small still fits.
    if not obj.mode.is_client_side or _json_bytes(entry.value) < ANNOTATION_BYTES // 4:
        return
    sent = entry.value if is_crd(entry.value) else tracked(entry.value, entry.id, app.application, app.context)
    own = annotation_bytes(Field(sent, Target(obj.minor))["metadata"]["annotations"])
    if own <= ANNOTATION_BYTES < own + len(LAST_APPLIED) + _json_bytes(sent):
        message = "is too large for client-side apply, which keeps a copy of it in an annotation of at most 256 KiB"
        context.add_on(TOO_LARGE, obj, message, hint="add the sync option ServerSideApply=true, to it or to the app")


def _json_bytes(obj: Object) -> int:
    text = msgspec.json.encode(obj)
    return len(text) + sum(text.count(character) * more for character, more in _ESCAPED.items())


def _generated_names(context: CheckContext, checked: CheckedApp) -> None:
    """A hook's name is its prefix, the revision, the phase and the time at which the sync began."""
    taken: set[tuple[object, ...]] = set()
    path = ("metadata", "generateName")
    for entry in checked.entries:
        if entry.id.name or not (prefix := text_at(entry.value, *path)):
            continue
        if not entry.is_hook:
            message = f"metadata.generateName: only a hook can do without a name, and {prefix} is none"
            hint = "give it a name, or the annotation argocd.argoproj.io/hook"
            context.add(GENERATE_NAME, checked, message, entry, path, hint)
            continue
        names = {(*entry.id, prefix, phase) for phase in hook_phases(entry.value) or ()}
        if names & taken:
            message = f"metadata.generateName: another hook of the same phase has {prefix}, so both get the same name"
            context.add(GENERATE_NAME, checked, message, entry, path, "give each its own prefix")
        taken |= names


def _emptied(context: CheckContext, checked: CheckedApp) -> None:
    if checked.entries or checked.output.problem or not refuses_to_empty(checked.app.document):
        return
    if (before := context.before(checked)) and any(not entry.is_hook for entry in before.entries):
        message = "renders nothing now, and an automated sync refuses to prune every resource"
        hint = "remove the app, or set syncPolicy.automated.allowEmpty: true"
        context.add(EMPTY_APP, checked, message, path=("spec", "syncPolicy", "automated"), hint=hint)
