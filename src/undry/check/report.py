"""The outcome of a check, and how the reports of shards become one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

import msgspec
from msgspec.structs import replace

from undry.check.findings import RENDER_FAILED, Claim, Finding, Severity
from undry.model.problems import InputError, Origin, Problem
from undry.model.secrets import Masker

_RIVALS_SHOWN = 5


class Failure(msgspec.Struct, frozen=True):
    """An entry of `errors`: what belongs to no one app."""

    message: str
    file: str | None = None
    line: int | None = None
    hint: str | None = None

    @classmethod
    def of(cls, problem: Problem) -> "Failure":
        return msgspec.convert(problem.as_json(), cls)


class NotChecked(msgspec.Struct, frozen=True):
    """A failure that the base has too, in what the change does not touch."""

    app: str | None
    message: str
    file: str | None = None
    line: int | None = None
    hint: str | None = None

    @classmethod
    def of(cls, app: str | None, problem: Problem, masker: Masker) -> "NotChecked":
        return msgspec.convert(problem.as_json() | {"app": app, "message": masker.scrub(problem.message)}, cls)


class Shard(msgspec.Struct, frozen=True):
    index: int
    count: int
    # Stands for the revision and the apps to check, which all shards of one run share.
    run: str
    claims: list[Claim]


class Report(msgspec.Struct, frozen=True, rename="camel", kw_only=True):
    """The JSON report, field for field."""

    version: Literal[1] = 1
    findings: list[Finding]
    errors: list[Failure]
    apps: list[str]
    objects: int
    # Counts by kind, and by rule.
    without_schema: dict[str, int]
    ignored: dict[str, int]
    # What else was not, or not fully, checked.
    notes: list[str]
    # How many CEL rules could not be evaluated, by kind.
    unchecked_rules: dict[str, int] = {}
    # When checking a change: by rule, the findings that the base has too, and those that only the base has.
    old: dict[str, int] = {}
    fixed: dict[str, int] = {}
    not_checked: list[NotChecked] = []
    shard: Shard | None = None

    def exit_status(self, fail_on: Severity = "warning") -> int:
        if self.errors or any(finding.rule == RENDER_FAILED.name for finding in self.findings):
            return 2
        return int(any(fail_on in ("warning", finding.severity) for finding in self.findings))


def failure_report(problem: Problem) -> Report:
    """For a check that could not start."""
    return Report(
        findings=[], errors=[Failure.of(problem)], apps=[], objects=0, without_schema={}, ignored={}, notes=[]
    )


def combine(parts: Sequence[Report], claims: Iterable[Claim]) -> Report:
    """One report in a fixed order, with a finding for each contested claim."""
    findings = {finding for part in parts for finding in part.findings}
    ignored = sum((Counter(part.ignored) for part in parts), Counter[str]())
    rivals: dict[str, set[Claim]] = defaultdict(set)
    for claim in claims:
        rivals[claim.what].add(claim)
    for contest in rivals.values():
        for claim in contest:
            if claim.finding and (others := sorted({rival.app for rival in contest} - {claim.app})):
                if claim.is_ignored:
                    ignored[claim.finding.rule] += 1
                else:
                    findings.add(replace(claim.finding, message=f"{claim.finding.message} {_listed(others)}"))
    return Report(
        findings=sorted(findings, key=_reading_order),
        errors=sorted({error for part in parts for error in part.errors}, key=repr),
        apps=sorted(app for part in parts for app in part.apps),
        objects=sum(part.objects for part in parts),
        without_schema=_summed(part.without_schema for part in parts),
        ignored=dict(sorted(ignored.items())),
        notes=sorted({note for part in parts for note in part.notes}),
        unchecked_rules=_summed(part.unchecked_rules for part in parts),
        old=_summed(part.old for part in parts),
        fixed=_summed(part.fixed for part in parts),
        not_checked=sorted({it for part in parts for it in part.not_checked}, key=repr),
    )


def merge(reports: Sequence[Report]) -> Report:
    """What a single run would have given. Every shard must be there, lest a lost one pass for a clean one."""
    shards = [report.shard for report in reports if report.shard]
    if len(reports) == 1 and not shards:
        return reports[0]
    if len(shards) < len(reports) or len({(shard.count, shard.run) for shard in shards}) != 1:
        hint = "each must come from `undry check --shard I/N -o json`, with the same N, revision and selection"
        raise InputError("these reports are not shards of one run", hint=hint)
    given = Counter(shard.index for shard in shards)
    for index in range(1, shards[0].count + 1):
        if given[index] != 1:
            state = "is given twice" if given[index] else "is missing"
            raise InputError(f"the report of shard {index}/{shards[0].count} {state}", hint="give each shard once")
    return combine([_without_claims(report) for report in reports], [it for shard in shards for it in shard.claims])


def parse_report(text: bytes, file: str) -> Report:
    try:
        return msgspec.json.decode(text, type=Report)
    except msgspec.DecodeError as error:
        hint = "it must come from `undry check -o json`"
        raise InputError(f"this is not a check report: {error}", at=Origin(file), hint=hint) from None


def _without_claims(report: Report) -> Report:
    """A shard knows only the rivals that it saw itself, so its verdicts on claims are made again."""
    claims = report.shard.claims if report.shard else ()
    rules = {claim.finding.rule for claim in claims if claim.finding}
    ignored = {rule: count for rule, count in report.ignored.items() if rule not in rules}
    return replace(report, findings=[it for it in report.findings if it.rule not in rules], ignored=ignored)


def _summed(counts: Iterable[dict[str, int]]) -> dict[str, int]:
    return dict(sorted(sum(map(Counter, counts), Counter[str]()).items()))


def _listed(apps: list[str]) -> str:
    more = len(apps) - _RIVALS_SHOWN
    return ", ".join(apps[:_RIVALS_SHOWN]) + (f" and {more} more" if more > 0 else "")


def _reading_order(it: Finding) -> tuple[object, ...]:
    return it.app or "", it.resource or "", it.file or "", it.line or 0, it.rule, it.message, it.severity, it.hint or ""
