"""Output that depends on more than the repository."""

from collections.abc import Iterator

from undry.check.checked_app import CheckedApp
from undry.check.context import CheckContext
from undry.check.findings import Rule
from undry.fleet.app import Output
from undry.fleet.variation import render_again, varying_fields
from undry.model.fields import Item, format_path
from undry.render.sandbox import mentions
from undry.render.sandbox.closure import Closure

NOT_REPRODUCIBLE = Rule("not-reproducible", "warning", "Two renders of the same revision differ.")
HELM_LOOKUP = Rule("helm-lookup", "warning", "The chart calls `lookup`, which finds nothing under Argo CD.")
RULES = (NOT_REPRODUCIBLE, HELM_LOOKUP)

_FIELDS_SHOWN = 5


def check(context: CheckContext) -> None:
    rendered = {checked.app: checked for checked in context.checked_apps if not checked.output.problem}
    if context.is_on(NOT_REPRODUCIBLE):
        suspects = [app for app in rendered if context.fleet.engine.may_vary(app)]
        for app, again in render_again(context.fleet.engine, suspects):
            _compare(context, rendered[app], again)
    for checked in rendered.values() if context.is_on(HELM_LOOKUP) else ():
        _find_lookups(context, checked)


def _compare(context: CheckContext, checked: CheckedApp, again: Output) -> None:
    hint = "avoid random and time functions, or give such values in the values files"
    if again.problem:
        context.add(NOT_REPRODUCIBLE, checked, f"a second render failed: {again.problem.message}")
        return
    first = checked.output.objects
    if (varying := varying_fields(first, again.objects)) is None:
        context.add(NOT_REPRODUCIBLE, checked, "two renders give different objects", hint=hint)
        return
    by_object = {id(first[position]): paths for position, paths in varying.items()}
    for entry in checked.entries:
        if paths := by_object.get(id(entry.value)):
            listed = ", ".join(map(format_path, paths[:_FIELDS_SHOWN])) + (", …" if paths[_FIELDS_SHOWN:] else "")
            place = tuple(step.position if isinstance(step, Item) else step for step in paths[0])
            context.add(NOT_REPRODUCIBLE, checked, f"two renders differ in {listed}", entry, place, hint)


def _find_lookups(context: CheckContext, checked: CheckedApp) -> None:
    hint = "Argo CD renders without a cluster, so pass the value in, or hydrate the app and see docs/helm-lookup.md"
    for source in checked.plans:
        if source.request.lookup or not (source.plan.templated and source.mentions & mentions.LOOKUP):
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
    known = closure.known.mentions
    for top, entry in closure.entries.items():
        for path, file in closure.tree.walk(top) if entry.is_folder else [(top, entry)]:
            is_rendered = file.is_file and not path.endswith((".md", "NOTES.txt"))
            if is_rendered and known.of(closure.tree, path, file) & mentions.LOOKUP:
                yield path
