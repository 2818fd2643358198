"""Finding out whether Argo CD's own hydrator is on. Two hydrators would undo each other's work.

It is on if its ConfigMap says so, or if it is seen to start a hydration, since a flag can turn it on as well.
It is slow to notice a new app, and a status that it wrote may date from before it was turned off. So before our
first hydration of such an app, we ask for one by annotation and see who answers.
"""

from undry.controller.cluster.apps import HYDRATE_ANNOTATION, REFRESH_ANNOTATION
from undry.controller.cluster.informer import Key
from undry.controller.cluster.snapshot import ClusterSnapshot
from undry.controller.cluster.status import patch_app
from undry.controller.cluster.watches import PARAMETERS
from undry.controller.logs import log
from undry.controller.replica import Replica
from undry.controller.server import metrics
from undry.model.objects import text_at
from undry.model.problems import UndryError

_ANSWER_SECONDS = 10
# Argo CD has one queue to refresh and another to hydrate, and either may be first.
_MARGIN_SECONDS = 0.5
_ASK_AGAIN_SECONDS = 120
_ADVICE = f'set hydrator.enabled to "false" in {PARAMETERS}, and restart the application controller'


class BuiltinHydratorCheck:
    def __init__(self, replica: Replica) -> None:
        self._replica = replica
        self._asked_at = self._waits_until = 0.0
        self._asked_about: Key | None = None

    def is_in_the_way(self, snapshot: ClusterSnapshot, now: float) -> bool:
        """Whether it is on, or we are waiting to hear."""
        watches = self._replica.watches
        if text_at(watches.config_map(PARAMETERS), "data", "hydrator.enabled").lower() == "true":
            self._asked_at = 0
            return self._stand_back(f"{PARAMETERS} turns it on")
        seen_at = watches.argocd_hydrated_at
        if seen_at > self._asked_at:
            if now > seen_at + _ASK_AGAIN_SECONDS:
                self._ask(snapshot, now)
            return self._stand_back("it is hydrating Applications")
        if not self._asked_at:
            self._ask(snapshot, now)
        if self._asked_about and not ((app := watches.app(self._asked_about)) and app.hydrate):
            # Argo CD removes the annotation once it has looked at the app.
            self._asked_about, self._waits_until = None, min(self._waits_until, now + _MARGIN_SECONDS)
        if now < self._waits_until:
            return True
        if self._replica.standing_back.is_set():
            log("info", "Argo CD's own hydrator is off, so undry takes over")
            self._replica.standing_back.clear()
            metrics.STANDING_BACK.set(0)
        return False

    def _stand_back(self, evidence: str) -> bool:
        if not self._replica.standing_back.is_set():
            log("warning", f"Argo CD's own hydrator is on, so undry stands back: {evidence}", hint=_ADVICE)
            self._replica.standing_back.set()
            metrics.STANDING_BACK.set(1)
        return True

    def _ask(self, snapshot: ClusterSnapshot, now: float) -> None:
        watches = self._replica.watches
        apps = [app for branch in snapshot.branches.values() for it in branch.apps if (app := watches.app(it.key))]
        if not apps:
            return
        theirs = (app for app in apps if (app.status_is_argocds or not app.phase) and not app.is_skipped)
        # It takes no request for an app that it is working on.
        app = min(theirs, key=lambda it: it.phase == "Hydrating", default=None)
        self._asked_at, self._waits_until = now, now + _ANSWER_SECONDS * bool(app)
        try:
            if app:
                patch_app(self._replica, app, dict.fromkeys((HYDRATE_ANNOTATION, REFRESH_ANNOTATION), "normal"))
                self._asked_about = app.key
        except UndryError as error:
            log("warning", "cannot ask whether Argo CD's hydrator is on", error=error.problem.message)
