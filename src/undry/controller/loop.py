"""The main loop. It alone decides what runs, and itself waits for nothing but its next turn."""

import time
from collections import Counter
from collections.abc import Iterable

from undry.controller.cluster.apps import digest
from undry.controller.cluster.builtin_hydrator import BuiltinHydratorCheck
from undry.controller.cluster.snapshot import Branch, ClusterSnapshot
from undry.controller.job import Job
from undry.controller.logs import log, problem_of
from undry.controller.poller import Poller
from undry.controller.replica import Replica
from undry.controller.schedule import reason_to_hydrate
from undry.controller.server import metrics
from undry.controller.slots import Slots

_TURN_SECONDS = 0.25
# A burst of edits is left to end before it is hydrated, but not for ever.
_QUIET_SECONDS, _BURST_SECONDS = 0.75, 10
_STUCK_SECONDS = 120
# Within the 30 seconds that Kubernetes allows by default.
_FINISH_SECONDS = 20


class Controller:
    def __init__(self, replica: Replica) -> None:
        self._replica, self._watches = replica, replica.watches
        self._poller, self._builtin_hydrator = Poller(replica), BuiltinHydratorCheck(replica)
        self._jobs = Slots(replica.config.workers, replica.wake)
        self._snapshot: ClusterSnapshot | None = None
        self._pictured_at = self._burst_began = 0.0
        self._turned_at = time.monotonic()
        self._served_at: dict[str, float] = {}
        self._left: set[str] = set()

    def run(self) -> None:
        """Until `stop`."""
        replica = self._replica
        self._watches.start()
        while not replica.stopping.is_set():
            replica.wake.clear()
            try:
                self._turn(time.monotonic())
                self._turned_at = time.monotonic()
            except Exception as error:
                log("error", problem_of(error).message)
                replica.stopping.wait(_BURST_SECONDS)
            replica.wake.wait(_TURN_SECONDS)
        log("info", "stopping", running=len(self._jobs))
        deadline = time.monotonic() + _FINISH_SECONDS
        while (self._jobs or self._poller.slots) and time.monotonic() < deadline:
            time.sleep(0.02)
        replica.children.end_all()
        self._watches.stop()

    def stop(self) -> None:
        """Safe in a signal handler."""
        self._replica.stopping.set()

    def why_unhealthy(self) -> str:
        """An outage elsewhere is no reason to restart us."""
        return "the main loop is stuck" if time.monotonic() > self._turned_at + _STUCK_SECONDS else ""

    def why_unready(self) -> str:
        if problem := self._watches.problem:
            return problem.message
        return "stopping" if self._replica.stopping.is_set() else "" if self._snapshot else "starting"

    def pushed(self, repositories: Iterable[str]) -> int:
        followed = self._poller.hurry(repositories, time.monotonic())
        self._replica.wake.set()
        return followed

    def _turn(self, now: float) -> None:
        if self._watches.problem:
            return
        self._refresh_snapshot(now)
        self._count()
        if not (snapshot := self._snapshot) or self._builtin_hydrator.is_in_the_way(snapshot, now):
            return
        # The longest waiting goes first. Replicas break ties differently, so that they seldom race for one Lease.
        identity = self._replica.identity
        for name in sorted(snapshot.branches, key=lambda it: (self._served_at.get(it, 0), digest(identity, it))):
            self._consider(snapshot, snapshot.branches[name], now)
        self._poller.start_due(now)
        self._delete_left_leases(now)

    def _refresh_snapshot(self, now: float) -> None:
        edited_at = self._watches.edited_at
        if edited_at < self._pictured_at:
            return
        self._burst_began = self._burst_began or now
        if now < edited_at + _QUIET_SECONDS and now < self._burst_began + _BURST_SECONDS:
            return
        old, new = self._snapshot, ClusterSnapshot(self._watches, self._replica.config, self._replica.options)
        self._snapshot, self._pictured_at, self._burst_began = new, now, 0
        self._poller.follow(new)
        self._left = (self._left | set(old.branches if old else ())) - new.branches.keys()
        for warning in new.warnings if not old or old.warnings != new.warnings else ():
            log("warning", str(warning))
        if not old:
            log("info", "ready", branches=len(new.branches), apps=sum(len(it.apps) for it in new.branches.values()))

    def _consider(self, snapshot: ClusterSnapshot, branch: Branch, now: float) -> None:
        replica, watches, name = self._replica, self._watches, branch.lease
        claim, acquired_at = replica.leases.claim(name), watches.acquired_at.get(name, 0)
        if claim and claim.is_held(now) and claim.holder != replica.identity:
            # Its holder may have had a webhook that we did not, and there may be more branches to share.
            self._poller.hurry((dry.repository for dry in branch.dry_sources), acquired_at)
            return
        if not self._jobs.has_room_for(name) or not all(map(self._poller.was_tried, branch.dry_sources)):
            return
        requests = {it.key: asked for it in branch.apps if (asked := watches.requests.get(it.key))}
        requests = {key: asked for key, asked in requests.items() if asked.at > acquired_at}
        phases = (app.phase for it in branch.apps if (app := watches.app(it.key)))
        reason = reason_to_hydrate(branch, claim, self._poller, phases, now, is_served=name in snapshot.served)
        if not reason and requests:
            last = max(asked.at for asked in requests.values())
            first = min(asked.at for asked in requests.values())
            reason = "requested" if now > min(last + _QUIET_SECONDS, first + _BURST_SECONDS) else ""
        if reason and self._is_current(branch):
            self._served_at[name] = now
            self._jobs.start(name, Job(replica, self._poller, snapshot, branch, requests).run, claim, reason)

    def _is_current(self, branch: Branch) -> bool:
        """Another replica may have seen an edit that our snapshot still lacks. Hydrating would then undo its work."""
        claim = self._replica.leases.claim(branch.lease)
        agrees = claim and claim.record and claim.record.inputs == branch.inputs
        return bool(agrees) or self._pictured_at > min(self._watches.edited_at, claim.seen_at if claim else 0)

    def _delete_left_leases(self, now: float) -> None:
        for name in list(self._left):
            claim = self._replica.leases.claim(name)
            if claim and (claim.is_held(now) or not self._jobs.has_room_for(name)):
                continue
            self._left.discard(name)
            self._served_at.pop(name, None)
            if claim:
                self._jobs.start(name, self._replica.leases.delete, claim)

    def _count(self) -> None:
        branches = self._snapshot.branches.values() if self._snapshot else ()
        phases = Counter(app.phase for branch in branches for it in branch.apps if (app := self._watches.app(it.key)))
        for phase in ("Hydrating", "Hydrated", "Failed", ""):
            metrics.APPLICATIONS.labels(phase or "Pending").set(phases[phase])
        metrics.BRANCHES.set(len(branches))
        metrics.RUNNING.set(len(self._jobs))
