"""A key that a YAML map has twice. Every reader keeps the last value, and loses the first without a word."""

from collections.abc import Iterator

from undry.check.checked_app import CheckedApp
from undry.check.context import CheckContext
from undry.check.findings import Rule
from undry.golang.yaml.errors import RepeatedKey
from undry.golang.yaml.reader import repeated_keys
from undry.model.problems import Code, Origin
from undry.model.resources.source import Helm
from undry.render.helm.values import value_files
from undry.render.manifests import repeated_key_warning
from undry.sources.memo import Memo
from undry.sources.tree import join

REPEATED_KEY = Rule("repeated-key", "warning", "A YAML map has a key twice, so the first value is lost.")
RULES = (REPEATED_KEY,)


def check(context: CheckContext) -> None:
    tree, limits = context.fleet.view.tree, context.services.yaml_limits
    by_file: Memo[list[RepeatedKey]] = Memo()

    def in_file(file: str) -> list[RepeatedKey]:
        return by_file.get(file, lambda: repeated_keys(tree.read(file) or b"", limits))

    for checked in context.checked_apps:
        # The renderer finds those in manifests.
        problems = [warning for warning in checked.output.warnings if warning.code is Code.REPEATED_KEY]
        context.covered_warnings.update(problem.message for problem in problems)
        for file in _values_files(context, checked):
            problems += [repeated_key_warning(it.key, Origin(file, it.line)) for it in in_file(file)]
        for place, source in checked.sources:
            for it in repeated_keys(source.helm.values, limits) if source.helm and source.helm.values else ():
                at = context.places.of_app(checked.app, (*place, "helm", "values"))
                problems.append(repeated_key_warning(it.key, at))
        for problem in problems:
            context.add(REPEATED_KEY, checked, problem.message, hint=problem.hint, at=problem.at)
    for obj in context.objects:
        origin, is_child = obj.entry.origin, obj.checked and obj.checked.app.parent
        if obj.is_definition and not obj.is_generated and not is_child and origin:
            for it in (it for it in in_file(origin.file) if it.document_line == origin.line):
                problem = repeated_key_warning(it.key, Origin(origin.file, it.line))
                context.add(REPEATED_KEY, obj.checked, problem.message, hint=problem.hint, at=problem.at)


def _values_files(context: CheckContext, checked: CheckedApp) -> Iterator[str]:
    """Those in this repository: a chart's own, and those that the app names."""
    tree = context.fleet.view.tree
    for request in (source.request for source in checked.plans if source.type == "helm"):
        if request.snapshot.tree is tree:
            yield join(request.folder, "values.yaml")
        for file in value_files(request, request.source.helm or Helm()):
            if file.snapshot and file.snapshot.tree is tree:
                yield file.path
