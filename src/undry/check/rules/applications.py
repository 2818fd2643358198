"""The Applications themselves: what Argo CD would pass over, where no error says more."""

from undry.check.context import CheckContext
from undry.check.findings import Rule
from undry.model.objects import identify
from undry.model.resources.application_lint import likely_mistakes

APPLICATION_MISTAKE = Rule("application-mistake", "warning", "Argo CD ignores or rejects a part of the Application.")
RULES = (APPLICATION_MISTAKE,)


def check(context: CheckContext) -> None:
    refused = {(obj.entry.id, it.path) for obj in context.objects for it in obj.violations}
    for checked in context.checked_apps:
        app = checked.app
        for mistake in () if app.definition_problem else likely_mistakes(app.document, app.application):
            problem = mistake.problem
            if (identify(app.document), mistake.path) not in refused:
                context.add(APPLICATION_MISTAKE, checked, problem.message, path=mistake.path, hint=problem.hint)
            context.covered_warnings.add(problem.message)
