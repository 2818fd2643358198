"""Objects in JSON, read as Go's decoder reads them."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any, NoReturn

from undry.golang.numbers import as_unstructured
from undry.golang.yaml.reader import Document
from undry.model.limits import LimitError
from undry.render.manifests import ManifestError, why_no_object
from undry.sources.workspace import Workspace

_SURROGATE = re.compile("[\ud800-\udfff]")


def parse_json_manifest(text: bytes, workspace: Workspace) -> Iterator[Document]:
    """A `.json` file holds one object. Argo CD passes on one that has no kind."""
    value, rest = decode_json(text.decode(errors="replace"), workspace)
    if not isinstance(value, dict):
        raise ManifestError("the file does not hold a JSON object", 1)
    if rest.strip()[:1] not in ("", "]", "}"):
        raise ManifestError("found multiple objects; only single objects are allowed in JSON files", 1)
    yield Document(value, 1)


def is_json_stream(text: bytes) -> bool:
    """Whether an older Argo CD reads it as JSON alone."""
    return text[:4096].lstrip().startswith(b"{")


def iter_json_stream(text: bytes, workspace: Workspace) -> Iterator[Document]:
    rest = whole = text.decode(errors="replace")
    while rest := rest.lstrip():
        line = whole.count("\n", 0, len(whole) - len(rest)) + 1
        try:
            value, rest = decode_json(rest, workspace)
        except ManifestError as error:
            message = "this version of Argo CD reads text that starts with `{` as JSON only; start it with `---`"
            raise ManifestError(message, line + error.line - 1) from None
        if complaint := why_no_object(value):
            raise ManifestError(complaint, line)
        yield Document(value, line)


def decode_json(text: str, workspace: Workspace) -> tuple[Any, str]:
    """The first value and the text after it."""
    limit = workspace.limits.yaml_depth

    def checked(value: Any, depth: int) -> Any:
        if depth > limit:
            raise RecursionError
        if isinstance(value, dict):
            return {checked(key, depth): checked(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [checked(item, depth + 1) for item in value]
        return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value

    decoder = json.JSONDecoder(parse_int=_number, parse_float=_number, parse_constant=_refuse)
    try:
        value, end = decoder.raw_decode(text, len(text) - len(text.lstrip(" \t\r\n")))
        return checked(value, 0), text[end:]
    except RecursionError:
        raise LimitError("a JSON document", "yaml_depth", limit) from None
    except ValueError as error:
        raise ManifestError(f"invalid JSON: {getattr(error, 'msg', error)}", getattr(error, "lineno", 1)) from None


def _number(text: str) -> int | float:
    number = int(text) if re.fullmatch(r"-?\d{1,19}", text) else float(text)
    return as_unstructured(number) if math.isfinite(number) else _refuse(text)


def _refuse(word: str) -> NoReturn:
    raise ValueError(f"{word[:20]} is not a number")
