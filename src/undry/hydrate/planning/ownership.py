"""Whose a path is. It passes to another app only when its owner is known to have left it."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from undry.fleet.coverage import Unknown
from undry.hydrate.branch.index import Entry
from undry.hydrate.branch.paths import ancestors
from undry.hydrate.planning.scope import HydrationScope
from undry.hydrate.planning.targets import AppTarget
from undry.model.problems import Problem


class Ownership:
    def __init__(
        self, entries: Mapping[str, Entry], claimed: Collection[str], scope: HydrationScope, *, by_project: bool
    ) -> None:
        """`claimed` are the paths of this run's apps, which have been checked against each other."""
        self._entries, self._claimed, self._scope, self._by_project = entries, claimed, scope, by_project
        self._below: dict[str, list[str]] = defaultdict(list)
        for path in entries:
            for folder in ancestors(path):
                self._below[folder].append(path)

    def conflict(self, target: AppTarget) -> Problem | None:
        around = (path for path in (*ancestors(target.path), *self._below[target.path]) if path not in self._claimed)
        for path in (target.path, *around):
            old = self._entries.get(path)
            if old and not self._may_take(old, target):
                what = "belongs to" if path == target.path else f"overlaps {path!r}, which belongs to"
                message = f"hydrated path {target.path!r} {what} {old.app} of {old.defined_in or 'another repository'}"
                return Problem(message, hint="choose another path, or prune that one first from where it is defined")
        return None

    def _may_take(self, old: Entry, target: AppTarget) -> bool:
        scope, same_project = self._scope, old.project == target.app.application.project
        if old.app == target.name:
            # The same app may have moved to another project, or to another repository, but not both at once.
            return same_project or scope.owns(old)
        is_allowed = scope.owns(old) and (same_project or not self._by_project)
        return is_allowed and not isinstance(scope.owner_of(old), Unknown)
