"""Jobs and CronJobs."""

import re
import zoneinfo
from functools import cache

from undry.check.apiserver.checks import (
    NOT_NEGATIVE,
    all_of,
    at_most_items,
    by_version,
    each,
    even_if_empty,
    exactly_one,
    one_of,
    required,
    struct,
    text_that,
)
from undry.check.apiserver.core.members import all_containers
from undry.check.apiserver.core.pods import mounts_name_volumes, template
from undry.check.apiserver.field import Check, Field, Refusals
from undry.check.apiserver.formats import DOMAIN_PREFIXED_PATH, QUALIFIED_NAME, is_dns_label
from undry.check.apiserver.labels import SELECTOR, selector_matches_template
from undry.golang.cron import why_no_schedule

_INDEXES = re.compile(r"[0-9]{1,9}(?:-[0-9]{1,9})?(?:,[0-9]{1,9}(?:-[0-9]{1,9})?)*")
_JOB_NAME_LABELS = ("job-name", "batch.kubernetes.io/job-name")


def _pods_finish(pod: Field) -> Refusals:
    if pod["restartPolicy"].text in ("", "Always"):
        yield pod["restartPolicy"].refuse("must be Never or OnFailure in a Job", "the default is Always")


def _index_fields_need_an_indexed_job(spec: Field) -> Refusals:
    if spec["completionMode"].text != "Indexed":
        for key in spec.set_among(("backoffLimitPerIndex", "maxFailedIndexes", "successPolicy")):
            yield spec[key].refuse("needs completionMode: Indexed")
        return
    if spec["parallelism"].number > 100_000:
        yield spec["parallelism"].refuse("must be at most 100000 in an indexed Job")
    if spec["maxFailedIndexes"].is_set and not spec["backoffLimitPerIndex"].is_set:
        yield spec["maxFailedIndexes"].refuse("needs backoffLimitPerIndex")
    if spec["completions"].is_set and spec["maxFailedIndexes"].number > spec["completions"].number:
        yield spec["maxFailedIndexes"].refuse("must be at most completions")


def _indexed_job_has_completions(spec: Field) -> Refusals:
    if spec["completionMode"].text == "Indexed" and not spec["completions"].is_set:
        yield spec["completions"].refuse("is required with completionMode: Indexed")


def _default_completions(spec: Field) -> Refusals:
    """A Job without either number gets one completion. A CronJob's template does not."""
    if spec["parallelism"].is_set:
        yield from _indexed_job_has_completions(spec)


def _failure_policy_fits(spec: Field) -> Refusals:
    pod, policy = spec["template"]["spec"], spec["podFailurePolicy"]
    if not policy.is_set:
        return
    if pod["restartPolicy"].text == "OnFailure":
        yield pod["restartPolicy"].refuse("must be Never with a podFailurePolicy")
    if spec["podReplacementPolicy"].text == "TerminatingOrFailed":
        yield spec["podReplacementPolicy"].refuse("must be Failed with a podFailurePolicy")
    names = [container["name"].text for container in all_containers(pod)]
    for rule in policy["rules"]:
        if rule["action"].text == "FailIndex" and not spec["backoffLimitPerIndex"].is_set:
            yield rule["action"].refuse("can be FailIndex only with backoffLimitPerIndex")
        if (name := rule["onExitCodes"]["containerName"]).is_set and name.text not in names:
            yield name.refuse("names no container of the pod")


def _one_requirement(rule: Field) -> Refusals:
    given = {key: rule[key].value for key in ("onExitCodes", "onPodConditions") if rule[key].value != []}
    yield from exactly_one("onExitCodes", "onPodConditions")(rule.holding(given))


def _exit_codes_are_ordered(requirement: Field) -> Refusals:
    values = requirement["values"]
    codes = [code.number for code in values]
    if codes != sorted(set(codes)):
        yield values.refuse("must be in ascending order, without repeats")
    if 0 in codes and requirement["operator"].text == "In":
        yield values.refuse("cannot have 0 with the operator In")


def _success_is_within_completions(spec: Field) -> Refusals:
    total = spec["completions"].number if spec["completions"].is_set else 1
    for rule in spec["successPolicy"]["rules"]:
        indexes = rule["succeededIndexes"]
        if not rule.set_among(("succeededIndexes", "succeededCount")):
            yield rule.refuse("needs succeededIndexes or succeededCount")
        if not 0 <= rule["succeededCount"].number <= total:
            yield rule["succeededCount"].refuse("must be between 0 and completions")
        if indexes:
            numbers = [*map(int, re.findall("[0-9]+", indexes.text))] if _INDEXES.fullmatch(indexes.text) else [total]
            if numbers != sorted(set(numbers)) or numbers[-1] >= total:
                yield indexes.refuse("must be ascending indexes below completions, such as 0,2-4")


