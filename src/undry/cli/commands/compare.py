"""Show how two apps differ, such as dev and production."""

import sys

import click

from undry.cli.command import undry_command
from undry.cli.completion import complete_app
from undry.cli.console import open_services, show_error, wants_colour
from undry.cli.fleets import json_on_failure
from undry.cli.options import option, output_option
from undry.diff.formats import FORMATS, format_report
from undry.diff.report import Report
from undry.model.options import Options
from undry.model.problems import Problem
from undry.operations.compare import compare


@undry_command()
@click.argument("left", metavar="APP", shell_complete=complete_app)
@click.argument("right", metavar="APP", shell_complete=complete_app)
@output_option(*FORMATS)
@option("--full", is_flag=True, help="Fold and summarise nothing: show every line that differs.")
@option("--exit-zero", is_flag=True, help="Exit with 0 rather than 1 when they differ.")
def command(options: Options, left: str, right: str, output: str, full: bool, exit_zero: bool) -> int:
    """Compare the output of two apps, pairing their resources across names and namespaces.

    Exits with 0 if they are the same, 1 if they differ, and 2 if one cannot be rendered.

    \b
    Examples:
      undry compare shop-dev shop-prod
      undry compare staging/shop production/shop -o html > drift.html
    """
    with open_services(options) as services:
        with json_on_failure(output == "json", Report(apps=[]).as_json()):
            report = compare(services, left, right)
        if output == "text" and report.apps:
            sys.stdout.write(f"--- {report.base}\n+++ {report.head}\n\n")
        sys.stdout.write(format_report(report, output, colour=wants_colour(), full=full))
    for error in report.errors if output != "text" or not sys.stdout.isatty() else ():
        show_error(Problem(str(error)))
    return 0 if exit_zero and report.exit_status == 1 else report.exit_status
