"""`status.sourceHydrator` and Events, as Argo CD writes them (controller/hydrator/hydrator.go)."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from undry.controller.cluster.apps import HYDRATE_ANNOTATION, REFRESH_ANNOTATION, WatchedApp
from undry.controller.logs import log
from undry.controller.replica import Replica
from undry.controller.server import metrics
from undry.model.objects import ARGO_GROUP, Object, dig
from undry.model.problems import UndryError
from undry.model.secrets import Masker
from undry.sources.kube import NotFoundError
from undry.sources.kube.client import ApiResource

_APPLICATIONS = ApiResource(f"{ARGO_GROUP}/v1alpha1", "Application", "applications", namespaced=True)
_EVENTS = ApiResource("v1", "Event", "events", namespaced=True)
_MESSAGE_LENGTH, _EVENT_LENGTH = 4000, 1000
_TIMES = ("startedAt", "finishedAt")


@dataclass(frozen=True)
class Outcome:
    """What became of one app. Without an error, it is hydrated."""

    dry_sha: str = ""
    hydrated_sha: str = ""
    error: str = ""
    has_changed: bool = False
    is_at_fault: bool = False
    """False for an app that only shares its branch with a failure."""
    hold: str = ""
    """What to say about an app that was left alone. `dry_sha` is then the commit that it stays at."""


def timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def patch_app(replica: Replica, app: WatchedApp, annotations: Object, status: Object | None = None) -> None:
    """A merge patch, so no other field is touched. The uid keeps it from reaching a successor of the same name."""
    patch: Object = {"metadata": {"uid": app.uid} | ({"annotations": annotations} if annotations else {})}
    patch |= {} if status is None else {"status": {"sourceHydrator": status}}
    metrics.WRITES.labels("Application").inc()
    informer, path = replica.watches.apps_in(app.key[0]), _APPLICATIONS.path(*app.key)
    media = "application/merge-patch+json"
    with suppress(NotFoundError):
        patched = replica.client.request("PATCH", path, patch, params={"fieldManager": "undry"}, content_type=media)
        informer.put(patched, may_add=False)


class StatusWriter:
    """For the apps of one hydration."""

    def __init__(self, replica: Replica) -> None:
        self._replica, self._started = replica, timestamp()

    def begin(self, app: WatchedApp) -> None:
        if now := self._current(app):
            self._write(now, now.status | {"currentOperation": self._operation(app, "Hydrating")})

    def finish(self, app: WatchedApp, outcome: Outcome, *, is_requested: bool) -> None:
        """An outcome that the status shows already is written again only if someone asked for it."""
        if not (now := self._current(app)):
            return
        old, message = (
            now.status,
            outcome.error and Masker().scrub(f"Failed to hydrate: {outcome.error}")[:_MESSAGE_LENGTH],
        )
        shas = {name: sha for name, sha in (("drySHA", outcome.dry_sha), ("hydratedSHA", outcome.hydrated_sha)) if sha}
        operation = self._operation(app, "Failed" if message else "Hydrated", message or outcome.hold) | shas
        new = old | {"currentOperation": operation | {"finishedAt": timestamp()}}
        if not message:
            new["lastSuccessfulOperation"] = shas | {"sourceHydrator": operation["sourceHydrator"]}
        is_news = _without_times(new) != _without_times(old)
        if not (is_news or is_requested or now.hydrate or now.status_is_argocds):
            return
        has_moved = not message and outcome.hydrated_sha != dig(old, "lastSuccessfulOperation", "hydratedSHA")
        self._write(now, new, refresh=has_moved)
        if is_news and outcome.is_at_fault:
            self._emit(app, "Warning", "HydrationFailed", message)
        elif outcome.hold and outcome.hold != dig(old, "currentOperation", "message"):
            self._emit(app, "Normal", "Held", outcome.hold)
        elif is_news and not message and (outcome.has_changed or now.hydrated_place != app.place):
            text = f"Hydrated {outcome.dry_sha[:7]} to {app.place.branch} at {outcome.hydrated_sha[:7]}"
            self._emit(app, "Normal", "Hydrated", text)

    def _current(self, app: WatchedApp) -> WatchedApp | None:
        """None if it has gone or changed since. Then this hydration has nothing to say about it."""
        now = self._replica.watches.app(app.key)
        return now if now and (now.uid, now.encoded) == (app.uid, app.encoded) else None

    def _operation(self, app: WatchedApp, phase: str, message: str = "") -> Object:
        hydrator = app.document["spec"]["sourceHydrator"]
        return {"startedAt": self._started, "phase": phase, "message": message, "sourceHydrator": hydrator}

    def _write(self, app: WatchedApp, status: Object, *, refresh: bool = False) -> None:
        annotations: Object = {HYDRATE_ANNOTATION: None} if app.hydrate else {}
        annotations |= {REFRESH_ANNOTATION: "normal"} if refresh and not app.refresh else {}
        patch_app(self._replica, app, annotations, _replacing(app.status, status))

    def _emit(self, app: WatchedApp, kind: str, reason: str, message: str) -> None:
        (namespace, name), now = app.key, timestamp()
        subject = {"apiVersion": _APPLICATIONS.api_version, "kind": _APPLICATIONS.kind, "uid": app.uid}
        event = {
            "metadata": {"name": f"{name[:230].rstrip('.-')}.{secrets.token_hex(8)}"},
            "involvedObject": subject | {"namespace": namespace, "name": name},
            "source": {"component": "undry"},
            "reportingComponent": "undry",
            "reportingInstance": self._replica.identity,
            "type": kind,
            "reason": reason,
            "message": message[:_EVENT_LENGTH],
            "firstTimestamp": now,
            "lastTimestamp": now,
            "count": 1,
        }
        metrics.WRITES.labels("Event").inc()
        try:
            self._replica.client.request("POST", _EVENTS.path(namespace), event)
        except UndryError as error:
            log("warning", "cannot emit an Event", app=app.name, error=error.problem.message)


def _without_times(status: Object) -> Object:
    operation = status.get("currentOperation") or {}
    return status | {"currentOperation": {name: value for name, value in operation.items() if name not in _TIMES}}


def _replacing(old: Object, new: Object) -> Object:
    """The merge patch that leaves nothing of `old`."""
    patch: Object = dict.fromkeys(old)
    for name, value in new.items():
        is_nested = isinstance(value, dict) and isinstance(old.get(name), dict)
        patch[name] = _replacing(old[name], value) if is_nested else value
    return patch
