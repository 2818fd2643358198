"""Push a bundle that `undry hydrate --bundle` made."""

from pathlib import Path

import click

from undry.cli import hydration
from undry.cli.command import undry_command
from undry.cli.options import option, output_option
from undry.model.options import Options
from undry.operations.push import PushRequest, push
from undry.operations.remotes import PullRequests, RemoteAccess


@undry_command(uses=("Other repositories", "Running"))
@click.argument("file", type=hydration.FILE)
@output_option("text", "json")
@option("--branch", "branches", multiple=True, metavar="GLOB", help="The only branches that it may write to.")
@hydration.remote_option
@hydration.pushing_options
def command(
    options: Options,
    file: Path,
    output: str,
    branches: tuple[str, ...],
    remote: str,
    push_token: tuple[str, ...],
    push_creds: tuple[Path, ...],
    pr: bool,
    forge: str | None,
    forge_url: str,
) -> int:
    """Push a bundle, if it touches only hydrated branches and is still current. Runs no renderer.

    \b
    Examples:
      undry push hydrated.bundle
      undry push hydrated.bundle --branch 'env/*' --push-token github.com=DEPLOY_TOKEN --pr
    """
    request = PushRequest(
        bundle=file,
        branches=branches,
        access=RemoteAccess(remote, push_token, push_creds),
        pull_requests=PullRequests(forge or "", forge_url) if pr else None,
    )
    with hydration.open_for_branches(options, output) as services:
        return hydration.show_plan(push(services, request), output)
