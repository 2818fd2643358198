"""Show which dry commit is staged and which is live."""

from collections.abc import Iterator

import msgspec

from undry.cli import hydration
from undry.cli.command import undry_command
from undry.cli.console import show_error, show_warning
from undry.cli.options import output_option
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
    """For each hydrated branch and app, show the dry commit that is staged, the one that is live, and their lag.

    Live means on the branch that Argo CD syncs from. No cluster is asked.

    \b
    Examples:
      undry status
      undry status --app 'shop-*' -o json
    """
    with hydration.open_for_branches(options, output) as services:
        result = status(services, StatusRequest(paths, dry_branch, remote))
    branches, errors = result.branches, result.errors
    for warning in result.warnings:
        show_warning(warning)
    if output == "json":
        hydration.write_json({"branches": [*map(_as_json, branches)], "errors": [it.as_json() for it in errors]})
    else:
        hydration.write_lines(*([line for it in branches for line in _lines(it)] or ["No app is hydrated."]))
    problems = [*errors, *(problem for branch in branches for problem in branch.problems)]
    for problem in problems:
        show_error(problem)
    return result.exit_status


def _as_json(branch: BranchStatus) -> dict[str, object]:
    return {
        "repoURL": branch.repo_url,
        "branch": branch.branch,
        "syncBranch": branch.sync_branch,
        "apps": msgspec.to_builtins(branch.apps),
        "errors": [problem.as_json() for problem in branch.problems],
    }


def _lines(branch: BranchStatus) -> Iterator[str]:
    is_staged = branch.branch != branch.sync_branch
    yield f"{branch.sync_branch}{f' (staged on {branch.branch})' if is_staged else ''} in {branch.repo_url}"
    rows = [["APP", "PATH", "DRY", "STAGED", "LIVE", ""], *(_row(app, is_staged) for app in branch.apps)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield from ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _row(app: AppStatus, is_staged: bool) -> list[str]:
    remarks = [
        *(["awaits promotion"] if app.awaits_promotion else []),
        *(["edited outside undry"] if app.edited else []),
    ]
    name, staged = str(AppId(app.instance, app.namespace, app.name)), _position(app.staged) if is_staged else "-"
    return [name, app.path, app.dry_sha[:7], staged, _position(app.live), ", ".join(remarks)]


def _position(position: Position | None) -> str:
    if not position:
        return "none"
    lag = {0: "current", None: "not in the dry history"}.get(position.behind, f"{position.behind} behind")
    return f"{position.dry_sha[:7]} ({lag})"
