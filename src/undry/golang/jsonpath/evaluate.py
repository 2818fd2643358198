"""kubectl's JSONPath over JSON data."""

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from undry.golang.jsonpath.parser import (
    Field,
    Filter,
    JsonPathError,
    Literal,
    OutOfBoundsError,
    Slice,
    Step,
    Steps,
    Union,
    Word,
    parse,
)

__all__ = ["JsonPathError", "find", "is_singular"]

_MAX_VISITS = 1_000_000
_MAX_RANGES = 16
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def find(path: str, value: Any) -> list[Any]:
    """Everything the path selects. As in kubectl, a missing key gives nothing and an index out of range is an error.

    The values of a map come in the order of their keys, where Go's order is random.
    """
    return _Search().template(parse(path), value, 0)


def is_singular(path: str) -> bool:
    """Whether the path can select one value at most: it has no wildcard, slice, union, filter or descent."""
    first, *others = parse(path)
    return not others and all(isinstance(step, Field) or (isinstance(step, Slice) and step.single) for step in first)


def _has_word(steps: Steps, text: str) -> bool:
    return any(isinstance(step, Word) and step.text == text for step in steps)


class _Search:
    def __init__(self) -> None:
        self.visits = 0

    def spend(self, visits: int) -> None:
        self.visits += visits
        if self.visits > _MAX_VISITS:
            raise JsonPathError(f"the path visits more than {_MAX_VISITS} values")

    def template(self, actions: Sequence[Steps], value: Any, depth: int) -> list[Any]:
        if depth > _MAX_RANGES:
            raise JsonPathError("ranges are nested too deeply")
        results = []
        remaining = iter(actions)
        for steps in remaining:
            if _has_word(steps, "end"):
                raise JsonPathError("not in range, nothing to end")
            found = self.follow(steps, [value])
            if _has_word(steps, "range"):
                body = list(_range_body(remaining))
                self.spend(len(body))
                found = [result for item in found for result in self.template(body, item, depth + 1)]
            results += found
        return results

    def follow(self, steps: Steps, values: list[Any]) -> list[Any]:
        self.spend(1 + len(steps))
        for step in steps:
            results = []
            for result in self.apply(step, values):
                self.spend(1)
                results.append(result)
            values = results
        return values

    def apply(self, step: Step, values: list[Any]) -> Iterator[Any]:
        match step:
            case Field(name):
                yield from (value[name] for value in values if isinstance(value, dict) and name in value)
            case Literal(constant):
                yield from [constant] * (1 if isinstance(constant, str) else len(values))
            case Word("*"):
                yield from (child for value in values for child in _children(value))
            case Word(".."):
                yield from self.descend(values)
            case Word():
                yield from values
            case Slice():
                yield from (item for value in values if value is not None for item in _slice(step, value))
            case Union(options):
                yield from (result for option in options for result in self.follow(option, values))
            case Filter():
                yield from (item for value in values for item in _as_list(value) if self.passes(step, item))

    def descend(self, values: list[Any]) -> Iterator[Any]:
        pending = values[::-1]
        while pending:
            value = pending.pop()
            children = _children(value)
            self.spend(len(children))
            # Go counts a string as having children: its bytes.
            if children or (isinstance(value, str) and value):
                yield value
                pending += reversed(children)

    def passes(self, test: Filter, item: Any) -> bool:
        lefts = self.follow(test.left, [item])
        if not test.operator or not lefts:
            return bool(lefts)
        rights = self.follow(test.right, [item])
        if len(lefts) > 1 or len(rights) > 1:
            raise JsonPathError("can only compare one element at a time")
        if not rights:
            return False
        comparable = (str, int, float, bool) if test.operator in ("==", "!=") else (str, int, float)
        if type(lefts[0]) not in comparable or type(lefts[0]) is not type(rights[0]):
            raise JsonPathError("incompatible types for comparison")
        return _COMPARISONS[test.operator](lefts[0], rights[0])


def _range_body(actions: Iterator[Steps]) -> Iterator[Steps]:
    depth = 1
    for steps in actions:
        depth += _has_word(steps, "range") - _has_word(steps, "end")
        if depth == 0:
            return
        yield steps


def _children(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [value[key] for key in sorted(value)]
    return value if isinstance(value, list) else []


def _as_list(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise JsonPathError("only a list can be indexed or filtered")
    return value


def _slice(step: Slice, value: Any) -> list[Any]:
    items = _as_list(value)
    start = step.start + len(items) if step.start < 0 else step.start
    stop = start + 1 if step.single else len(items) if step.stop is None else step.stop + len(items) * (step.stop < 0)
    if start == stop:
        return []
    if not 0 <= start < stop <= len(items):
        raise OutOfBoundsError(f"array index out of bounds for a list of length {len(items)}")
    if step.stride <= 0:
        raise JsonPathError("step must be > 0")
    return items[start : stop : step.stride]
