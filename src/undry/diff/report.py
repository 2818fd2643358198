"""The result of a comparison, as data. Every format is made from it, and it holds no Secret value."""

import json
from collections.abc import Sequence
from typing import Any, Literal

import msgspec

from undry.model.objects import ResourceId
from undry.model.problems import InputError, Origin

REPORT_VERSION = 1
WITHHELD = "…"

Change = Literal["added", "removed", "modified"]
Severity = Literal["high", "medium"]


class Brief(msgspec.Struct, kw_only=True, omit_defaults=True):
    """What a preview shows of one resource until it is unfolded. Each changed field is in `diff` or in `folded`."""

    # None where it is the whole diff.
    diff: str | None = None
    # The same changes as `diff`, one field on each line.
    compact: str = ""
    # Lines that stand for a large part of the change. Each starts with `+`, `-` or `!`.
    summary: list[str] = []
    # The number of fields that `diff` leaves out, by a key of `folding.REASONS`.
    folded: dict[str, int] = {}
    # Whether a folded field is in a pod template, so that it alone replaces the pods.
    restarts: bool = False


class IgnoredField(msgspec.Struct, frozen=True):
    """A changed field under `ignoreDifferences`, and when Argo CD applies it. An `unknown` one names a rule."""

    field: str
    applied: Literal["now", "later", "never", "unknown"]


class ResourceChange(msgspec.Struct, kw_only=True):
    """`unstable` lists the changed fields that also differ between two renders of one revision.

    `context` holds the unchanged lines before each hunk and after the last, or nothing if they may not be shown.
    """

    group: str
    kind: str
    namespace: str
    name: str
    change: Change
    diff: str
    unstable: list[str] = []
    ignored: list[IgnoredField] = []
    brief: Brief | None = None
    context: list[str] = []

    @property
    def brief_diff(self) -> str:
        return self.diff if self.brief is None or self.brief.diff is None else self.brief.diff

    @property
    def label(self) -> str:
        return str(ResourceId(self.group, self.kind, self.namespace, self.name))


class Risk(msgspec.Struct, frozen=True):
    rule: str
    severity: Severity
    message: str
    resource: str = ""


class ImageChange(msgspec.Struct, frozen=True):
    before: str | None
    after: str | None


class Cause(msgspec.Struct, frozen=True):
    """An input that differs. A side is None where it is absent, and WITHHELD where it is not safe to show."""

    kind: Literal["chart", "source", "value"]
    name: str
    before: str | None
    after: str | None
    file: str = ""


class EncryptedChange(msgspec.Struct, frozen=True, kw_only=True, rename="camel"):
    """The keys that differ in a SOPS file. With a new data key, every value differs whether or not it was edited."""

    file: str
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    modified: tuple[str, ...] = ()
    added_recipients: tuple[str, ...] = ()
    removed_recipients: tuple[str, ...] = ()
    has_new_data_key: bool = False


class Destination(msgspec.Struct, frozen=True):
    cluster: str = ""
    namespace: str = ""


class AppState(msgspec.Struct, kw_only=True, rename="camel"):
    """`before` and `after` are hashes of the output, or None where the app is absent or failed."""

    instance: str
    namespace: str
    name: str
    before: str | None = None
    after: str | None = None
    seal: str | None = None
    hidden: dict[str, int] = {}

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.instance, self.namespace, self.name


class AppChange(AppState, kw_only=True):
    """`application` is the change to the Application itself. `ancestors` start at the root."""

    change: Change | Literal["failed"]
    resources: list[ResourceChange] = []
    application: ResourceChange | None = None
    error: str | None = None
    failed_on: Literal["base", "head", "both"] | None = None
    risks: list[Risk] = []
    images: list[ImageChange] = []
    ancestors: list[str] = []
    file: str | None = None
    causes: list[Cause] = []
    labels: dict[str, str] = {}
    project: str = ""
    destination: Destination = Destination()
    held: str | None = None
    """Says where the app is held, if the change will not reach it for that reason."""

    @property
    def status(self) -> str:
        return "repaired" if self.change == "failed" and not self.is_broken else self.change

    @property
    def is_broken(self) -> bool:
        """An app that failed on the base alone is one that the change repairs."""
        return self.failed_on in ("head", "both")


