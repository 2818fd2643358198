"""Helm values that do nothing."""

from undry.check.context import CheckContext
from undry.check.findings import Rule
from undry.explain.unused import UnusedValues
from undry.fleet.execution.schedule import in_parallel

UNUSED_VALUE = Rule("unused-value", "warning", "A Helm value has no effect, and no place in the chart.")
RULES = (UNUSED_VALUE,)


def check(context: CheckContext) -> None:
    if not context.is_on(UNUSED_VALUE):
        return
    finder = UnusedValues(context.fleet)
    rendered = [checked for checked in context.checked_apps if not checked.output.problem]
    with_charts = [checked for checked in rendered if any(source.type == "helm" for source in checked.plans)]
    for checked, found in in_parallel(lambda it: list(finder.of(it.app)), with_charts, context.services.jobs):
        for value in found:
            message = f"the value {value.key} has no effect, and the chart has no such key"
            hint = value.hint or "remove it, or look the right key up in the chart's values.yaml"
            context.add(UNUSED_VALUE, checked, message, hint=hint, at=value.at)
