"""The Application resource."""

from typing import Any, NamedTuple

from msgspec import field

from undry.model.objects import ARGO_GROUP, Object, group_kind
from undry.model.problems import InputError, Origin
from undry.model.resources.source import Fields, Source, without_empty_blocks
from undry.model.typed import convert

DEFAULT_INSTANCE = "default"
DEFAULT_NAMESPACE = "argocd"


class AppId(NamedTuple):
    instance: str
    namespace: str
    name: str

    def __str__(self) -> str:
        """The shortest form that is unambiguous."""
        if self.instance != DEFAULT_INSTANCE:
            return f"{self.instance}/{self.namespace}/{self.name}"
        return self.name if self.namespace == DEFAULT_NAMESPACE else f"{self.namespace}/{self.name}"


class Metadata(Fields, frozen=True):
    name: str = ""
    namespace: str = ""
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    finalizers: tuple[str, ...] = ()


class Destination(Fields, frozen=True):
    server: str = ""
    namespace: str = ""
    name: str = ""


class SyncSource(Fields, frozen=True):
    target_branch: str = ""
    path: str = ""
    repo_url: str = field(default="", name="repoURL")


class HydrateTo(Fields, frozen=True):
    target_branch: str = ""


class SourceHydrator(Fields, frozen=True):
    dry_source: Source
    sync_source: SyncSource
    hydrate_to: HydrateTo | None = None


class Automated(Fields, frozen=True):
    prune: bool | None = None
    self_heal: bool | None = None
    allow_empty: bool | None = None
    enabled: bool | None = None


class Backoff(Fields, frozen=True):
    duration: str = ""
    factor: int | None = None
    max_duration: str = ""


class Retry(Fields, frozen=True):
    limit: int = 0
    backoff: Backoff | None = None
    refresh: bool = False


class NamespaceMetadata(Fields, frozen=True):
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}


class SyncPolicy(Fields, frozen=True):
    automated: Automated | None = None
    sync_options: tuple[str, ...] = ()
    retry: Retry | None = None
    managed_namespace_metadata: NamespaceMetadata | None = None


class IgnoredDifference(Fields, frozen=True):
    group: str = ""
    kind: str = ""
    name: str = ""
    namespace: str = ""
    json_pointers: tuple[str, ...] = ()
    jq_path_expressions: tuple[str, ...] = ()
    managed_fields_managers: tuple[str, ...] = ()


class Info(Fields, frozen=True):
    name: str = ""
    value: str = ""


class Spec(Fields, frozen=True):
    source: Source | None = None
    destination: Destination = Destination()
    project: str = ""
    sync_policy: SyncPolicy | None = None
    ignore_differences: tuple[IgnoredDifference, ...] = ()
    info: tuple[Info, ...] = ()
    revision_history_limit: int | None = None
    sources: tuple[Source, ...] = ()
    source_hydrator: SourceHydrator | None = None


class Application(Fields, frozen=True):
    metadata: Metadata = Metadata()
    spec: Spec = Spec()

    @property
    def project(self) -> str:
        return self.spec.project or "default"

    @property
    def has_multiple_sources(self) -> bool:
        """Whether `sources` is in force, even with one entry."""
        return self.spec.source_hydrator is None and bool(self.spec.sources)

    @property
    def sources(self) -> tuple[Source, ...]:
        """The DRY sources: `sourceHydrator` beats `sources`, which beats `source`."""
        spec = self.spec
        if spec.source_hydrator:
            return (spec.source_hydrator.dry_source,)
        return spec.sources or ((without_empty_blocks(spec.source),) if spec.source else ())

    def instance_name(self, argocd_namespace: str) -> str:
        """The name in tracking ids and `$ARGOCD_APP_NAME`."""
        name, namespace = self.metadata.name, self.metadata.namespace
        return name if namespace in ("", argocd_namespace) else f"{namespace}_{name}"


def _is_argos(obj: Object) -> bool:
    return obj.get("apiVersion") == "argoproj.io/v1alpha1" or group_kind(obj)[0] == ARGO_GROUP


def is_application(obj: Any) -> bool:
    return isinstance(obj, dict) and obj.get("kind") == "Application" and _is_argos(obj)


def is_application_set(obj: Any) -> bool:
    return isinstance(obj, dict) and obj.get("kind") == "ApplicationSet" and _is_argos(obj)


def parse_application(document: Object, at: Origin | None = None) -> Application:
    """The typed view. Unknown fields are ignored, as the API server prunes them; a wrong type is a `FieldError`."""
    application = convert(document, Application, at=at)
    if not application.metadata.name:
        raise InputError("the Application has no name", at=at, hint="set metadata.name")
    return application