class ReportedProblem(msgspec.Struct, frozen=True):
    message: str
    file: str | None = None
    line: int | None = None
    hint: str | None = None

    def __str__(self) -> str:
        place = f"{Origin(self.file, self.line or 0)}: " if self.file else ""
        return place + self.message + (f"\n  hint: {self.hint}" if self.hint else "")


class NotPreviewed(msgspec.Struct, frozen=True):
    """A failure that the base has too, in what the change does not touch. `app` is None where it is of no one app."""

    app: str | None
    message: str
    file: str | None = None
    line: int | None = None
    hint: str | None = None


class Assumption(msgspec.Struct, frozen=True):
    """What an app's output depends on, and undry could only assume."""

    app: str
    message: str
    hint: str


class Report(msgspec.Struct, kw_only=True, rename="camel"):
    """`risks` and `configuration` hold what belongs to no one app. `base` and `head` name the revisions."""

    version: int = REPORT_VERSION
    base: str = ""
    head: str = ""
    apps: list[AppChange]
    errors: list[ReportedProblem] = []
    base_errors: list[ReportedProblem] = []
    not_previewed: list[NotPreviewed] = []
    assumptions: list[Assumption] = []
    risks: list[Risk] = []
    configuration: list[ResourceChange] = []
    hidden_apps: list[AppState] = []
    shard: tuple[int, int] | None = None
    encrypted: list[EncryptedChange] = []

    @property
    def exit_status(self) -> int:
        if self.errors or any(app.is_broken for app in self.apps):
            return 2
        return 1 if self.apps or self.risks or self.configuration else 0

    def as_json(self) -> dict[str, Any]:
        document: dict[str, Any] = msgspec.json.decode(encode_report(self))
        return document


def encode_report(report: Report) -> bytes:
    # Masked is a subclass of str, which msgspec leaves to the hook.
    return msgspec.json.format(msgspec.json.encode(report, enc_hook=str), indent=2) + b"\n"


def read_report(content: bytes, name: str = "report") -> Report:
    """Decode what `undry diff -o json` printed. `name` is the file, for errors."""
    hint = "save one with `undry diff -o json`"
    try:
        # PowerShell saves redirected output as UTF-16, or with a byte order mark.
        report = msgspec.json.decode(content.decode(json.detect_encoding(content)), type=Report)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"not a diff report: {error}", at=Origin(name), hint=hint) from error
    if report.version > REPORT_VERSION:
        raise InputError(f"the report has version {report.version}", at=Origin(name), hint="upgrade undry to read it")
    return report


def merge_reports(shards: Sequence[Report]) -> Report:
    """Join the reports of all shards into the one that a single run gives."""
    first = shards[0]
    if len(shards) == 1 and first.shard is None:
        return first
    if aborted := next((report for report in shards if report.errors and not report.base), None):
        return aborted
    if any(report.shard is None for report in shards):
        raise InputError("only the reports of shards can be merged", hint="make each with `undry diff --shard I/N`")
    if any((report.base, report.head) != (first.base, first.head) for report in shards):
        raise InputError("the reports compare different revisions", hint="give the reports of one run")
    found = sorted(report.shard for report in shards if report.shard)
    count = found[0][1]
    if len(found) != count or found != [(index, count) for index in range(1, count + 1)]:
        names = ", ".join(f"{index}/{total}" for index, total in found)
        raise InputError(f"the shards {names} are not a whole run", hint=f"give each of the {count} reports once")
    return msgspec.structs.replace(
        first,
        apps=sorted((app for report in shards for app in report.apps), key=lambda app: app.identity),
        hidden_apps=sorted((app for report in shards for app in report.hidden_apps), key=lambda app: app.identity),
        encrypted=sorted({change for report in shards for change in report.encrypted}, key=lambda it: it.file),
        not_previewed=sorted({it for report in shards for it in report.not_previewed}, key=repr),
        assumptions=sorted({it for report in shards for it in report.assumptions}, key=repr),
        shard=None,
    )
