"""Logs: one JSON object a line, on standard error."""

import json
import sys
import traceback
from datetime import UTC, datetime
from typing import Literal

from undry.model.problems import Problem, UndryError
from undry.model.secrets import Masker


def log(level: Literal["info", "warning", "error"], message: str, **fields: object) -> None:
    time = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    line = json.dumps({"time": time, "level": level, "msg": message, **fields}, default=str)
    # A render's error is masked where it is made. Any other text may still quote a URL with its password.
    sys.stderr.write(json.dumps(Masker().scrub_object(json.loads(line))) + "\n")
    sys.stderr.flush()


def problem_of(error: BaseException) -> Problem:
    """Whatever was raised, as something fit for a log or a status. A long run must outlive its own bugs."""
    if isinstance(error, UndryError):
        return error.problem
    if isinstance(error, OSError):
        return Problem(str(error), hint="check the free space and the limits of the controller", temporary=True)
    # Its text could quote a Secret.
    place = traceback.extract_tb(error.__traceback__)[-1]
    message = f"internal error: {type(error).__name__} at {place.filename}:{place.lineno}"
    return Problem(message, hint="please report it", temporary=True)
