"""Which apps' verdicts a change could alter. That is more than those whose output it alters."""

from typing import NamedTuple

from undry.check.projects import find_project
from undry.fleet.app import App
from undry.fleet.changes import AppPair
from undry.fleet.old_failures import old_failure
from undry.fleet.outputs import Outputs, cluster_key, cluster_of
from undry.model.objects import group_kind
from undry.model.problems import InputError, Problem


class Selection(NamedTuple):
    apps: list[App]
    # Those that another shard is sure to check.
    elsewhere: set[App]
    # Those that fail as they do in the base, and that the change does not touch.
    old_failures: dict[App, Problem]


def select(head: Outputs, base: Outputs | None) -> Selection:
    everyone, own = head.fleet.selected(sharded=False), head.fleet.selected()
    if base is None:
        return Selection(own, set(everyone) - set(own), {})
    engine = head.fleet.engine
    pairs = {app: AppPair(app.id, base.fleet.by_id.get(app.id), app) for app in everyone}
    touched = [app for app, pair in pairs.items() if not pair.is_untouched(engine)]
    failed = {app: problem for app in touched if (problem := old_failure(pairs[app], engine))}
    affected = set(touched) - failed.keys()
    affected |= {app for app, pair in pairs.items() if pair.old and _is_affected(pair.old, app, head, base)}
    if not head.fleet.services.options.skip:
        affected |= set(everyone)
    elsewhere = affected - set(own)
    if kinds := _redefined_kinds(head, base):
        for app, output in head.of([app for app in own if app not in affected], "it may use a changed CRD"):
            if any(group_kind(obj) in kinds for obj in output.objects):
                affected.add(app)
    return Selection([app for app in own if app in affected], elsewhere, {it: failed[it] for it in own if it in failed})


def _is_affected(old: App, app: App, head: Outputs, base: Outputs) -> bool:
    """By what lies outside the app."""
    definitions = [len(side.fleet.duplicates.get(app.id, ())) for side in (base, head)]
    return definitions[0] != definitions[1] or _surroundings(old) != _surroundings(app)


def _surroundings(app: App) -> object:
    try:
        project: object = find_project(app)
    except InputError as error:
        project = error.problem.message
    catalog = app.context.catalog
    filters = catalog.settings.resource_exclusions, catalog.settings.resource_inclusions
    return project, cluster_of(app), catalog.namespace, filters, app.context.argocd_version


def _redefined_kinds(head: Outputs, base: Outputs) -> set[tuple[str, str]]:
    definers = {app.id for side in (base, head) for app in side.fleet.apps if side.may_define_kinds(app)}
    old, new = base.fleet.by_id, head.fleet.by_id
    changed = {it for it in definers if not AppPair(it, old.get(it), new.get(it)).is_untouched(head.fleet.engine)}
    before, after = (
        {
            (kind, cluster_key(app)): crd.value["spec"]
            for kind, app, crd in side.crds_of(app for app in side.fleet.apps if app.id in changed)
        }
        for side in (base, head)
    )
    return {key[0] for key in before.keys() | after.keys() if before.get(key) != after.get(key)}
