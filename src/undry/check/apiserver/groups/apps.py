"""Deployments, ReplicaSets, DaemonSets and StatefulSets."""

from undry.check.apiserver.checks import (
    NOT_NEGATIVE,
    between,
    by_version,
    each,
    even_if_empty,
    one_of,
    required,
    struct,
)
from undry.check.apiserver.core.pods import mounts_name_volumes, template
from undry.check.apiserver.core.storage import CLAIM_SPEC
from undry.check.apiserver.field import Check, Field, Refusals
from undry.check.apiserver.formats import DNS_LABEL, count_or_percentage, count_or_share, is_zero
from undry.check.apiserver.labels import SELECTOR, selector_is_not_empty, selector_matches_template


def _pods_run_without_end(pod: Field) -> Refusals:
    if pod["restartPolicy"].text in ("Never", "OnFailure"):
        yield pod["restartPolicy"].refuse("must be Always in this kind", "use a Job for pods that finish")
    if pod["activeDeadlineSeconds"].is_set:
        yield pod["activeDeadlineSeconds"].refuse("must not be set in this kind", "use a Job for pods that finish")


def _workload(fields: dict[str, Check], *rules: Check) -> Check:
    shared = {
        "selector": required(SELECTOR, selector_is_not_empty),
        "template": required(template(_pods_run_without_end, mounts_name_volumes)),
        "replicas": NOT_NEGATIVE,
        "minReadySeconds": NOT_NEGATIVE,
    }
    return struct({"spec": required(struct(shared | fields, selector_matches_template, *rules))})


def _only_rolling_updates_are_tuned(strategy: Field) -> Refusals:
    if strategy["type"].text in ("Recreate", "OnDelete") and strategy["rollingUpdate"].is_set:
        yield strategy["rollingUpdate"].refuse(f"must not be set with the type {strategy['type'].text}")


def _rollout_can_progress(rolling: Field) -> Refusals:
    if is_zero(rolling["maxSurge"]) and is_zero(rolling["maxUnavailable"]):
        yield rolling["maxUnavailable"].refuse("cannot be 0 when maxSurge is 0")


def _deadline_exceeds_min_ready(spec: Field) -> Refusals:
    deadline, wait = spec["progressDeadlineSeconds"], spec["minReadySeconds"]
    if deadline.is_set and deadline.number <= wait.number:
        yield deadline.refuse("must be more than minReadySeconds")
    elif not deadline.is_set and wait.number >= 600:
        yield wait.refuse("must be less than progressDeadlineSeconds, which is 600 by default")


def _daemons_surge_or_stop(strategy: Field) -> Refusals:
    if strategy["type"].text == "OnDelete":
        return
    surge, unavailable = strategy["rollingUpdate"]["maxSurge"], strategy["rollingUpdate"]["maxUnavailable"]
    yield from count_or_share(surge)
    yield from count_or_share(unavailable)
    surges, stops = surge.is_set and not is_zero(surge), not is_zero(unavailable)
    if surges and stops:
        yield surge.refuse("must be 0 unless maxUnavailable is 0; that is 1 by default")
    elif not surges and not stops:
        yield unavailable.refuse("cannot be 0 when maxSurge is 0")


def _mounts_name_volumes_or_claims(spec: Field) -> Refusals:
    claims = [claim["metadata"]["name"].text for claim in spec["volumeClaimTemplates"]]
    return mounts_name_volumes(spec["template"]["spec"], claims)


_ROLLING = struct(
    {"maxSurge": even_if_empty(count_or_percentage), "maxUnavailable": even_if_empty(count_or_share)},
    _rollout_can_progress,
)
DEPLOYMENT = _workload(
    {
        "revisionHistoryLimit": NOT_NEGATIVE,
        "strategy": struct(
            {"type": one_of("RollingUpdate", "Recreate"), "rollingUpdate": _ROLLING}, _only_rolling_updates_are_tuned
        ),
    },
    _deadline_exceeds_min_ready,
)
REPLICA_SET = _workload({})

_UPDATE_TYPE = one_of("RollingUpdate", "OnDelete")
DAEMON_SET = _workload(
    {"revisionHistoryLimit": NOT_NEGATIVE, "updateStrategy": struct({"type": _UPDATE_TYPE}, _daemons_surge_or_stop)}
)

_RETENTION = one_of("Retain", "Delete")
STATEFUL_SET = _workload(
    {
        "template": required(template(_pods_run_without_end)),
        "serviceName": by_version(33, since=DNS_LABEL),
        "podManagementPolicy": one_of("OrderedReady", "Parallel"),
        "updateStrategy": struct(
            {"type": _UPDATE_TYPE, "rollingUpdate": struct({"partition": NOT_NEGATIVE})},
            _only_rolling_updates_are_tuned,
        ),
        "persistentVolumeClaimRetentionPolicy": struct({"whenDeleted": _RETENTION, "whenScaled": _RETENTION}),
        "ordinals": struct({"start": between(0)}),
        "volumeClaimTemplates": each(struct({"spec": required(CLAIM_SPEC)})),
    },
    _mounts_name_volumes_or_claims,
)
