"""Commit rendered manifests to hydrated branches."""

import sys
from pathlib import Path

import click

from undry.cli import hydration
from undry.cli.console import with_progress
from undry.cli.fleets import explain_absences
from undry.cli.options import option, output_option, shared_options
from undry.hydrate.planning.policy import Policy
from undry.hydrate.planning.reviews import Reviews
from undry.hydrate.publishing.bundle import save_bundle
from undry.hydrate.run import Hydration
from undry.model.options import Options
from undry.model.problems import Problem


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Let `--expect reports/*.json` take every report, which click has no way to say."""
        spread, in_reports = [], False
        for before, word in zip(["", *args], args, strict=False):
            is_report = in_reports and not word.startswith("-")
            spread += ["--expect", word] if is_report else [word]
            in_reports = is_report or before == "--expect" or word.startswith("--expect=")
        return super().parse_args(ctx, spread)


@click.command(cls=_Command)
@hydration.paths_argument
@output_option("text", "json")
@option("--push", is_flag=True, help="Make the commits and push them.")
@option("--bundle", type=hydration.FILE, help="Save them for `undry push` instead.")
@hydration.from_option
@hydration.remote_option
@option("--expect", multiple=True, type=hydration.FILE, metavar="REPORT...", help="Allow only what these diffs show.")
@option("--prune", is_flag=True, help="Remove the files of apps that no longer exist.")
@option("--keep-going", is_flag=True, help="Hydrate a branch's healthy apps though others fail.")
@option("--allow-secrets", is_flag=True, help="Commit Secrets with their data in plain text.")
@option("--allow-empty", is_flag=True, help="Let an app that had objects have none.")
@option("--allow-varying", multiple=True, metavar="GLOB", help="Apps whose output may differ between renders.")
@hydration.pushing_options
@shared_options
def command(
    options: Options,
    paths: tuple[str, ...],
    output: str,
    push: bool,
    bundle: Path | None,
    dry_branch: str,
    remote: str,
    expect: tuple[Path, ...],
    prune: bool,
    keep_going: bool,
    allow_secrets: bool,
    allow_empty: bool,
    allow_varying: tuple[str, ...],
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
    empty: dict[str, object] | None = {"branches": []} if output == "json" else None
    with hydration.open_servers(options, remote, empty=empty, tokens=push_token, creds=push_creds) as session:
        policy = Policy(
            allow_secrets=allow_secrets,
            allow_empty=allow_empty,
            allow_varying=allow_varying,
            keep_going=keep_going,
            prune=prune,
            reviews=Reviews.read(expect) if expect else None,
        )
        run = Hydration(session, policy, paths, dry_branch, with_progress)
        fleet = run.scope.fleet
        explain_absences(fleet, named=bool(paths))
        if run.scope.selected and not any(app.hydration for app in run.scope.selected):
            hint = "give an Application a sourceHydrator, or add a rule under `hydrate` in undry.yaml, and push that"
            fleet.warnings.append(Problem(f"no app is hydrated at {run.scope.view.commit[:7]}", hint=hint))
        plan = run.push() if push else run.plan()
        if pr:
            plan = hydration.with_pull_requests(session, plan, forge, forge_url)
        if bundle:
            save_bundle(bundle, plan, run.blobs)
        status = hydration.show_plan(plan, output)
    if not push and any(branch.status == "pending" for branch in plan.branches):
        advice = "Push the bundle with `undry push`." if bundle else "Add --push to make these commits."
        sys.stderr.write(f"Nothing was pushed. {advice}\n")
    return status
