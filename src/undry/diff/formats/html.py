"""The report as one page that needs no other file and no network.

The page holds the report as JSON and builds its elements from text nodes, so manifest text is never markup.
"""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template

from undry.diff.outline import Outline, describe_image
from undry.diff.report import Report
from undry.model.resources.application import DEFAULT_INSTANCE
from undry.model.text import printable


def format_html(report: Report) -> str:
    page, style, script = (
        files(__package__).joinpath(f"page.{suffix}").read_text(encoding="utf-8") for suffix in ("html", "css", "js")
    )
    data = json.dumps(_safe(_page_data(Outline(report))), separators=(",", ":")).replace("<", "\\u003c")
    policy = f"default-src 'none'; style-src '{_source_hash(style)}'; script-src '{_source_hash(script)}'"
    return Template(page).substitute(policy=policy, style=style, script=script, data=data)


def _page_data(outline: Outline) -> dict[str, object]:
    report = outline.report
    return {
        "headline": outline.headline(),
        "base": report.base,
        "head": report.head,
        "hidden": outline.hidden(),
        "apps": [
            {
                "name": outline.names[app.identity],
                "change": app.change,
                "place": [*([] if app.instance in ("", DEFAULT_INSTANCE) else [app.instance]), *app.ancestors],
                "own": app.name,
                "file": app.file or "",
            }
            for app in report.apps
        ],
        "risks": [
            {"severity": risk.severity, "resource": risk.resource, "text": risk.message, "apps": apps}
            for risk, apps in outline.risks()
        ],
        "failures": [{"text": cause, "apps": apps} for cause, apps in outline.failures()],
        "repairs": [{"text": cause, "apps": apps} for cause, apps in outline.repairs()],
        "images": [{"text": describe_image(image), "apps": apps} for image, apps in outline.images()],
        "sections": [
            {
                "apps": section.apps,
                "changes": [
                    {"kind": change.kind, "label": change.label, "change": change.change, "diff": change.diff}
                    | {"twins": twins}
                    for change, twins in zip(section.changes, section.twins, strict=True)
                ],
            }
            for section in outline.sections()
        ],
    }


def _safe(value: object) -> object:
    if isinstance(value, dict):
        return {key: _safe(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_safe(item) for item in value]
    return printable(value) if isinstance(value, str) else value


def _source_hash(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
