"""Reading the OpenAPI definitions of Kubernetes out of a kustomize program, where they are a gzipped protobuf."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from undry.golang.yaml.reader import YamlError, load

_GZIP = re.compile(rb"\x1f\x8b\x08\x00")
_OPENING = b"\n\x032.0\x12\x15\n\nKubernetes\x12\x07v1.21.2"
# Field numbers of gnostic's OpenAPIv2.proto.
_DEFINITIONS = 9
_REF, _ADDITIONAL, _TYPE, _ITEMS, _PROPERTIES, _EXTENSION = 1, 21, 22, 23, 25, 31
# The format, the description and `required`, none of which Kustomize reads.
_UNUSED = (2, 4, 19)


def embedded_definitions(program: Path) -> dict[str, Any]:
    """Empty unless the program holds just the one schema that we know how to read, which a wrapper script does not."""
    try:
        content = memoryview(program.read_bytes())
        streams = (content[found.start() :] for found in _GZIP.finditer(content))
        [stream] = [it for it in streams if _opens_the_schema(it)]
        document = zlib.decompressobj(31).decompress(stream)
        [definitions] = [value for number, value in _fields(document) if number == _DEFINITIONS]
        return _named_schemas(definitions, {})
    except (OSError, ValueError, LookupError, zlib.error, YamlError):
        return {}


def _opens_the_schema(stream: memoryview) -> bool:
    try:
        return zlib.decompressobj(31).decompress(stream[:4096], len(_OPENING)) == _OPENING
    except zlib.error:
        return False


def _named_schemas(message: bytes, parsed: dict[bytes, Any]) -> dict[str, Any]:
    pairs = (dict(_fields(entry)) for _, entry in _fields(message))
    return {pair[1].decode(): _schema(pair[2], parsed) for pair in pairs}


def _schema(message: bytes, parsed: dict[bytes, Any]) -> dict[str, Any]:
    """`parsed` remembers the YAML texts of extensions, which repeat."""
    schema: dict[str, Any] = {}
    for number, value in _fields(message):
        if number == _REF:
            schema["$ref"] = value.decode()
        elif number == _TYPE:
            schema["type"] = _only(value).decode()
        elif number in (_ITEMS, _ADDITIONAL):
            schema["items" if number == _ITEMS else "additionalProperties"] = _schema(_only(value), parsed)
        elif number == _PROPERTIES:
            schema["properties"] = _named_schemas(value, parsed)
        elif number == _EXTENSION:
            pair = dict(_fields(value))
            if (text := dict(_fields(pair[2]))[2]) not in parsed:
                parsed[text] = load(text)
            schema[pair[1].decode()] = parsed[text]
        elif number not in _UNUSED:
            raise ValueError(number)
    return schema


def _only(message: bytes) -> bytes:
    [(_, value)] = _fields(message)
    return value


def _fields(message: bytes) -> Iterator[tuple[int, bytes]]:
    """Of a message that has only strings and messages."""
    position = 0
    while position < len(message):
        tag, position = _varint(message, position)
        size, position = _varint(message, position)
        if tag & 7 != 2:
            raise ValueError(tag)
        yield tag >> 3, message[position : position + size]
        position += size


def _varint(message: bytes, position: int) -> tuple[int, int]:
    number = shift = 0
    while (byte := message[position]) & 0x80:
        number, shift, position = number | (byte & 0x7F) << shift, shift + 7, position + 1
    return number | byte << shift, position + 1
