"""All that the controller watches, and what the changes mean."""

import re
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from undry.controller.cluster.apps import WatchedApp, watched_app
from undry.controller.cluster.informer import Informer, Key, Query, key_of
from undry.controller.cluster.leases import LEASE_GROUP, LEASE_LABEL, Claim, claim_of
from undry.controller.config import ControllerConfig
from undry.golang.glob import gobwas_match
from undry.model.objects import ARGO_GROUP, OUR_GROUP, Object, strings_at, with_metadata
from undry.model.problems import Problem
from undry.model.resources.cluster import SECRET_TYPE_LABEL
from undry.model.resources.project import SPEC_ANNOTATION
from undry.model.resources.signatures import GPG_KEYS
from undry.sources.kube import KubeClient

T = TypeVar("T")

SETTINGS, PARAMETERS = "argocd-cm", "argocd-cmd-params-cm"
KNOWN_HOSTS, AUTHORITIES = "argocd-ssh-known-hosts-cm", "argocd-tls-certs-cm"
_SECRETS = f"{SECRET_TYPE_LABEL} in (repository,repo-creds,repository-write,repo-write-creds,cluster)"
# Each takes one of the hundred connections that a client may have.
_WATCHES_PER_CLIENT = 40


class Request(NamedTuple):
    """Someone asked for a hydration by annotation."""

    at: float
    hard: bool


class Watches:
    """The watching threads only make notes here and set `wake`. The main loop acts on them."""

    def __init__(self, client: KubeClient, config: ControllerConfig, wake: threading.Event) -> None:
        self._client, self._config, self._wake = client, config, wake
        self._all: list[Informer[Any]] = []
        self.edited_at = time.monotonic()
        """When something that decides the output last changed."""
        self.argocd_hydrated_at = 0.0
        self.requests: dict[Key, Request] = {}
        self.acquired_at: dict[str, float] = {}
        """By Lease, when any replica last took it."""
        own, others = config.namespace, config.application_namespaces
        has_glob = any(re.search(r"[^a-z0-9-]", pattern) for pattern in others)
        spaces = [""] if has_glob else list(dict.fromkeys([own, *others]))
        self._apps = {
            it: self._add(Query(ARGO_GROUP, "Application", it), self._app, self._app_changed) for it in spaces
        }
        self._values = [self._plain(Query(OUR_GROUP, "ApplicationValues", it, optional=True)) for it in spaces]
        self.projects = self._plain(Query(ARGO_GROUP, "AppProject", own))
        self.secrets = self._plain(Query("", "Secret", own, selector=_SECRETS))
        names = (SETTINGS, PARAMETERS, KNOWN_HOSTS, AUTHORITIES, GPG_KEYS)
        self._config_maps = {name: self._plain(Query("", "ConfigMap", own, name=name)) for name in names}
        self.leases = self._add(Query(LEASE_GROUP, "Lease", own, selector=LEASE_LABEL), claim_of, self._lease_changed)

    def start(self) -> None:
        for informer in self._all:
            informer.start()

    def stop(self) -> None:
        for informer in self._all:
            informer.stop()

    @property
    def problem(self) -> Problem | None:
        """Why our snapshot of the cluster cannot be trusted just now."""
        return next((problem for informer in self._all if (problem := informer.problem)), None)

    def apps(self) -> list[WatchedApp]:
        return [app for informer in self._apps.values() for app in informer.values()]

    def apps_in(self, namespace: str) -> Informer[WatchedApp]:
        return self._apps.get(namespace) or self._apps[""]

    def app(self, key: Key) -> WatchedApp | None:
        return self.apps_in(key[0]).get(key)

    def values(self) -> list[Object]:
        return [obj for informer in self._values for obj in informer.values()]

    def config_map(self, name: str) -> Object:
        return self._config_maps[name].get((self._config.namespace, name)) or {}

    def _add(
        self, query: Query, keep: Callable[[Object], T | None], changed: Callable[[T | None, T | None], None]
    ) -> Informer[T]:
        if len(self._all) % _WATCHES_PER_CLIENT == _WATCHES_PER_CLIENT - 1:
            self._client = KubeClient(self._client.connection)
        self._all.append(informer := Informer(self._client, query, keep, changed))
        return informer

    def _plain(self, query: Query) -> Informer[Object]:
        return self._add(query, self._lean, lambda old, new: self._edited())

    def _is_ours(self, obj: Object) -> bool:
        namespace, patterns = key_of(obj)[0], self._config.application_namespaces
        return namespace == self._config.namespace or any(gobwas_match(pattern, namespace) for pattern in patterns)

    def _app(self, obj: Object) -> WatchedApp | None:
        return watched_app(obj) if self._is_ours(obj) else None

    def _lean(self, obj: Object) -> Object | None:
        """Without the annotation in which kubectl keeps a second copy, a Secret's values included."""
        ours = {name: it for name, it in strings_at(obj, "metadata", "annotations").items() if name == SPEC_ANNOTATION}
        return with_metadata(obj, managedFields=None, annotations=ours) if self._is_ours(obj) else None

    def _edited(self) -> None:
        self.edited_at = time.monotonic()
        self._wake.set()

    def _app_changed(self, old: WatchedApp | None, new: WatchedApp | None) -> None:
        if not old or not new or _definition(old) != _definition(new):
            self._edited()
        if not new:
            self.requests.pop(old.key if old else ("", ""), None)
            return
        status_moved = old is not None and old.encoded_status != new.encoded_status
        if status_moved and new.status_is_argocds and new.phase == "Hydrating":
            self.argocd_hydrated_at = time.monotonic()
        # A refresh that comes with a new status is a replica's own, and is meant for Argo CD.
        refreshed = old is not None and new.refresh not in ("", old.refresh) and not status_moved
        if refreshed or (new.hydrate and not (old and old.hydrate)):
            self.requests[new.key] = Request(time.monotonic(), "hard" in (new.refresh, new.hydrate))
            self._wake.set()

    def _lease_changed(self, old: Claim | None, new: Claim | None) -> None:
        if not new:
            self.acquired_at.pop(old.name if old else "", None)
        elif new.holder and (not old or (old.holder, old.acquired) != (new.holder, new.acquired)):
            self.acquired_at[new.name] = time.monotonic()
        self._wake.set()


def _definition(app: WatchedApp) -> object:
    return app.uid, app.encoded, app.labels, app.is_deleted
