"""What the commands for hydrated branches have in common."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from undry.cli.console import open_services, show_error, show_warning
from undry.cli.options import option
from undry.hydrate.plan import BranchPlan, Plan
from undry.hydrate.report import app_id, plan_report
from undry.model.options import Options
from undry.model.problems import UndryError
from undry.model.text import plural, printable
from undry.sources.services import Services

F = TypeVar("F", bound=Callable[..., Any])

FILE = click.Path(path_type=Path, dir_okay=False)
paths_argument = click.argument(
    "paths", nargs=-1, metavar="[PATH]...", type=click.Path(allow_dash=True, readable=False)
)
from_option = option("--from", "dry_branch", default="", metavar="BRANCH", help="The branch that defines the apps.")
remote_option = option("--remote", default="", metavar="NAME", help="The checkout's remote.  [default: origin]")

_MARKS = {"added": "+", "modified": "~", "pruned": "-", "orphaned": "?", "failed": "!", "held": "=", "released": ">"}
_REMARKS = {"orphaned": "no app is hydrated here; --prune removes it", "released": "released"}


def pushing_options(command: F, pr_help: str = "Open or update a pull request from each staging branch.") -> F:
    kinds = click.Choice(["github", "gitlab", "gitea", "bitbucket", "bitbucket-server", "azure-devops"])
    for add in (
        option("--forge-url", default="", metavar="URL", help="Its address, if the repository's URL does not tell."),
        option("--forge", type=kinds, help="The kind of server.  [default: found out]"),
        # Not from UNDRY_PR, which names a pull request for `undry diff`.
        click.option("--pr", is_flag=True, help=pr_help),
        option("--push-creds", multiple=True, type=FILE, help="Argo CD repository Secrets that may write."),
        option("--push-token", multiple=True, metavar="HOST=VARIABLE", help="The token that may write to HOST."),
    ):
        command = add(command)
    return command


@contextmanager
def open_for_branches(options: Options, output: str, listed: str = "branches") -> Iterator[Services]:
    """On an error, programs get a report in which `listed` is empty."""
    with open_services(options) as services:
        try:
            yield services
        except UndryError as error:
            if output == "json":
                write_json({listed: [], "errors": [error.problem.as_json()]})
            raise


def write_json(document: object) -> None:
    sys.stdout.write(json.dumps(document, indent=2, ensure_ascii=False) + "\n")


def write_lines(*lines: str) -> None:
    sys.stdout.writelines(printable(line) + "\n" for line in lines)


def show_plan(plan: Plan, output: str) -> int:
    """Results on standard output, problems on standard error. Returns the exit status."""
    for warning in plan.warnings:
        show_warning(warning)
    for branch in plan.branches:
        if output == "text":
            write_lines(*_branch_lines(branch))
            sys.stdout.flush()
        for warning in branch.warnings:
            show_warning(warning, branch.branch)
        for app in branch.apps:
            if app.problem:
                show_error(app.problem, app_id(app.app))
        for problem in branch.problems:
            show_error(problem, branch.branch)
    for problem in plan.errors:
        show_error(problem)
    if output == "json":
        write_json(plan_report(plan))
    return plan.exit_status


def _branch_lines(branch: BranchPlan) -> Iterator[str]:
    staging = f" (staging for {branch.sync_branch})" if branch.sync_branch != branch.branch else ""
    yield f"{branch.branch}{staging} in {branch.repo_url}: {_outcome(branch)}"
    if branch.status in ("pending", "pushed"):
        for commit in branch.commits:
            is_index_only = commit.edits and not commit.merge and not any("/" in edit.path for edit in commit.edits)
            remark = " (only records apps in the index)" if is_index_only else ""
            yield "  commit " + commit.message.partition("\n")[0] + remark
        if branch.staging and branch.staging.commits:
            yield f"  {branch.staging.branch} merges this, so that it still merges cleanly"
    for app in branch.apps:
        if app.change in _MARKS:
            notes = [_REMARKS[app.change]] if app.change in _REMARKS else app.causes
            yield f"  {_MARKS[app.change]} {app.path} ({app_id(app.app)})" + (f": {'; '.join(notes)}" if notes else "")
            yield from (f"      {line}" for line in app.detail.splitlines())
    counts = Counter(app.change for app in branch.apps if app.change not in _MARKS)
    if counts:
        yield "  " + ", ".join(f"{count:,} {change}" for change, count in sorted(counts.items()))
    if branch.pull_request:
        yield f"  pull request {branch.pull_request}"


def _outcome(branch: BranchPlan) -> str:
    what = plural(len(branch.commits), "commit") if branch.commits else "no commit"
    what += f" and note {branch.dry_sha[:7]}" if branch.note else ""
    if branch.status == "pending":
        return f"would push {what}"
    if branch.status == "pushed":
        return f"pushed {what}; now at {branch.hydrated_sha[:7]}"
    return "up to date" if branch.status == "current" else "left as it was"
