"""What the runs with edited inputs share."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import msgspec

from undry.fleet.discovery.catalog import build_catalog
from undry.fleet.execution.engine import Engine
from undry.fleet.fleet import Fleet
from undry.model.objects import Object, Resource
from undry.model.problems import InputError
from undry.model.resources.cluster import is_cluster_secret
from undry.sources.context import InstanceContext
from undry.sources.edits import Edits
from undry.sources.services import Services


class Trials:
    def __init__(self, fleet: Fleet) -> None:
        self.fleet = fleet

    @cached_property
    def engine(self) -> Engine:
        """An edit can land in a URL, so a trial reaches no server and no cluster. It stores nothing, either."""
        real = self.fleet.services
        options = msgspec.structs.replace(
            real.options, offline=True, live=False, cache=False, allow_exec=False, verbose=False
        )
        services = real.cleanup.enter_context(Services(options, parent=real))
        services.fetched = real.fetched
        return Engine(services)

    def context(
        self, context: InstanceContext, files: Edits, resources: Mapping[int, Object | None] | None = None
    ) -> InstanceContext:
        """With `resources`, the catalog is made again. They replace or remove its own, by the `id` of those."""
        services = self.engine.services
        view = context.view.edited(services, files)
        if resources is None:
            return InstanceContext(services, view, context.instance, context.catalog)
        instances = {instance.name: instance for instance in view.config.all_instances()}
        if not (instance := instances.get(context.instance.name)):
            raise InputError("the edit renames the instance")
        values = ((resources.get(id(it), it.value), it.origin) for it in context.catalog.resources)
        kept = tuple(Resource(value, origin) for value, origin in values if value is not None)
        secrets = [it for it in kept if is_cluster_secret(it.value)]
        clusters = build_catalog(view, self.engine.documents, instance, secrets)[0].clusters
        return InstanceContext(services, view, instance, replace(context.catalog, resources=kept, clusters=clusters))
