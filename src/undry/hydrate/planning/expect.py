"""`--expect`: whether a change to a branch is one that was reviewed."""

from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.paths import MANIFEST
from undry.hydrate.planning import guards
from undry.hydrate.planning.renders import Render
from undry.hydrate.planning.reviews import Digest, Reviews
from undry.model.problems import Problem
from undry.sources.workspace import Workspace


class Expectation:
    """Without reviews, it objects to nothing."""

    def __init__(self, reviews: Reviews | None, branch: Branch, workspace: Workspace, blobs: Blobs) -> None:
        self._reviews, self._branch, self._workspace, self._blobs = reviews, branch, workspace, blobs
        self.warnings: list[Problem] = []
        self.is_broken = False

    def check(self, app: str, path: str, render: Render | None) -> tuple[Problem, str] | None:
        """The objection to writing `render` at `path`, or to pruning it, with the difference that it would make."""
        if self._reviews is None:
            return None
        source = self._branch.former_path(app, path)
        old = self._branch.read(f"{source}/{MANIFEST}")
        new = self._blobs.get(render.blob) if render else None
        on_branch = guards.digest_manifest(old, self._workspace)
        before: set[Digest] = {on_branch}
        entry = self._branch.index.paths.get(source)
        if entry and entry.blob == self._branch.blob(f"{source}/{MANIFEST}"):
            # The hash of the render, which differs from that of the manifest where children were rewritten.
            before.add(entry.digest)
        if render and render.secrets:
            message = f"--expect cannot vouch for the values of {guards.listed(render.secrets)} in {path}"
            self.warnings.append(Problem(message, hint="reports hold no Secret values, not even hashed"))
        if self._reviews.lead(app, before, render.digest if render else None):
            return None
        if on_branch == guards.digest_manifest(new, self._workspace):
            # Only Secret values, order or the folder change, and no report shows those.
            return None
        self.is_broken = True
        if not self._reviews.mentions(app):
            reason = "no report mentions the app"
        elif self._reviews.starts_from(app, before):
            reason = "the output is not the one in the reports"
        else:
            reason = "the branch does not hold the output that the reports start from"
        hint = "add the report of each change merged since the last hydration, or review the difference below"
        problem = Problem(f"the change was not reviewed: {reason}", hint=f"{hint} and run without --expect")
        return problem, guards.show_difference(path, old, new, self._workspace)
