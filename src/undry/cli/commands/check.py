"""Validate the rendered output."""

import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from undry.cli.command import undry_command
from undry.cli.console import open_services, show_warning, with_progress
from undry.cli.options import option, output_option
from undry.model.options import Options
from undry.model.problems import UndryError

if TYPE_CHECKING:
    from undry.check.context import CheckRequest
    from undry.check.findings import Severity
    from undry.check.report import Report

_PATH = click.Path(path_type=Path)


class _Command(click.ParamType):  # type: ignore[type-arg]  # Not generic in click 8.2.
    name = "command"
    envvar_list_splitter = "\n"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> tuple[str, ...]:
        try:
            return tuple(shlex.split(value)) or self.fail("it is empty", param, ctx)
        except ValueError as error:
            self.fail(str(error), param, ctx)


@undry_command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(allow_dash=True, readable=False))
@output_option("text", "json", "sarif", "junit", "github")
@option("--changed", is_flag=True, help="Check only what differs from the merge base, by the base's rules.")
@option("--base", metavar="REV", help="What --changed compares with; implies it.  [default: the default branch]")
@option("--fail-on", type=click.Choice(["warning", "error"]), default="warning", help="The least that gives status 1.")
@option("--schemas", multiple=True, type=_PATH, help="CRDs, JSON Schemas or a saved cluster: a file or folder.")
@option("--conftest", multiple=True, type=_PATH, help="Run conftest with these policies.")
@option("--kyverno", multiple=True, type=_PATH, help="Run kyverno with these policies.")
@option("--scanner", "scanners", multiple=True, type=_Command(), help="Run this on a folder of the output, put at {}.")
@option("--server-dry-run", is_flag=True, help="Also ask an API server, with its admission rules.")
@option("--context", metavar="NAME", help="The kubeconfig context for --server-dry-run and --save-schemas.")
@click.option("--save-schemas", type=click.Path(path_type=Path, file_okay=False), help="Only save a cluster's schemas.")
@click.option(
    "--report",
    "reports",
    multiple=True,
    type=click.Path(path_type=Path, exists=True, dir_okay=False),
    help="Only print a saved JSON report; those of shards are merged.",
)
@click.option("--list-rules", is_flag=True, help="Only list the rules.")
def command(
    options: Options,
    paths: tuple[str, ...],
    output: str,
    changed: bool,
    base: str | None,
    fail_on: "Severity",
    save_schemas: Path | None,
    reports: tuple[Path, ...],
    list_rules: bool,
    **asked: object,
) -> int:
    """Report what Kubernetes, Argo CD or your own policies would refuse. Needs no cluster.

    Exits with 1 if there are findings, and with 2 if an app cannot be rendered or a part of the check cannot run.

    \b
    Examples:
      undry check --kube-version 1.33
      undry check --changed --conftest policy/ -o github
      undry check --report shard-1.json --report shard-2.json
    """
    from undry.check.context import CheckRequest
    from undry.check.report import failure_report, merge, parse_report

    request = CheckRequest(**asked)  # type: ignore[arg-type]
    if list_rules:
        return _list_rules()
    if save_schemas:
        return _save_schemas(save_schemas, request.context)
    try:
        if reports:
            report = merge([parse_report(file.read_bytes(), str(file)) for file in reports])
        else:
            report = _check(options, paths, request, changed or base is not None, base)
    except UndryError as error:
        if output != "text":
            _print(failure_report(error.problem), output)
        raise
    _print(report, output)
    return report.exit_status(fail_on)


def _check(
    options: Options, paths: tuple[str, ...], request: "CheckRequest", changed: bool, base: str | None
) -> "Report":
    from undry.operations.check import CheckScope, check

    with open_services(options) as services:
        checked = check(services, CheckScope(paths, changed, base), request, with_progress)
        for app, warning in checked.warnings:
            show_warning(warning, app or "")
    return checked.report


def _print(report: "Report", output: str) -> None:
    from undry.check.formats import FORMATS
    from undry.check.rules import RULES

    text = FORMATS[output](report, RULES)
    sys.stdout.write(text if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else click.unstyle(text))


def _list_rules() -> int:
    from undry.check.rules import RULES

    width = max(map(len, RULES))
    for rule in RULES.values():
        click.echo(f"{rule.name:{width}}  {rule.severity if rule.on_by_default else 'off':7}  {rule.summary}")
    return 0


def _save_schemas(folder: Path, context: str | None) -> int:
    from undry.check.schemas.saved import save_cluster
    from undry.sources import kube

    with kube.KubeClient(kube.from_kubeconfig(context)) as client:
        click.echo(save_cluster(client, folder))
    return 0
