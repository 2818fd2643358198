"""Print each app's objects."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click
import msgspec

from undry.cli.console import show_error, show_warning, with_progress
from undry.cli.fleets import open_fleet, write_json_report
from undry.cli.options import option, output_option, shared_options
from undry.fleet import App, Fleet, Output
from undry.golang.yaml.writer import dump_all
from undry.model.options import Options
from undry.model.problems import Problem
from undry.model.resources.application import DEFAULT_INSTANCE
from undry.model.text import printable
from undry.render.applied import as_applied
from undry.sources.files import write_atomically


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(allow_dash=True, readable=False))
@output_option("yaml", "json")
@option("--out", type=click.Path(path_type=Path, file_okay=False), metavar="DIR", help="Write a folder per app.")
@option("--as-applied", "applied", is_flag=True, help="Add tracking and namespaces, for kubectl. Implies --no-recurse.")
@shared_options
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
    failed: list[App] = []
    with open_fleet(options, paths, as_json=output == "json") as (fleet, apps):
        results = _results(fleet, apps, out, applied, failed)
        if output == "json":
            write_json_report((_as_json(app, result) for app, result in results), fleet.errors)
        for app, result in results:
            if result.objects and not out:
                sys.stdout.write(f"---\n# App: {_on_one_line(app)}\n{dump_all(result.objects)}")
    return 2 if failed or fleet.errors else 0


def _results(
    fleet: Fleet, apps: list[App], out: Path | None, applied: bool, failed: list[App]
) -> Iterator[tuple[App, Output]]:
    for app, result in with_progress(fleet.render_many(apps), len(apps)):
        if applied:
            result.objects = as_applied(result.objects, app.application, app.context, result.warnings)
        if out and not result.problem and (problem := _write(out, app, result)):
            result = Output(problem=problem)
        for warning in result.warnings:
            show_warning(warning, app.id)
        if result.problem:
            show_error(result.problem, app.id)
            failed.append(app)
        yield app, result


def _on_one_line(app: App) -> str:
    return printable(" ".join(str(app.id).split()))


def _as_json(app: App, result: Output) -> dict[str, object]:
    return {
        **app.id._asdict(),
        "status": "failed" if result.problem else "ok",
        "error": str(result.problem) if result.problem else None,
        "warnings": [str(warning) for warning in result.warnings],
        "objects": result.objects,
    }


def _write(out: Path, app: App, result: Output) -> Problem | None:
    names = [] if app.id.instance == DEFAULT_INSTANCE else [app.id.instance]
    names.append(app.application.instance_name(app.context.catalog.namespace))
    unfit = any(name.startswith(".") or "/" in name or not name.isprintable() or len(name) > 255 for name in names)
    if unfit or out.joinpath(*names).resolve() != out.resolve().joinpath(*names):
        return Problem(f"{'/'.join(names)!r} cannot be a folder inside {out}", app.origin, "rename the app")
    write_atomically(out.joinpath(*names, "manifest.yaml"), dump_all(result.objects).encode())
    return None
