"""Preview what a change does to the rendered apps."""

import os
import sys
from pathlib import Path

import click
import msgspec

from undry.cli.ci import job_url
from undry.cli.command import undry_command
from undry.cli.console import open_services, show_error, show_warning, wants_colour, with_progress
from undry.cli.options import action_option, option, output_option
from undry.diff.formats import FORMATS, format_report
from undry.diff.outline import Outline
from undry.diff.report import Report, ReportedProblem, merge_reports, read_report
from undry.model.options import Options
from undry.model.problems import Problem, UndryError
from undry.model.text import some
from undry.sources.services import Services

_FILE = click.Path(path_type=Path, exists=True, dir_okay=False, allow_dash=True)


@undry_command()
@click.argument("base", required=False)
@output_option(*FORMATS)
@option("--full", is_flag=True, help="Fold and summarise nothing: show every changed line.")
@option("--report", "saved", multiple=True, type=_FILE, help="Show a saved JSON report, or merge those of shards.")
@action_option("--comment", help="Keep one comment up to date on the pull request.")
@option("--comment-name", default="default", metavar="NAME", help="Tells the comments of several jobs apart.")
@option("--report-url", default="", metavar="URL", help="Where a comment that is cut points.  [default: the CI job]")
@option("--pr", default="", metavar="NUMBER|URL", help="The pull request.  [default: from the CI's variables]")
@option("--exit-zero", is_flag=True, help="Exit with 0 rather than 1 when there are changes.")
def command(
    options: Options,
    base: str | None,
    output: str,
    full: bool,
    saved: tuple[Path, ...],
    comment: bool,
    comment_name: str,
    report_url: str,
    pr: str,
    exit_zero: bool,
) -> int:
    """Compare the working tree, or --rev, with its merge base with BASE (default: the default branch).

    Exits with 0 for no change, 1 for changes, and 2 if the change breaks or touches something that fails.

    \b
    Examples:
      undry diff
      undry diff HEAD~1 --rev HEAD -o html > preview.html
      undry diff --comment
      undry diff --report shard-1.json --report shard-2.json -o markdown
    """
    if saved and base:
        raise click.UsageError("a saved report has its own base: give BASE or --report")
    with open_services(options) as services:
        try:
            report = merge_reports([_read(file) for file in saved]) if saved else _compare(services, base)
        except UndryError as error:
            show_error(error.problem)
            # Programs still get their document, and a comment must not go on showing an earlier push.
            failed = Report(apps=[], errors=[msgspec.convert(error.problem.as_json(), ReportedProblem)])
            if output == "json":
                sys.stdout.write(format_report(failed, output))
            if comment and not saved:
                _comment(options, failed, pr, comment_name)
            return 2
        colour = wants_colour()
        sys.stdout.write(format_report(report, output, colour=colour, full=full))
        if comment:
            _comment(options, report, pr, comment_name, full=full, link=report_url or job_url(os.environ))
    if report.exit_status == 2 and (output != "text" or not _streams_meet()):
        _name_failures(report)
    return 0 if exit_zero and report.exit_status == 1 else report.exit_status


def _read(file: Path) -> Report:
    return (
        read_report(sys.stdin.buffer.read(), "<stdin>")
        if str(file) == "-"
        else read_report(file.read_bytes(), str(file))
    )


def _compare(services: Services, base_name: str | None) -> Report:
    from undry.operations.diff import DiffRequest, diff

    preview = diff(services, DiffRequest(base_name), lambda results, total: with_progress(results, total, "Comparing"))
    for app, warning in preview.warnings:
        show_warning(warning, app or "")
    return preview.report


def _comment(options: Options, report: Report, pr: str, name: str, *, full: bool = False, link: str = "") -> None:
    from undry.operations.comment import CommentRequest, comment

    # --offline is about where sources come from. This one host is what the caller asked for.
    with open_services(msgspec.structs.replace(options, offline=False, timings=False)) as services:
        posted = comment(services, CommentRequest(report, pr, name, full, link))
        services.report(Problem(f"comment on pull request {posted.number}: {posted.outcome}"))


def _streams_meet() -> bool:
    """Whether output and errors go to one terminal, pipe or file, as in a CI job's log."""
    try:
        return os.path.sameopenfile(sys.stdout.fileno(), sys.stderr.fileno())
    except (OSError, ValueError):
        return False


def _name_failures(report: Report) -> None:
    """Where the report went to a file, the log should still say why the status is 2."""
    for failure in Outline(report).failures():
        show_error(Problem(failure.text), some(failure.apps, 3))
