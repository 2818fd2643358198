"""What the commands that promote, roll back and hold have in common."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from undry.cli import hydration
from undry.cli.command import Command, undry_command
from undry.cli.options import option, output_option
from undry.hydrate.plan import Plan
from undry.model.options import Options
from undry.operations.moves import MoveRequest
from undry.operations.remotes import PullRequests, RemoteAccess

# Like --push, it decides what is written, so no variable sets it.
reason_option = click.option("--reason", default="", metavar="TEXT", help="Why it is held, for others to read.")


def move_command(function: Callable[..., Plan]) -> Command:
    """The function gets the run's services, the request and its own options."""

    @undry_command(uses=("Selecting apps", "Other repositories", "Running"))
    @click.argument("branch")
    @output_option("text", "json")
    @click.option("--push", is_flag=True, help="Make the commit and push it.")
    @option("--repo", default="", metavar="URL", help="The repository that has the branch, if it is another.")
    @click.option("--staging", default="", metavar="BRANCH", help="Its staging branch.  [default: found out]")
    @hydration.remote_option
    @functools.partial(hydration.pushing_options, pr_help="Open a pull request instead of pushing to BRANCH.")
    @functools.wraps(function)
    def command(
        options: Options,
        branch: str,
        output: str,
        push: bool,
        repo: str,
        staging: str,
        remote: str,
        push_token: tuple[str, ...],
        push_creds: tuple[Path, ...],
        pr: bool,
        forge: str | None,
        forge_url: str,
        **own: Any,
    ) -> int:
        request = MoveRequest(
            branch=branch,
            repo_url=repo,
            staging=staging,
            access=RemoteAccess(remote, push_token, push_creds),
            push=push,
            pull_requests=PullRequests(forge or "", forge_url) if pr else None,
        )
        with hydration.open_for_branches(options, output) as services:
            plan = function(services, request, **own)
            status = hydration.show_plan(plan, output)
        if plan.branches[0].status == "pending":
            sys.stderr.write("Nothing was pushed. Add --push to do this, or --pr to propose it.\n")
        return status

    return command
