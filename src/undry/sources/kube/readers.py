"""Where looked-up resources come from: a live cluster, or files that stand for one."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from undry.golang.yaml.reader import YamlError, iter_documents
from undry.model.limits import LimitError
from undry.model.objects import Object, ResourceId, dig, identify, text_at
from undry.model.problems import InputError, Origin
from undry.model.resources.kinds import defined_kind
from undry.sources.kube.client import KubeClient, ServedApis
from undry.sources.kube.errors import NotFoundError, UnreachableError
from undry.sources.memo import Memo
from undry.sources.workspace import Workspace


class Reader(Protocol):
    """Both methods give None only for what really is absent. Any other failure raises."""

    def is_namespaced(self, group: str, kind: str) -> bool | None: ...

    def get(self, resource: ResourceId) -> Object | None: ...


class LiveReader:
    """Reads each resource once. Make a new one to see changes."""

    def __init__(self, client: KubeClient) -> None:
        self.client = client
        self._scopes: Memo[bool | None] = Memo()
        self._objects: Memo[Object | None] = Memo()
        self._version: Memo[str] = Memo()

    def is_namespaced(self, group: str, kind: str) -> bool | None:
        return self._scopes.get((group, kind), lambda: self._scope(group, kind))

    def get(self, resource: ResourceId) -> Object | None:
        group, kind, namespace, name = resource
        namespaced = self.is_namespaced(group, kind)
        if namespaced is None:
            return None
        # Otherwise an entry of one allowlist would open the resources of the other.
        if namespaced != bool(namespace):
            scope = "namespaced" if namespaced else "cluster-scoped"
            raise InputError(f"{kind} is {scope} on this cluster", hint="remove its pin, and run `undry lock --live`")
        return self._objects.get(resource, lambda: self.client.get(group, kind, name, namespace))

    def items(self, wanted: ResourceId) -> list[Object]:
        """All of a kind, in a namespace or else in every one."""
        namespaced = self.is_namespaced(wanted.group, wanted.kind)
        namespace = wanted.namespace if namespaced else ""
        return [] if namespaced is None else self.client.list_objects(wanted.group, wanted.kind, namespace)[0]

    def capabilities(self) -> tuple[str, ServedApis]:
        return self._server_version(), self.client.api_versions()

    def _server_version(self) -> str:
        return self._version.get("", self.client.server_version)

    def _scope(self, group: str, kind: str) -> bool | None:
        try:
            # Asked first, so that a cluster that is down costs one timeout.
            self._server_version()
        except (KeyError, NotFoundError):
            raise UnreachableError(f"cluster {self.client.connection.name!r} does not tell its version") from None
        try:
            return self.client.resource(group, kind).namespaced
        except NotFoundError:
            return None


class FileReader:
    """An object that names no namespace counts as being in every one."""

    def __init__(self, workspace: Workspace, paths: list[Path]) -> None:
        objects = [obj for path in paths for file in _files(path) for obj in _objects_in(workspace, file)]
        self._objects = {identify(obj): obj for obj in objects}
        self._scopes = {(it.group, it.kind): bool(it.namespace) for it in sorted(self._objects)}
        self._scopes |= {kind: dig(obj, "spec", "scope") != "Cluster" for obj in objects if (kind := defined_kind(obj))}

    def is_namespaced(self, group: str, kind: str) -> bool | None:
        return self._scopes.get((group, kind))

    def get(self, resource: ResourceId) -> Object | None:
        return self._objects.get(resource) or self._objects.get(resource._replace(namespace=""))

    def items(self, wanted: ResourceId) -> list[Object]:
        found = (it for it in sorted(self._objects) if it[:2] == wanted[:2])
        return [self._objects[it] for it in found if not wanted.namespace or it.namespace in ("", wanted.namespace)]


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.rglob("*") if file.suffix in (".yaml", ".yml", ".json") and file.is_file())


def _objects_in(workspace: Workspace, file: Path) -> Iterator[Object]:
    limit = workspace.limits.file_bytes
    try:
        with file.open("rb") as stream:
            text = stream.read(limit + 1)
        if len(text) > limit:
            raise LimitError(str(file), "file_bytes", limit)
        documents = list(iter_documents(text, workspace.yaml_limits))
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}", hint="correct --resources") from None
    except YamlError as error:
        # The parser's message could quote a Secret.
        raise InputError("not valid YAML", at=Origin(str(file), error.line), hint="correct it") from None
    for value, line in documents:
        items = dig(value, "items") if text_at(value, "kind").endswith("List") else None
        for obj in items if isinstance(items, list) else [] if value is None else [value]:
            if not (text_at(obj, "apiVersion") and text_at(obj, "kind") and text_at(obj, "metadata", "name")):
                hint = "--resources takes objects as `kubectl get -o yaml` prints them"
                raise InputError("an object needs apiVersion, kind and name", at=Origin(str(file), line), hint=hint)
            yield obj
