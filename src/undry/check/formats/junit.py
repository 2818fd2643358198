"""JUnit XML: a suite for each app, with a failed case for each finding, or one that passed."""

from collections import Counter
from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from undry.check.findings import RENDER_FAILED, Rule
from undry.check.formats.text import summary
from undry.check.report import Report
from undry.model.text import printable

_GENERAL = "undry check"


def write(report: Report, rules: Mapping[str, Rule]) -> str:
    suites = {name: Element("testsuite", name=_text(name)) for name in (*report.apps, _GENERAL)}
    used: Counter[tuple[str, str]] = Counter()

    def add_case(suite: str, name: str) -> Element:
        # GitLab keeps only one of the cases that share a name.
        used[suite, name] += 1
        unique = name if used[suite, name] == 1 else f"{name} ({used[suite, name]})"
        parent = suites.setdefault(suite, Element("testsuite", name=_text(suite)))
        return SubElement(parent, "testcase", classname=_text(suite), name=_text(unique))

    for it in report.findings:
        case = add_case(it.app or _GENERAL, f"{it.rule}: {it.resource}" if it.resource else it.rule)
        case.attrib |= {key: _text(str(value)) for key, value in (("file", it.file), ("line", it.line)) if value}
        tag = "error" if it.rule == RENDER_FAILED.name else "failure"
        outcome = SubElement(case, tag, type=it.severity, message=_text(it.message))
        outcome.text = _text(f"{it.place}: {it.described}" if it.place else it.described)
    for error in report.errors:
        SubElement(add_case(_GENERAL, error.file or "error"), "error", message=_text(error.message))
    for kind, count in report.without_schema.items():
        SubElement(add_case(_GENERAL, f"schema of {kind}"), "skipped", message=f"no schema for {count} of this kind")
    for old in report.not_checked:
        SubElement(add_case(old.app or _GENERAL, "all rules"), "skipped", message=_text(old.message))
    root = Element("testsuites", name=_GENERAL)
    for name, suite in suites.items():
        if len(suite) == 0:
            add_case(name, "all rules")
        root.append(suite)
    SubElement(suites[_GENERAL], "system-out").text = _text("\n".join(summary(report)))
    for element in (root, *root):
        for attribute, tag in (
            ("tests", "testcase"),
            ("failures", "failure"),
            ("errors", "error"),
            ("skipped", "skipped"),
        ):
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _text(text: str) -> str:
    """XML cannot hold control characters, and a line that starts with a manifest's text could command a CI runner."""
    return "\n| ".join(map(printable, text.split("\n")))
