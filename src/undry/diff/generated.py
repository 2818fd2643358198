"""The two sides of a hydrated app as its branch would hold them: with the values that it generates kept."""

from dataclasses import replace

from undry.diff.masking.masker import Side
from undry.diff.report import Risk
from undry.fleet.app import App
from undry.fleet.changes import AppPair
from undry.fleet.execution.engine import Engine
from undry.fleet.hydrated import generated_in, separated, without_omitted
from undry.fleet.variation import render_again
from undry.model.generated.fields import Generated
from undry.model.generated.keeping import keep
from undry.model.objects import Object


def with_kept_values(
    engine: Engine, pair: AppPair, old: Side | None, new: Side | None
) -> tuple[Side | None, Side | None, list[Risk]]:
    """The base's render stands in for the branch. Neither side may have failed."""
    if old and pair.old and (earlier := _generated(engine, pair.old, old)):
        old = replace(old, outline=earlier[0].outline())
    if not (new and pair.new and (later := _generated(engine, pair.new, new))):
        return old, new, []
    generated, second = later
    previous = (old and old.objects) or []
    kept = keep(generated, previous)
    again = keep(generated_in(engine, pair.new, second, generated.objects), previous).objects
    reasons = [*separated(generated, new.omitted), *kept.conflicts]
    risks = [Risk("generated-value", "high", f"hydration cannot keep a generated value: {it}") for it in reasons]
    return old, replace(new, objects=kept.objects, again=again, outline=generated.outline()), risks


def _generated(engine: Engine, app: App, side: Side) -> tuple[Generated, list[Object]] | None:
    """With the second render."""
    if not (app.hydration and engine.may_vary(app)):
        return None
    [(_, again)] = render_again(engine, [app])
    second = without_omitted(app, again.objects)[0]
    generated = generated_in(engine, app, side.objects or [], second)
    return (generated, second) if generated and not again.problem else None
