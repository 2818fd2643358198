"""Builds one document from libyaml's events, as go-yaml v2 and then sigs.k8s.io/yaml's YAMLToJSON would."""

import binascii
import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from yaml import MappingStartEvent, MarkedYAMLError, ScalarEvent, SequenceStartEvent, YAMLError
from yaml._yaml import CParser
from yaml.events import CollectionEndEvent, MappingEndEvent, SequenceEndEvent, StreamEndEvent

from undry.golang.numbers import MAX_INT64, as_unstructured, format_float
from undry.golang.yaml.errors import RepeatedKey, YamlError, YamlLimits
from undry.golang.yaml.events import NextEvent, read_events
from undry.golang.yaml.scalars import MAY_NOT_BE_TEXT, Scalar, is_timestamp, resolve

__all__ = ["build", "find_line"]

_TAG = "tag:yaml.org,2002:"
_TAGGED_TYPES = {_TAG + "bool": bool, _TAG + "int": int, _TAG + "float": float, _TAG + "null": type(None)}
_INFINITE_KEYS = {"+Inf": ".inf", "-Inf": "-.inf", "NaN": ".nan"}
_INVALID_BYTE = re.compile("[\udc80-\udcff]")
# An alias of a long string counts as one node for this many characters, since writing it out costs as much.
_CHARACTERS_PER_NODE = 100

# Documents repeat the same few keys, and a large fleet keeps many documents. Unlike `sys.intern`, this is bounded.
_shared = lru_cache(maxsize=2048)(str)

# What a collection waits for, when that is not the value of a string key.
_ITEM, _KEY, _MERGE = object(), object(), object()


def build(
    data: bytes, limits: YamlLimits, first_line: int = 1, repeats: list[RepeatedKey] | None = None
) -> tuple[Any, int]:
    """The first document in UTF-8 `data`, and the line where its content starts. Adds to `repeats`."""
    try:
        return read_events(data, lambda next_event: _first_document(next_event, limits, first_line, repeats))
    except MarkedYAMLError as error:
        # Recent versions of libyaml have a limit of their own, which their look-ahead can reach before ours.
        if error.problem == "exceeded maximum nesting depth":
            raise limits.too_deep(_syntax_error(error, data, first_line).line) from None
        raise _syntax_error(error, data, first_line) from None
    except YAMLError as error:
        line = first_line + data.count(b"\n", 0, getattr(error, "position", 0))
        raise YamlError(getattr(error, "reason", "unreadable text"), line) from None
    except UnicodeDecodeError:
        raise YamlError("a tag is not valid UTF-8", first_line) from None


def _first_document(
    next_event: NextEvent, limits: YamlLimits, first_line: int, repeats: list[RepeatedKey] | None
) -> tuple[Any, int]:
    next_event()
    if type(next_event()) is StreamEndEvent:
        return None, first_line
    root = next_event()
    builder, start = _Builder(limits, first_line), first_line + root.start_mark.line
    value = builder.run(root, next_event)
    next_event()
    if repeats is not None:
        repeats += [RepeatedKey(key, line, start) for into, key, lost, line in builder.replaced if into[key] != lost]
    return value, start


def _syntax_error(error: MarkedYAMLError, data: bytes, first_line: int) -> YamlError:
    # An unclosed quote or a missing colon is noticed late; the place to edit is where the scalar began.
    began = error.context in ("while scanning a simple key", "while scanning a quoted scalar")
    mark = error.context_mark if began and "escape" not in str(error.problem) else error.problem_mark
    line = min(mark.line, data.count(b"\n", 0, len(data) - 1)) if mark else 0
    return YamlError(" ".join(filter(None, (error.problem, error.context))), first_line + line)


