"""Moves to, from and between hydrated branches, which change what Argo CD syncs from."""

from collections.abc import Iterator

from undry.compile.hydration import Target
from undry.diff.report import Risk


def moved_hydration(old: Target | None, new: Target | None) -> Iterator[Risk]:
    if old and new:
        if (old.repo_url, old.sync_branch, old.path) != (new.repo_url, new.sync_branch, new.path):
            elsewhere = " of another repository" if old.repo_url != new.repo_url else ""
            message = f"its hydrated manifests move from {_place(old)} to {_place(new)}{elsewhere}"
            yield Risk("hydration-changed", "high", f"{message}, which must be hydrated before Argo CD syncs it")
        elif old.staging_branch != new.staging_branch:
            way = (
                f"now wait on {new.staging_branch} for a merge" if new.staging_branch else "no longer wait for a merge"
            )
            yield Risk("hydration-changed", "medium", f"changes to {_place(new)} {way}")
    elif new:
        message = f"it moves to hydration: Argo CD is to sync {_place(new)}, which must be hydrated first"
        yield Risk("hydration-changed", "high", message)
    elif old:
        message = f"it leaves hydration: {_place(old)} is no longer updated, and Argo CD must render the sources itself"
        yield Risk("hydration-changed", "high", message)


def _place(target: Target) -> str:
    return f"{target.path} on the branch {target.sync_branch}"
