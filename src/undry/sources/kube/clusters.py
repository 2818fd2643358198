"""How a run reaches each destination cluster, if it may."""

import os
from collections.abc import Callable
from typing import Protocol

from undry.model.config.file import Instance
from undry.model.objects import Resource
from undry.model.problems import MissingInputError, Origin, Problem, UndryError
from undry.model.resources.application import Application, Destination
from undry.model.resources.cluster import IN_CLUSTER_NAME, SECRET_TYPE_LABEL, Cluster, cluster_from_secret
from undry.sources.catalog import Catalog
from undry.sources.kube.client import KubeClient
from undry.sources.kube.connection import (
    Connection,
    from_cluster_secret,
    from_kubeconfig,
    from_service_account,
    kubeconfig_servers,
)
from undry.sources.kube.readers import FileReader, LiveReader, Reader
from undry.sources.memo import Memo
from undry.sources.workspace import Workspace

HOME = Destination(name=IN_CLUSTER_NAME)
_TIMEOUT_SECONDS = 15


class NoRouteError(MissingInputError):
    """Nothing that the caller has says how to reach a cluster."""


class Argocd(Protocol):
    """The Argo CD instance whose destinations are meant."""

    @property
    def instance(self) -> Instance: ...

    @property
    def catalog(self) -> Catalog: ...

    @property
    def is_only_instance(self) -> bool: ...

    def is_home(self, destination: Destination) -> bool: ...

    def cluster_label(self, destination: Destination) -> str: ...


class Clusters:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._files: Memo[FileReader] = Memo()
        self._routes: Memo[Connection] = Memo()
        self._live: Memo[LiveReader] = Memo()
        self._registered: Memo[list[Cluster]] = Memo()
        # For a server that renders other people's apps: the reader of an app's destination. It replaces --live, and
        # is asked only for an app whose AppProject is in the catalog and sets allowLiveParameters.
        self.reader_for_app: Callable[[Application, Argocd], Reader | None] | None = None
        workspace.cleanup.callback(self._close)

    def _close(self) -> None:
        for reader in self._live.values():
            reader.client.close()

    def files(self, destination: Destination, context: Argocd) -> FileReader | None:
        """What `--resources` gives for a cluster."""
        names = _names(destination, context) | {""}
        paths = [path for cluster, path in self._workspace.options.resources if cluster.rstrip("/") in names]
        return self._files.get(tuple(paths), lambda: FileReader(self._workspace, paths)) if paths else None

    def live(self, destination: Destination, context: Argocd) -> LiveReader:
        """Raises NoRouteError if there is no way to it."""
        cluster = context.catalog.cluster_for(destination) or Cluster(name=destination.name, server=destination.server)
        key = (context.instance.name, context.catalog.namespace, cluster.name, cluster.server)
        route = self._routes.get(key, lambda: self._route(cluster, destination, context))
        return self._live.get(
            (route.name, route.server, repr(route.user)),
            lambda: LiveReader(KubeClient(route, timeout=_TIMEOUT_SECONDS)),
        )

    def _route(self, cluster: Cluster, destination: Destination, context: Argocd) -> Connection:
        names = _names(destination, context)
        for name, kube_context in self._workspace.options.kube_contexts:
            if name.rstrip("/") in names:
                return from_kubeconfig(kube_context)
        if destination is HOME or context.is_home(destination):
            return self._home(context)
        if cluster.secret:
            return from_cluster_secret(cluster.secret, allow_exec=True)
        servers = kubeconfig_servers()
        same_server = [name for name, server in servers.items() if server.rstrip("/") == cluster.server.rstrip("/")]
        if cluster.name in servers and (cluster.name in same_server or not same_server):
            return from_kubeconfig(cluster.name)
        if same_server:
            return from_kubeconfig(same_server[0])
        return self._through_argocd(cluster, context)

    def _home(self, context: Argocd) -> Connection:
        if not kubeconfig_servers() and os.environ.get("KUBERNETES_SERVICE_HOST"):
            return from_service_account()
        hint = f"name its context with --kube-context {context.cluster_label(HOME)}=CONTEXT"
        if not context.is_only_instance:
            raise NoRouteError(f"cannot tell which cluster instance {context.instance.name!r} runs in", hint=hint)
        try:
            connection = from_kubeconfig()
        except UndryError as error:
            raise NoRouteError(error.problem.message, at=error.problem.at, hint=error.problem.hint) from None
        self._workspace.report(Problem(f"taking the current context, {connection.name!r}, for Argo CD's own cluster"))
        return connection

    def _through_argocd(self, wanted: Cluster, context: Argocd) -> Connection:
        """With the credentials that Argo CD itself has."""
        label, why = wanted.name or wanted.server, ""
        try:
            known = self._registered.get(
                (context.instance.name, context.catalog.namespace), lambda: self._list(context)
            )
        except UndryError as error:
            if error.temporary:
                raise
            known, why = [], f" (Argo CD's cluster Secrets: {error.problem.message})"
        for cluster in known:
            same = cluster.server.rstrip("/") == wanted.server.rstrip("/") if wanted.server else cluster.name == label
            if same and cluster.secret:
                # The repository chooses the namespace that these come from.
                return from_cluster_secret(cluster.secret, allow_exec=self._workspace.options.allow_exec)
        hint = f"pass --kube-context {label}=CONTEXT, or its cluster Secret with --clusters FILE"
        raise NoRouteError(f"no kubeconfig context or cluster Secret leads to cluster {label!r}{why}", hint=hint)

    def _list(self, context: Argocd) -> list[Cluster]:
        client, selector = self.live(HOME, context).client, f"{SECRET_TYPE_LABEL}=cluster"
        secrets, _ = client.list_objects("", "Secret", context.catalog.namespace, selector=selector)
        return [cluster_from_secret(Resource(secret, Origin("cluster Secret")), trusted=True) for secret in secrets]


def _names(destination: Destination, context: Argocd) -> set[str]:
    """What the caller may call a cluster."""
    cluster = context.catalog.cluster_for(destination) or destination
    names = {cluster.name, cluster.server.rstrip("/"), context.cluster_label(destination)} - {""}
    if context.is_home(destination):
        names.add(IN_CLUSTER_NAME)
    return names | {f"{context.instance.name}/{name}" for name in names}