class _Builder:
    def __init__(self, limits: YamlLimits, first_line: int) -> None:
        self.limits = limits
        self.first_line = first_line
        self.anchors: dict[str, Any] = {}
        self.alias_nodes = 0
        # For each repeated key: its map, the key, the value that it replaces, and its line.
        self.replaced: list[tuple[dict[str, Any], str, Any, int]] = []
        # The keys that a merge brought, by the id of their map. Overriding those is what a merge is for.
        self._merged: set[tuple[int, str]] = set()

    def run(self, event: Any, next_event: NextEvent) -> Any:
        """The hot loop: one pass with no recursion, and no calls for the usual string."""
        anchors, max_depth = self.anchors, self.limits.depth
        # For each open collection: its parent, its place there, and the event that opened it.
        stack: list[tuple[Any, Any, Any]] = []
        parent: Any = []
        slot: Any = _ITEM
        value: Any
        while True:
            kind = type(event)
            if kind is ScalarEvent:
                value = event.value
                if "?" in value and not event.style and stack and stack[-1][2].flow_style:
                    raise YamlError("inside [] or {}, a value with '?' needs quotes", self._line(event))
                if event.anchor is not None:
                    anchors[event.anchor] = self._scalar(event)
                if event.tag is not None:
                    value = self._scalar(event)
                elif value[:1] in MAY_NOT_BE_TEXT and not event.style:
                    value = resolve(value)
                if slot is _KEY:
                    if value == "<<" and (event.implicit[0] or event.tag == _TAG + "merge"):
                        slot = _MERGE
                    else:
                        slot = _shared(value) if type(value) is str else self._key(value, event)
                        if slot in parent:
                            self._repeat(parent, slot, event)
                    event = next_event()
                    continue
                if type(value) is not str:
                    value = self._json_value(value, event)
            elif kind is MappingStartEvent or kind is SequenceStartEvent:
                if slot is _KEY:
                    raise YamlError("invalid map key: a map or a list cannot be a key", self._line(event))
                stack.append((parent, slot, event))
                if len(stack) > max_depth:
                    raise self.limits.too_deep(self._line(event))
                if event.anchor is not None:
                    # The event stands in until the collection is complete.
                    anchors[event.anchor] = event
                parent, slot = ({}, _KEY) if kind is MappingStartEvent else ([], _ITEM)
                event = next_event()
                continue
            elif kind is MappingEndEvent or kind is SequenceEndEvent:
                value = parent
                parent, slot, opened = stack.pop()
                if opened.anchor is not None and anchors[opened.anchor] is opened:
                    anchors[opened.anchor] = value
            else:
                value = self._alias(event, len(stack), merging=slot is _MERGE)
                if slot is _KEY:
                    slot = self._key(value, event)
                    event = next_event()
                    continue
                value = self._json_value(value, event)

            if slot is _ITEM:
                if not stack:
                    return value
                parent.append(value)
            else:
                if slot is _MERGE:
                    self._merge(parent, value, event)
                else:
                    parent[slot] = value
                slot = _KEY
            event = next_event()

    def _repeat(self, parent: dict[str, Any], key: str, event: Any) -> None:
        if (id(parent), key) in self._merged:
            self._merged.remove((id(parent), key))
        else:
            self.replaced.append((parent, key, parent[key], self._line(event)))

    def _line(self, event: Any) -> int:
        return self.first_line + int(event.start_mark.line)

    def _scalar(self, event: Any) -> Scalar:
        text: str = event.value
        tag = event.tag
        if tag is None:
            return text if event.style else resolve(text)
        if tag == _TAG + "binary":
            return self._binary(event)
        if tag in _TAGGED_TYPES:
            value = resolve(text)
            if type(value) is _TAGGED_TYPES[tag]:
                return value
            if tag == _TAG + "float" and type(value) is int and value <= MAX_INT64:
                return float(value)
        elif tag != _TAG + "timestamp" or is_timestamp(text):
            return text
        raise YamlError(f"cannot decode this value as !!{tag.removeprefix(_TAG)}", self._line(event))

    def _binary(self, event: Any) -> str:
        encoded = event.value.replace("\n", "").replace("\r", "")
        try:
            if len(encoded) % 4 or encoded.endswith("==="):
                raise ValueError
            decoded = binascii.a2b_base64(encoded, strict_mode=True)
        except ValueError:
            raise YamlError("!!binary value contains invalid base64 data", self._line(event)) from None
        # encoding/json replaces each bad byte, where Python's "replace" would take several at once.
        return _INVALID_BYTE.sub("\ufffd", decoded.decode(errors="surrogateescape"))

    def _json_value(self, value: Any, event: Any) -> Any:
        if type(value) is float and not math.isfinite(value):
            raise YamlError("infinity and NaN have no JSON form; quote the value", self._line(event))
        return as_unstructured(value) if type(value) in (int, float) else value

    def _key(self, value: Any, event: Any) -> str:
        key = _key_text(value)
        if key is None:
            raise YamlError("invalid map key: not a string, a boolean or a 64-bit number; quote it", self._line(event))
        return key

    def _alias(self, event: Any, depth: int, *, merging: bool) -> Any:
        line = self._line(event)
        if event.anchor not in self.anchors:
            raise YamlError("unknown anchor referenced; quote a value that starts with '*'", line)
        original = self.anchors[event.anchor]
        if type(original) in (MappingStartEvent, SequenceStartEvent):
            raise YamlError("an anchor's value contains itself", line)
        if merging and type(original) is not dict:
            raise YamlError("map merge requires map or sequence of maps as the value", line)
        # A copy, so that editing one place never edits another.
        holder = [original]
        pending: list[tuple[Any, int]] = [(holder, depth - merging)]
        while pending:
            collection, level = pending.pop()
            if level > self.limits.depth:
                raise self.limits.too_deep(line)
            for key, child in collection.items() if type(collection) is dict else enumerate(collection):
                size = (len(child) if type(child) is str else 0) + (len(key) if type(key) is str else 0)
                self.alias_nodes += 1 + size // _CHARACTERS_PER_NODE
                if type(child) in (dict, list):
                    collection[key] = child.copy()
                    pending.append((collection[key], level + 1))
            if self.alias_nodes > self.limits.alias_nodes:
                raise self.limits.too_many_aliases(line)
        return holder[0]

    def _merge(self, target: dict[str, Any], value: Any, event: Any) -> None:
        # Unlike the YAML specification, go-yaml v2 lets a merge overwrite the keys written above it.
        for source in reversed(value) if type(value) is list else [value]:
            if type(source) is not dict:
                raise YamlError("map merge requires map or sequence of maps as the value", self._line(event))
            self._merged.update((id(target), key) for key in source if key not in target)
            target.update(source)


