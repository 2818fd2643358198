"""Check a hydrated branch against its dry commit."""

from collections import Counter

import click
from msgspec.structs import replace

from undry.cli import hydration
from undry.cli.console import show_error
from undry.cli.options import option, output_option, shared_options
from undry.hydrate.inspect.verify import Verdict, Verification
from undry.hydrate.report import app_id
from undry.model.options import Options

_WORDS = {"ok": "as rendered", "different": "different", "varies": "varying between renders", "failed": "failed"}


@click.command()
@click.argument("branch")
@hydration.paths_argument
@output_option("text", "json")
@option("--repo", default="", metavar="URL", help="The repository that has the branch, if it is another.")
@hydration.from_option
@hydration.remote_option
@shared_options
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
    options = replace(options, cache=False)
    with hydration.open_servers(options, remote, empty={"apps": []} if output == "json" else None) as session:
        verification = Verification(session, branch, repo, paths, dry_branch)
        verdicts, found = verification.verdicts(), verification.branch
    counts: Counter[str] = Counter(verdict.status for verdict in verdicts)
    for verdict in verdicts:
        if verdict.problem:
            show_error(verdict.problem, verdict.path)
        elif verdict.difference and output == "text":
            heading = f"{verdict.path}: from the render of {verdict.dry_sha[:7]} to what the branch has"
            hydration.write_lines(heading, *verdict.difference.splitlines(), "")
    if output == "json":
        about = {"repoURL": found.server.name_in_files, "branch": found.name, "hydratedSha": found.commit}
        hydration.write_json(about | {"apps": [_as_json(verdict) for verdict in verdicts], "errors": []})
    else:
        summary = ", ".join(f"{counts[status]:,} {words}" for status, words in _WORDS.items() if counts[status])
        hydration.write_lines(f"{found.name} at {str(found.commit)[:7]}: {summary}")
    return 2 if counts["failed"] else 1 if counts["different"] else 0


def _as_json(verdict: Verdict) -> dict[str, object]:
    return {
        **app_id(verdict.app)._asdict(),
        "path": verdict.path,
        "drySha": verdict.dry_sha or None,
        "status": verdict.status,
        "diff": verdict.difference or None,
        "error": str(verdict.problem) if verdict.problem else None,
    }
