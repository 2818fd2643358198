"""Print each app's objects."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click
import msgspec

from undry.cli.command import undry_command
from undry.cli.console import open_services, show_error, show_warning, with_progress
from undry.cli.fleets import json_on_failure, showing_problems, write_json_report
from undry.cli.options import option, output_option
from undry.fleet.app import App, Output
from undry.fleet.stored.printing import Printed
from undry.golang.yaml.writer import dump_all
from undry.model.options import Options
from undry.model.resources.application import AppId
from undry.model.text import printable
from undry.operations.render import Rendering, RenderRequest, render, render_as_yaml


@undry_command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(allow_dash=True, readable=False))
@output_option("yaml", "json")
@option("--out", type=click.Path(path_type=Path, file_okay=False), metavar="DIR", help="Write a folder per app.")
@option("--as-applied", "applied", is_flag=True, help="Add tracking and namespaces, for kubectl. Implies --no-recurse.")
def command(options: Options, paths: tuple[str, ...], output: str, out: Path | None, applied: bool) -> int:
    """Print what Argo CD would render for each app.

    PATH is a file, a folder or - for standard input. Without it, roots come from undry.yaml or from discovery.

    \b
    Examples:
      undry render --app 'shop-*'
      undry render --out rendered/
      undry render apps/shop.yaml --as-applied | kubectl apply -f -
    """
    options = msgspec.structs.replace(options, recurse=options.recurse and not applied)
    with open_services(options) as services:
        if output == "yaml" and not (applied or out):
            printing = render_as_yaml(services, paths, with_progress)
            with showing_problems(printing.fleet):
                for printed in printing:
                    _show_problems(printed.id, printed)
                    _print(printed.id, printed.text)
            return printing.exit_status
        with json_on_failure(output == "json"):
            rendering = render(services, RenderRequest(paths, applied, out), with_progress)
        with showing_problems(rendering.fleet):
            results = _with_diagnostics(rendering)
            if output == "json":
                write_json_report((_as_json(app, result) for app, result in results), rendering.fleet.errors)
            for app, result in results:
                _print(app.id, "" if out else dump_all(result.objects))
    return rendering.exit_status


def _with_diagnostics(rendering: Rendering) -> Iterator[tuple[App, Output]]:
    for app, result in rendering:
        _show_problems(app.id, result)
        yield app, result


def _show_problems(app: AppId, result: Output | Printed) -> None:
    for warning in result.warnings:
        show_warning(warning, app)
    if result.problem:
        show_error(result.problem, app)


def _print(app: AppId, text: str) -> None:
    if text:
        sys.stdout.write(f"---\n# App: {printable(' '.join(str(app).split()))}\n{text}")


def _as_json(app: App, result: Output) -> dict[str, object]:
    return {
        **app.id._asdict(),
        "status": "failed" if result.problem else "ok",
        "error": str(result.problem) if result.problem else None,
        "warnings": [str(warning) for warning in result.warnings],
        "objects": result.objects,
    }
