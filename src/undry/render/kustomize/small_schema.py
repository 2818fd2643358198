"""A patch makes Kustomize parse its whole schema of Kubernetes, which takes four times as long as a small build.

So a build is given just the definitions of the kinds that its files name, taken from that same schema.
"""

import itertools
import re
from collections.abc import Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import msgspec

from undry.golang.yaml.reader import YamlError, load_all
from undry.model.objects import Object, same_data, text_at
from undry.render.sandbox.closure import Closure
from undry.render.sandbox.files import Files
from undry.sources.tools.finder import Tool
from undry.sources.tree import Entry

_FILE = ".undry-schema.json"
# Reading the schema out of the program costs about as much as this many builds save.
_WORTH_IT = 3
_WORD = re.compile(rb"[A-Z][A-Za-z0-9]+")
# Ways to name a kind without spelling it out, or to name a definition.
_INDIRECT = re.compile(rb"\\[xuU\r\n]|\0|!!|%TAG|#/definitions/|(?i:delimiter)")
# The versions that are known to use the schema alike.
_OLDEST, _NEWEST = (5, 2), (5, 8)
_GENERATED = {b"ConfigMap", b"Secret"}
_EVERY_KIND = frozenset({b"*"})


class SmallSchemas:
    """Those of one kustomize program."""

    def __init__(self, files: Files, tool: Tool) -> None:
        self._files, self._tool, self._asked = files, tool, itertools.count(1)

    def kinds_in(self, closure: Closure, edits: object, *, has_charts: bool) -> frozenset[str] | None:
        """The built-in kinds that a build can meet. None if it is better off with the built-in schema."""
        if next(self._asked) <= _WORTH_IT or not _OLDEST <= self._tool.numbers[:2] <= _NEWEST or not self._by_kind:
            return None
        words = _GENERATED | _words(msgspec.json.encode(edits))
        for _, entry in closure.files():
            words |= self._files.once(("kinds", self._tool, entry.id), partial(self._kinds_in_file, entry))
        return frozenset(kind for kind in self._by_kind if has_charts or b"*" in words or kind.encode() in words)

    def add_to(self, kustomization: Path, kinds: frozenset[str]) -> bool:
        """Whether it could be done with no other change in what the file says."""
        old = kustomization.read_bytes() if kustomization.is_file() else b""
        # A line end would become part of a block scalar that ends the file.
        if not old.endswith(b"\n") and (b"|" in old or b">" in old):
            return False
        new = old.removesuffix(b"\n") + b"\nopenapi: {path: %s}\n" % _FILE.encode()
        try:
            [before], [after] = (load_all(text, self._files.workspace.yaml_limits) for text in (old, new))
        except (YamlError, ValueError):
            return False
        place = kustomization.with_name(_FILE)
        if not (isinstance(before, dict) and same_data(after, before | {"openapi": {"path": _FILE}})):
            return False
        if kustomization.is_symlink() or place.is_symlink() or place.exists():
            return False
        place.write_bytes(self._files.once(("small schema", self._tool, kinds), lambda: self._schema(kinds)))
        kustomization.write_bytes(new)
        return True

    def covers(self, objects: Iterable[Object], kinds: frozenset[str]) -> bool:
        """Without a kind's definition, Kustomize silently replaces the lists that it should merge."""
        return all(kind in kinds or kind not in self._by_kind for kind in (text_at(it, "kind") for it in objects))

    def _kinds_in_file(self, entry: Entry) -> frozenset[bytes]:
        return frozenset(it for it in _words(entry.read()) if it == b"*" or it.decode() in self._by_kind)

    @property
    def _definitions(self) -> dict[str, Any]:
        from undry.render.kustomize.embedded_schema import embedded_definitions

        return self._files.once(("embedded schema", self._tool), lambda: embedded_definitions(self._tool.path))

    @cached_property
    def _by_kind(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name, definition in self._definitions.items():
            for served in definition.get("x-kubernetes-group-version-kind", ()):
                names.setdefault(served["kind"], []).append(name)
        return names

    def _schema(self, kinds: frozenset[str]) -> bytes:
        chosen, pending = {}, [name for kind in kinds for name in self._by_kind[kind]]
        while pending:
            if (name := pending.pop()) not in chosen:
                chosen[name] = self._definitions[name]
                pending += re.findall(r'"#/definitions/([^"]+)"', msgspec.json.encode(chosen[name]).decode())
        return msgspec.json.encode({"definitions": chosen})


def small_schemas(files: Files, tool: Tool) -> SmallSchemas:
    return files.once(("small schemas", tool), lambda: SmallSchemas(files, tool))


def _words(text: bytes) -> frozenset[bytes]:
    return _EVERY_KIND if _INDIRECT.search(text) else frozenset(_WORD.findall(text))
