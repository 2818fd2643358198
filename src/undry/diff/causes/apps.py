"""What a report says of an app beyond its output: why it changed, and where it deploys."""

from collections.abc import Callable, Sequence

from undry.diff.causes.sources import changed_sources
from undry.diff.report import Cause, Destination, ResourceChange
from undry.fleet.app import App
from undry.fleet.changes import AppPair
from undry.fleet.execution.engine import Engine
from undry.sources.git.urls import without_password


def causes_of(
    engine: Engine,
    pair: AppPair,
    changes: Sequence[ResourceChange],
    in_labels: Sequence[Cause],
    scrub: Callable[[str], str],
) -> list[Cause]:
    if not (pair.old and pair.new):
        return []
    diff = "".join(change.diff for change in changes)
    causes = changed_sources(engine.plan(pair.old).sources, engine.plan(pair.new).sources, diff, scrub)
    charts = {cause.name for cause in causes if cause.kind == "chart"}
    return list(dict.fromkeys([*causes, *(cause for cause in in_labels if cause.name not in charts)]))


def destination_of(app: App, scrub: Callable[[str], str]) -> Destination:
    written = app.application.spec.destination
    known = app.context.catalog.cluster_for(written)
    cluster = written.name or (known.name if known else "") or without_password(written.server)
    return Destination(scrub(cluster), scrub(written.namespace))
