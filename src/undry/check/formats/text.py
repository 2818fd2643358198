"""For people. The colour codes are removed on the way out unless a terminal wants them."""

from collections import Counter
from collections.abc import Iterator, Mapping

from undry.check.findings import Finding, Rule
from undry.check.formats.grouping import grouped, named
from undry.check.report import Failure, Report
from undry.model.problems import Origin
from undry.model.text import plural, printable

_STYLES = {"error": "31", "warning": "33", "bold": "1", "dim": "2"}


def write(report: Report, rules: Mapping[str, Rule]) -> str:
    lines = []
    by_apps: dict[str, list[Finding]] = {}
    for finding, apps in grouped(report.findings):
        by_apps.setdefault(named(apps), []).append(finding)
    for title, findings in by_apps.items():
        lines.append(_styled("bold", title or "(no app)"))
        lines += [*(line for finding in findings for line in _finding(finding)), ""]
    for error in report.errors:
        lines += [*_failure(error), ""]
    return "".join(f"{line}\n" for line in (*lines, *summary(report)))


def summary(report: Report) -> Iterator[str]:
    severities = Counter(finding.severity for finding in report.findings)
    severities["error"] += len(report.errors)
    verdict = ", ".join(plural(count, name) for name, count in sorted(severities.items()) if count) or "no findings"
    yield f"Checked {plural(report.objects, 'object')} in {plural(len(report.apps), 'app')}: {verdict}."
    if report.old:
        yield f"Not shown: {plural(sum(report.old.values()), 'finding')} that the base has too: {_counted(report.old)}."
    if report.fixed:
        yield f"The change fixes {plural(sum(report.fixed.values()), 'finding')}: {_counted(report.fixed)}."
    yield from _not_checked(report)
    if report.unchecked_rules:
        total = plural(sum(report.unchecked_rules.values()), "CEL rule")
        yield f"Could not evaluate {total}: {_counted(report.unchecked_rules)}. --server-dry-run asks a server."
    if report.without_schema:
        total = plural(sum(report.without_schema.values()), "object")
        yield f"No schema for {total}: {_counted(report.without_schema)}. Supply them with --schemas."
    if report.ignored:
        yield f"undry.yaml hid {plural(sum(report.ignored.values()), 'finding')}: {_counted(report.ignored)}."
    for note in report.notes:
        yield f"Note: {_one_line(note)}."
    if report.shard:
        part = f"{report.shard.index}/{report.shard.count}"
        yield f"This is shard {part}. Conflicts with other shards' apps show once --report merges the JSON reports."


def _not_checked(report: Report) -> Iterator[str]:
    by_cause: dict[str, list[str]] = {}
    for it in report.not_checked:
        subject = it.app or str(Origin(it.file or "", it.line or 0))
        by_cause.setdefault(it.message.partition("\n")[0], []).append(subject)
    for cause, subjects in by_cause.items():
        yield _one_line(f"Not checked, and failing in the base too: {named(subjects)}: {cause}")


def _finding(it: Finding) -> Iterator[str]:
    first, *rest = (f"{it.resource}: {it.message}" if it.resource else it.message).split("\n")
    yield f"  {_styled(it.severity, it.severity)}: {printable(first)} {_styled('dim', f'[{it.rule}]')}"
    yield from (f"    | {printable(line)}" for line in rest)
    if it.place:
        yield f"    at {_one_line(it.place)}"
    if it.hint:
        yield f"    hint: {_one_line(it.hint)}"


def _failure(it: Failure) -> Iterator[str]:
    first, *rest = (f"{Origin(it.file, it.line or 0)}: {it.message}" if it.file else it.message).split("\n")
    yield f"{_styled('error', 'error')}: {printable(first)}"
    yield from (f"  | {printable(line)}" for line in rest)
    if it.hint:
        yield f"  hint: {_one_line(it.hint)}"


def _counted(counts: Mapping[str, int]) -> str:
    return _one_line(", ".join(f"{name} ({count})" for name, count in counts.items()))


def _one_line(text: str) -> str:
    return printable(text.replace("\n", " "))


def _styled(style: str, text: str) -> str:
    return f"\x1b[{_STYLES[style]}m{_one_line(text)}\x1b[0m"
