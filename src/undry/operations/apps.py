"""`undry apps`."""

from collections.abc import Sequence
from dataclasses import dataclass

from undry.fleet.app import App
from undry.fleet.fleet import Fleet
from undry.model.objects import Object
from undry.model.problems import Problem
from undry.operations.fleets import load_selected
from undry.sources.services import Services


@dataclass(frozen=True)
class ListedApp:
    app: App
    # The stock Application, with no Secret value that was looked up.
    document: Object
    problem: Problem | None
    warnings: list[Problem]


@dataclass(frozen=True)
class Listing:
    fleet: Fleet
    apps: list[ListedApp]

    @property
    def exit_status(self) -> int:
        return 2 if self.fleet.errors or any(app.problem for app in self.apps) else 0


def list_apps(services: Services, paths: Sequence[str] = ()) -> Listing:
    """Renders only the apps that may produce others. Without recursion, no source is read."""
    fleet = load_selected(services, paths)

    def listed(app: App) -> ListedApp:
        problem = fleet.engine.problem(app) if services.options.recurse else app.definition_problem
        document = services.secrets.scrub_object(app.document) if app.compiled.sensitive else app.document
        return ListedApp(app, document, problem, fleet.engine.warnings(app))

    return Listing(fleet, [listed(app) for app in fleet.selected()])
