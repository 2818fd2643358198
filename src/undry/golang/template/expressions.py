"""Pipelines compiled to closures."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from undry.golang.template.budget import Budget
from undry.golang.template.calls import NULL, checker, convert_constant, invoke, parameter_kinds
from undry.golang.template.errors import MissingKeyError, TemplateError
from undry.golang.template.scope import Scope
from undry.golang.template.syntax import nodes
from undry.golang.template.syntax.literals import quote
from undry.golang.template.values import Function, GoObject, StringMap, type_name


class Piece(NamedTuple):
    """A run of output: text of the template itself (`literal`), or the printed form of an action's `value`."""

    text: str
    line: int
    literal: bool
    value: Any = None


class Frame:
    """One execution of one named template. `variables` is indexed by the slots that the compiler hands out."""

    __slots__ = ("budget", "depth", "output", "piped", "variables")

    def __init__(self, budget: Budget, output: list[Piece], variables: list[Any], depth: int) -> None:
        self.budget = budget
        self.output = output
        self.variables = variables
        self.depth = depth
        self.piped: Any = None


Expression = Callable[[Frame, Any], Any]


def failing(message: str, line: int, source: str) -> Expression:
    """Go reports many faults only when it reaches them, so a branch that is not taken may hold one."""

    def fail(frame: Frame, dot: Any) -> Any:
        raise TemplateError(message, line, source)

    return fail


class ExpressionCompiler:
    """Compiles the pipelines of one named template, keeping track of its variables."""

    def __init__(self, functions: Mapping[str, Function], missing_key: str) -> None:
        self.scope = Scope()
        self._functions = functions
        self._missing_key = missing_key

    def pipeline(self, node: nodes.Pipeline) -> Expression:
        first, *rest = (self._command(command, piped=stage > 0) for stage, command in enumerate(node.commands))
        slots: list[int] = []
        for name in node.variables:
            if not node.assigns:
                self.scope.declare(name)
            slot = self.scope.slot(name)
            if slot is None:
                return failing(f"undefined variable: {name}", node.line, node.source)
            slots.append(slot)

        def run(frame: Frame, dot: Any) -> Any:
            value = first(frame, dot)
            for command in rest:
                frame.piped = None if value is NULL else value
                value = command(frame, dot)
            if value is NULL:
                value = None
            for slot in slots:
                frame.variables[slot] = value
            return value

        return run

    def _command(self, node: nodes.Command, *, piped: bool) -> Expression:
        head, *arguments = node.operands
        if isinstance(head, nodes.Identifier):
            return self._call(head.source, arguments, piped, node.line, node.source)
        if isinstance(head, nodes.Fields):
            return self._fields(head, arguments, piped)
        if arguments or piped:
            return failing(f"can't give argument to non-function {head.source}", node.line, node.source)
        if isinstance(head, nodes.Constant) and head.value is None:
            return failing("nil is not a command", node.line, node.source)
        return self._operand(head)

    def _operand(self, node: nodes.Operand) -> Expression:
        if isinstance(node, nodes.Constant):
            return _constant(node, "any")
        if isinstance(node, nodes.Pipeline):
            return self.pipeline(node)
        if isinstance(node, nodes.Fields):
            return self._fields(node, (), piped=False)
        if isinstance(node, nodes.Identifier):
            return self._call(node.source, (), False, node.line, node.source)
        if node.source == ".":
            return lambda frame, dot: dot
        slot = self.scope.slot(node.source)
        if slot is None:
            return failing(f"undefined variable: {node.source}", node.line, node.source)
        return lambda frame, dot: frame.variables[slot]

    def _call(self, name: str, operands: Sequence[nodes.Operand], piped: bool, line: int, source: str) -> Expression:
        function = self._functions[name]
        arguments = [self._operand(operand) for operand in operands]
        try:
            kinds = parameter_kinds(name, function, len(operands), piped=piped)
        except TemplateError as error:
            return failing(error.message, line, source)
        if name in ("and", "or"):
            return _short_circuit(arguments, piped, stop_at=name == "or")
        typed = _typed(operands, arguments, kinds)
        check_piped = checker(kinds[-1]) if piped else None

        def call(frame: Frame, dot: Any) -> Any:
            last = frame.piped
            try:
                values = [argument(frame, dot) for argument in typed]
                if check_piped:
                    values.append(check_piped(last))
                return invoke(name, function, values, frame.budget)
            except TemplateError as error:
                error.locate(line, source)
                raise

        return call

    def _fields(self, node: nodes.Fields, operands: Sequence[nodes.Operand], piped: bool) -> Expression:
        receiver, names, missing_key = self._operand(node.receiver), node.names, self._missing_key
        arguments = [self._operand(operand) for operand in operands]
        has_arguments = bool(operands) or piped

        def call_method(frame: Frame, dot: Any, owner: GoObject, name: str, last: Any, is_final: bool) -> Any:
            method, given = owner.methods[name], operands if is_final else ()
            kinds = parameter_kinds(name, method, len(given), piped=piped and is_final)
            values = [argument(frame, dot) for argument in _typed(given, arguments, kinds)]
            if piped and is_final:
                values.append(checker(kinds[-1])(last))
            if method.takes_budget:
                return invoke(name, Function(method.call), [owner, frame.budget, *values], frame.budget)
            return invoke(name, method, [owner, *values], frame.budget)

        def walk(frame: Frame, dot: Any) -> Any:
            last = frame.piped
            value, parent = receiver(frame, dot), None
            try:
                for position, name in enumerate(names, 1):
                    is_final = position == len(names)
                    if isinstance(value, GoObject) and name in value.methods:
                        value = call_method(frame, dot, value, name, last, is_final)
                    elif has_arguments and is_final and isinstance(value, dict):
                        raise TemplateError(f"{name} is not a method but has arguments")
                    else:
                        value, parent = _field(value, name, parent, missing_key), value
            except TemplateError as error:
                error.locate(node.line, node.source)
                raise
            return value

        if has_arguments or not isinstance(node.receiver, nodes.Variable):
            return walk

        def look_up(frame: Frame, dot: Any) -> Any:
            """The common case, in which every key is there."""
            value = receiver(frame, dot)
            for name in names:
                if not isinstance(value, dict) or (value := value.get(name)) is None:
                    return walk(frame, dot)
            return value

        return look_up


