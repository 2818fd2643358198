"""Schemas that the user supplies: CRDs, a saved cluster, or JSON Schemas named as kubeconform names them."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import msgspec

from undry.check.schemas.openapi import Definitions, KindVersion
from undry.check.schemas.saved import FORMAT_KEY, SavedSchemas
from undry.check.schemas.schema import Schema
from undry.check.schemas.structure import Dialect
from undry.golang.yaml.reader import YamlError, iter_documents
from undry.model.objects import Resource, dig
from undry.model.problems import InputError, Origin
from undry.model.resources.kinds import defined_kind

File = tuple[str, Callable[[], bytes]]
"""A path, and how to read it."""


class SavedCluster(NamedTuple):
    kube_version: str
    definitions: Definitions


class Supplied:
    """Where two files define a kind, the later one wins."""

    def __init__(self, files: Iterable[File]) -> None:
        self.crds: dict[tuple[str, str], Resource] = {}
        self.clusters: list[SavedCluster] = []
        self.cluster_scoped: set[tuple[str, str]] = set()
        self._json_schemas: dict[str, File] = {}
        for path, read in files:
            *_, folder, name = ["", *path.lower().split("/")]
            if name.endswith(".json") and name.rpartition("_")[2][:2] in ("v1", "v2", "v3", "v4", "v5"):
                # A catalog has thousands, so these are read on demand.
                self._json_schemas[f"{folder}/{name}" if "." in folder else name] = path, read
            elif name.endswith((".json", ".yaml", ".yml")):
                self._add(path, read())

    def json_schema(self, kind: KindVersion) -> Schema | None:
        name = f"{kind.kind}_{kind.version}.json".lower()
        found = self._json_schemas.get(f"{kind.group}/{name}") or self._json_schemas.get(name)
        if not found:
            return None
        try:
            root = msgspec.json.decode(found[1](), type=dict[str, Any])
            if not root.keys() & {"properties", "type", "$ref", "allOf"}:
                raise ValueError("it describes nothing; a CRD needs a name that does not end in a version")
            return Schema(root, Dialect.JSON_SCHEMA, root.get("definitions") or root.get("$defs") or {})
        except (ValueError, msgspec.DecodeError) as error:
            raise InputError(f"this is not a usable schema: {error}", at=Origin(found[0])) from None

    def _add(self, path: str, text: bytes) -> None:
        try:
            if path.endswith(".json") and f'"{FORMAT_KEY}"'.encode() in text:
                saved = msgspec.json.decode(text, type=SavedSchemas)
                self.clusters.append(SavedCluster(saved.kube_version, Definitions(saved.definitions)))
                self.cluster_scoped.update(saved.cluster_scoped)
                return
            for document in iter_documents(text):
                items = dig(document.value, "items")
                for obj in items if isinstance(items, list) else [document.value]:
                    if isinstance(obj, dict) and (kind := defined_kind(obj)):
                        self.crds[kind] = Resource(obj, Origin(path, document.line))
        except YamlError as error:
            raise InputError(error.message, at=Origin(path, error.line), hint="correct this schema file") from None
        except (msgspec.DecodeError, KeyError, TypeError) as error:
            hint = "save it again with `undry check --save-schemas`"
            raise InputError(f"cannot read these saved schemas: {error}", at=Origin(path), hint=hint) from None
