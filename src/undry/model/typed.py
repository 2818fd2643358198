"""From plain data to our structs, with errors that name the field."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, TypeVar, cast

import msgspec
from msgspec import inspect

from undry.model.fields import format_path
from undry.model.problems import Code, InputError, Origin, did_you_mean

T = TypeVar("T")
FieldPath = tuple[str | int, ...]


class FieldError(InputError):
    """A field has the wrong type. `path` lets a caller that has the text find its line."""

    def __init__(
        self, message: str, path: FieldPath, *, at: Origin | None = None, hint: str = "", code: Code = Code.OTHER
    ) -> None:
        super().__init__(message, at=at, hint=hint, code=code)
        self.path = path


def convert(value: Any, kind: type[T], *, at: Origin | None = None) -> T:
    """As Go decodes JSON: a null field is an absent one."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        pass
    try:
        return msgspec.convert(_without_nulls(value, _describe(cast(type, kind))), kind)
    except msgspec.ValidationError as error:
        complaint, _, place = str(error).partition(" - at `$")
        path = tuple(int(index) if index else key for key, index in re.findall(r"\.([^.\[`]+)|\[(\d+)\]", place))
        complaint = complaint[0].lower() + complaint[1:].replace("`", "").replace(" | null", "")
        hint = "put the value in quotes" if re.search(r"expected str, got (int|float|bool)", complaint) else ""
        message = f"{format_path(path)}: {complaint}" if path else complaint
        raise FieldError(message, path, at=at, hint=hint or "correct this field") from None


def unknown_fields(value: Any, kind: type, path: FieldPath = ()) -> Iterator[tuple[FieldPath, str]]:
    """Each field that `kind` does not have, with a suggestion where one is close."""
    return _unknown(value, _describe(kind), path)


# The shape of a type: a dict of fields for a struct, (container, item shape) for a list or map, else None.
_Shape = Any


@cache
def _describe(kind: type) -> _Shape:
    return _shape(inspect.type_info(kind), {})


def _shape(info: inspect.Type, structs: dict[type, dict[str, _Shape]]) -> _Shape:
    if isinstance(info, inspect.Metadata):
        return _shape(info.type, structs)
    if isinstance(info, inspect.StructType):
        if info.cls not in structs:
            fields = structs[info.cls] = {}
            fields.update((field.encode_name, _shape(field.type, structs)) for field in info.fields)
        return structs[info.cls]
    if isinstance(info, inspect.UnionType):
        return next((shape for member in info.types if (shape := _shape(member, structs)) is not None), None)
    if isinstance(info, inspect.CollectionType):
        return list, _shape(info.item_type, structs)
    if isinstance(info, inspect.DictType) and not isinstance(info.value_type, inspect.AnyType):
        return dict, _shape(info.value_type, structs)
    return None


def _without_nulls(value: Any, shape: _Shape) -> Any:
    if isinstance(shape, dict) and isinstance(value, dict):
        return {key: _without_nulls(item, shape.get(key)) for key, item in value.items() if item is not None}
    if isinstance(shape, tuple) and isinstance(value, shape[0]):
        if isinstance(value, dict):
            return {key: _without_nulls(item, shape[1]) for key, item in value.items() if item is not None}
        return [_without_nulls(item, shape[1]) for item in value]
    return value


def _unknown(value: Any, shape: _Shape, path: FieldPath) -> Iterator[tuple[FieldPath, str]]:
    if isinstance(shape, dict) and isinstance(value, dict):
        for key, item in value.items():
            if key not in shape:
                yield (*path, key), did_you_mean(key, shape)
            elif shape[key] is not None:
                yield from _unknown(item, shape[key], (*path, key))
    elif isinstance(shape, tuple) and shape[1] is not None and isinstance(value, shape[0]):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _unknown(item, shape[1], (*path, step))
