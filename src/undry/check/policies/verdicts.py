"""Reading the reports of policy tools: conftest's JSON, policy reports (kyverno) and SARIF."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from undry.check.findings import Severity
from undry.golang.yaml.reader import YamlError, iter_documents
from undry.model.objects import ResourceId, dig, text_at

_REPORT_KINDS = ("ClusterPolicyReport", "PolicyReport", "ClusterReport", "Report")
_REPORT_START = re.compile(rb'^(?:apiVersion: |\{\s*"(?:kind|apiVersion)")', re.MULTILINE)
_REPORT_END = re.compile(rb"^(?:-{3,}|pass: \d+, fail: .*|Error: .*)$", re.MULTILINE)
_POLICY_RESULTS: dict[str, Severity] = {"fail": "error", "error": "error", "warn": "warning"}


class Verdict(NamedTuple):
    """A tool's complaint about a file or a resource."""

    severity: Severity
    policy: str
    message: str
    file: str = ""
    resource: ResourceId | None = None


def read_conftest(output: bytes) -> list[Verdict] | None:
    """Each of these readers gives None for output that is not in its format."""
    results = _json(output)
    if not isinstance(results, list) or not all(dig(result, "filename") for result in results):
        return None
    severities: dict[str, Severity] = {"failures": "error", "warnings": "warning"}
    return [
        Verdict(severity, text_at(result, "namespace"), text_at(entry, "msg"), text_at(result, "filename"))
        for result in results
        for key, severity in severities.items()
        for entry in _items(result, key)
    ]


def has_conftest_tests(output: bytes) -> bool:
    """A policy whose rules are all misnamed passes everything, with no test counted."""
    return any(
        dig(result, key)
        for result in _json(output)
        for key in ("successes", "failures", "warnings", "exceptions", "skipped")
    )


def read_sarif(output: bytes) -> list[Verdict] | None:
    log = _json(output)
    if not isinstance(dig(log, "runs"), list):
        return None
    return [verdict for run in log["runs"] for result in _items(run, "results") for verdict in _sarif(result, run)]


def read_policy_reports(output: bytes) -> list[Verdict] | None:
    """Reports of wgpolicyk8s.io or openreports.io, in YAML or JSON, among whatever else the tool prints."""
    reports = []
    for piece in _REPORT_END.split(output):
        if start := _REPORT_START.search(piece):
            with contextlib.suppress(YamlError):
                for document in iter_documents(piece[start.start() :]):
                    if dig(document.value, "kind") in _REPORT_KINDS:
                        reports.append(document.value)
    return [verdict for report in reports for verdict in _policy_report(report)] if reports else None


def _sarif(result: Any, run: Any) -> Iterator[Verdict]:
    if not isinstance(result, dict) or result.get("kind", "fail") != "fail" or result.get("suppressions"):
        return
    rule = next((it for it in _items(run, "tool", "driver", "rules") if dig(it, "id") == result.get("ruleId")), None)
    level = result.get("level") or dig(rule, "defaultConfiguration", "level")
    if level == "none":
        return
    for location in _items(result, "locations") or [None]:
        file = text_at(location, "physicalLocation", "artifactLocation", "uri")
        severity: Severity = "error" if level == "error" else "warning"
        yield Verdict(severity, text_at(result, "ruleId"), text_at(result, "message", "text"), file)


def _policy_report(report: Any) -> Iterator[Verdict]:
    for result in _items(report, "results"):
        if severity := _POLICY_RESULTS.get(text_at(result, "result")):
            policy = "/".join(filter(None, (text_at(result, "policy"), text_at(result, "rule"))))
            # A report about one resource names it once, as its scope.
            for checked in _items(result, "resources") or [report.get("scope")]:
                group = text_at(checked, "apiVersion").rpartition("/")[0]
                resource = ResourceId(group, *(text_at(checked, key) for key in ("kind", "namespace", "name")))
                yield Verdict(severity, policy, text_at(result, "message"), resource=resource)


def _items(value: Any, *keys: str) -> list[Any]:
    found = dig(value, *keys)
    return found if isinstance(found, list) else []


def _json(output: bytes) -> Any:
    try:
        return msgspec.json.decode(output)
    except msgspec.DecodeError:
        return None
