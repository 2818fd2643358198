"""One Lease for each branch. A replica holds it only while it works on the branch, so an idle one writes nothing.

The Lease also records what the last hydration was made from. That is how another replica, or one that has just
started, knows that there is nothing to do.
"""

import threading
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

import msgspec

from undry.controller.cluster.informer import Informer
from undry.controller.logs import log
from undry.controller.server import metrics
from undry.model.objects import Object, dig, text_at
from undry.model.problems import UndryError
from undry.sources.kube import ConflictError, KubeClient, NotFoundError
from undry.sources.kube.client import ApiResource

LEASE_GROUP = "coordination.k8s.io"
LEASE_LABEL = "undry.dev/hydrated-branch"
_LEASES = ApiResource(f"{LEASE_GROUP}/v1", "Lease", "leases", namespaced=True)
_RECORD, _BRANCH = "undry.dev/last-hydration", "undry.dev/branch"
_RECORD_VERSION = 1

Result = Literal["done", "failed", "retry"]
"""`failed` waits for an edit, and `retry` for a while."""


class Record(msgspec.Struct, frozen=True, kw_only=True):
    version: int = _RECORD_VERSION
    replica: str = ""
    result: Result = "retry"
    failures: int = 0
    inputs: str = ""
    access: str = ""
    commits: dict[str, str] = {}
    """By dry source. Empty where it could not be resolved."""


@dataclass(frozen=True, slots=True)
class Claim:
    """A Lease as it was seen."""

    name: str
    version: str
    holder: str
    acquired: str
    seconds: int
    record: Record | None
    seen_at: float
    """By our own clock, since the holder's may differ."""

    def is_held(self, now: float) -> bool:
        return bool(self.holder) and now < self.seen_at + self.seconds


def claim_of(lease: Object) -> Claim:
    try:
        record = msgspec.json.decode(text_at(lease, "metadata", "annotations", _RECORD), type=Record)
    except msgspec.DecodeError:
        record = None
    return Claim(
        name=text_at(lease, "metadata", "name"),
        version=text_at(lease, "metadata", "resourceVersion"),
        holder=text_at(lease, "spec", "holderIdentity"),
        acquired=text_at(lease, "spec", "acquireTime"),
        seconds=dig(lease, "spec", "leaseDurationSeconds") or 0,
        record=record if record and record.version == _RECORD_VERSION else None,
        seen_at=time.monotonic(),
    )


@dataclass(frozen=True)
class Leases:
    client: KubeClient
    informer: Informer[Claim]
    identity: str
    seconds: int

    @property
    def namespace(self) -> str:
        return self.informer.query.namespace

    def claim(self, name: str) -> Claim | None:
        return self.informer.get((self.namespace, name))

    def delete(self, claim: Claim) -> None:
        """Unless it has changed. One that stays behind does no harm."""
        metrics.WRITES.labels("Lease").inc()
        try:
            body = {"preconditions": {"resourceVersion": claim.version}}
            self.client.request("DELETE", _LEASES.path(self.namespace, claim.name), body)
        except (NotFoundError, ConflictError):
            pass
        except UndryError as error:
            log("warning", "cannot delete a Lease", lease=claim.name, error=error.problem.message)


class HeldLease:
    """Holding one Lease. Every write names the version before it, so two replicas never both succeed."""

    def __init__(self, leases: Leases, name: str, branch: str, claim: Claim | None) -> None:
        """Takes the Lease. Raises ConflictError or NotFoundError unless it is still as in `claim`."""
        self._leases, self._name, self._branch = leases, name, branch
        self._version, self._acquired = claim.version if claim else "", _now()
        self._record = claim.record if claim else None
        self._good_until = 0.0
        self._released = threading.Event()
        self._write(leases.identity)
        self._renewer = threading.Thread(target=self._renew, name="renew", daemon=True)
        self._renewer.start()

    @property
    def is_ours(self) -> bool:
        return time.monotonic() < self._good_until

    def release(self, record: Record) -> None:
        self._released.set()
        self._renewer.join()
        self._record = record
        try:
            self._write("")
        except UndryError as error:
            log("warning", "cannot release a Lease", branch=self._branch, error=error.problem.message)

    def _renew(self) -> None:
        while not self._released.wait(self._leases.seconds / 4) and self.is_ours:
            try:
                self._write(self._leases.identity)
            except (ConflictError, NotFoundError):
                self._good_until = 0
            except UndryError as error:
                log("warning", "cannot renew a Lease", branch=self._branch, error=error.problem.message)

    def _write(self, holder: str) -> None:
        leases, started = self._leases, time.monotonic()
        annotations = {_BRANCH: self._branch, _RECORD: msgspec.json.encode(self._record).decode()}
        metadata = {"name": self._name, "labels": {LEASE_LABEL: "true"}, "annotations": annotations}
        times = {"acquireTime": self._acquired, "renewTime": _now(), "leaseDurationSeconds": leases.seconds}
        lease = {
            "apiVersion": _LEASES.api_version,
            "kind": _LEASES.kind,
            "metadata": metadata | {"resourceVersion": self._version},
            "spec": times | {"holderIdentity": holder},
        }
        metrics.WRITES.labels("Lease").inc()
        method, name = ("PUT", self._name) if self._version else ("POST", None)
        written = leases.client.request(method, _LEASES.path(leases.namespace, name), lease)
        self._version = text_at(written, "metadata", "resourceVersion")
        self._good_until = started + leases.seconds
        leases.informer.put(written, may_add=not name)


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
