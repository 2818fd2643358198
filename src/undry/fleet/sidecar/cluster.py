"""What the plugin takes from Argo CD's own cluster. An app's author writes its repository, so that grants nothing."""

import contextlib

import msgspec

from undry.compile.lookups.shared_values import shared_values_pin
from undry.fleet.discovery.catalog import build_catalog
from undry.fleet.discovery.documents import Documents
from undry.model.config.file import Instance
from undry.model.objects import ARGO_GROUP, OUR_GROUP, Object, Resource, ResourceId, dig, identify
from undry.model.problems import InputError, Origin
from undry.model.resources.additions import VALUES_KIND, is_application_values
from undry.model.resources.application import Application
from undry.model.resources.cluster import SECRET_TYPE_LABEL
from undry.model.resources.project import Project, parse_project
from undry.sources.catalog import Catalog
from undry.sources.context import InstanceContext
from undry.sources.kube import ForbiddenError, NotFoundError
from undry.sources.kube.clusters import HOME, Argocd
from undry.sources.kube.readers import Reader
from undry.sources.repo_view import RepoView


class HomeCluster:
    def __init__(self, documents: Documents, view: RepoView, instance: Instance) -> None:
        self._documents, self._view, self._clusters = documents, view, view.services.clusters
        bare = InstanceContext(view.services, view, instance, Catalog())
        self._client = self._clusters.live(HOME, bare).client
        self.namespace = self._client.connection.namespace
        self._instance = msgspec.structs.replace(instance, namespace=self.namespace, clusters=(), settings=())
        projects = self._list(ARGO_GROUP, "AppProject", self.namespace)
        self._given = projects + self._optional("", "Secret", self.namespace, f"{SECRET_TYPE_LABEL}=cluster")
        values = self._optional(OUR_GROUP, VALUES_KIND, "") or self._optional(OUR_GROUP, VALUES_KIND, self.namespace)
        self._values = [it for it in values if shared_values_pin(identify(it.value), bare) not in view.pins.lock]
        self._own_project = ""
        self._clusters.reader_for_app = self._reader

    def admit(self, application: Object) -> Object:
        """The app being rendered, with the destination that it really has, if it exists yet."""
        *_, namespace, name = identify(application)
        spec = application["spec"]
        self._own_project = spec["project"] or "default"
        real = dig(self._client.get(ARGO_GROUP, "Application", name, namespace), "spec", "destination")
        if not real:
            return application
        return {**application, "spec": {**spec, "destination": real | {"namespace": spec["destination"]["namespace"]}}}

    def context(self, from_repository: list[Resource]) -> InstanceContext:
        values = [*self._values, *(it for it in from_repository if is_application_values(it.value))]
        catalog, _ = build_catalog(self._view, self._documents, self._instance, values, self._given)
        return InstanceContext(self._view.services, self._view, self._instance, catalog)

    def _reader(self, application: Application, context: Argocd) -> Reader:
        """A child may name any project, so the project of the app that renders it must agree too."""
        destination = application.spec.destination
        cluster = context.catalog.cluster_for(destination)
        if not cluster:
            hint = "let the plugin's service account list Argo CD's cluster Secrets"
            raise InputError(f"cluster {context.cluster_label(destination)!r} is not known", hint=hint)
        own, named = (_project(name, context) for name in (self._own_project, application.project))
        scoped = named.with_scoped(self._given)
        if not scoped.permits_destination(cluster, destination.namespace):
            raise InputError(f"AppProject {named.name!r} does not permit this destination", hint="correct one of them")
        if own.name != named.name and not any(
            own.with_scoped(self._given).permits_destination(cluster, it.namespace) for it in own.spec.destinations
        ):
            message = f"AppProject {own.name!r}, of the parent app, has no destination on this cluster"
            raise InputError(message, hint="add one, or pin the value with `undry lock --live`")
        return _Guarded(self._clusters.live(destination, context), own)

    def _list(self, group: str, kind: str, namespace: str, selector: str = "") -> list[Resource]:
        objects, _ = self._client.list_objects(group, kind, namespace, selector=selector)
        return [Resource(obj, Origin(f"{identify(obj)} on the cluster")) for obj in objects]

    def _optional(self, group: str, kind: str, namespace: str, selector: str = "") -> list[Resource]:
        """An app that needs one of these fails for the lack of it."""
        with contextlib.suppress(ForbiddenError, NotFoundError):
            return self._list(group, kind, namespace, selector)
        return []


class _Guarded:
    def __init__(self, reader: Reader, project: Project) -> None:
        self._reader, self._project = reader, project

    def is_namespaced(self, group: str, kind: str) -> bool | None:
        return self._reader.is_namespaced(group, kind)

    def get(self, resource: ResourceId) -> Object | None:
        if not (self._project.spec.allow_live_parameters and self._project.permits_read(*resource)):
            message = f"AppProject {self._project.name!r}, of the parent app, does not allow reading {resource} live"
            raise InputError(message, hint="allow it there too, or pin the value with `undry lock --live`")
        return self._reader.get(resource)


def _project(name: str, context: Argocd) -> Project:
    if not (found := context.catalog.find("AppProject", "", name)):
        raise InputError(f"AppProject {name!r} is not on the cluster", hint="create it first")
    return parse_project(found.value, found.origin)
