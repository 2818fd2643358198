"""Probes and lifecycle hooks."""

import re

from undry.check.apiserver.checks import (
    NOT_NEGATIVE,
    POSITIVE,
    each,
    exactly_one,
    forbidden,
    one_of,
    required,
    struct,
    text_that,
)
from undry.check.apiserver.core.members import all_containers
from undry.check.apiserver.field import Check, Field, Refusals
from undry.check.apiserver.formats import PORT, port_or_name

_HEADER = struct({"name": required(text_that(re.compile("[-A-Za-z0-9]+").fullmatch, "must be letters, digits and -"))})
_ACTIONS = {
    "exec": struct({"command": required()}),
    "httpGet": struct(
        {"port": required(port_or_name), "scheme": one_of("HTTP", "HTTPS"), "httpHeaders": each(_HEADER)}
    ),
    "tcpSocket": struct({"port": required(port_or_name)}),
}
_COUNTS = ("initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold")


def _probe(own: dict[str, Check]) -> Check:
    fields = {**_ACTIONS, "grpc": struct({"port": required(PORT)}), **dict.fromkeys(_COUNTS, NOT_NEGATIVE), **own}
    return struct(fields, exactly_one(*_ACTIONS, "grpc"))


def _succeeds_at_once(threshold: Field) -> Refusals:
    if threshold.number not in (0, 1):
        yield threshold.refuse("must be 1 in a liveness or startup probe")


def sleeps_within_grace_period(pod: Field) -> Refusals:
    grace = pod["terminationGracePeriodSeconds"]
    for container in all_containers(pod):
        for _, hook in container["lifecycle"].entries():
            seconds = hook["sleep"]["seconds"]
            if seconds.number > (limit := grace.number if grace.is_set else 30) >= 0:
                yield seconds.refuse(f"must be at most terminationGracePeriodSeconds, which is {limit}")


LIVENESS_PROBE = _probe({"successThreshold": _succeeds_at_once, "terminationGracePeriodSeconds": POSITIVE})
READINESS_PROBE = _probe({"terminationGracePeriodSeconds": forbidden("in a readiness probe")})

_HOOK = struct({**_ACTIONS, "sleep": struct({"seconds": NOT_NEGATIVE})}, exactly_one(*_ACTIONS, "sleep"))
LIFECYCLE = struct({"postStart": _HOOK, "preStop": _HOOK})
