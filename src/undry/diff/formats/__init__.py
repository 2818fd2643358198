"""The ways to print a report."""

from undry.diff.formats.html import format_html
from undry.diff.formats.markdown import format_markdown
from undry.diff.formats.text import format_text
from undry.diff.report import Report, encode_report

FORMATS = ("text", "markdown", "json", "html")


def format_report(report: Report, name: str, *, colour: bool = False, full: bool = False) -> str:
    """`name` is one of FORMATS. With `full`, nothing is folded."""
    if name == "text":
        return format_text(report, colour, full=full)
    if name == "json":
        return encode_report(report).decode()
    return format_markdown(report, full=full) if name == "markdown" else format_html(report, full=full)
