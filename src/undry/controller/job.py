"""One hydration of one branch: take its Lease, render, push, write the statuses, and record what was done."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from undry.controller.cluster.informer import Key
from undry.controller.cluster.leases import Claim, HeldLease, Record, Result
from undry.controller.cluster.snapshot import Branch, ClusterSnapshot
from undry.controller.cluster.status import StatusWriter
from undry.controller.cluster.watches import Request
from undry.controller.logs import log, problem_of
from undry.controller.outcomes import Ending, ending_of, most_urgent_first
from undry.controller.poller import Poller, sync_sources
from undry.controller.replica import Replica
from undry.controller.server import metrics
from undry.controller.workers.app_keys import TOKEN_TOPIC, AppKeys
from undry.controller.workers.children import Answers, CancelledError
from undry.controller.workers.live import LIVE_TOPIC, LiveAnswers
from undry.controller.workers.planning import Planned, plan
from undry.controller.workers.pushing import push
from undry.controller.workers.tasks import plan_task, push_task
from undry.hydrate.plan import BranchPlan
from undry.model.objects import dig
from undry.model.problems import UndryError
from undry.sources.git import urls
from undry.sources.kube import ConflictError, NotFoundError

_ROUNDS = 5
# Showing `Hydrating` on every app doubles the writes, which is worth it only if someone has time to see it.
_SHOW_PROGRESS_AFTER = 5
_WATCH_CATCH_UP = 0.2


class Job:
    def __init__(
        self, replica: Replica, poller: Poller, snapshot: ClusterSnapshot, branch: Branch, requests: dict[Key, Request]
    ) -> None:
        self._replica, self._poller, self._snapshot, self._branch = replica, poller, snapshot, branch
        self._requests, self._started = requests, time.monotonic()
        self._statuses = StatusWriter(replica)
        self._planned = Planned()
        self._polled = {dry.key: poller.assumed(dry) for dry in (*branch.dry_sources, *sync_sources(branch))}
        self._lease: HeldLease

    def run(self, claim: Claim | None, reason: str) -> None:
        replica, branch = self._replica, self._branch
        try:
            self._lease = HeldLease(replica.leases, branch.lease, str(branch), claim)
        except (ConflictError, NotFoundError):
            # Another replica was first.
            time.sleep(_WATCH_CATCH_UP)
            return
        self._snapshot.served.add(branch.lease)
        log("info", "hydrating", branch=str(branch), reason=reason, apps=len(branch.apps))
        earlier = claim.record if claim else None
        failures = earlier.failures if earlier else 0
        result: Result = "retry"
        try:
            with self._showing_progress(is_retry=bool(failures)):
                ending = self._hydrate()
            failures = failures + 1 if ending.result == "retry" else 0
            self._write_statuses(ending)
            result = ending.result
        except CancelledError:
            pass
        except Exception as error:
            failures += 1
            log("error", "cannot write a status", branch=str(branch), error=problem_of(error).message)
        finally:
            # For a ref that the render never got to resolve, what we knew; or it would look new again at once.
            commits = self._polled | self._planned.commits
            record = Record(
                replica=replica.identity,
                result=result,
                failures=failures,
                inputs=branch.inputs,
                access=branch.access,
                commits=commits,
            )
            self._lease.release(record)

    def _may_write(self) -> bool:
        return self._lease.is_ours and not self._replica.standing_back.is_set()

    def _is_wanted(self) -> bool:
        return self._may_write() and not self._replica.stopping.is_set()

    def _hydrate(self) -> Ending:
        branch, problem = self._branch, None
        try:
            if branch.admitted:
                self._until_settled()
        except CancelledError:
            log("info", "hydration abandoned", branch=str(branch))
            raise
        except Exception as error:
            problem = problem_of(error)
        ending = ending_of(branch, self._planned, problem)
        self._report(ending)
        return ending

    def _until_settled(self) -> None:
        rendered = []
        for _ in range(_ROUNDS):
            self._plan_and_push()
            if not self._planned.branch or self._planned.branch.status not in ("moved", "stale"):
                return
            rendered.append(self._planned.commits)
        if rendered[-1] != rendered[-2]:
            # Dry commits that come faster than we render are no failure.
            raise CancelledError

    def _plan_and_push(self) -> None:
        replica, snapshot, branch = self._replica, self._snapshot, self._branch
        hard = any(request.hard for request in self._requests.values())
        apps, home = {app.name: app.encoded for app in branch.admitted}, replica.client.connection
        live = LiveAnswers(apps, snapshot.catalog, snapshot.projects, home, allow_exec=replica.options.allow_exec)
        keys, repository = AppKeys(replica.services, replica.logins), urls.identity(branch.url)
        answers: Answers = {LIVE_TOPIC: live.answer, TOKEN_TOPIC: keys.answer}
        with tempfile.TemporaryDirectory(dir=replica.services.scratch) as folder, live, ExitStack() as urgency:
            urgency.enter_context(replica.push_order.urgent(repository))
            task = plan_task(replica, snapshot, branch, keys, self._poller.mirrors(), Path(folder, "bundle"), hard=hard)
            self._planned = replica.children.run(plan, task, Planned, is_wanted=self._is_wanted, answers=answers)
            if not self._planned.branch or self._planned.branch.status != "pending":
                return
            if not (has_commits := bool(self._planned.branch.commits)):
                urgency.close()
            with replica.push_order.pushing(repository, has_commits=has_commits):
                if not self._is_wanted():
                    raise CancelledError
                pushing = push_task(replica, snapshot, branch, keys, task)
                # A push that has begun may finish, even after SIGTERM.
                self._planned.branch = replica.children.run(
                    push, pushing, BranchPlan, is_wanted=self._may_write, answers=answers
                )

    def _report(self, ending: Ending) -> None:
        branch, plan, seconds = self._branch, self._planned.branch, time.monotonic() - self._started
        result = ending.result if ending.result != "done" else plan.status if plan else "failed"
        metrics.HYDRATIONS.labels(result).inc()
        metrics.DURATION.observe(seconds)
        for warning in self._planned.warnings:
            log("warning", str(warning), branch=str(branch))
        for key, outcome in ending.outcomes.items():
            if outcome.hold:
                log("info", "held", branch=str(branch), app="/".join(key), hold=outcome.hold)
        by_error: dict[str, list[str]] = {}
        for key, outcome in ending.outcomes.items():
            if outcome.is_at_fault:
                by_error.setdefault(outcome.error, []).append("/".join(key))
        for error, names in by_error.items():
            log("error", "cannot hydrate", branch=str(branch), app=names[0], others=len(names) - 1, error=error)
        changed = sum(outcome.has_changed for outcome in ending.outcomes.values())
        shas = {"drySHA": plan.dry_sha, "hydratedSHA": plan.hydrated_sha} if plan else {}
        log("info", "finished", branch=str(branch), result=result, changed=changed, seconds=round(seconds, 3), **shas)

    def _write_statuses(self, ending: Ending) -> None:
        """An app with no news of its own can wait for the next hydration, if that is due already."""
        for app in most_urgent_first(self._branch.apps, ending.outcomes):
            outcome, is_requested = ending.outcomes[app.key], app.key in self._requests
            can_wait = not (outcome.has_changed or outcome.is_at_fault)
            if not self._may_write() or (can_wait and (self._replica.stopping.is_set() or self._is_overtaken())):
                raise CancelledError
            self._statuses.finish(app, outcome, is_requested=is_requested)

    def _is_overtaken(self) -> bool:
        for dry in self._branch.dry_sources:
            commit, known_from = self._poller.commit(dry)
            is_other = commit not in ("", self._polled[dry.key], self._planned.commits.get(dry.key, commit))
            if is_other and known_from > self._started:
                return True
        return False

    @contextmanager
    def _showing_progress(self, *, is_retry: bool) -> Iterator[None]:
        """`Hydrating` shows at once on an app that is new, changed or asked for, and later on the others."""
        finished = threading.Event()

        def show() -> None:
            rest = []
            for app in self._branch.admitted:
                now = self._replica.watches.app(app.key) or app
                shown = dig(now.status, "currentOperation", "sourceHydrator")
                if app.key not in self._requests and shown == app.document["spec"]["sourceHydrator"]:
                    rest.append(app)
                elif self._may_write() and not finished.is_set():
                    self._statuses.begin(app)
            # An error stays in view while it is retried.
            for app in () if is_retry or finished.wait(_SHOW_PROGRESS_AFTER) else rest:
                if self._may_write() and not finished.is_set():
                    self._statuses.begin(app)

        thread = threading.Thread(target=_quietly, args=(show,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            finished.set()
            thread.join()


def _quietly(write: Callable[[], None]) -> None:
    """Trouble with the cluster shows when the final statuses are written."""
    with suppress(UndryError):
        write()
