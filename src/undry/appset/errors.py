"""Trouble in an ApplicationSet, and finding its line."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from undry.golang.template.values import plain
from undry.golang.yaml.reader import YamlError, iter_documents, line_of
from undry.model.fields import format_path
from undry.model.objects import Object, Resource, identify
from undry.model.problems import Code, Origin, Problem, UndryError
from undry.model.typed import FieldError, FieldPath
from undry.sources.tree import Tree

_BLOCK_HEADER = re.compile(rb"[ \t][|>][-+0-9]*[ \t]*(#.*)?\r?$")
_PASSWORD = re.compile(r"(?<=://)[^/\s\"@]{1,1000}@")


class SetError(Exception):
    """`path` names a field of the set and `line` a line of that field's text. Outer callers add what they know."""

    def __init__(self, message: str, path: FieldPath = (), *, line: int = 0, hint: str = "") -> None:
        super().__init__(message)
        self.message, self.path, self.line, self.hint = message, path, line, hint
        self.temporary, self.code = False, Code.OTHER
        self.generator = ""
        self.parameters: Object | None = None
        # A place in another file, such as one that a git generator read.
        self.elsewhere: Origin | None = None


class MissingParameterError(SetError):
    """A template names a parameter that its generator does not give."""


@contextmanager
def blaming(path: FieldPath) -> Iterator[None]:
    """Lay the errors of lower layers at a field's door."""
    try:
        yield
    except UndryError as cause:
        problem = cause.problem
        error = SetError(problem.message, path, hint=problem.hint)
        if isinstance(cause, FieldError):
            error.path += cause.path
        error.temporary, error.elsewhere = problem.temporary, problem.at
        raise error from cause


class Places:
    """Lines in the file that holds a set. One that a chart or an overlay made has only its origin."""

    def __init__(self, resource: Resource, tree: Tree) -> None:
        self._resource, self._tree = resource, tree

    @property
    def are_exact(self) -> bool:
        return self._source is not None

    def find(self, path: FieldPath, line_in_field: int = 0) -> Origin:
        origin = self._resource.origin
        if self._source is None:
            return origin
        text, start = self._source
        line = line_of(text, path, document_line=start)
        if line_in_field and _BLOCK_HEADER.search(b"".join(text.split(b"\n")[line - 1 : line])):
            line += line_in_field
        return Origin(origin.file, line)

    @cached_property
    def _source(self) -> tuple[bytes, int] | None:
        file = self._resource.origin.file
        with suppress(UndryError, YamlError, OSError):
            outside = file.startswith(("/", "../"))
            text = Path(file).read_bytes() if outside and Path(file).is_file() else self._tree.read(file) or b""
            for document in iter_documents(text):
                if isinstance(document.value, dict) and self._is_the_set(document.value):
                    return text, document.line
        return None

    def _is_the_set(self, value: Object) -> bool:
        wanted = self._resource.value
        if value.get("kind") != wanted.get("kind") or value.get("spec") != wanted.get("spec"):
            return False
        return identify(value).name == identify(wanted).name


def as_problem(error: SetError, name: str, places: Places) -> Problem:
    message = f"ApplicationSet {name!r}: "
    if error.path:
        line = f", line {error.line}" if error.line and not places.are_exact else ""
        message += f"{format_path(error.path)}{line}: "
    message += f"{error.elsewhere}: {error.message}" if error.elsewhere else error.message
    if error.generator:
        message += f"\n  generator: {error.generator}"
    if error.parameters is not None:
        message += f"\n  parameters: {summary(error.parameters)}"
    return Problem(message, places.find(error.path, error.line), error.hint, error.temporary, error.code)


def summary(value: object, limit: int = 1000) -> str:
    """A value on one line, without the passwords of URLs."""
    text = _PASSWORD.sub("***@", json.dumps(plain(value, final=True), sort_keys=True))
    return text if len(text) <= limit else text[:limit] + "…"
