"""List the Applications, as a tree."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator

import click

from undry.cli.console import show_error, show_warning
from undry.cli.fleets import open_fleet, write_json_report
from undry.cli.options import output_option, shared_options
from undry.fleet import App, Fleet
from undry.golang.yaml.writer import dump_all
from undry.model.objects import Object
from undry.model.options import Options
from undry.model.problems import Problem
from undry.model.resources.application import DEFAULT_INSTANCE, AppId
from undry.model.text import printable


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(allow_dash=True, readable=False))
@output_option("tree", "name", "yaml", "json")
@shared_options
def command(options: Options, paths: tuple[str, ...], output: str) -> int:
    """List the Applications, with those that ApplicationSets and other apps make.

    With -v, a generated app shows the parameters that made it.

    \b
    Examples:
      undry apps
      undry apps appsets/addons.yaml --clusters clusters.yaml -o yaml
    """
    with open_fleet(options, paths, as_json=output == "json") as (fleet, apps):
        if output == "json":
            write_json_report(map(_as_json, apps), fleet.errors)
        elif output == "yaml":
            sys.stdout.write(dump_all([_shown(app) for app in apps if not app.definition_problem]))
        else:
            lines = _tree(fleet, apps) if output == "tree" else (str(app.id) for app in apps)
            sys.stdout.writelines(f"{printable(line)}\n" for line in lines)
        sys.stdout.flush()
        for app in apps:
            for warning in app.warnings:
                show_warning(warning, app.id)
            if problem := _problem(app):
                show_error(problem, app.id)
        return 2 if fleet.errors or any(map(_problem, apps)) else 0


def _problem(app: App) -> Problem | None:
    """Without recursion no source is read."""
    return app.problem if app.context.session.options.recurse else app.definition_problem


def _shown(app: App) -> Object:
    secrets = app.context.session.secrets
    return secrets.scrub_object(app.document) if app.compiled.sensitive else app.document


def _as_json(app: App) -> dict[str, object]:
    problem = _problem(app)
    return {
        **app.id._asdict(),
        "parent": app.parent and app.parent.name,
        "parentNamespace": app.parent and app.parent.namespace,
        "applicationSet": app.application_set and app.application_set.name,
        "file": app.origin.file,
        "line": app.origin.line or None,
        "status": "failed" if problem else "ok",
        "error": str(problem) if problem else None,
        "application": _shown(app),
    }


def _tree(fleet: Fleet, selected: list[App]) -> Iterator[str]:
    """An app hangs below its ApplicationSet, and that below the nearest ancestor that is shown."""
    shown = {app.id for app in selected}
    below: dict[object, dict[object, tuple[str, App | None]]] = defaultdict(dict)
    several = set(fleet.contexts) != {DEFAULT_INSTANCE}
    for app in selected:
        parent: AppId | None = app.parent
        while parent and parent not in shown:
            parent = fleet.by_id[parent].parent
        above: object = parent or (app.id.instance if several else None)
        if several:
            below[None][app.id.instance] = f"instance {app.id.instance}", None
        if app.application_set:
            group = ("set", app.id.instance, app.application_set)
            below[above][group] = f"{app.application_set.name} (ApplicationSet)  {app.origin}", None
            above = group
        name = str(app.id._replace(instance=DEFAULT_INSTANCE)) + (" (failed)" if _problem(app) else "")
        below[above][app.id] = name if app.application_set else f"{name}  {app.origin}", app

    def draw(key: object, indent: str) -> Iterator[str]:
        for number, (child, (label, app)) in enumerate(below[key].items(), 1):
            last = number == len(below[key])
            branch, deeper = ("", "") if key is None else ("└── ", "    ") if last else ("├── ", "│   ")
            yield indent + branch + label
            if app and app.generated and fleet.session.options.verbose:
                parameters = json.dumps(app.generated.parameters, ensure_ascii=False, sort_keys=True, default=str)
                yield f"{indent}{deeper}  from {app.generated.generator}: {fleet.session.secrets.scrub(parameters)}"
            yield from draw(child, indent + deeper)

    return draw(None, "")
