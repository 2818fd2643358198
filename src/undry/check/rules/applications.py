"""The Applications themselves, for which a fleet seldom has a schema."""

from undry.check.context import CheckContext
from undry.check.findings import Rule
from undry.model.resources.application_lint import likely_mistakes

APPLICATION_MISTAKE = Rule("application-mistake", "warning", "Argo CD ignores or rejects a part of the Application.")
RULES = (APPLICATION_MISTAKE,)


def check(context: CheckContext) -> None:
    for checked in context.checked_apps:
        app = checked.app
        for mistake in () if app.definition_problem else likely_mistakes(app.document, app.application):
            problem = mistake.problem
            context.add(APPLICATION_MISTAKE, checked, problem.message, path=mistake.path, hint=problem.hint)
            context.covered_warnings.add(problem.message)
