"""Show what is live, staged, held or edited."""

from collections.abc import Iterator
from datetime import datetime

from undry.cli import hydration
from undry.cli.command import undry_command
from undry.cli.console import show_error, show_warning
from undry.cli.options import output_option
from undry.hydrate.inspect.releases import Release
from undry.hydrate.inspect.status import AppStatus, BranchStatus, Position
from undry.model.options import Options
from undry.model.resources.application import AppId
from undry.operations.status import StatusRequest, status


@undry_command()
@hydration.paths_argument
@output_option("text", "json")
@hydration.from_option
@hydration.remote_option
def command(options: Options, paths: tuple[str, ...], output: str, dry_branch: str, remote: str) -> int:
    """For each environment and app, show what is live, staged, held or edited, and since when.

    Live means on the branch that Argo CD syncs from. No cluster is asked. With --app, adds each app's history.

    \b
    Examples:
      undry status
      undry status --app cart
      undry status -o json
    """
    with hydration.open_for_branches(options, output) as services:
        result = status(services, StatusRequest(paths, dry_branch, remote))
    branches, errors = result.branches, result.errors
    for warning in result.warnings:
        show_warning(warning)
    if output == "json":
        hydration.write_json(result.as_json())
    else:
        hydration.write_lines(*([line for it in branches for line in _lines(it)] or ["No app is hydrated."]))
    problems = [*errors, *(problem for branch in branches for problem in branch.problems)]
    for problem in problems:
        show_error(problem)
    return result.exit_status


def _lines(branch: BranchStatus) -> Iterator[str]:
    is_staged = branch.branch != branch.sync_branch
    yield f"{branch.sync_branch}{f' (staged on {branch.branch})' if is_staged else ''} in {branch.repo_url}"
    heads = ["APP", "PATH", "DRY", "STAGED", "SINCE", "LIVE", "SINCE", ""]
    rows = [heads, *(_row(app) for app in branch.apps)]
    yield from _table([row if is_staged else [*row[:3], *row[5:]] for row in rows], "  ")
    for app in (it for it in branch.apps if it.history):
        yield from ("", f"  History of {_name(app)} on {branch.sync_branch}")
        heads = ["SINCE", "DRY", "AUTHOR", "SUBJECT", "IMAGES"]
        yield from _table([heads, *map(_release, app.history or ())], "    ")


def _table(rows: list[list[str]], indent: str) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return (indent + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _row(app: AppStatus) -> list[str]:
    remarks = {
        "no app is hydrated here": not app.dry_sha and app.staged,
        "awaits promotion" if app.staged else "its removal awaits promotion": app.awaits_promotion,
        "edited or reverted outside undry": app.edited,
        str(app.held): app.held,
    }
    said = ", ".join(text for text, applies in remarks.items() if applies)
    return [_name(app), app.path, app.dry_sha[:7] or "-", *_position(app.staged), *_position(app.live), said]


def _name(app: AppStatus) -> str:
    return str(AppId(app.instance, app.namespace, app.name))


def _position(position: Position | None) -> list[str]:
    if not position:
        return ["none", "-"]
    if position.behind:
        lag = f" ({position.behind} behind)"
    else:
        lag = {True: " (current)", False: " (outdated)", None: ""}[position.current]
    return [position.dry_sha[:7] + lag, _time(position.since)]


def _release(release: Release) -> list[str]:
    subject = release.subject + (" (then edited by hand)" if release.edited else "")
    return [_time(release.since), release.dry_sha[:7], release.author, subject, ", ".join(release.images)]


def _time(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M}Z" if time else "-"
