"""From a field of an Application to its line."""

from msgspec.structs import replace

from undry.golang.yaml.reader import line_of
from undry.model.problems import InputError, Origin, Problem, UndryError
from undry.model.typed import FieldError
from undry.sources.context import InstanceContext


def locate(error: UndryError, defined_at: Origin, context: InstanceContext) -> Problem:
    """The problem with a place: its own, else the field's line, else where the app is defined."""
    problem = error.problem
    if problem.at and problem.at != defined_at:
        return problem.reworded(f"{problem.message} (app defined at {defined_at})")
    line = defined_at.line
    if isinstance(error, FieldError) and line:
        try:
            text = context.view.tree.read(defined_at.file)
        except UndryError:
            text = None
        line = line_of(text, error.path, document_line=line) if text else line
    return replace(problem, at=Origin(defined_at.file, line))


# Python raises these on text that is no Unicode and on absurd nesting, wherever it meets them.
BAD_INPUT = (UndryError, UnicodeError, RecursionError)


def failure(error: Exception, defined_at: Origin, context: InstanceContext) -> Problem:
    """Why an app fails, with its place and with no secret."""
    if not isinstance(error, UndryError):
        what = "is nested too deeply" if isinstance(error, RecursionError) else "has a name that is not Unicode"
        error = InputError(f"an input {what}", hint="correct it")
    problem = locate(error, defined_at, context)
    return problem.reworded(context.services.secrets.scrub(problem.message))
