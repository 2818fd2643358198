"""Large files inside a resource, such as a dashboard in a ConfigMap, summarised."""

from collections.abc import Iterator
from typing import Any

from undry.diff.folding.lines import field_line
from undry.diff.hunks import diff_objects
from undry.golang.yaml.errors import YamlError
from undry.golang.yaml.reader import load
from undry.model.fields import ABSENT, FieldChange, FieldPath, Item, changed_fields, format_path
from undry.model.secrets import Masked
from undry.model.text import plural, some

# A change of this many lines, or of this many characters, is more than anyone reads in a preview.
_LINES = 40
_CHARACTERS = 4000
_NAMED_FIELDS = 10
_LINE_WIDTH = 200


def summarise_file(field: FieldChange) -> list[str]:
    """Nothing, unless the field is text on both sides and much of it changed."""
    path, old, new = field
    if not (isinstance(old, str) and isinstance(new, str) and (_is_large(old) or _is_large(new))):
        return []
    diff = diff_objects({"": old}, {"": new})
    added, removed = ([line for line in diff.split("\n") if line.startswith(sign)] for sign in "+-")
    # Keys tell the change well enough to replace even many small hunks. A count of lines does not.
    keys = list(_changed_keys(old, new)) if _is_large(diff) else []
    if not (keys or _is_large("\n".join(added + removed))):
        return []
    heading = f"! {format_path(path)}: {plural(len(added), 'line')} added, {len(removed):,} removed"
    return [heading, *keys]


def shorten_files(value: Any, path: FieldPath, sign: str, summary: list[str]) -> Any:
    """A copy of an added or removed value with each large text replaced by its size, which `summary` gets too."""
    if isinstance(value, dict):
        return {key: shorten_files(item, (*path, key), sign, summary) for key, item in value.items()}
    if isinstance(value, list):
        return [shorten_files(item, (*path, Item(at, str(at))), sign, summary) for at, item in enumerate(value)]
    if not (isinstance(value, str) and _is_large(value)):
        return value
    size = f"{plural(value.removesuffix(chr(10)).count(chr(10)) + 1, 'line')}, {plural(len(value), 'character')}"
    summary.append(f"{sign} {format_path(path)}: {size}")
    return Masked("(summarised)", value)


def _is_large(text: str) -> bool:
    return len(text) > _CHARACTERS or text.count("\n") > _LINES


def _changed_keys(old: str, new: str) -> Iterator[str]:
    """For JSON and YAML. It reads the masked text, and so cannot tell that a masked value changed."""
    try:
        before, after = load(str(old)), load(str(new))
    except YamlError:
        return
    if not (isinstance(before, dict | list) and type(before) is type(after)):
        return
    fields = list(changed_fields(before, after))
    lines = [field_line(field) for field in fields[: _NAMED_FIELDS + 1]]
    if not fields and not isinstance(new, Masked):
        yield "!   as data it is the same: only formatting or comments differ"
    elif len(lines) <= _NAMED_FIELDS and all(len(line) <= _LINE_WIDTH for line in lines):
        yield from (f"{line[0]}   {line[2:]}" for line in lines)
    else:
        names: dict[str, list[str]] = {"-   removed": [], "+   added": [], "!   changed": []}
        for path, left, right in fields:
            names["+   added" if left is ABSENT else "-   removed" if right is ABSENT else "!   changed"].append(
                format_path(path)
            )
        yield from (f"{what}: {some(listed, _NAMED_FIELDS)}" for what, listed in names.items() if listed)
