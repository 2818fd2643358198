"""The parts that rules are built from. A check takes a field and yields what the API server refuses in it."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass

from undry.check.apiserver.field import Check, Field, Refusal, Refusals
from undry.model.problems import did_you_mean

REQUIRED = "is required"


@dataclass(frozen=True)
class _Marked:
    """Tells `struct` to run the check on a field that it would pass over."""

    check: Check
    is_required: bool

    def __call__(self, field: Field) -> Iterable[Refusal]:
        if self.is_required and field.value in (None, "", []):
            return () if field.target.is_partial else (field.refuse(REQUIRED),)
        return self.check(field)


def required(*checks: Check) -> Check:
    return _Marked(all_of(*checks), is_required=True)


def even_if_empty(check: Check) -> Check:
    """For a pointer to a string, where "" gets no default."""
    return _Marked(check, is_required=False)


def struct(fields: Mapping[str, Check], *rules: Check) -> Check:
    """Checks each field that is neither null nor "". `rules` get the whole map, since they relate its fields."""
    needed = [key for key, check in fields.items() if isinstance(check, _Marked) and check.is_required]

    def check_struct(field: Field) -> Refusals:
        values = {} if field.value is None else field.value
        if type(values) is not dict:
            return
        for key, value in values.items():
            if value is not None and (check := fields.get(key)) and (value != "" or type(check) is _Marked):
                yield from check(field[key])
        for key in needed:
            if values.get(key) is None:
                yield from fields[key](field[key])
        for rule in () if field.target.is_partial else rules:
            yield from rule(field)

    return check_struct


def all_of(*checks: Check) -> Check:
    if len(checks) == 1:
        return checks[0]
    return lambda field: (refusal for check in checks for refusal in check(field))


def each(*checks: Check) -> Check:
    check = all_of(*checks)
    return lambda field: (refusal for item in field for refusal in check(item))


def each_key(check: Check) -> Check:
    return lambda field: (refusal for key, item in field.entries() for refusal in check(item.holding(key)))


def each_value(check: Check) -> Check:
    return lambda field: (refusal for _, item in field.entries() for refusal in check(item))


def by_version(minor: int, *, before: Check | None = None, since: Check | None = None) -> Check:
    """For a rule that Kubernetes 1.`minor` changed."""

    def check_by_version(field: Field) -> Iterable[Refusal]:
        check = since if field.target.minor >= minor else before
        return check(field) if check else ()

    return check_by_version


def text_that(is_valid: Callable[[str], object], message: str) -> Check:
    return lambda field: () if type(field.value) is not str or is_valid(field.value) else (field.refuse(message),)


def one_of(*options: str) -> Check:
    message = f"must be {listed(options)}"

    def check_option(field: Field) -> Refusals:
        if type(field.value) is str and field.value not in options:
            yield field.refuse(message, did_you_mean(field.value, options))

    return check_option


def between(low: int, high: int | None = None, *, or_zero: bool = False) -> Check:
    """`or_zero` is for numbers where zero means that none was given."""
    message = f"must be at least {low}" if high is None else f"must be between {low} and {high}"

    def check_number(field: Field) -> Refusals:
        value = field.value
        if type(value) is int and (value or not or_zero) and (value < low or (high is not None and value > high)):
            yield field.refuse(message)

    return check_number


NOT_NEGATIVE = between(0)
POSITIVE = between(1)


def not_negative_quantity(field: Field) -> Refusals:
    if (field.quantity or 0) < 0:
        yield field.refuse("must not be negative")


def at_most_items(limit: int) -> Check:
    return lambda field: (field.refuse(f"must have at most {limit} items"),) if len(field) > limit else ()


def forbidden(reason: str) -> Check:
    return lambda field: (field.refuse(f"must not be set {reason}"),)


def repeated(fields: Iterable[Field], what: str, key: Callable[[Field], Hashable] | None = None) -> Refusals:
    """Each field that has the key of an earlier one. By default the key is its text, unless that is empty."""
    seen: set[Hashable] = set()
    for field in fields:
        mark = key(field) if key else field.text or None
        if mark in seen:
            yield field.refuse(f"repeats {what}")
        if mark is not None:
            seen.add(mark)


def unique(key: str) -> Check:
    return lambda field: repeated((item[key] for item in field), f"the {key} of an earlier item")


def no_repeats(field: Field) -> Refusals:
    return repeated(field, "an earlier item")


def at_most_one(*keys: str) -> Check:
    def check_at_most_one(field: Field) -> Refusals:
        if len(given := field.set_among(keys)) > 1:
            yield field[given[1]].refuse(f"cannot be set together with {given[0]}")

    return check_at_most_one


def exactly_one(*keys: str) -> Check:
    check_the_rest = at_most_one(*keys)
    return lambda field: check_the_rest(field) if field.set_among(keys) else (field.refuse(f"needs {listed(keys)}"),)


def listed(options: Iterable[str]) -> str:
    *rest, last = (option or '""' for option in options)
    return f"{', '.join(rest)} or {last}" if rest else last