def _key_text(value: Any) -> str | None:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        text = format_float(value, bits=32)
        return _INFINITE_KEYS.get(text, text)
    return str(value) if isinstance(value, int) and value <= MAX_INT64 else None


def find_line(data: bytes, path: Sequence[str | int], limits: YamlLimits) -> int:
    """How many lines precede the key or item at `path`, or else its nearest ancestor that is written out."""
    next_event: NextEvent = CParser(data).get_event
    line = 0
    # For each open collection: whether it is a map, how many nodes it has so far, and whether it lies on the path.
    stack: list[list[Any]] = []
    wanted = True
    try:
        next_event()
        if type(next_event()) is StreamEndEvent:
            return line
        while len(stack) <= limits.depth:
            event = next_event()
            if isinstance(event, CollectionEndEvent):
                stack.pop()
            elif not stack:
                line = event.start_mark.line
            else:
                is_map, count, on_path = stack[-1]
                stack[-1][1] += 1
                if not is_map or count % 2 == 0:
                    step = _step(event) if is_map else count
                    wanted = on_path and len(stack) <= len(path) and step == path[len(stack) - 1]
                    if wanted:
                        line = event.start_mark.line
            if type(event) in (MappingStartEvent, SequenceStartEvent):
                stack.append([type(event) is MappingStartEvent, 0, wanted])
            if not stack:
                break
    except (YAMLError, UnicodeDecodeError):
        pass
    return line


def _step(event: Any) -> str | None:
    if type(event) is not ScalarEvent:
        return None
    return _key_text(event.value if event.style or event.tag else resolve(event.value))
