"""Live parameters. A worker holds no cluster's credentials, so it asks its parent, which checks the project again."""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Self

import msgspec

from undry.controller.cluster.admission import Projects
from undry.controller.workers.children import Ask
from undry.model.objects import Object, ResourceId, dig, is_secret
from undry.model.problems import InputError
from undry.model.resources.application import Application, Destination
from undry.model.resources.cluster import IN_CLUSTER_SERVER, SECRET_TYPE_LABEL, Cluster
from undry.model.resources.project import Project
from undry.sources.catalog import Catalog
from undry.sources.kube import Connection, KubeClient, from_cluster_secret
from undry.sources.kube.readers import LiveReader
from undry.sources.services import Services

LIVE_TOPIC = "live"
_TIMEOUT_SECONDS = 15


class _Question(msgspec.Struct):
    app: str
    resource: ResourceId
    """With no name, the question is whether its kind is namespaced."""


class _ParentReader:
    def __init__(self, application: Application, ask: Ask) -> None:
        self._app, self._ask = f"{application.metadata.namespace}/{application.metadata.name}", ask

    def is_namespaced(self, group: str, kind: str) -> bool | None:
        found: bool | None = self._ask(LIVE_TOPIC, _Question(self._app, ResourceId(group, kind, "", "")))
        return found

    def get(self, resource: ResourceId) -> Object | None:
        found: Object | None = self._ask(LIVE_TOPIC, _Question(self._app, resource))
        return found


def read_through_parent(services: Services, ask: Ask) -> None:
    services.clusters.reader_for_app = lambda application, _: _ParentReader(application, ask)


class LiveAnswers:
    """For one render. Each resource is read once, so all apps see the same value."""

    def __init__(
        self, apps: Mapping[str, bytes], catalog: Catalog, projects: Projects, home: Connection, *, allow_exec: bool
    ) -> None:
        """`apps` has each Application as JSON, by name."""
        self._apps, self._catalog, self._projects = apps, catalog, projects
        self._home, self._allow_exec = home, allow_exec
        self._readers: dict[tuple[str, str], LiveReader] = {}
        self._clients = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._clients.close()

    def answer(self, asked: object) -> object:
        question = msgspec.convert(asked, _Question)
        resource, spec = question.resource, msgspec.json.decode(self._apps[question.app])["spec"]
        project = self._projects.get(spec.get("project") or "default")
        if not project.spec.allow_live_parameters or (resource.name and not project.permits_read(*resource)):
            raise InputError(f"AppProject {project.name!r} does not allow reading {resource} live")
        reader = self._reader(self._cluster(msgspec.convert(spec.get("destination") or {}, Destination), project))
        if not resource.name:
            return reader.is_namespaced(resource.group, resource.kind)
        found = reader.get(resource)
        if found and is_secret(found) and dig(found, "metadata", "labels", SECRET_TYPE_LABEL):
            raise InputError(f"{resource} holds Argo CD's credentials, which no render is given")
        return found

    def _cluster(self, destination: Destination, project: Project) -> Cluster:
        label = destination.name or destination.server
        if not (cluster := self._catalog.cluster_for(destination)):
            raise InputError(f"Argo CD has no cluster {label!r}", hint="register it, or correct spec.destination")
        if not project.permits_destination(cluster, destination.namespace):
            message = f"namespace {destination.namespace!r} of cluster {label!r} is not permitted in project"
            raise InputError(f"{message} {project.name!r}", hint="add it to the project's destinations")
        return cluster

    def _reader(self, cluster: Cluster) -> LiveReader:
        if (key := (cluster.name, cluster.server)) not in self._readers:
            client = KubeClient(self._connection(cluster), timeout=_TIMEOUT_SECONDS)
            self._readers[key] = LiveReader(self._clients.enter_context(client))
        return self._readers[key]

    def _connection(self, cluster: Cluster) -> Connection:
        if not cluster.secret or cluster.server.rstrip("/") == IN_CLUSTER_SERVER:
            return self._home
        connection = from_cluster_secret(cluster.secret, allow_exec=True)
        if "exec" in connection.user and not self._allow_exec:
            message = f"logging in to cluster {cluster.name!r} would run {connection.user['exec']['command']!r}"
            raise InputError(message, hint="start the controller with --allow-exec, or pin the value in undry.lock")
        return connection
