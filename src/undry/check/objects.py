"""The objects that a check judges: what its apps render, and the Argo CD resources that no checked app renders."""

import contextlib
from collections.abc import Collection, Iterator

from undry.check.checked_app import CheckedApp, CheckedObject, Entry
from undry.compile.additions import Compiler
from undry.fleet.fleet import Fleet, in_shard
from undry.model.objects import ARGO_GROUP, Object, Resource, ResourceId, group_kind, identify
from undry.model.problems import Origin, UndryError
from undry.model.resources.application import AppId
from undry.model.resources.sync_options import ApplyMode, apply_mode
from undry.sources.context import InstanceContext

# By instance and identity.
Definitions = dict[tuple[str, ResourceId], tuple[Resource, InstanceContext]]


def app_objects(checked: CheckedApp, minor: int, covered: Collection[AppId]) -> Iterator[CheckedObject]:
    """`covered` are the apps that some shard checks. A child's Application is judged in its parent, if it is one."""
    app, cluster, version = checked.app, checked.cluster_key, checked.app.context.argocd_version
    for entry in checked.entries:
        yield CheckedObject(entry, checked, cluster, minor, version, apply_mode(entry.value, app.document))
    entry = _entry(app.document, app.origin)
    is_rendered = app.parent in covered or entry.id in checked.by_id
    if not app.definition_problem and (app.application_set or not is_rendered):
        is_generated = app.application_set is not None
        yield CheckedObject(entry, checked, cluster, minor, version, ApplyMode(), True, is_generated)


def loose_definitions(fleet: Fleet) -> Definitions:
    """The ApplicationSets and AppProjects that are applied from outside git."""
    kinds = ((ARGO_GROUP, "ApplicationSet"), (ARGO_GROUP, "AppProject"))
    options, found = fleet.services.options, {}
    chosen = {app.application_set.name for app in fleet.selected(sharded=False) if app.application_set}
    for resource, context in (*fleet.roots, *fleet.unmanaged):
        key = context.instance.name, identify(resource.value)
        is_selected = not (options.apps or options.selector) or key[1].name in chosen
        if group_kind(resource.value) in kinds and is_selected and in_shard(str(key[1]), options.shard):
            found[key] = resource, context
    return found


def definition_objects(definitions: Definitions, minor: int) -> Iterator[CheckedObject]:
    for resource, context in definitions.values():
        # One that cannot be compiled is among the fleet's errors.
        with contextlib.suppress(UndryError):
            if stock := Compiler(context, delivered=False).compile(resource.value, resource.origin):
                entry = _entry(stock, resource.origin)
                yield CheckedObject(entry, None, "", minor, context.argocd_version, ApplyMode(), True)


def _entry(obj: Object, origin: Origin) -> Entry:
    return Entry(identify(obj), obj, origin, is_namespaced=True, is_hook=False)
