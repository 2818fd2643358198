"""The references in values.schema.json, which Helm would follow to any URL or file."""

import contextlib
import json
import posixpath
import re
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import urljoin

from undry.model.limits import Limits
from undry.model.problems import InputError
from undry.render.sandbox.closure import Closure
from undry.sources.tree import Entry
from undry.sources.web.archives import DAMAGED, members
from undry.sources.web.urls import public_url

_SCHEMA_FILE = "values.schema.json"
CARRIERS = (_SCHEMA_FILE, ".tgz")
_OUTSIDE = re.compile(r"(?i)(?!https?://json-schema\.org/)(https?|file):")
REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef", "$schema")
_DRAFT = re.compile(r"(https?://json-schema\.org/(draft-0(?P<old>[467])/|draft/20\d\d-\d\d/)?schema#?)?")
_MAX_DEPTH = 8


def forbidden_schema(closure: Closure) -> str:
    """A URL that the charts' schemas refer to, but --offline or --allow-repo rules out. Raises for a local file."""
    workspace, found = closure.workspace, ""
    for url in web_schemas(closure):
        try:
            workspace.require_allowed(url)
            found = found or (url if workspace.options.offline else "")
        except InputError:
            found = found or url
    return public_url(found)


def web_schemas(closure: Closure) -> Iterator[str]:
    """Raises for a local file."""
    for path, entry in closure.files():
        if not path.endswith(CARRIERS):
            continue
        key = "schema references", entry.id, path.endswith(".tgz")
        for url in closure.known.once(key, partial(_references, path, entry, closure.workspace.limits)):
            if _is_file(url):
                raise InputError(f"a schema in {path} refers to the file {url}", hint="put its content in the schema")
            yield url


def is_outside(url: str) -> bool:
    """Helm has the drafts of JSON Schema built in."""
    return bool(_OUTSIDE.match(url))


def _references(path: str, entry: Entry, limits: Limits) -> list[str]:
    return sorted(set(outside_references(path, entry.read(), limits)))


def outside_references(path: str, content: bytes, limits: Limits, depth: int = 0) -> Iterator[str]:
    """What Helm could read and we cannot is refused. It reports a file that is broken for both in its own words."""
    if depth > _MAX_DEPTH:
        raise InputError(f"the charts in {path} are nested too deeply", hint="unpack some")
    if path.endswith(_SCHEMA_FILE):
        yield from _in_schema(path, content)
        return
    with contextlib.suppress(*DAMAGED):
        for member, inner in members(content, path, limits):
            name = posixpath.normpath(member.name.replace("\\", "/"))
            if name.endswith(CARRIERS):
                yield from outside_references(f"{path}/{name}", inner, limits, depth + 1)


def _in_schema(path: str, content: bytes) -> set[str]:
    used: set[str] = set()
    defined: set[str] = set()

    def note(pairs: list[tuple[str, Any]]) -> dict[str, str]:
        texts = [(key, value.partition("#")[0]) for key, value in pairs if isinstance(value, str)]
        used.update(text for key, text in texts if key in REFERENCES and text)
        defined.update(text for key, text in texts if key in ("$id", "id"))
        return {key: value if isinstance(value, str) else "" for key, value in pairs}

    # As lenient as Go: any bytes in strings, numbers of any length, and text after the end.
    decoder = json.JSONDecoder(object_pairs_hook=note, parse_int=str, parse_float=str, strict=False)
    try:
        root = decoder.raw_decode(content.decode("utf-8-sig", errors="replace").lstrip())[0]
    except ValueError:
        return set()
    except RecursionError:
        raise InputError(f"the schema {path} is nested too deeply", hint="use `$defs`") from None
    # Helm takes a relative reference from the root of this machine, unless the schema has an address of its own.
    base = (not any(map(_is_file, defined)) and _web_address(root)) or "file:///"
    try:
        inside = {url for url in (urljoin(base, text) for text in defined) if not _is_file(url)}
        return {url for url in (urljoin(base, text) for text in used) if url not in inside and is_outside(url)}
    except ValueError:
        raise InputError(f"the schema {path} has a malformed URL", hint="correct its `$ref` or `$id`") from None


def _web_address(root: Any) -> str:
    """The schema's id, where its draft of JSON Schema heeds it."""
    draft = _DRAFT.fullmatch(root.get("$schema", "")) if isinstance(root, dict) else None
    # Up to draft 7, a `$ref` hides the keys beside it.
    if not draft or (draft["old"] and "$ref" in root):
        return ""
    url = root.get("id" if draft["old"] == "4" else "$id", "")
    return str(url) if re.match(r"https?://[^/]", url) else ""


def _is_file(url: str) -> bool:
    return url.lower().startswith("file:")
