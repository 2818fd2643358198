"""Whose a path is. It passes to another app only when its owner is known to have left it."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from undry.hydrate.index import Entry
from undry.hydrate.paths import ancestors
from undry.hydrate.placement import Placed
from undry.hydrate.survey import Survey
from undry.model.errors import Problem


class Ownership:
    def __init__(
        self, entries: Mapping[str, Entry], claimed: Collection[str], survey: Survey, *, by_project: bool
    ) -> None:
        """`claimed` are the paths of this run's apps, which have been checked against each other."""
        self._entries, self._claimed, self._survey, self._by_project = entries, claimed, survey, by_project
        self._below: dict[str, list[str]] = defaultdict(list)
        for path in entries:
            for folder in ancestors(path):
                self._below[folder].append(path)

    def trespass(self, placed: Placed) -> Problem | None:
        around = (path for path in (*ancestors(placed.path), *self._below[placed.path]) if path not in self._claimed)
        for path in (placed.path, *around):
            old = self._entries.get(path)
            if old and not self._may_take(old, placed):
                what = "belongs to" if path == placed.path else f"overlaps {path!r}, which belongs to"
                message = f"hydrated path {placed.path!r} {what} {old.app} of {old.defined_in or 'another repository'}"
                return Problem(message, hint="choose another path, or prune that one first from where it is defined")
        return None

    def _may_take(self, old: Entry, placed: Placed) -> bool:
        survey, same_project = self._survey, old.project == placed.app.application.project
        if old.app == placed.name:
            # The same app may have moved to another project, or to another repository, but not both at once.
            return same_project or survey.owns(old)
        is_seen = old.app in survey.by_name or (survey.sees_all_apps and not survey.is_hidden_by_failure)
        is_allowed = survey.owns(old) and (same_project or not self._by_project)
        return is_allowed and is_seen and not survey.failure_behind(old)
