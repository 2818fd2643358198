"""What would go wrong on hydrated branches."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from undry.check.context import CheckContext
from undry.check.findings import Rule
from undry.fleet.app import App
from undry.fleet.hydrated import decided
from undry.model.secrets import holds_secret_values
from undry.sources.git import urls

OVERLAP = Rule("hydration-overlap", "error", "Two apps hydrate to the same folder, or one inside the other's.")
HYDRATED_SECRET = Rule("hydrated-secret", "error", "A hydrated app would put a Secret's values into git.")
RULES = (OVERLAP, HYDRATED_SECRET)

_PATH_FIELD = ("spec", "sourceHydrator", "syncSource", "path")
# A repository, a branch, and the names of the folders on the way.
_Place = tuple[str, ...]


def check(context: CheckContext) -> None:
    at: dict[_Place, list[App]] = defaultdict(list)
    below: dict[_Place, list[App]] = defaultdict(list)
    for app in context.fleet.apps:
        for place in _places(app):
            at[place].append(app)
            for outer in _above(place):
                below[outer].append(app)
    for checked in context.checked_apps:
        for place in _places(checked.app):
            around = [other for outer in _above(place) for other in at.get(outer, ())]
            if others := sorted(str(it.id) for it in (*at[place], *below[place], *around) if it is not checked.app):
                rest = f" and {len(others) - 1} more" if others[1:] else ""
                message = (
                    f"path {'/'.join(place[2:]) or '.'!r} on branch {place[1]!r} overlaps that of {others[0]}{rest}"
                )
                context.add(OVERLAP, checked, message, path=_PATH_FIELD, hint="give each app a folder of its own")
        if checked.app.application.spec.source_hydrator:
            for entry in checked.entries:
                if holds_secret_values([entry.value], checked.masker.annotations) and not decided(
                    checked.app, entry.value
                ):
                    hint = "use an operator such as External Secrets, or add it to hydrate.secrets in undry.yaml"
                    context.add(HYDRATED_SECRET, checked, "its values would be committed to git", entry, hint=hint)


def _places(app: App) -> list[_Place]:
    """A staging branch is merged into the sync branch, so the path must be free on both."""
    hydrator = app.application.spec.source_hydrator
    if not hydrator:
        return []
    repository = urls.identity(hydrator.sync_source.repo_url or hydrator.dry_source.repo_url)
    folders = [name for name in posixpath.normpath(hydrator.sync_source.path).split("/") if name not in ("", ".")]
    branches = {hydrator.sync_source.target_branch, hydrator.hydrate_to.target_branch if hydrator.hydrate_to else ""}
    return [(repository, branch, *folders) for branch in sorted(branches) if branch]


def _above(place: _Place) -> Iterator[_Place]:
    return (place[:length] for length in range(2, len(place)))
