"""Comparing two fleets: rendering what a change can affect, and telling failures from removals."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import astuple

from undry.diff.causes.apps import causes_of, destination_of
from undry.diff.causes.sops import encrypted_changes
from undry.diff.compare import compare_app
from undry.diff.configuration import compare_configuration
from undry.diff.generated import with_kept_values
from undry.diff.masking.children import FleetMaskers
from undry.diff.masking.hashes import hashes_of
from undry.diff.masking.masker import DiffMasker, Side
from undry.diff.report import AppChange, AppState, Assumption, NotPreviewed, Report, ReportedProblem, Risk
from undry.diff.risks.hydration import moved_hydration
from undry.diff.risks.removal import prune_verdict
from undry.fleet.app import App
from undry.fleet.changes import AppPair, pair_apps
from undry.fleet.coverage import Coverage, Unknown, lineage_of
from undry.fleet.execution.engine import Engine
from undry.fleet.execution.schedule import in_parallel
from undry.fleet.fleet import AppSet, Fleet
from undry.fleet.hydrated import without_omitted
from undry.fleet.old_failures import old_errors, old_failure
from undry.fleet.outputs import Outputs, cluster_key
from undry.fleet.variation import render_again
from undry.model.config.diff import NoiseRule
from undry.model.objects import dig, same_data
from undry.model.problems import Code, Problem, UndryError
from undry.model.resources import kinds
from undry.render.applied import as_hydrated
from undry.sources.repo_view import RepoView

_Outcome = AppChange | AppState | None
Progress = Callable[[Iterable[tuple[AppPair, _Outcome]], int], Iterable[tuple[AppPair, _Outcome]]]


class _Rendered(NamedTuple):
    """`error` says why a side has no objects, or why it may only seem to lack the app."""

    side: Side | None
    error: str | None = None
    risks: Sequence[Risk] = ()


def compare_fleets(base: Fleet, head: Fleet, progress: Progress = lambda results, total: results) -> Report:
    """What changes from `base` to `head`, for the apps that are selected on either side."""
    services, engine = head.services, head.engine
    with services.timings.stage("compare"):
        pairs = [pair for pair in pair_apps(base, head) if not (services.options.skip and pair.is_untouched(engine))]
        failed = {it.id: old for it in pairs if not it.is_untouched(engine) and (old := old_failure(it, engine))}
        pairs = [pair for pair in pairs if pair.id not in failed]
        comparer = _Comparer(base, head, sides_at_once=len(pairs) < services.jobs)
        # Children first: a parent's output shows their inline values, and only their renders tell which are secret.
        waves = ([pair for pair in reversed(pairs) if _is_parent(engine, pair) == last] for last in (False, True))
        results = (result for wave in waves for result in in_parallel(comparer.compare, wave, services.jobs))
        with engine.expecting(app for pair in reversed(pairs) for app in (pair.old, pair.new) if app):
            outcomes = sorted(
                filter(None, (it for _, it in progress(results, len(pairs)))), key=lambda app: app.identity
            )
        risks, configuration = compare_configuration(base, head)
    inherited = old_errors(base, head)
    causes = [*((str(app), problem) for app, problem in failed.items()), *((None, problem) for problem in inherited)]
    lasting = {problem.message for problem in head.errors}
    changed = [app for app in outcomes if isinstance(app, AppChange)]
    return Report(
        base=_revision(base.view),
        head=_revision(head.view),
        apps=changed,
        hidden_apps=[app for app in outcomes if not isinstance(app, AppChange)],
        errors=[reported(problem, head) for problem in head.errors if problem not in inherited],
        base_errors=[reported(problem, base) for problem in base.errors if problem.message not in lasting],
        not_previewed=sorted((NotPreviewed(app, *astuple(reported(it, head))) for app, it in causes), key=repr),
        assumptions=sorted((Assumption(str(app.id), it.message, it.hint) for app, it in comparer.assumed), key=repr),
        risks=risks,
        configuration=configuration,
        shard=services.options.shard,
        encrypted=encrypted_changes(base.view.tree, head.view.tree) if changed else [],
    )


def reported(problem: Problem, fleet: Fleet) -> ReportedProblem:
    return msgspec.convert(
        problem.as_json() | {"message": fleet.services.secrets.scrub(problem.message)}, ReportedProblem
    )


def _revision(view: RepoView) -> str:
    return f"tree:{view.tree.id}" if view.is_working_tree else view.commit


class _Comparer:
    def __init__(self, base: Fleet, head: Fleet, *, sides_at_once: bool) -> None:
        self._base, self._head = base, head
        self.assumed: set[tuple[App, Problem]] = set()
        self._jobs_for_sides = 2 if sides_at_once else 1
        self._engine, self._coverages = head.engine, (Coverage(base, head), Coverage(head, base))
        self._outputs, self._outputs_lock = Outputs(head), threading.Lock()
        self._maskers = FleetMaskers(base, head, self._sides)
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
        if pair.new and pair.new.hydration and not (old.error or new.error):
            earlier, later, risks = with_kept_values(engine, pair, old.side, new.side)
            old, new = _Rendered(earlier), _Rendered(later, risks=risks)
        elif pair.old and pair.old.hydration and not (pair.new or old.error):
            old = _Rendered(with_kept_values(engine, pair, old.side, None)[0])
        if not (old.error or new.error) and old.side and new.side and pair.new and not new.side.outline:
            if same_data(old.side.objects, new.side.objects):
                if pair.has_same_application and not (pair.changes_tracking or pair.moves_hydration):
                    return None
            elif engine.may_vary(pair.new) and not pair.new.hydration:
                [(_, again)] = render_again(engine, [pair.new])
                new = _Rendered(replace(new.side, again=None if again.problem else again.objects))
        return self._describe(pair, old, new, self._maskers.of(pair, old.side, new.side))

    def _is_cluster_scoped(self, app: App, group: str, kind: str) -> bool:
        """For a custom kind, this renders the apps that may hold its CRD."""
        if group in kinds.BUILT_IN_GROUPS:
            return kinds.is_cluster_scoped(group, kind)
        with self._outputs_lock:
            crd = self._outputs.find_crd(cluster_key(app), group, kind)
        return crd is not None and kinds.is_cluster_scoped(group, kind, [crd.value])

    def _sides(self, pair: AppPair) -> tuple[Side | None, Side | None]:
        old, new = self._render(pair)
        return old.side, new.side

    def _render(self, pair: AppPair) -> tuple[_Rendered, _Rendered]:
        def one(app: App | None, twin: App | None, coverage: Coverage, other: Fleet) -> _Rendered:
            if app is None:
                found = twin and coverage.of(pair.id, lineage_of(twin, other))
                cause = f"a failure may be hiding it: {found.cause}" if isinstance(found, Unknown) else None
                return _Rendered(None, cause)
            output = self._engine.render(app, _reason(self._engine, pair), examine=app is pair.new)
            self.assumed.update((app, it) for it in output.warnings if it.code is Code.ASSUMED_CAPABILITIES)
            if output.problem:
                return _Rendered(Side(app.document, None), str(output.problem))
            outside = output.from_outside(app.context.services.secrets)
            objects, omitted = without_omitted(app, output.objects)
            return _Rendered(Side(app.document, objects, from_outside=outside, omitted=omitted))

        sides = zip((pair.old, pair.new), (pair.new, pair.old), self._coverages, (self._head, self._base), strict=True)
        (_, old), (_, new) = in_parallel(lambda side: one(*side), sides, self._jobs_for_sides)
        return old, new

    def _describe(self, pair: AppPair, old: _Rendered, new: _Rendered, masker: DiffMasker) -> _Outcome:
        app, fleet = (pair.new, self._head) if pair.new else (pair.old, self._base)
        assert app
        cover = partial(self._maskers.for_hashing, pair.id, masker=masker)
        before, after, seal = hashes_of("/".join(pair.id), old.side, new.side, cover, self._base.view.tree)
        # Where a failure may hide the app, nothing is known of how it differs.
        is_unknown = any(it.side is None and it.error for it in (old, new))
        sides = (None, None) if is_unknown else (old.side, new.side)
        if pair.changes_tracking:
            sides = _as_hydrated(old.side, pair.old), _as_hydrated(new.side, pair.new)
        fate = self._fate(app) if pair.new is None and not is_unknown else ""
        ignoring = app.context.catalog.settings.ignore_differences
        found = compare_app(
            pair.id.name,
            *sides,
            masker,
            self._rules,
            fate=fate,
            is_cluster_scoped=partial(self._is_cluster_scoped, app),
            ignoring=ignoring,
        )
        if pair.old and pair.new and pair.moves_hydration:
            found.risks += moved_hydration(pair.old.hydration, pair.new.hydration)
        found.risks += (msgspec.structs.replace(it, message=masker.scrub_output(it.message)) for it in new.risks)
        hidden = dict(sorted(found.hidden.items()))
        state = {**pair.id._asdict(), "before": before, "after": after, "seal": seal, "hidden": hidden}
        error = new.error or old.error
        if not (error or found.resources or found.application or found.risks):
            return AppState(**state) if found.hidden or before != after or seal else None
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
            causes=causes_of(self._engine, pair, found.resources, found.charts, masker.scrub),
            labels={masker.scrub(key): masker.scrub(text) for key, text in app.application.metadata.labels.items()},
            project=masker.scrub(app.application.project),
            destination=destination_of(app, masker.scrub),
        )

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


def _as_hydrated(side: Side | None, app: App | None) -> Side | None:
    if not (side and app and side.objects):
        return side
    return replace(side, objects=[as_hydrated(obj, app.application, app.context) for obj in side.objects])


def _is_parent(engine: Engine, pair: AppPair) -> bool:
    return any(app and engine.may_have_children(app) for app in (pair.old, pair.new))


def _reason(engine: Engine, pair: AppPair) -> str:
    if not (pair.old and pair.new):
        return "it is on one side only"
    if not pair.has_same_application:
        return "its Application changed"
    return "--no-skip" if pair.is_untouched(engine) else "its inputs changed"
