"""What the controller keeps of an Application."""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from undry.controller.cluster.informer import Key, key_of
from undry.model.objects import Object, dig, strings_at, text_at
from undry.model.resources.project import SPEC_ANNOTATION
from undry.sources.git import urls
from undry.sources.git.revisions import HEADS

REFRESH_ANNOTATION = "argocd.argoproj.io/refresh"
HYDRATE_ANNOTATION = "argocd.argoproj.io/hydrate"
_SKIP_ANNOTATION = "argocd.argoproj.io/skip-reconcile"
_TRUE = ("1", "t", "T", "true", "TRUE", "True")
_RENDERED_FIELDS = ("project", "destination", "sourceHydrator")
# A field manager is named after the program, which is `argocd` or a link to it.
_ARGOCD_CONTROLLERS = ("argocd-application-controller", "argocd")


class DrySource(NamedTuple):
    url: str
    revision: str

    @property
    def repository(self) -> str:
        return urls.identity(self.url)

    @property
    def key(self) -> str:
        return f"{self.repository}@{self.revision or 'HEAD'}"


class Place(NamedTuple):
    """Where an app is hydrated to."""

    url: str
    branch: str
    sync_branch: str
    path: str


@dataclass(frozen=True, slots=True)
class WatchedApp:
    key: Key
    uid: str
    created: str
    labels: dict[str, str]
    project: str
    dry: DrySource
    place: Place
    encoded: bytes
    """The Application as JSON, with only what can change its output. A fraction of the size of a dict."""
    encoded_status: bytes
    phase: str
    hydrated_place: Place | None
    """Where it was last hydrated to."""
    status_is_argocds: bool
    refresh: str
    hydrate: str
    is_deleted: bool
    is_skipped: bool
    """Whether Argo CD is told to leave it alone."""

    @property
    def name(self) -> str:
        return "/".join(self.key)

    @property
    def document(self) -> Object:
        return msgspec.json.decode(self.encoded, type=Object)

    @property
    def status(self) -> Object:
        """`status.sourceHydrator`."""
        return msgspec.json.decode(self.encoded_status, type=Object)


def watched_app(obj: Object) -> WatchedApp | None:
    """None for an Application without `sourceHydrator`."""
    if not isinstance(hydrator := dig(obj, "spec", "sourceHydrator"), dict):
        return None
    namespace, name = key = key_of(obj)
    annotations = strings_at(obj, "metadata", "annotations")
    ours = {name: text for name, text in annotations.items() if name == SPEC_ANNOTATION}
    document = {
        "apiVersion": obj["apiVersion"],
        "kind": obj["kind"],
        "metadata": {"name": name, "namespace": namespace, "annotations": ours},
        "spec": {field: value for field, value in obj["spec"].items() if field in _RENDERED_FIELDS},
    }
    status = found if isinstance(found := dig(obj, "status", "sourceHydrator"), dict) else {}
    hydrated = dig(status, "lastSuccessfulOperation", "sourceHydrator")
    return WatchedApp(
        key=key,
        uid=text_at(obj, "metadata", "uid"),
        created=text_at(obj, "metadata", "creationTimestamp"),
        labels=strings_at(obj, "metadata", "labels"),
        project=text_at(obj, "spec", "project") or "default",
        dry=DrySource(text_at(hydrator, "drySource", "repoURL"), text_at(hydrator, "drySource", "targetRevision")),
        place=_place(hydrator),
        encoded=msgspec.json.encode(document, order="sorted"),
        encoded_status=msgspec.json.encode(status, order="sorted"),
        phase=text_at(status, "currentOperation", "phase"),
        hydrated_place=_place(hydrated) if hydrated else None,
        status_is_argocds=_was_started_by_argocd(obj),
        refresh=annotations.get(REFRESH_ANNOTATION, ""),
        hydrate=annotations.get(HYDRATE_ANNOTATION, ""),
        is_deleted=bool(dig(obj, "metadata", "deletionTimestamp")),
        is_skipped=annotations.get(_SKIP_ANNOTATION) in _TRUE,
    )


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted", enc_hook=str)).hexdigest()[:20]


def _place(hydrator: Object) -> Place:
    url = text_at(hydrator, "syncSource", "repoURL") or text_at(hydrator, "drySource", "repoURL")
    sync = text_at(hydrator, "syncSource", "targetBranch").removeprefix(HEADS)
    staging = text_at(hydrator, "hydrateTo", "targetBranch").removeprefix(HEADS)
    return Place(url, staging or sync, sync, text_at(hydrator, "syncSource", "path"))


def _was_started_by_argocd(obj: Object) -> bool:
    path = ("fieldsV1", "f:status", "f:sourceHydrator", "f:currentOperation", "f:startedAt")
    owners = dig(obj, "metadata", "managedFields") or ()
    return any(owner.get("manager") in _ARGOCD_CONTROLLERS and dig(owner, *path) is not None for owner in owners)
