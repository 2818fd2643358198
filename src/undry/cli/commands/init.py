"""Write a first undry.yaml, and report what renders."""

import json
from collections import defaultdict

import click
import msgspec

from undry.cli.command import undry_command
from undry.cli.console import open_services, with_progress
from undry.cli.options import option, output_option
from undry.fleet.app import App
from undry.fleet.fleet import Fleet
from undry.model.config.file import CONFIG_FILE
from undry.model.options import Options
from undry.model.problems import Problem
from undry.model.text import printable
from undry.operations.init import Initialised, InitRequest, init

_MOST_WARNINGS = 10


@undry_command()
@option("--force", is_flag=True, help="Replace an existing undry.yaml.")
@option("--dry-run", is_flag=True, help="Print the file instead of writing it.")
@click.option("--hydrate", is_flag=True, help="Also propose hydration rules, and list what each app needs for that.")
@output_option("text", "json")
def command(options: Options, force: bool, dry_run: bool, hydrate: bool, output: str) -> None:
    """Look at the repository, write a commented undry.yaml, and report what each app that fails needs.

    An existing undry.yaml is kept, so run it again after each edit to see what is left. Apps that fail do not
    change the exit status.

    \b
    Examples:
      undry init
      undry init --hydrate
      undry init --offline --dry-run
    """
    with open_services(msgspec.structs.replace(options, instance=None, recurse=True)) as services:
        result = init(services, InitRequest(force, dry_run, hydrate), with_progress)
    fleet, text, problems = result.fleet, result.text, result.problems
    if output == "json":
        click.echo(json.dumps(_as_json(result, written=text is not None and not dry_run)))
        return
    if dry_run:
        click.echo(text, nl=False)
    else:
        click.echo(f"Wrote {CONFIG_FILE}." if text else f"Kept {CONFIG_FILE}; --force replaces it.")
    passed_over = [
        f"Passed over {folder}/, which looks like a backup or an example that no root reaches."
        for folder in result.passed_over
    ]
    for line in "\n".join([*passed_over, *_report(fleet, problems, hydrate), *_moves(result)]).split("\n"):
        click.echo(printable(line), err=dry_run)


def _as_json(result: Initialised, *, written: bool) -> object:
    fleet, text, problems = result.fleet, result.text, result.problems
    apps = [
        {**app.id._asdict(), "status": "failed" if problem else "ok", "error": str(problem) if problem else None}
        | ({"liveChanges": result.changes[app]} if app in result.changes else {})
        for app, problem in problems.items()
    ]
    errors, warnings = ([problem.as_json() for problem in found] for found in (fleet.errors, fleet.warnings))
    found = {"apps": apps, "errors": errors, "warnings": warnings, "passedOver": result.passed_over}
    return {"config": text, "written": written, **found}


def _moves(result: Initialised) -> list[str]:
    if not result.changes:
        return []
    changing = {app: objects for app, objects in result.changes.items() if objects}
    lines = ["", f"For {len(result.changes) - len(changing)} of them, moving to hydration changes no live object."]
    lines += (f"  - {app.id} would change {', '.join(objects)}" for app, objects in changing.items())
    return [*lines, f"Next: commit {CONFIG_FILE}, run `undry hydrate --push`, and apply what `undry compile` prints."]


def _report(fleet: Fleet, problems: dict[App, Problem | None], hydrate: bool) -> list[str]:
    needs: dict[tuple[str, str], list[App]] = defaultdict(list)
    for app, problem in problems.items():
        if problem:
            needs[problem.message, problem.hint].append(app)
    good = sum(not problem for problem in problems.values())
    lines = [f"{good} of {len(problems)} apps {'are ready' if hydrate else 'render'}."]
    if not problems and not fleet.sets:
        lines.append("No Application was found. Under `roots`, name the file or chart that makes the first one.")
    for (message, hint), apps in sorted(needs.items(), key=lambda need: -len(need[1])):
        lines += ["", str(Problem(message, hint=hint)), *(f"  - {app.id} ({app.origin})" for app in apps)]
    alike: dict[str, list[Problem]] = defaultdict(list)
    for error in fleet.errors:
        alike[error.message.partition("\n")[0].rpartition(": ")[2] + error.hint].append(error)
    for first, *others in alike.values():
        lines += ["", f"error: {first}", *(f"  - likewise {it.at or it.message}" for it in others)]
    for warning in fleet.warnings[:_MOST_WARNINGS]:
        lines += ["", f"warning: {warning}"]
    if len(fleet.warnings) > _MOST_WARNINGS:
        lines += ["", f"`undry apps` shows {len(fleet.warnings) - _MOST_WARNINGS} more warnings."]
    return lines
