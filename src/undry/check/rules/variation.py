"""Output that depends on more than the repository."""

from collections.abc import Iterator
from typing import Any

from undry.check.checked_app import CheckedApp
from undry.check.context import CheckContext
from undry.check.findings import Rule
from undry.fleet import Output
from undry.model.objects import identify
from undry.model.typed import FieldPath, format_path
from undry.render.sandbox import mentions
from undry.render.sandbox.closure import Closure

NOT_REPRODUCIBLE = Rule("not-reproducible", "warning", "Two renders of the same revision differ.")
HELM_LOOKUP = Rule("helm-lookup", "warning", "The chart calls `lookup`, which finds nothing under Argo CD.")
RULES = (NOT_REPRODUCIBLE, HELM_LOOKUP)

_FIELDS_SHOWN = 5


def check(context: CheckContext) -> None:
    rendered = {checked.app: checked for checked in context.checked_apps if not checked.output.problem}
    if context.is_on(NOT_REPRODUCIBLE):
        suspects = [app for app in rendered if app.may_vary]
        for app, again in context.fleet.render_many(suspects, fresh=True, reason="to see whether it varies"):
            _compare(context, rendered[app], again)
    for checked in rendered.values() if context.is_on(HELM_LOOKUP) else ():
        _find_lookups(context, checked)


def _compare(context: CheckContext, checked: CheckedApp, again: Output) -> None:
    hint = "avoid random and time functions, or give such values in the values files"
    if again.problem:
        context.add(NOT_REPRODUCIBLE, checked, f"a second render failed: {again.problem.message}")
        return
    # Kustomize and Helm order their output, so the same object comes at the same place unless names vary.
    first = checked.output.objects
    if [identify(obj).kind for obj in first] != [identify(obj).kind for obj in again.objects]:
        context.add(NOT_REPRODUCIBLE, checked, "two renders give different objects", hint=hint)
        return
    twins = {id(one): other for one, other in zip(first, again.objects, strict=True)}
    for entry in checked.entries:
        if paths := list(_differences(entry.value, twins[id(entry.value)], ())):
            listed = ", ".join(map(format_path, paths[:_FIELDS_SHOWN])) + (", …" if paths[_FIELDS_SHOWN:] else "")
            context.add(NOT_REPRODUCIBLE, checked, f"two renders differ in {listed}", entry, paths[0], hint)


def _differences(one: Any, other: Any, path: FieldPath) -> Iterator[FieldPath]:
    if one == other:
        return
    if isinstance(one, dict) and isinstance(other, dict) and (one.keys() == other.keys() or not path):
        for key in one | other:
            yield from _differences(one.get(key), other.get(key), (*path, key))
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        for index, pair in enumerate(zip(one, other, strict=True)):
            yield from _differences(pair[0], pair[1], (*path, index))
    else:
        yield path


def _find_lookups(context: CheckContext, checked: CheckedApp) -> None:
    hint = "Argo CD renders without a cluster, so pass the value in; undry's dynamicParameters can look it up"
    for source in checked.app.sources:
        if not (source.plan.templated and source.mentions & mentions.LOOKUP):
            continue
        files = [(closure, path) for closure in source.plan.inputs for path in _files_with_lookup(closure)]
        if files:
            closure, path = files[0]
            at = None
            if closure.tree is context.fleet.view.tree:
                at = context.places.of_text(path, rb"\{\{[^}]*?(?<![\w.$\"*])lookup[ \t]+[\"$.(]", first=True)
            rest = f" and {len(files) - 1} more" if files[1:] else ""
            message = f"`lookup` is called in {path or 'a values file'}{rest}"
            context.add(HELM_LOOKUP, checked, message, path=source.request.place, hint=hint, at=at)


def _files_with_lookup(closure: Closure) -> Iterator[str]:
    known = closure.session.service(mentions.Mentions)
    for top, entry in closure.entries.items():
        for path, file in closure.tree.walk(top) if entry.is_folder else [(top, entry)]:
            is_rendered = file.is_file and not path.endswith((".md", "NOTES.txt"))
            if is_rendered and known.of(closure.tree, path, file) & mentions.LOOKUP:
                yield path
