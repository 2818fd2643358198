"""`--expect`: whether a change to a branch is one that was reviewed."""

from undry.diff.digest import Digest, digest_of
from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.contents import Branch
from undry.hydrate.planning import guards
from undry.hydrate.planning.renders import Render
from undry.hydrate.planning.reviews import Reviews
from undry.hydrate.remote.dry import DryRepoView
from undry.model.problems import Problem, UndryError
from undry.sources.git.revisions import FULL_SHA
from undry.sources.tree import Tree


def objection(
    reviews: Reviews | None, branch: Branch, app: str, path: str, render: Render | None, view: DryRepoView, blobs: Blobs
) -> tuple[Problem, str] | None:
    """The objection to writing `render` at `path`, or to pruning it, with the difference that it would make."""
    if reviews is None or not (reviews.covers_new_branches or branch.dry_sha or branch.index.paths):
        return None

    def digest(manifest: bytes | None) -> Digest | None:
        objects = guards.parse_manifest(manifest, view.services)
        return None if objects is None else digest_of(objects, render.from_outside if render else None)

    def find_tree(commit: str) -> Tree | None:
        try:
            return view.repository.tree(commit) if FULL_SHA.fullmatch(commit) else None
        except UndryError:
            return None

    source = branch.former_path(app, path)
    old, new = branch.manifest(source), blobs.get(render.blob) if render else None
    on_branch, after = digest(old), render.digest if render else None
    before = {on_branch}
    entry = branch.index.paths.get(source)
    if on_branch and entry and entry.blob == branch.manifest_id(source):
        # That of the render, which has a mark for each generated value and no trace of Argo CD's tracking.
        before.add(Digest(entry.digest, on_branch.hidden if entry.masked_digest is None else entry.masked_digest))
    # With equal digests only the order, the files, the folder or rotated values change, and no report shows those.
    if after in before or on_branch == digest(new) or reviews.lead(app, before, after, find_tree):
        return None
    reason = reviews.why_not(app, before, after, find_tree)
    problem = Problem(f"the change was not reviewed: {reason}", hint=reviews.advice)
    return problem, guards.show_difference(path, old, new, view.services)
