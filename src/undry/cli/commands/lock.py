"""Pin what git does not fix, in undry.lock."""

import json
from typing import Any

import click
import msgspec

from undry.cli.command import undry_command
from undry.cli.console import open_services, show_error, show_warning
from undry.cli.options import option, output_option
from undry.fleet.locking import LockPlan
from undry.golang.json_writer import marshal
from undry.model.lock import LOCK_FILE, Change
from undry.model.options import Options
from undry.model.problems import Problem, UndryError
from undry.model.text import printable
from undry.operations.lock import LockRequest, lock

_WIDTH = 100


@undry_command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(allow_dash=True, readable=False))
@output_option("text", "json")
@option("--update", multiple=True, is_flag=False, flag_value="*", metavar="[GLOB]", help="Refresh these pins, or all.")
@option("--check", is_flag=True, help="Write nothing, and exit with 1 if a pin is missing, unused or out of date.")
def command(options: Options, paths: tuple[str, ...], output: str, update: tuple[str, ...], check: bool) -> int:
    """Pin cluster values, chart versions, remote refs, generator results, capabilities and tool versions.

    It adds what is missing and drops what is unused. Clusters are read only with --live or --resources. GLOB is for a
    section of the lock, a key, or one word of a key. Nothing is dropped while an app fails or is left out.

    \b
    Examples:
      undry lock --live
      undry lock --update charts
      undry lock --update 'prod-*' --live
      undry lock --check --live
    """
    # A missing pin is what this command is for, also where UNDRY_LOCKED is set.
    with open_services(msgspec.structs.replace(options, locked=False)) as services:
        try:
            locked = lock(services, LockRequest(paths, update, check))
        except UndryError as error:
            if output == "json":
                click.echo(json.dumps({"pins": [], "unchecked": [], "errors": [error.problem.as_json()]}))
            raise
        _report(locked.plan, output, check)
    return locked.exit_status


def _report(plan: LockPlan, output: str, check: bool) -> None:
    if output == "json":
        pins = [
            {**it.pin._asdict(), "change": _verb(it), "before": it.before, "after": it.after} for it in plan.changes
        ]
        unchecked = [pin._asdict() for pin in plan.unasked]
        click.echo(json.dumps({"pins": pins, "unchecked": unchecked, "errors": [it.as_json() for it in plan.errors]}))
    else:
        for change in plan.changes:
            click.echo(printable(f"{_verb(change):8}{change.pin}: {_movement(change)}"))
    for warning in plan.fleet.warnings:
        show_warning(warning)
    if plan.unasked:
        message = f"{len(plan.unasked)} of the pins come from clusters, and were not compared with them"
        show_warning(Problem(message, hint="pass --live or --resources PATH"))
    for error in plan.errors:
        show_error(error)
    if check and plan.changes:
        click.echo(f"{LOCK_FILE} is out of date: run `undry lock --update`", err=True)
    elif not plan.errors:
        state = "written" if plan.changes else "unchanged"
        click.echo(f"{LOCK_FILE}: {len(plan.pins)} pinned, {state}", err=True)


def _verb(change: Change) -> str:
    return "added" if change.before is None else "dropped" if change.after is None else "moved"


def _movement(change: Change) -> str:
    sides = [side for side in (change.before, change.after) if side is not None]
    texts = [_brief(change.pin.section, side) for side in sides]
    if texts[1:] and texts[0] == texts[1]:
        return f"{texts[0]}, with other content"
    return " -> ".join(texts)


def _brief(section: str, value: Any) -> str:
    match section, value:
        case "charts", {"version": version}:
            return str(version)
        case "capabilities", {"kubeVersion": version, "apiVersions": apis}:
            return f"{version} with {len(apis)} APIs"
        case "generators", list():
            return f"{len(value)} result{'s' * (len(value) != 1)}"
        case "values", {"absent": what}:
            return f"no such {what}"
        case "values", {"value": inner}:
            value = inner
        case _, str():
            return value
    text = marshal(value, escape_html=False)
    return text if len(text) <= _WIDTH else f"{text[:_WIDTH]}…"
