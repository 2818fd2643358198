"""A parsed template, and the ways to run it."""

from collections import ChainMap
from collections.abc import Iterable, Mapping
from typing import Any, cast

from undry.golang.json_writer import marshal
from undry.golang.template.budget import Budget
from undry.golang.template.builtins import BUILTINS
from undry.golang.template.errors import TemplateError, TemplateLimitError
from undry.golang.template.expressions import Piece
from undry.golang.template.statements import Program, compile_program
from undry.golang.template.syntax import nodes
from undry.golang.template.syntax.parser import Parser
from undry.golang.template.values import Function, deep_copy, plain, valid_text

_MISSING_KEY = {f"missingkey={mode}": mode for mode in ("default", "invalid", "zero", "error")}


class Template:
    """Made by `parse`. It keeps no state between runs, and never changes the data it is given."""

    def __init__(self, program: Program, body: nodes.Body, *, mutates: bool) -> None:
        self._program = program
        self._mutates = mutates
        self.is_single_action = len(body) == 1 and isinstance(body[0], nodes.Pipeline) and not body[0].variables

    def pieces(self, data: Any, budget: Budget) -> list[Piece]:
        """The output, with the template's own text kept apart from the values of its actions."""
        output = self._run(data, budget)
        return [piece if piece.text.isascii() else piece._replace(text=valid_text(piece.text)) for piece in output]

    def render(self, data: Any, budget: Budget) -> str:
        return valid_text("".join([piece.text for piece in self._run(data, budget)]))

    def evaluate(self, data: Any, budget: Budget) -> Any:
        """The value of a template that is a single action, in JSON's types. Any other template gives its text."""
        if not self.is_single_action:
            return self.render(data, budget)
        (piece,) = self._run(data, budget)
        value = plain(piece.value, final=True)
        if isinstance(value, str | int):
            return value
        try:
            marshal(value)
        except (ValueError, TypeError):
            raise TemplateError("a field cannot hold NaN, Inf or a complex number", piece.line) from None
        return value

    def _run(self, data: Any, budget: Budget) -> list[Piece]:
        output: list[Piece] = []
        try:
            # In Argo CD, what `set` or `merge` does to the parameters in one field shows in the later ones.
            if self._mutates and id(data) not in budget.copies:
                budget.copies[id(data)] = data, deep_copy(data)
            if id(data) in budget.copies:
                data = budget.copies[id(data)][1]
            self._program(data, budget, output, 0)
        except (TemplateError, RecursionError) as cause:
            error = cause if isinstance(cause, TemplateError) else budget.too_deep()
            error.locate(output[-1].line if output else 1)
            raise error from None
        return output


def parse(
    text: str,
    *,
    functions: Mapping[str, Function],
    options: Iterable[str] = (),
    name: str = "",
    delimiters: tuple[str, str] = ("{{", "}}"),
) -> Template:
    """Compile a template. `functions` adds to Go's own; `options` are those of Go's `Template.Option`."""
    missing_key = "default"
    for option in options:
        if option not in _MISSING_KEY:
            raise TemplateError(f"unrecognized option: {option} (known: {', '.join(_MISSING_KEY)})", 1)
        missing_key = _MISSING_KEY[option]
    known = ChainMap(cast("dict[str, Function]", functions), BUILTINS)
    parser = Parser(text, known, delimiters)
    programs: dict[str, Program] = {}
    try:
        parser.parse(name)
        for defined, body in parser.trees.items():
            programs[defined] = compile_program(body, known, missing_key, programs)
    except RecursionError:
        error = TemplateLimitError("the template nests too deeply", "depth")
        error.locate(1)
        raise error from None
    return Template(programs[name], parser.trees[name], mutates=any(known[used].mutates for used in parser.called))