def _field(value: Any, name: str, parent: Any, missing_key: str) -> Any:
    if isinstance(value, dict):
        if name in value:
            return NULL if value[name] is None else value[name]
        if missing_key == "error":
            raise MissingKeyError(f"map has no entry for key {quote(name)}", name, in_map=True)
        if missing_key == "zero":
            return "" if isinstance(value, StringMap) else NULL
        return None
    if value is None:
        if missing_key == "error":
            raise TemplateError(f"nil data; no entry for key {quote(name)}")
        return None
    if value is NULL:
        raise TemplateError(f"nil pointer evaluating interface {{}}.{name}")
    shown = "interface {}" if type(parent) is dict else type_name(value)
    raise MissingKeyError(f"can't evaluate field {name} in type {shown}", name, in_map=False)


def _constant(node: nodes.Constant, kind: str) -> Expression:
    try:
        value = convert_constant(node, kind)
    except TemplateError as error:
        return failing(error.message, node.line, node.source)
    return lambda frame, dot: value


def _typed(operands: Sequence[nodes.Operand], arguments: Sequence[Expression], kinds: list[str]) -> list[Expression]:
    def typed(operand: nodes.Operand, argument: Expression, kind: str) -> Expression:
        if isinstance(operand, nodes.Constant):
            return _constant(operand, kind)
        check = checker(kind)
        return lambda frame, dot: check(argument(frame, dot))

    return list(map(typed, operands, arguments, kinds))


def _short_circuit(arguments: list[Expression], piped: bool, *, stop_at: bool) -> Expression:
    def run(frame: Frame, dot: Any) -> Any:
        last, value = frame.piped, None
        for argument in arguments:
            value = argument(frame, dot)
            if (value is not NULL and bool(value)) is stop_at:
                return value
        return last if piped else value

    return run
