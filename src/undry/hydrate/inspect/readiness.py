"""What each app needs before it can be hydrated, and what moving it would change. It needs no remote."""

from collections.abc import Sequence
from typing import NamedTuple

from undry.fleet.app import App
from undry.fleet.discovery.documents import is_definition
from undry.fleet.fleet import Fleet
from undry.fleet.outputs import Progress
from undry.hydrate.blobs import Blobs
from undry.hydrate.planning.guards import parse_manifest
from undry.hydrate.planning.policy import Policy
from undry.hydrate.planning.renders import Render, render_manifests, repeat_renders
from undry.hydrate.planning.secrets.generated import with_kept_values
from undry.hydrate.planning.secrets.refusals import refusal
from undry.hydrate.planning.signatures import signature_refusal
from undry.model.objects import Object, identify, same_data
from undry.model.problems import Problem
from undry.render.applied import as_applied


class Readiness(NamedTuple):
    problem: Problem | None
    # The objects that Argo CD would apply differently from the hydrated path. Children change their source by design.
    changes: list[str]


def readiness(fleet: Fleet, apps: Sequence[App], progress: Progress | None = None) -> dict[App, Readiness]:
    engine = fleet.engine
    with Blobs(fleet.services.scratch) as blobs:
        renders = render_manifests(engine, dict.fromkeys(apps, "to see what it needs"), blobs, progress)
        renders = repeat_renders(engine, renders, blobs)
        kept = {app: with_kept_values(app, it, None, engine, Policy(), blobs) for app, it in renders.items()}
        return {app: _judged(app, render, fleet, blobs) for app, render in kept.items()}


def _judged(app: App, render: Render, fleet: Fleet, blobs: Blobs) -> Readiness:
    if render.problem:
        return Readiness(render.problem, [])
    hydrated = parse_manifest(blobs.get(render.blob), fleet.services) or []
    problem = refusal(app, render.secrets, fleet, lambda: ([], hydrated)) or signature_refusal(app, fleet.engine.files)
    if problem:
        return Readiness(problem, [])
    now = fleet.engine.render_as_written(app, "to compare with its hydrated form").objects
    before, after = _applied(now, app), _applied(hydrated, app)
    return Readiness(None, [name for name in before | after if not same_data(before.get(name), after.get(name))])


def _applied(objects: list[Object], app: App) -> dict[str, Object]:
    applied = as_applied(objects, app.application, app.context)
    return {str(identify(obj)): {} if is_definition(obj) else obj for obj in applied}
