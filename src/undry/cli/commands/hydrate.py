"""Commit rendered manifests to hydrated branches."""

import sys
from pathlib import Path

import click

from undry.cli import hydration
from undry.cli.command import Command, undry_command
from undry.cli.console import with_progress
from undry.cli.options import action_option, option, output_option
from undry.hydrate.planning.policy import Policy
from undry.hydrate.planning.reviews import Reviews
from undry.model.options import Options
from undry.operations.hydrate import HydrateRequest, hydrate
from undry.operations.remotes import PullRequests, RemoteAccess


class _Command(Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Let `--expect reports/*.json` take every report, which click has no way to say."""
        spread, in_reports = [], False
        for before, word in zip(["", *args], args, strict=False):
            is_report = in_reports and not word.startswith("-")
            spread += ["--expect", word] if is_report else [word]
            in_reports = is_report or before == "--expect" or word.startswith("--expect=")
        return super().parse_args(ctx, spread)


@undry_command(cls=_Command)
@hydration.paths_argument
@output_option("text", "json")
@action_option("--push", help="Make the commits and push them.")
@option("--bundle", type=hydration.FILE, help="Save them for `undry push` instead.")
@hydration.from_option
@hydration.remote_option
@option("--expect", multiple=True, type=hydration.FILE, metavar="REPORT...", help="Allow only what these diffs show.")
@option("--expect-merged", is_flag=True, help="Allow only what the previews of merged pull requests showed.")
@action_option("--prune", help="Remove the files of apps that no longer exist.")
@option("--keep-going", is_flag=True, help="Hydrate a branch's healthy apps though others fail.")
@option("--allow-secrets", is_flag=True, help="Commit Secrets with their data in plain text.")
@option("--allow-empty", is_flag=True, help="Let an app that had objects have none.")
@option(
    "--allow-varying",
    multiple=True,
    metavar="GLOB",
    help="Apps whose generated values may be replaced if they cannot be kept.",
)
@click.option(
    "--rotate", multiple=True, metavar="APP[:NAME]", help="Replace the generated values of an app, or of one object."
)
@hydration.pushing_options
def command(
    options: Options,
    paths: tuple[str, ...],
    output: str,
    push: bool,
    bundle: Path | None,
    dry_branch: str,
    remote: str,
    expect: tuple[Path, ...],
    expect_merged: bool,
    prune: bool,
    keep_going: bool,
    allow_secrets: bool,
    allow_empty: bool,
    allow_varying: tuple[str, ...],
    rotate: tuple[str, ...],
    push_token: tuple[str, ...],
    push_creds: tuple[Path, ...],
    pr: bool,
    forge: str | None,
    forge_url: str,
) -> int:
    """Render each app that has a sourceHydrator or a rule in undry.yaml, and commit it to its branch.

    Reads the remote's commits, never the working tree. Without --push or --bundle, only shows what it would do.

    \b
    Examples:
      undry hydrate
      undry hydrate --push --prune --pr
      undry hydrate --push --expect reports/*.json
    """
    if push and bundle:
        raise click.UsageError("--bundle saves the commits instead of pushing them: leave out --push")
    if pr and not push:
        raise click.UsageError("--pr needs --push; with a bundle, give it to `undry push`")
    with hydration.open_for_branches(options, output) as services:
        policy = Policy(
            allow_secrets=allow_secrets,
            allow_empty=allow_empty,
            allow_varying=allow_varying,
            rotate=rotate,
            keep_going=keep_going,
            prune=prune,
            reviews=Reviews.read(expect) if expect else None,
        )
        request = HydrateRequest(
            paths=paths,
            dry_branch=dry_branch,
            policy=policy,
            access=RemoteAccess(remote, push_token, push_creds),
            push=push,
            bundle=bundle,
            pull_requests=PullRequests(forge or "", forge_url) if pr else None,
            expect_merged=PullRequests(forge or "", forge_url) if expect_merged else None,
        )
        plan = hydrate(services, request, with_progress)
        status = hydration.show_plan(plan, output)
    if not push and any(branch.status == "pending" for branch in plan.branches):
        advice = "Push the bundle with `undry push`." if bundle else "Add --push to make these commits."
        sys.stderr.write(f"Nothing was pushed. {advice}\n")
    return status
