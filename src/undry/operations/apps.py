"""`undry apps`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from undry.fleet.app import App
from undry.fleet.fleet import Fleet
from undry.fleet.inline_secrets import inline_masker, masked_application
from undry.model.objects import Object
from undry.model.problems import Problem
from undry.operations.fleets import load_selected
from undry.sources.services import Services


@dataclass(frozen=True)
class ListedApp:
    app: App
    fleet: Fleet
    problem: Problem | None
    warnings: list[Problem]

    def masked_document(self) -> Object:
        """The stock Application. Finding its secret inline values may take a render."""
        return masked_application(self.app, inline_masker(self.fleet, self.app))

    def masked_parameters(self) -> str:
        """What its generator gave the template, as JSON."""
        parameters = self.app.generated.parameters if self.app.generated else {}
        text = json.dumps(parameters, ensure_ascii=False, sort_keys=True, default=str)
        return self.fleet.services.secrets.scrub(inline_masker(self.fleet, self.app).scrub(text))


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
        return ListedApp(app, fleet, problem, fleet.engine.warnings(app))

    return Listing(fleet, [listed(app) for app in fleet.selected()])
