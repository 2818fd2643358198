"""The texts that a step reads, and edits to them."""

import io
import re
import tarfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

from undry.explain.yaml_nodes import Node, node_at, parse_nodes, removal_range
from undry.golang.text import as_utf8
from undry.golang.yaml.scalars import resolve
from undry.model.limits import Limits
from undry.model.objects import Object
from undry.model.typed import FieldPath
from undry.sources.edits import Edits
from undry.sources.tree import Entry
from undry.sources.web.archives import members

_VALUES_FIELDS = ("values", "valuesObject")
# An item of a list means nothing without these, as in a Helm parameter, a JSON patch or a replica count.
_ESSENTIAL_KEYS = ("value", "count")


class Rank(IntEnum):
    """Where a value has several parts, the higher rank is the likelier one to edit."""

    # Editing it would rename or move the whole app.
    IDENTITY = 0
    TEMPLATE = 1
    BASE = 2
    DEFAULTS = 3
    # Each later value file ranks one higher.
    VALUES = 10
    APPLICATION = 10_000


class InFile(NamedTuple):
    """A file by its tree's id and its path. `members` lead into it if it is an archive."""

    root: str
    path: str
    entry: Entry
    members: tuple[str, ...] = ()


class InDocument(NamedTuple):
    """A scalar of one of the resources that a step is given."""

    position: int
    path: FieldPath


@dataclass(eq=False)
class Input:
    place: InFile | InDocument
    text: str
    rank: int
    # The file as it is shown.
    name: str = ""
    # For a file that cannot be edited in this repository: where it is.
    external: str = ""
    # Whether it is merged as Helm values are, where a list replaces another whole.
    holds_values: bool = False
    # Whether the step is known to read it, rather than only able to.
    is_read: bool = True
    cache: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def nodes(self) -> list[Node]:
        if isinstance(self.place, InDocument):
            may_be_yaml = "\n" in self.text or self.place.path[-1] in ("values", "patch")
            return [root for root in parse_nodes(self.text) if not root.is_scalar] if may_be_yaml else []
        return parse_nodes(self.text)

    def path_at(self, offset: int) -> FieldPath:
        node = node_at(self.nodes, offset)
        return (*(self.place.path if isinstance(self.place, InDocument) else ()), *(node.path if node else ()))

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1


class Edit(NamedTuple):
    """Replaces a range of an input's text. With `deletes`, it removes that field of the input's resource instead."""

    input: Input
    start: int
    end: int
    text: str
    deletes: FieldPath = ()


def text_of(content: bytes) -> str:
    return as_utf8(content).decode(errors="surrogateescape")


def scalars(value: Any, path: FieldPath = ()) -> Iterator[tuple[FieldPath, Any]]:
    """The innermost values, among which are empty maps and lists."""
    if isinstance(value, dict | list) and value:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from scalars(item, (*path, key))
    else:
        yield path, value


def as_text(value: Any) -> str:
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    return str(value)


def removal(source: Input, offset: int) -> Edit | None:
    """Takes out the setting at an offset, so that whatever it overrides applies."""
    path = source.path_at(offset)
    inside = next((index + 1 for index, step in enumerate(path) if step in _VALUES_FIELDS), None)
    start = 0 if source.holds_values else inside
    lists = [index for index, step in enumerate(path) if isinstance(step, int)]
    if start is not None:
        path = path[: next((index for index in lists if index >= start), len(path))]
    elif lists and lists[-1] == len(path) - 2 and path[-1] in _ESSENTIAL_KEYS:
        path = path[:-1]
    elif lists and lists[-1] == len(path) - 1 and path[-2:-1] not in (("images",), ("literals",)):
        # The next item would move up, and pass for the one that is overridden.
        path = path[:-1]
    return removal_of(source, path, offset) if path else None


def removal_of(source: Input, path: FieldPath, offset: int) -> Edit | None:
    """`path` is that of the entry at `offset`, or of one that holds it."""
    outer = len(source.place.path) if isinstance(source.place, InDocument) else 0
    if len(path) <= outer:
        return Edit(source, 0, 0, "", path)
    innermost = node_at(source.nodes, offset)
    holders = [node for node in innermost.lineage() if node.path == path[outer:]] if innermost else []
    if not holders:
        return None
    start, end = removal_range(source.text, holders[-1])
    # Blanks keep every other offset as it is.
    blank = re.sub(r"[^\r\n]", " ", source.text[start:end])
    if root := next((it for it in source.nodes if it.children and it.start == start and it.end == end), None):
        # Some files may be an empty map, but not empty.
        blank = ("[]" if isinstance(root.children[0].path[-1], int) else "{}") + blank[2:]
    return Edit(source, start, end, blank)


def edited_texts(edits: Iterable[Edit]) -> dict[Input, str]:
    by_input = defaultdict(list)
    for edit in edits:
        if not edit.deletes:
            by_input[edit.input].append(edit)
    texts = {}
    for source, own in by_input.items():
        pieces, end = [], 0
        for edit in sorted(own, key=lambda it: (it.start, -it.end)):
            if edit.start >= end:
                pieces += [source.text[end : edit.start], edit.text]
                end = edit.end
        texts[source] = "".join(pieces) + source.text[end:]
    return texts


def edited_files(edits: Iterable[Edit], limits: Limits) -> Edits:
    contents: dict[tuple[str, str], bytes | None] = {}
    for source, text in edited_texts(edits).items():
        if isinstance(place := source.place, InFile):
            content = text.encode(errors="surrogateescape")
            if place.members:
                archive = contents.get((place.root, place.path)) or place.entry.read()
                content = _repacked(archive, place.members, content, limits)
            contents[place.root, place.path] = content
    return Edits(contents)


def edited_documents(documents: Sequence[Object], edits: Sequence[Edit]) -> list[Object]:
    result = list(documents)
    for source, text in edited_texts(edits).items():
        if isinstance(place := source.place, InDocument):
            result[place.position] = _with_text(result[place.position], place.path, text)
    deletions = {(it.input.place.position, it.deletes) for it in edits if isinstance(it.input.place, InDocument)}
    # Later items of a list go first, so that the positions of the others hold.
    for position, path in sorted(deletions, reverse=True):
        result[position] = _without(result[position], path) if path else result[position]
    return result


def _with_text(value: Any, path: FieldPath, text: str) -> Any:
    if not path:
        return text if isinstance(value, str) else resolve(text)
    copy = value.copy()
    copy[path[0]] = _with_text(value[path[0]], path[1:], text)
    return copy


def _without(value: Any, path: FieldPath) -> Any:
    copy = value.copy()
    if path[1:]:
        copy[path[0]] = _without(value[path[0]], path[1:])
    else:
        del copy[path[0]]
    return copy


def _repacked(archive: bytes, names: tuple[str, ...], content: bytes, limits: Limits) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as tar:
        for member, held in members(archive, "a chart", limits):
            if member.name == names[0]:
                held = _repacked(held, names[1:], content, limits) if names[1:] else content
            if member.isfile():
                plain = tarfile.TarInfo(member.name)
                plain.size = len(held)
                tar.addfile(plain, io.BytesIO(held))
    return packed.getvalue()
