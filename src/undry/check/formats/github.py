"""Workflow commands, which GitHub Actions shows as annotations on the lines of a pull request."""

from collections.abc import Mapping

from msgspec.structs import replace

from undry.check.findings import Rule
from undry.check.formats.grouping import grouped, named
from undry.check.formats.text import summary
from undry.check.report import Report
from undry.model.text import printable

_IN_MESSAGE = {ord("%"): "%25", ord("\r"): "%0D", ord("\n"): "%0A"}
_IN_PROPERTY = _IN_MESSAGE | {ord(":"): "%3A", ord(","): "%2C"}


def write(report: Report, rules: Mapping[str, Rule]) -> str:
    commands = []
    for it, apps in grouped(report.findings):
        text = it.described if len(apps) < 2 else f"{replace(it, app=None).described}\nin {named(apps)}"
        commands.append(_command(it.severity, text, file=it.file, line=it.line, title=it.rule))
    commands += [_command("error", it.message, file=it.file, line=it.line, title="undry") for it in report.errors]
    return "".join([*commands, _command("notice", "\n".join(summary(report)), title="undry check")])


def _command(name: str, message: str, **properties: str | int | None) -> str:
    listed = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items() if value)
    return printable(f"::{name} {listed}::{message.translate(_IN_MESSAGE)}") + "\n"
