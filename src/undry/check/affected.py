"""Which apps' verdicts a change could alter. That is more than those whose output it alters."""

from typing import NamedTuple

from undry.check.checked_app import cluster_key, cluster_of
from undry.check.outputs import Outputs
from undry.check.projects import find_project
from undry.fleet.app import App
from undry.fleet.changes import AppPair
from undry.model.objects import group_kind
from undry.model.problems import InputError


class Selection(NamedTuple):
    apps: list[App]
    # Those that another shard is sure to check.
    elsewhere: set[App]


def select(head: Outputs, base: Outputs | None) -> Selection:
    everyone, own = head.fleet.selected(sharded=False), head.fleet.selected()
    if base is None or not head.fleet.services.options.skip:
        return Selection(own, set(everyone) - set(own))
    affected = {app for app in everyone if _is_affected(app, head, base)}
    elsewhere = affected - set(own)
    if kinds := _redefined_kinds(head, base):
        for app, output in head.of([app for app in own if app not in affected], "it may use a changed CRD"):
            if any(group_kind(obj) in kinds for obj in output.objects):
                affected.add(app)
    return Selection([app for app in own if app in affected], elsewhere)


def _is_affected(app: App, head: Outputs, base: Outputs) -> bool:
    old = base.fleet.by_id.get(app.id)
    if old is None or not AppPair(app.id, old, app).is_untouched(head.fleet.engine):
        return True
    definitions = [len(side.fleet.duplicates.get(app.id, ())) for side in (base, head)]
    return definitions[0] != definitions[1] or _surroundings(old) != _surroundings(app)


def _surroundings(app: App) -> object:
    try:
        project: object = find_project(app)
    except InputError as error:
        project = error.problem.message
    catalog = app.context.catalog
    filters = catalog.settings.resource_exclusions, catalog.settings.resource_inclusions
    return project, cluster_of(app), catalog.namespace, filters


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
