"""Push a bundle that `undry hydrate --bundle` made."""

from pathlib import Path

import click

from undry.cli import hydration
from undry.cli.options import option, output_option, shared_options
from undry.hydrate.blobs import Blobs
from undry.hydrate.publishing.bundle import load_bundle
from undry.hydrate.publishing.push import push_plan
from undry.hydrate.publishing.validation import validate_bundle
from undry.model.options import Options


@click.command()
@click.argument("file", type=hydration.FILE)
@output_option("text", "json")
@option("--branch", "branches", multiple=True, metavar="GLOB", help="The only branches that it may write to.")
@hydration.remote_option
@hydration.pushing_options
@shared_options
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
    empty: dict[str, object] | None = {"branches": []} if output == "json" else None
    with (
        hydration.open_servers(options, remote, empty=empty, tokens=push_token, creds=push_creds) as session,
        Blobs(session.scratch) as blobs,
    ):
        plan = push_plan(session, validate_bundle(session, load_bundle(file, blobs), branches), blobs)
        if pr:
            plan = hydration.with_pull_requests(session, plan, forge, forge_url)
        return hydration.show_plan(plan, output)
