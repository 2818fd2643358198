"""A copy of some of a cluster's objects that keeps itself current: list, watch, and list again after any trouble."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from undry.controller.logs import log, problem_of
from undry.controller.server import metrics
from undry.model.objects import Object, text_at
from undry.model.problems import Problem
from undry.sources.kube import ConflictError, KubeClient, NotFoundError
from undry.sources.retry import doubling

T = TypeVar("T")
Key = tuple[str, str]
"""Namespace and name."""

# An Application's status can be a thousand times the size of what we keep of it.
_PAGE_SIZE = "50"
# Also about the longest that a connection can be dead unnoticed.
_WATCH_SECONDS = 60
_LONGEST_PAUSE = 8
_MISSING_KIND_PAUSE = 15


@dataclass(frozen=True)
class Query:
    group: str
    kind: str
    namespace: str
    """Empty for all."""
    selector: str = ""
    name: str = ""
    optional: bool = False
    """Whether the cluster may lack this kind."""


def key_of(obj: Object) -> Key:
    return text_at(obj, "metadata", "namespace"), text_at(obj, "metadata", "name")


class Informer(Generic[T]):
    def __init__(
        self,
        client: KubeClient,
        query: Query,
        keep: Callable[[Object], T | None],
        changed: Callable[[T | None, T | None], None],
    ) -> None:
        """`keep` reduces an object to what is needed of it, if anything. `changed` gets the old and the new."""
        self._client, self.query, self._keep, self._changed = client, query, keep, changed
        self._items: dict[Key, tuple[str, T]] = {}
        self._lock, self._stopped = threading.Lock(), threading.Event()
        self.problem: Problem | None = Problem(f"{query.kind} is not listed yet", temporary=True)
        """Why the copy may be out of date."""

    def start(self) -> threading.Thread:
        thread = threading.Thread(target=self._run, name=f"watch-{self.query.kind}", daemon=True)
        thread.start()
        return thread

    def stop(self) -> None:
        """Takes effect when the current watch ends."""
        self._stopped.set()

    def get(self, key: Key) -> T | None:
        found = self._items.get(key)
        return found[1] if found else None

    def values(self) -> list[T]:
        with self._lock:
            return [item for _, item in self._items.values()]

    def put(self, obj: Object, *, may_add: bool = True) -> None:
        """Take in a newer version, which may be the answer to a write and so be ahead of the watch.

        Or the answer is behind, and must not bring back what the watch has seen deleted: then pass no `may_add`.
        """
        key, version = key_of(obj), text_at(obj, "metadata", "resourceVersion")
        with self._lock:
            known = self._items[key][0] if key in self._items else ""
            is_old = known.isdecimal() and version.isdecimal() and int(version) <= int(known)
            if not is_old and (known or may_add):
                self._set(key, version, self._keep(obj))

    def forget(self, key: Key) -> None:
        with self._lock:
            self._set(key, "", None)

    def _set(self, key: Key, version: str, new: T | None) -> None:
        old = self.get(key)
        if new is None:
            self._items.pop(key, None)
        else:
            self._items[key] = version, new
        if old is not None or new is not None:
            self._changed(old, new)

    def _run(self) -> None:
        failures = 0
        while not self._stopped.is_set():
            started = time.monotonic()
            try:
                self._watch(self._list())
            except Exception as error:
                if self.query.optional and isinstance(error, NotFoundError):
                    self._replace({})
                    time.sleep(_MISSING_KIND_PAUSE)
                    continue
                failures = failures + 1 if time.monotonic() - started < _LONGEST_PAUSE else 0
                self.problem = problem_of(error)
                metrics.WATCH_FAILURES.labels(self.query.kind).inc()
                # An expired watch is routine.
                if not isinstance(error, ConflictError):
                    log("warning", "cannot watch", kind=self.query.kind, error=self.problem.message)
                time.sleep(doubling(failures, _LONGEST_PAUSE))

    @property
    def _fields(self) -> str:
        return self.query.name and f"metadata.name={self.query.name}"

    def _list(self) -> str:
        found, version = {}, ""
        for page in self._pages():
            version = text_at(page, "metadata", "resourceVersion")
            for obj in page["items"]:
                if (kept := self._keep(obj)) is not None:
                    found[key_of(obj)] = text_at(obj, "metadata", "resourceVersion"), kept
        self._replace(found)
        return version

    def _pages(self) -> Iterator[Object]:
        query = self.query
        resource = self._client.resource(query.group, query.kind)
        # Items of built-in lists lack these two.
        type_fields = {"apiVersion": resource.api_version, "kind": query.kind}
        params = {"limit": _PAGE_SIZE, "labelSelector": query.selector, "fieldSelector": self._fields}
        while True:
            page = self._client.request("GET", resource.path(query.namespace), params=params)
            yield page | {"items": [type_fields | item for item in page.get("items") or ()]}
            params["continue"] = text_at(page, "metadata", "continue")
            if not params["continue"]:
                return

    def _replace(self, found: dict[Key, tuple[str, T]]) -> None:
        with self._lock:
            for key in self._items.keys() - found.keys():
                self._set(key, "", None)
            for key, (version, kept) in found.items():
                if key not in self._items or self._items[key][0] != version:
                    self._set(key, version, kept)
        self.problem = None

    def _watch(self, version: str) -> None:
        query = self.query
        while not self._stopped.is_set():
            started = time.monotonic()
            for event, obj in self._client.watch(
                query.group,
                query.kind,
                query.namespace,
                since=version,
                selector=query.selector,
                fields=self._fields,
                seconds=_WATCH_SECONDS,
            ):
                version = text_at(obj, "metadata", "resourceVersion") or version
                if event == "DELETED":
                    self.forget(key_of(obj))
                elif event != "BOOKMARK":
                    self.put(obj)
            # A server that is shutting down ends each watch at once.
            time.sleep(max(0, started + 1 - time.monotonic()))
