"""SARIF 2.1.0, for GitHub's code scanning and for editors."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from undry.check.findings import Finding, Rule
from undry.check.formats.text import summary
from undry.check.report import Report
from undry.model.config.file import CONFIG_FILE
from undry.version import VERSION

# SARIF reads brackets as links and braces as placeholders.
_LITERAL = {ord("\\"): "\\\\", ord("["): "\\[", ord("]"): "\\]", ord("{"): "{{", ord("}"): "}}"}


def write(report: Report, rules: Mapping[str, Rule]) -> str:
    described = [
        {"id": rule.name, "shortDescription": {"text": rule.summary}, "defaultConfiguration": {"level": rule.severity}}
        for rule in rules.values()
    ]
    notifications = [
        {"level": "error", "message": _message(it.message), "locations": [_location(it.file, it.line)]}
        for it in report.errors
    ]
    notifications += [{"level": "note", "message": _message(line)} for line in summary(report)]
    run = {
        "tool": {"driver": {"name": "undry", "version": VERSION, "rules": described}},
        "invocations": [{"executionSuccessful": report.exit_status() < 2, "toolExecutionNotifications": notifications}],
        "results": [_result(finding) for finding in report.findings],
    }
    return json.dumps({"version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _result(it: Finding) -> dict[str, Any]:
    location = _location(it.file, it.line)
    if it.app:
        name = f"{it.app}/{it.resource}" if it.resource else it.app
        location["logicalLocations"] = [{"fullyQualifiedName": name, "kind": "resource"}]
    # Many apps share one line of a chart, so the place alone does not tell their findings apart.
    fingerprint = hashlib.sha256(json.dumps([it.rule, it.app, it.resource, it.message]).encode()).hexdigest()
    return {
        "ruleId": it.rule,
        "level": it.severity,
        "message": _message(it.described),
        "locations": [location],
        "partialFingerprints": {"undryFinding/v1": fingerprint},
    }


def _location(file: str | None, line: int | None) -> dict[str, Any]:
    """GitHub rejects a result that names no file."""
    artifact = {"uri": quote(file or CONFIG_FILE)}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": line or 1}}}


def _message(text: str) -> dict[str, str]:
    return {"text": text.translate(_LITERAL)}
