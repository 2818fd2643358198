"""From a field of an Application to its line."""

from undry.golang.yaml.reader import line_of
from undry.model.problems import Origin, Problem, UndryError
from undry.model.typed import FieldError
from undry.sources.context import InstanceContext


def locate(error: UndryError, defined_at: Origin, context: InstanceContext) -> Problem:
    """The problem with a place: its own, else the field's line, else where the app is defined."""
    problem = error.problem
    if problem.at and problem.at != defined_at:
        return Problem(f"{problem.message} (app defined at {defined_at})", problem.at, problem.hint, problem.temporary)
    line = defined_at.line
    if isinstance(error, FieldError) and line:
        try:
            text = context.view.tree.read(defined_at.file)
        except UndryError:
            text = None
        line = line_of(text, error.path, document_line=line) if text else line
    return Problem(problem.message, Origin(defined_at.file, line), problem.hint, problem.temporary)
