"""The children of matrix and merge generators."""

from undry.appset.errors import SetError
from undry.appset.generators import calls
from undry.appset.generators.call import Call
from undry.appset.parameters import crashes_argocd, overlay
from undry.model.objects import Object

COMBINING = ("matrix", "merge")


def child(call: Call, index: int, entry: Object) -> Call:
    path = (*call.path, "generators", index)
    found, *others = calls(call.run, entry, path, call.depth + 1)
    if others:
        raise SetError("this entry names more than one generator", path, hint="give each its own entry")
    if found.kind in COMBINING and call.depth:
        raise found.error("matrix and merge nest only one level deep", hint="split the set, or flatten a level")
    if found.body.get("template"):
        hint = f"move it to the {call.kind} generator"
        call.run.warn("Argo CD ignores the template of a child generator", (*found.path, "template"), hint)
    run = call.run
    if (
        call.depth
        and found.selector
        and not (run.typed or run.spec.apply_nested_selectors or run.context.rules.applies_nested_selectors)
    ):
        run.warn("Argo CD ignores this selector", (*path, "selector"), "set applyNestedSelectors: true")
        found = found._replace(selector=None)
    return found._replace(inherited=call.inherited)


def combined(call: Call, base: Object, winner: Object) -> Object:
    """Two parameter trees as one."""
    if call.run.go and not call.run.typed and (key := crashes_argocd(base, winner)):
        message = f"Argo CD crashes when it merges the map {key!r} of an element or file over a generator's own"
        raise call.error(message, hint="use another key in the element or file")
    return overlay(base, winner)
