"""`--expect`: whether a change to a branch is one that was reviewed."""

from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.contents import Branch
from undry.hydrate.planning import guards
from undry.hydrate.planning.renders import Render
from undry.hydrate.planning.reviews import Digest, Reviews
from undry.model.problems import Problem
from undry.sources.workspace import Workspace


def caveats(reviews: Reviews | None, path: str, render: Render) -> tuple[Problem, ...]:
    if reviews is None or not render.secrets:
        return ()
    message = f"--expect cannot vouch for the values of {guards.listed(render.secrets)} in {path}"
    return (Problem(message, hint="reports hold no Secret values, not even hashed"),)


def objection(
    reviews: Reviews | None,
    branch: Branch,
    app: str,
    path: str,
    render: Render | None,
    workspace: Workspace,
    blobs: Blobs,
) -> tuple[Problem, str] | None:
    """The objection to writing `render` at `path`, or to pruning it, with the difference that it would make."""
    if reviews is None:
        return None
    source = branch.former_path(app, path)
    old = branch.manifest(source)
    new = blobs.get(render.blob) if render else None
    on_branch = guards.digest_manifest(old, workspace)
    before: set[Digest] = {on_branch}
    entry = branch.index.paths.get(source)
    if entry and entry.blob == branch.manifest_id(source):
        # The hash of the render, which differs from that of the manifest where children were rewritten.
        before.add(entry.digest)
    if reviews.lead(app, before, render.digest if render else None):
        return None
    if on_branch == guards.digest_manifest(new, workspace):
        # Only Secret values, order or the folder change, and no report shows those.
        return None
    if not reviews.mentions(app):
        reason = "no report mentions the app"
    elif reviews.starts_from(app, before):
        reason = "the output is not the one in the reports"
    else:
        reason = "the branch does not hold the output that the reports start from"
    hint = "add the report of each change merged since the last hydration, or review the difference below"
    problem = Problem(f"the change was not reviewed: {reason}", hint=f"{hint} and run without --expect")
    return problem, guards.show_difference(path, old, new, workspace)
