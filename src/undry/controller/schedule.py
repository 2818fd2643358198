"""Whether a branch needs hydrating. Every replica can tell that from the cluster and its own polls alone."""

from collections.abc import Iterable

from undry.controller.cluster.leases import Claim
from undry.controller.cluster.snapshot import Branch
from undry.controller.poller import Poller, sync_sources
from undry.sources.retry import doubling

_LONGEST_RETRY = 120
# The statuses that a replica wrote may reach us a little after its Lease does.
_WATCH_LAG = 3


def reason_to_hydrate(
    branch: Branch, claim: Claim | None, poller: Poller, phases: Iterable[str], now: float, *, is_served: bool
) -> str:
    """Empty if there is none. `claim` must not be held, and `phases` are those of the branch's apps.

    `is_served` says that this replica has hydrated the branch as it now sees it. Without that, replicas whose
    versions or options differ, as during an upgrade, would take turns for ever.
    """
    if not claim or not (record := claim.record):
        return "no earlier hydration"
    if claim.holder:
        return f"{claim.holder} did not finish"
    if record.inputs != branch.inputs and not is_served:
        return "an Application or its values changed"
    for dry in (*branch.dry_sources, *sync_sources(branch)):
        commit, known_from = poller.commit(dry)
        if commit and commit != record.commits.get(dry.key):
            if known_from >= claim.seen_at:
                return "a new dry commit" if dry in branch.dry_sources else "the sync branch changed"
            # It may be our poll that is behind.
            poller.hurry([dry.repository], claim.seen_at)
    if record.result != "done" and record.access != branch.access and not is_served:
        return "a project, a Secret or the controller changed"
    if record.result == "retry":
        # Work that was overtaken or abandoned has no failure to its name.
        reason = "a retry" if record.failures else "the last hydration was cut short"
        return reason if now >= claim.seen_at + doubling(record.failures, _LONGEST_RETRY) else ""
    if now > claim.seen_at + _WATCH_LAG and any(phase not in ("Hydrated", "Failed") for phase in phases):
        return "an Application has no status"
    return ""
