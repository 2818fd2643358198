"""Rendering an app a second time, to find what differs when nothing has changed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from undry.fleet.app import App, Output, define_app
from undry.fleet.execution.engine import Engine
from undry.golang.clock import moved_clock
from undry.model.fields import FieldPath, changed_fields
from undry.model.objects import Object, Resource, identify
from undry.model.problems import Problem

if TYPE_CHECKING:
    from undry.appset import Expansion

_REASON = "to find what differs between renders"


def render_again(engine: Engine, apps: Iterable[App]) -> Iterator[tuple[App, Output]]:
    """The plain way, and with a clock that differs in every field, so that even a year in the output shows."""
    expansions: dict[int, Expansion] = {}
    pairs = [(app, _defined_later(app, expansions)) for app in apps]
    outputs = engine.render_many([later for _, later in pairs], _REASON, fresh=True, later=True)
    return ((app, output) for (app, _), (_, output) in zip(pairs, outputs, strict=True))


def _defined_later(app: App, expansions: dict[int, "Expansion"]) -> App:
    """An ApplicationSet's template may read the clock or draw random values too."""
    if not (app.generated and app.generated.place):
        return app
    from undry.appset import expand

    resource, position = app.generated.place
    if id(resource) not in expansions:
        with moved_clock():
            expansions[id(resource)] = expand(resource, app.context)
    applications = expansions[id(resource)].applications
    named = [it for it in applications if identify(it.document).name == app.id.name] or applications[position:]
    if not named:
        problem = Problem(
            "its ApplicationSet does not always make it", app.origin, "avoid the clock and randomness there"
        )
        return replace(app, definition_problem=problem)
    return replace(define_app(Resource(named[0].document, app.origin), app.context), walked=app.walked)


def varying_fields(first: Sequence[Object], second: Sequence[Object]) -> dict[int, list[FieldPath]] | None:
    """By the position of each object that differs. None if the two do not have the same kinds in the same order.

    Helm and Kustomize order their output, so an object keeps its place even if its name varies.
    """
    if [obj.get("kind") for obj in first] != [obj.get("kind") for obj in second]:
        return None
    paths = ([path for path, _, _ in changed_fields(*pair)] for pair in zip(first, second, strict=True))
    return {position: found for position, found in enumerate(paths) if found}
