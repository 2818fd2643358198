"""Check a hydrated branch against its dry commit."""

from collections import Counter

import click
from msgspec.structs import replace

from undry.cli import hydration
from undry.cli.command import undry_command
from undry.cli.console import show_error
from undry.cli.options import option, output_option
from undry.hydrate.inspect.verify import Verdict
from undry.hydrate.report import app_id
from undry.model.options import Options
from undry.operations.verify import VerifyRequest, verify

_WORDS = {"ok": "as rendered", "different": "different", "varies": "varying between renders", "failed": "failed"}


@undry_command()
@click.argument("branch")
@hydration.paths_argument
@output_option("text", "json")
@option("--repo", default="", metavar="URL", help="The repository that has the branch, if it is another.")
@hydration.from_option
@hydration.remote_option
def command(
    options: Options, branch: str, paths: tuple[str, ...], output: str, repo: str, dry_branch: str, remote: str
) -> int:
    """Render the dry commit that BRANCH records again, without the cache, and show any difference.

    Works on branches that Argo CD's hydrator wrote, too. PATH names Applications that the repository does not define.

    \b
    Examples:
      undry verify env/prod
      undry verify main --repo https://github.com/acme/prod-manifests
    """
    with hydration.open_for_branches(replace(options, cache=False, shortcuts=False), output, "apps") as services:
        found = verify(services, VerifyRequest(branch, paths, repo, dry_branch, remote))
    verdicts = found.verdicts
    counts: Counter[str] = Counter(verdict.status for verdict in verdicts)
    for verdict in verdicts:
        if verdict.problem:
            show_error(verdict.problem, verdict.path)
        elif verdict.difference and output == "text":
            heading = f"{verdict.path}: from the render of {verdict.dry_sha[:7]} to what the branch has"
            hydration.write_lines(heading, *verdict.difference.splitlines(), "")
    if output == "json":
        about = {"repoURL": found.repo_url, "branch": found.branch, "hydratedSha": found.commit}
        hydration.write_json(about | {"apps": [_as_json(verdict) for verdict in verdicts], "errors": []})
    else:
        summary = ", ".join(f"{counts[status]:,} {words}" for status, words in _WORDS.items() if counts[status])
        hydration.write_lines(f"{found.branch} at {found.commit[:7]}: {summary}")
    return found.exit_status


def _as_json(verdict: Verdict) -> dict[str, object]:
    return {
        **app_id(verdict.app)._asdict(),
        "path": verdict.path,
        "drySha": verdict.dry_sha or None,
        "status": verdict.status,
        "diff": verdict.difference or None,
        "error": str(verdict.problem) if verdict.problem else None,
    }
