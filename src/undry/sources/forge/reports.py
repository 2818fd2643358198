"""The reports that CI saved for pull requests which have since been merged."""

from collections.abc import Iterator
from itertools import islice

from undry.sources.forge.finder import Project

# Each costs a few requests, and only a change that nobody reviewed makes us go back this far.
MERGES_SEARCHED = 50


def merged_reports(project: Project, branch: str) -> Iterator[tuple[str, list[bytes]]]:
    """Each pull request's name and reports, last merged first. Nothing is fetched before it is asked for."""
    forge = project.forge
    forge.require_token("fetching the previews of merged pull requests")
    # A comment on an old request counts as an update, so more are listed than are searched.
    updated = islice(forge.merged_requests(project.name, branch), 2 * MERGES_SEARCHED)
    for request in sorted(updated, key=lambda it: it.get("merged_at") or "", reverse=True)[:MERGES_SEARCHED]:
        name = f"the report of pull request {request.get('iid') or request.get('number')}"
        yield name, list(forge.saved_reports(project.name, request))
