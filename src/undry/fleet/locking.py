"""Working out what `undry.lock` should hold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from undry.compile.lookups.cluster import VALUES
from undry.compile.lookups.helm import HELM_LOOKUPS
from undry.compile.lookups.shared_values import SHARED_VALUES
from undry.fleet.coverage import Coverage
from undry.fleet.execution.engine import Engine
from undry.fleet.execution.schedule import in_parallel, workers
from undry.fleet.fleet import Fleet
from undry.fleet.load import load_fleet
from undry.golang.glob import GlobError, gobwas_match
from undry.model.lock import Change, Lock, PinId, changes
from undry.model.problems import InputError, Problem
from undry.sources.repo_view import RepoView


@dataclass(frozen=True)
class LockPlan:
    fleet: Fleet
    pins: Lock
    changes: list[Change]
    # Failed apps and sets, and pins whose source failed. Each of them keeps its pins.
    errors: list[Problem]
    # Pins that were to be refreshed, but come from a cluster that the caller gave no access to.
    unasked: list[PinId]
    # Whether every app was seen, so that a pin which none of them used could be dropped.
    is_complete: bool


def plan_lock(engine: Engine, view: RepoView, paths: Sequence[str] = (), refresh: Sequence[str] = ()) -> LockPlan:
    """Adds what is missing, drops what is unused, and asks again for the pins that a glob of `refresh` matches."""
    services, pins = view.services, view.pins
    old, pins.is_stale = pins.lock, _matcher(refresh)
    fleet = load_fleet(engine, view, paths)
    apps = fleet.selected()
    # Planning resolves all that a render would, and a key also compiles the app's children.
    planned = in_parallel(
        lambda app: None if engine.input_key(app) else engine.render(app).problem, apps, workers(services)
    )
    errors = [*fleet.errors, *(_about(app.id, problem) for app, problem in planned if problem)]
    is_complete = not (errors or services.options.shard or Coverage(fleet).is_narrowed)
    # Discovery also tries apps before it has found their AppProject, which may forbid what they read then.
    permitted = {pin for app in apps for pin in (*app.compiled.pins, *engine.plan(app).pins)}
    new: dict[PinId, Any] = {} if is_complete else dict(old)
    from_clusters = VALUES, SHARED_VALUES, HELM_LOOKUPS
    new |= {pin: it for pin, it in pins.used.items() if pin in permitted or pin.section not in from_clusters}
    kept = sorted((pin, problem) for pin, problem in pins.unrefreshed.items() if pin in new)
    errors += [_about(f"keeping {pin}", problem) for pin, problem in kept if problem]
    errors += [_unmatched(glob) for glob in refresh if glob != "*" and not any(map(_matcher([glob]), {*old, *new}))]
    unasked = [pin for pin, problem in kept if not problem]
    return LockPlan(fleet, new, changes(old, new), errors, unasked, is_complete)


def _matcher(globs: Sequence[str]) -> Callable[[PinId], bool]:
    """A glob is for a section, a key, both with `/` between them, or one word of a key, such as a cluster."""
    for glob in globs:
        try:
            gobwas_match(glob, "")
        except GlobError as error:
            raise InputError(f"{glob!r} is not a glob: {error}", hint="correct --update") from None

    def matches(pin: PinId) -> bool:
        names = (str(pin), *pin, *pin.key.split())
        return any(glob == name or gobwas_match(glob, name) for glob in globs for name in names)

    return matches if globs else lambda pin: False


def _about(subject: object, problem: Problem) -> Problem:
    return problem.reworded(f"{subject}: {problem.message}")


def _unmatched(glob: str) -> Problem:
    return Problem(f"no pin matches {glob!r}", hint="name a section such as charts, a cluster, or '*part of a key*'")
