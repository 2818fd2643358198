"""Telling an app that is gone from one that a failure hides."""

from collections.abc import Iterator

from undry.fleet.app import App
from undry.fleet.changes import mentions_children
from undry.fleet.discovery.documents import Documents
from undry.fleet.fleet import AppSet, Fleet
from undry.model.problems import Problem, UndryError
from undry.sources.memo import Memo


def lineage(app: App, fleet: Fleet) -> Iterator[App | AppSet]:
    """The sets and apps that produce an app, from the nearest to the root."""
    while True:
        if app.application_set and (found := fleet.find_set(app.id.instance, app.application_set)):
            yield found
        if not app.parent:
            return
        yield (app := fleet.by_id[app.parent])


class QuietFailures:
    """Discovery passes over what is broken so badly that it no longer looks like a parent or an Application."""

    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self._found: Memo[Problem | None] = Memo()

    def of_app(self, app: App) -> Problem | None:
        """Renders the app, unless discovery has."""
        if app.problem or app.walked:
            return app.problem
        return self._found.get(app.id, lambda: app.render(reason="a failure could pass for a removal").problem)

    def of_file(self, path: str) -> Problem | None:
        """For a file that once held an Application or an ApplicationSet."""
        return self._found.get(path, lambda: self._read(path))

    def _read(self, path: str) -> Problem | None:
        try:
            if text := self._fleet.view.tree.read(path):
                self._fleet.session.service(Documents).of_text(path, text)
        except UndryError as error:
            return error.problem
        return None


class Absences:
    """Why apps that `own` has are missing from `other`. A failure there must not pass for a removal or an addition."""

    def __init__(self, own: Fleet, other: Fleet) -> None:
        self._own, self._other = own, other
        self._quiet = QuietFailures(other)
        # What broke in a place that had no apps before may hold any app now, as after a move or a renaming.
        # A chart's template has no line, and its failure takes the chart's other apps too.
        origins = [app.origin for app in own.apps] + [it.resource.origin for it in own.sets]
        known_files = {origin.file for origin in origins if origin.line}
        known_files |= {it.resource.origin.file for it in other.sets if it.failed}
        known_errors = {problem.message for problem in own.errors}
        self._unplaced = [
            str(problem)
            for problem in other.errors
            if problem.message not in known_errors and not (problem.at and problem.at.file in known_files)
        ]
        self._unplaced += [
            f"{app.id} failed: {app.problem}"
            for app in other.apps
            if app.id not in own.by_id and app.walked and app.problem and mentions_children(app)
        ]
        self._unplaced += [
            self._set_failure(it) for it in other.sets if it.failed and not own.find_set(it.instance, it.id)
        ]

    def cause(self, app: App) -> str | None:
        """The failure that may be hiding the app, or None if it is really absent."""
        origin = app.origin
        for producer in lineage(app, self._own):
            if isinstance(producer, AppSet):
                origin = producer.resource.origin
                if found := self._other.find_set(producer.instance, producer.id):
                    return self._set_failure(found) if found.failed else self._anything()
            elif parent := self._other.by_id.get(producer.id):
                problem = self._quiet.of_app(parent)
                return f"its parent {parent.id} failed: {problem}" if problem else self._anything()
            else:
                origin = producer.origin
        problem = next(iter(self._errors_in(origin.file)), None)
        problem = problem or (self._quiet.of_file(origin.file) if origin.line else None)
        return str(problem) if problem else self._anything()

    @property
    def is_incomplete(self) -> bool:
        """Whether `other` has any failure that could hide what discovery looks for."""
        twins = ((app, self._own.by_id.get(app.id, app)) for app in self._other.apps)
        parents = (app for app, twin in twins if mentions_children(app) or mentions_children(twin))
        return bool(self._other.errors) or any(map(self._quiet.of_app, parents))

    def _anything(self) -> str | None:
        return f"it is not found, and a failure may be hiding it: {self._unplaced[0]}" if self._unplaced else None

    def _set_failure(self, failed: AppSet) -> str:
        causes = self._errors_in(failed.resource.origin.file) or self._other.errors
        named = [problem for problem in causes if failed.id.name in problem.message] or causes
        return f"the ApplicationSet {failed.id.name} failed" + (f": {named[0]}" if named else "")

    def _errors_in(self, file: str) -> list[Problem]:
        return [problem for problem in self._other.errors if problem.at and problem.at.file == file]
