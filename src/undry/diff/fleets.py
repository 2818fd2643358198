"""Comparing two fleets: rendering what a change can affect, and telling failures from removals."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

import msgspec

from undry.diff.compare import compare_app
from undry.diff.configuration import compare_configuration
from undry.diff.digest import digest_objects
from undry.diff.masking.inline import holds_inline_values, inline_values
from undry.diff.masking.masker import DiffMasker, Side
from undry.diff.pairing import pair_objects
from undry.diff.report import AppChange, AppState, Report, ReportedProblem
from undry.diff.risks.removal import prune_verdict
from undry.fleet.app import App
from undry.fleet.changes import AppPair, pair_apps
from undry.fleet.coverage import Coverage, Unknown, lineage_of
from undry.fleet.execution.engine import Engine
from undry.fleet.execution.schedule import in_parallel
from undry.fleet.fleet import AppSet, Fleet
from undry.fleet.variation import render_again
from undry.model.config.diff import NoiseRule
from undry.model.objects import ResourceId, dig, same_data
from undry.model.problems import Problem, UndryError
from undry.model.resources.application import AppId
from undry.sources.repo_view import RepoView

_Outcome = AppChange | AppState | None
Progress = Callable[[Iterable[tuple[AppPair, _Outcome]], int], Iterable[tuple[AppPair, _Outcome]]]


class _Rendered(NamedTuple):
    """`error` says why a side has no objects, or why it may only seem to lack the app."""

    side: Side | None
    error: str | None = None


def compare_fleets(base: Fleet, head: Fleet, progress: Progress = lambda results, total: results) -> Report:
    """What changes from `base` to `head`, for the apps that are selected on either side."""
    services, engine = head.services, head.engine
    with services.timings.stage("compare"):
        pairs = [pair for pair in pair_apps(base, head) if not (services.options.skip and pair.is_untouched(engine))]
        comparer = _Comparer(base, head, sides_at_once=len(pairs) < services.jobs)
        # Children first: a parent's output shows their inline values, and only their renders tell which are secret.
        waves = ([pair for pair in reversed(pairs) if _is_parent(engine, pair) == last] for last in (False, True))
        results = (result for wave in waves for result in in_parallel(comparer.compare, wave, services.jobs))
        outcomes = sorted(filter(None, (it for _, it in progress(results, len(pairs)))), key=lambda app: app.identity)
        risks, configuration = compare_configuration(base, head)
    lasting = {problem.message for problem in head.errors}
    return Report(
        base=_revision(base.view),
        head=_revision(head.view),
        apps=[app for app in outcomes if isinstance(app, AppChange)],
        hidden_apps=[app for app in outcomes if not isinstance(app, AppChange)],
        errors=[reported(problem, head) for problem in head.errors],
        base_errors=[reported(problem, base) for problem in base.errors if problem.message not in lasting],
        risks=risks,
        configuration=configuration,
        shard=services.options.shard,
    )


def reported(problem: Problem, fleet: Fleet) -> ReportedProblem:
    return msgspec.convert(
        problem.as_json() | {"message": fleet.services.secrets.scrub(problem.message)}, ReportedProblem
    )


def _revision(view: RepoView) -> str:
    return f"tree:{view.tree.id}" if view.is_working_tree else view.commit


class _Comparer:
    def __init__(self, base: Fleet, head: Fleet, *, sides_at_once: bool) -> None:
        self._base, self._head, self._secrets = base, head, head.services.secrets
        self._jobs_for_sides = 2 if sides_at_once else 1
        self._engine, self._coverages = head.engine, (Coverage(base, head), Coverage(head, base))
        self._secret_inline_values: dict[AppId, set[str]] = {}
        try:
            self._rules: tuple[NoiseRule, ...] = base.view.config.diff.ignore
        except UndryError:
            # It is among the base's errors.
            self._rules = ()

    def compare(self, pair: AppPair) -> _Outcome:
        old, new = self._render(pair)
        engine = self._engine
        if pair.is_untouched(engine) and pair.new and (engine.may_vary(pair.new) or (old.error and new.error)):
            # Only --no-skip gets here, and chance or an old failure is no part of the change.
            return None
        if not (old.error or new.error) and old.side and new.side and pair.new:
            if same_data(old.side.objects, new.side.objects):
                if pair.has_same_application:
                    return None
            elif engine.may_vary(pair.new):
                [(_, again)] = render_again(engine, [pair.new])
                new = _Rendered(Side(new.side.application, new.side.objects, None if again.problem else again.objects))
        return self._describe(pair, old, new, self._masker(pair, old.side, new.side, ()))

    def _render(self, pair: AppPair) -> tuple[_Rendered, _Rendered]:
        def one(app: App | None, twin: App | None, coverage: Coverage, other: Fleet) -> _Rendered:
            if app is None:
                found = twin and coverage.of(pair.id, lineage_of(twin, other))
                cause = f"a failure may be hiding it: {found.cause}" if isinstance(found, Unknown) else None
                return _Rendered(None, cause)
            output = self._engine.render(app, _reason(self._engine, pair))
            problem = output.problem
            return _Rendered(Side(app.document, None if problem else output.objects), str(problem) if problem else None)

        sides = zip((pair.old, pair.new), (pair.new, pair.old), self._coverages, (self._head, self._base), strict=True)
        (_, old), (_, new) = in_parallel(lambda side: one(*side), sides, self._jobs_for_sides)
        return old, new

    def _describe(self, pair: AppPair, old: _Rendered, new: _Rendered, masker: DiffMasker) -> _Outcome:
        app, fleet = (pair.new, self._head) if pair.new else (pair.old, self._base)
        assert app
        before, after = (
            digest_objects(it.side.objects, self._secrets) if it.side and it.side.objects is not None else None
            for it in (old, new)
        )
        # Where a failure may hide the app, nothing is known of how it differs.
        is_unknown = any(it.side is None and it.error for it in (old, new))
        sides = (None, None) if is_unknown else (old.side, new.side)
        fate = self._fate(app) if pair.new is None and not is_unknown else ""
        found = compare_app(pair.id.name, *sides, masker, self._rules, fate=fate)
        state = {**pair.id._asdict(), "before": before, "after": after, "hidden": dict(sorted(found.hidden.items()))}
        error = new.error or old.error
        if not (error or found.resources or found.application or found.risks):
            return AppState(**state) if found.hidden or before != after else None
        failed_on: Literal["base", "head", "both"] = "base" if not new.error else "both" if old.error else "head"
        return AppChange(
            **state,
            change="failed" if error else "added" if not pair.old else "removed" if not pair.new else "modified",
            resources=found.resources,
            application=found.application,
            error=masker.scrub(error) if error else None,
            failed_on=failed_on if error else None,
            risks=found.risks,
            images=found.images,
            ancestors=[producer.id.name for producer in fleet.lineage(app)][::-1],
            file=app.origin.file,
        )

    def _masker(self, pair: AppPair, old: Side | None, new: Side | None, above: tuple[AppId, ...]) -> DiffMasker:
        masker = DiffMasker(self._secrets)
        masker.learn(old, new)
        olds, news = (
            [it for it in side.objects or () if holds_inline_values(it)] if side else [] for side in (old, new)
        )
        for holder in pair_objects(olds, news):
            if not same_data(holder.old, holder.new) and (users := self._users.get(_user_key(pair.id, holder.id))):
                found = [self._inline_secrets(user, (*above, pair.id)) for user in users if user.id != pair.id]
                masker.expect(holder.id, set().union(*found))
        self._secret_inline_values[pair.id] = masker.hidden_inline_values()
        return masker

    def _inline_secrets(self, pair: AppPair, above: tuple[AppId, ...]) -> set[str]:
        """Renders the app only if this run has not compared it, as in another shard."""
        if pair.id not in self._secret_inline_values:
            apps = filter(None, (pair.old, pair.new))
            if pair.id in above or not any(any(inline_values(app.document)) for app in apps):
                return set()
            old, new = self._render(pair)
            self._masker(pair, old.side, new.side, above)
        return self._secret_inline_values[pair.id]

    @cached_property
    def _users(self) -> dict[tuple[str, str, str], list[AppPair]]:
        """For each Application, set and ApplicationValues, the apps whose inline values it may have changed."""
        users: dict[tuple[str, str, str], list[AppPair]] = {}
        for app_id in self._head.by_id | self._base.by_id:
            pair = AppPair(app_id, self._base.by_id.get(app_id), self._head.by_id.get(app_id))
            if not pair.has_same_application:
                for key in {key for app in (pair.old, pair.new) if app for key in _makers(app)}:
                    users.setdefault(key, []).append(pair)
        return users

    def _fate(self, app: App) -> str:
        """What becomes of an Application that is gone from the repository."""
        producer = next(self._base.lineage(app), None)
        if producer is None:
            return "no app manages it, so it stays until someone deletes it"
        if isinstance(producer, AppSet):
            if not (kept := self._head.find_set(producer.instance, producer.id)):
                return f"its ApplicationSet {producer.id.name} is removed too"
            policy = dig(kept.resource.value, "spec", "syncPolicy", "applicationsSync")
            if policy in ("create-only", "create-update"):
                return f"its ApplicationSet will keep it, if the controller honours {policy}"
            return "its ApplicationSet will delete it"
        if not (parent := self._head.by_id.get(producer.id)):
            return f"its parent {producer.id.name} is removed too"
        return f"in {parent.id.name}, its Application {prune_verdict(app.document, parent.document)[1]}"


def _is_parent(engine: Engine, pair: AppPair) -> bool:
    return any(app and engine.may_have_children(app) for app in (pair.old, pair.new))


def _reason(engine: Engine, pair: AppPair) -> str:
    if not (pair.old and pair.new):
        return "it is on one side only"
    if not pair.has_same_application:
        return "its Application changed"
    return "--no-skip" if pair.is_untouched(engine) else "its inputs changed"


def _user_key(app: AppId, holder: ResourceId) -> tuple[str, str, str]:
    return app.instance, holder.kind, "" if holder.kind == "ApplicationValues" else holder.name


def _makers(app: App) -> Iterator[tuple[str, str, str]]:
    yield app.id.instance, "Application", app.id.name
    if app.application_set:
        yield app.id.instance, "ApplicationSet", app.application_set.name
    if b"valuesRef" in msgspec.json.encode(app.written):
        yield app.id.instance, "ApplicationValues", ""