def _selector_is_generated(spec: Field) -> Refusals:
    if spec["manualSelector"]:
        # Unlike elsewhere, an empty selector will do.
        yield from required()(spec["selector"])
        yield from selector_matches_template(spec)
    elif spec["selector"]["matchLabels"]:
        yield spec["selector"].refuse("is generated, so it needs manualSelector: true", "remove the selector")


def _name_fits_the_pods(job: Field) -> Refusals:
    name, spec = job["metadata"]["name"], job["spec"]
    if not spec["manualSelector"]:
        if len(name.text) > 63:
            yield name.refuse("must have at most 63 characters, since it becomes a label of the pods")
        for key in _JOB_NAME_LABELS:
            if (label := spec["template"]["metadata"]["labels"][key]).is_set and label.text != name.text:
                yield label.refuse("must be the Job's name")
    last_host = f"{name.text}-{max(spec['completions'].number - 1, 0)}"
    if name and spec["completionMode"].text == "Indexed" and not is_dns_label(last_host):
        yield name.refuse("with the last index, must be a host name of at most 63 characters and no dots")


def _template_has_no_selector(spec: Field) -> Refusals:
    if spec["selector"].is_set:
        yield spec["selector"].refuse("must not be set in a CronJob")
    if spec["manualSelector"]:
        yield spec["manualSelector"].refuse("must not be true in a CronJob")


def _schedule(schedule: Field) -> Refusals:
    if "TZ" in schedule.text:
        if schedule.target.minor >= 29:
            yield schedule.refuse("must not name a time zone", "use spec.timeZone")
    elif schedule.text and (reason := why_no_schedule(schedule.text)):
        yield schedule.refuse(f"is no cron schedule: {reason}")


@cache
def _time_zones() -> set[str]:
    return zoneinfo.available_timezones() - {"localtime"}


_EXIT_CODES = struct(
    {"operator": required(one_of("In", "NotIn")), "values": required(at_most_items(255))}, _exit_codes_are_ordered
)
_CONDITION = struct({"type": required(QUALIFIED_NAME), "status": one_of("True", "False", "Unknown")})
_FAILURE_RULE = struct(
    {
        "action": required(one_of("FailJob", "FailIndex", "Ignore", "Count")),
        "onExitCodes": _EXIT_CODES,
        "onPodConditions": all_of(at_most_items(20), each(_CONDITION)),
    },
    _one_requirement,
)
_COUNTS = (
    *("parallelism", "completions", "activeDeadlineSeconds", "backoffLimit", "ttlSecondsAfterFinished"),
    *("backoffLimitPerIndex", "maxFailedIndexes"),
)


def _job_spec(*rules: Check) -> Check:
    fields = {
        **dict.fromkeys(_COUNTS, NOT_NEGATIVE),
        "template": required(template(_pods_finish, mounts_name_volumes)),
        "selector": SELECTOR,
        "completionMode": even_if_empty(one_of("NonIndexed", "Indexed")),
        "podReplacementPolicy": even_if_empty(one_of("Failed", "TerminatingOrFailed")),
        "podFailurePolicy": struct({"rules": all_of(at_most_items(20), each(_FAILURE_RULE))}),
        "successPolicy": struct({"rules": required(at_most_items(20))}),
        "managedBy": even_if_empty(by_version(32, since=DOMAIN_PREFIXED_PATH)),
    }
    shared = (_index_fields_need_an_indexed_job, _failure_policy_fits, _success_is_within_completions)
    return required(struct(fields, *shared, *rules))


JOB = struct({"spec": _job_spec(_selector_is_generated, _default_completions)}, _name_fits_the_pods)

_CRON_JOB_SPEC = {
    "schedule": required(_schedule),
    "timeZone": even_if_empty(text_that(lambda name: name in _time_zones(), "must be a zone such as Europe/London")),
    "jobTemplate": required(struct({"spec": _job_spec(_template_has_no_selector, _indexed_job_has_completions)})),
    **dict.fromkeys(("startingDeadlineSeconds", "successfulJobsHistoryLimit", "failedJobsHistoryLimit"), NOT_NEGATIVE),
}
CRON_JOB = struct({"spec": required(struct(_CRON_JOB_SPEC))})
