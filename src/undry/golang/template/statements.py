"""Text, actions and control structures compiled to closures."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from undry.golang.template.budget import Budget
from undry.golang.template.calls import NULL
from undry.golang.template.errors import TemplateError
from undry.golang.template.expressions import ExpressionCompiler, Frame, Piece
from undry.golang.template.printing import format_value
from undry.golang.template.syntax import nodes
from undry.golang.template.syntax.literals import quote
from undry.golang.template.values import Function, GoObject, byte_length, weigh

# Returns "break" or "continue" while one is on its way to its loop.
Statement = Callable[[Frame, Any], str | None]
# Runs a named template with its data, the budget, the output so far and the depth of calls.
Program = Callable[[Any, Budget, list[Piece], int], None]


def compile_program(
    body: nodes.Body, functions: Mapping[str, Function], missing_key: str, programs: Mapping[str, Program]
) -> Program:
    """`programs` is read only when the result runs, so that templates can call each other."""
    expressions = ExpressionCompiler(functions, missing_key)
    statement = _StatementCompiler(expressions, programs).body(body)
    unset = [None] * (expressions.scope.slot_count - 1)

    def run(data: Any, budget: Budget, output: list[Piece], depth: int) -> None:
        statement(Frame(budget, output, [data, *unset], depth), data)

    return run


class _StatementCompiler:
    def __init__(self, expressions: ExpressionCompiler, programs: Mapping[str, Program]) -> None:
        self._expressions = expressions
        self._programs = programs

    def body(self, body: nodes.Body) -> Statement:
        with self._expressions.scope.block():
            statements = [self._statement(node) for node in body]
        if len(statements) == 1:
            return statements[0]

        def run(frame: Frame, dot: Any) -> str | None:
            frame.budget.spend(len(statements))
            for statement in statements:
                if jump := statement(frame, dot):
                    return jump
            return None

        return run

    def _statement(self, node: nodes.Node) -> Statement:
        if isinstance(node, nodes.Text):
            return _text(node)
        if isinstance(node, nodes.Pipeline):
            return self._action(node)
        if isinstance(node, nodes.Include):
            return self._include(node)
        if isinstance(node, nodes.Jump):
            return lambda frame, dot: node.keyword
        with self._expressions.scope.block():
            return self._range(node) if node.keyword == "range" else self._condition(node)

    def _action(self, node: nodes.Pipeline) -> Statement:
        pipeline, line = self._expressions.pipeline(node), node.line

        def assign(frame: Frame, dot: Any) -> None:
            pipeline(frame, dot)

        def write(frame: Frame, dot: Any) -> None:
            value = pipeline(frame, dot)
            try:
                if isinstance(value, str):
                    text = value
                else:
                    weigh(value, frame.budget)
                    text = "<no value>" if value is None else format_value(value)
                frame.budget.write(byte_length(text))
            except TemplateError as error:
                error.locate(line, node.source)
                raise
            frame.output.append(Piece(text, line, False, value))

        return assign if node.variables else write

    def _include(self, node: nodes.Include) -> Statement:
        pipeline = self._expressions.pipeline(node.pipeline) if node.pipeline else None

        def include(frame: Frame, dot: Any) -> None:
            try:
                if node.name not in self._programs:
                    raise TemplateError(f"template {quote(node.name)} not defined")
                if frame.depth >= frame.budget.depth:
                    raise frame.budget.too_deep()
                frame.budget.spend()
                data = pipeline(frame, dot) if pipeline else None
                self._programs[node.name](data, frame.budget, frame.output, frame.depth + 1)
            except TemplateError as error:
                error.locate(node.line)
                raise

        return include

    def _condition(self, node: nodes.Branch) -> Statement:
        pipeline = self._expressions.pipeline(node.pipeline)
        body, otherwise, moves_dot = self.body(node.body), self.body(node.otherwise), node.keyword == "with"

        def run(frame: Frame, dot: Any) -> str | None:
            if value := pipeline(frame, dot):
                return body(frame, value if moves_dot else dot)
            return otherwise(frame, dot)

        return run

    def _range(self, node: nodes.Branch) -> Statement:
        pipeline = self._expressions.pipeline(node.pipeline)
        slots = [self._expressions.scope.slot(name) or 0 for name in node.pipeline.variables]
        body, otherwise = self.body(node.body), self.body(node.otherwise)

        def run(frame: Frame, dot: Any) -> str | None:
            is_empty = True
            try:
                for key, item in _entries(pipeline(frame, dot), len(slots)):
                    is_empty = False
                    frame.budget.spend()
                    element = NULL if item is None else item
                    if slots:
                        frame.variables[slots[0]] = key
                        frame.variables[slots[-1]] = element
                    if body(frame, element) == "break":
                        break
            except TemplateError as error:
                error.locate(node.pipeline.line, node.pipeline.source)
                raise
            # In Go a `break` in the else branch ends this range, and a `continue` goes to the one around it.
            return "continue" if is_empty and otherwise(frame, dot) == "continue" else None

        return run


def _text(node: nodes.Text) -> Statement:
    piece, size = Piece(node.text, node.line, True), byte_length(node.text)

    def write(frame: Frame, dot: Any) -> None:
        frame.budget.write(size)
        frame.output.append(piece)

    return write


def _entries(value: Any, variable_count: int) -> Iterable[tuple[Any, Any]]:
    if isinstance(value, list):
        return enumerate(value)
    if isinstance(value, dict):
        return [(key, value[key]) for key in sorted(value)]
    if value is None:
        return ()
    if isinstance(value, bool | GoObject) or not isinstance(value, int):
        raise TemplateError(f"range can't iterate over {format_value(value)}")
    if variable_count > 1:
        raise TemplateError(f"can't use {value} to iterate over more than one variable")
    return enumerate(map(type(value), range(value)))
