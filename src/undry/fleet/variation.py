"""Rendering an app a second time, to find what differs when nothing has changed."""

from collections.abc import Iterable, Iterator, Sequence

from undry.fleet.app import App, Output
from undry.fleet.execution.engine import Engine
from undry.model.fields import FieldPath, changed_fields
from undry.model.objects import Object

_REASON = "to find what differs between renders"


def render_again(engine: Engine, apps: Iterable[App]) -> Iterator[tuple[App, Output]]:
    return engine.render_many(apps, _REASON, fresh=True)


def varying_fields(first: Sequence[Object], second: Sequence[Object]) -> dict[int, list[FieldPath]] | None:
    """By the position of each object that differs. None if the two do not have the same kinds in the same order.

    Helm and Kustomize order their output, so an object keeps its place even if its name varies.
    """
    if [obj.get("kind") for obj in first] != [obj.get("kind") for obj in second]:
        return None
    paths = ([path for path, _, _ in changed_fields(*pair)] for pair in zip(first, second, strict=True))
    return {position: found for position, found in enumerate(paths) if found}
