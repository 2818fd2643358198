"""Requests to a Kubernetes API server, with objects as plain dicts."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, Self
from urllib.parse import quote

import msgspec

from undry.model.objects import Object
from undry.model.problems import InputError, UndryError
from undry.sources.kube.connection import Connection
from undry.sources.kube.errors import ConflictError, ForbiddenError, NotFoundError, RejectedError, UnreachableError
from undry.sources.kube.login import Login, log_in

if TYPE_CHECKING:
    import httpx2

_PAGE_SIZE = "500"
# Server-side apply reports a malformed object with status 500, as if the server were at fault.
_BAD_OBJECT = ("failed to create typed patch object", "failed to convert new object")


class ApiResource(NamedTuple):
    """How a cluster serves one version of a kind."""

    api_version: str
    kind: str
    plural: str
    namespaced: bool
    verbs: tuple[str, ...] = ()

    def path(self, namespace: str = "", name: str | None = None) -> str:
        """The path of an object, or without `name` of the collection."""
        scope = f"/namespaces/{_segment(namespace)}" if self.namespaced and namespace else ""
        leaf = "" if name is None else f"/{_segment(name)}"
        return f"{_base_path(self.api_version)}{scope}/{self.plural}{leaf}"


class ServedApis(NamedTuple):
    names: list[str]
    """Every `group/version` and `group/version/Kind`, sorted."""
    unavailable: list[str]
    """Each `group/version` that the cluster lists but could not describe."""


class KubeClient:
    """One cluster. Safe to share between threads. Nothing is sent until the first request."""

    def __init__(self, connection: Connection, *, timeout: float = 30) -> None:
        self.connection = connection
        self._timeout = timeout
        self._lock = threading.Lock()
        self._login: Login | None = None
        self._retired: Login | None = None
        self._resources: dict[str, dict[str, ApiResource]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for login in (self._login, self._retired):
            if login:
                login.http.close()
        self._login = self._retired = None

    def server_version(self) -> str:
        """As the server gives it, such as `v1.34.1-eks-1`."""
        return str(self.request("GET", "/version")["gitVersion"])

    def group_versions(self) -> dict[str, list[str]]:
        """Each group's apiVersions, the preferred one first."""
        groups = {"": ["v1"]}
        for group in self.request("GET", "/apis").get("groups") or ():
            versions = [group["preferredVersion"], *group["versions"]]
            groups[group["name"]] = list(dict.fromkeys(version["groupVersion"] for version in versions))
        return groups

    def api_versions(self) -> ServedApis:
        """As Argo CD hands them to Helm (GetAPIResources in gitops-engine/pkg/utils/kube/ctl.go)."""
        found, unavailable = set(), []
        for group, versions in self.group_versions().items():
            for version in versions:
                try:
                    resources = self._discover(version).values()
                except UndryError:
                    # An aggregated API, such as the metrics server, can be down while the cluster is well.
                    if not group:
                        raise
                    unavailable.append(version)
                    continue
                watched = (it for it in resources if {"list", "watch"} <= set(it.verbs))
                found |= {name for it in watched for name in (version, f"{version}/{it.kind}")}
        return ServedApis(sorted(found), unavailable)

    def resource(self, group: str, kind: str, version: str = "") -> ApiResource:
        """How a kind is served, by default in its preferred version. Raises NotFoundError if it is not."""
        if version or not group:
            candidates = [f"{group}/{version}" if group else version or "v1"]
        else:
            candidates = self.group_versions().get(group, [])
        for api_version in candidates:
            # A miss is asked again, because a CRD may have been installed since.
            if found := self._resources.get(api_version, {}).get(kind) or self._discover(api_version).get(kind):
                return found
        wanted = "/".join(filter(None, (group, version, kind)))
        raise NotFoundError(f"cluster {self.connection.name!r} does not serve {wanted}")

    def resource_of(self, obj: Object) -> ApiResource:
        group, _, version = str(obj.get("apiVersion") or "").rpartition("/")
        return self.resource(group, str(obj.get("kind")), version)

    def get(self, group: str, kind: str, name: str, namespace: str = "", *, version: str = "") -> Object | None:
        """The object, or None if the server says that it or its kind does not exist. Other failures raise."""
        try:
            resource = self.resource(group, kind, version)
            return self.request("GET", resource.path(namespace or self.connection.namespace, name))
        except NotFoundError:
            return None

    def list_objects(
        self, group: str, kind: str, namespace: str = "", *, selector: str = "", version: str = ""
    ) -> tuple[list[Object], str]:
        """The objects of a namespace, or of all, and the resourceVersion from which to watch them."""
        resource = self.resource(group, kind, version)
        # Items of built-in lists lack these two.
        type_fields = {"apiVersion": resource.api_version, "kind": kind}
        params = {"limit": _PAGE_SIZE, "labelSelector": selector}
        objects: list[Object] = []
        while True:
            page = self.request("GET", resource.path(namespace), params=params)
            objects += (type_fields | item for item in page.get("items") or ())
            params["continue"] = page["metadata"].get("continue")
            if not params["continue"]:
                return objects, page["metadata"].get("resourceVersion", "")

    def watch(
        self,
        group: str,
        kind: str,
        namespace: str = "",
        *,
        since: str,
        selector: str = "",
        fields: str = "",
        seconds: int = 300,
    ) -> Iterator[tuple[str, Object]]:
        """Events after the resourceVersion `since`, for at most `seconds`. On ConflictError, list again."""
        params = {"watch": "true", "allowWatchBookmarks": "true", "resourceVersion": since}
        params |= {"labelSelector": selector, "fieldSelector": fields, "timeoutSeconds": str(seconds)}
        path = self.resource(group, kind).path(namespace)
        with self._send("GET", path, params=params, timeout=seconds + self._timeout) as response:
            # Not iter_lines, which also splits at the Unicode line separators that JSON strings may hold.
            pending = b""
            for chunk in response.iter_bytes():
                *lines, pending = (pending + chunk).split(b"\n")
                for event in map(self._decode, filter(None, lines)):
                    if event["type"] == "ERROR":
                        raise self._failure(event["object"].get("code", 500), event["object"])
                    yield event["type"], event["object"]

    def apply(self, obj: Object, *, dry_run: bool = False, manager: str = "undry") -> Object:
        """Server-side apply, taking over fields that others own. Unknown fields are rejected."""
        resource, metadata = self.resource_of(obj), obj.get("metadata") or {}
        namespace = metadata.get("namespace") or self.connection.namespace
        params = {"fieldManager": manager, "fieldValidation": "Strict", "dryRun": "All" if dry_run else ""}
        if not metadata.get("name"):  # One with generateName can only be created.
            return self.request("POST", resource.path(namespace), obj, params=params)
        path = resource.path(namespace, str(metadata["name"]))
        params["force"] = "true"
        return self.request("PATCH", path, obj, params=params, content_type="application/apply-patch+yaml")

    def dry_run(self, obj: Object) -> Object:
        """What the server would store, after validation and admission. Nothing is changed."""
        return self.apply(obj, dry_run=True)

    def request(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        params: Mapping[str, str] | None = None,
        content_type: str = "application/json",
    ) -> Object:
        """Any request with a JSON answer. Empty `params` are left out."""
        content = None if body is None else msgspec.json.encode(body)
        with self._send(method, path, params=params, content=content, content_type=content_type) as response:
            return self._decode(response.read())

    @contextmanager
    def _send(
        self,
        method: str,
        path: str,
        *,
        params: Mapping[str, str] | None,
        content: bytes | None = None,
        content_type: str = "application/json",
        timeout: float | None = None,
    ) -> Iterator["httpx2.Response"]:
        login = self._logged_in()
        import httpx2

        server_name = self.connection.cluster.get("tls-server-name")
        options: dict[str, Any] = {
            "params": {key: value for key, value in (params or {}).items() if value},
            "content": content,
            "headers": {"Accept": "application/json", "Content-Type": content_type},
            "timeout": timeout or self._timeout,
            "extensions": {"sni_hostname": server_name} if server_name else {},
        }
        try:
            for may_renew in ("exec" in self.connection.user, False):
                with login.http.stream(method, path, **options) as response:
                    if response.is_success:
                        yield response
                        return
                    if response.status_code != 401 or not may_renew:
                        raise self._failure(response.status_code, _status_in(response.read()))
                login = self._logged_in(refused=login)
        except httpx2.LocalProtocolError:
            # Its message would quote the header, token included.
            raise InputError(f"the credentials of cluster {self.connection.name!r} are malformed") from None
        except httpx2.HTTPError as error:
            reason = str(error) or type(error).__name__
            raise UnreachableError(f"cannot reach cluster {self.connection.name!r}: {reason}") from None

    def _logged_in(self, refused: Login | None = None) -> Login:
        with self._lock:
            if self._login is None or self._login is refused or not self._login.is_fresh:
                renewed = log_in(self.connection, self._timeout)
                if self._retired:
                    self._retired.http.close()
                # Other threads may still be reading from the last one.
                self._retired, self._login = self._login, renewed
            return self._login

    def _discover(self, api_version: str) -> dict[str, ApiResource]:
        path = _base_path(api_version)
        try:
            listed = self.request("GET", path).get("resources") or ()
        except (NotFoundError, UnreachableError):
            # An unserved group's 404 is plain text, like a proxy's, so the list of groups has to settle it.
            # If it is listed, its CRD may have been installed just now, so it is asked for once more.
            is_served = api_version in self.group_versions().get(api_version.rpartition("/")[0], ())
            listed = (self.request("GET", path).get("resources") or ()) if is_served else ()
        self._resources[api_version] = {
            item["kind"]: ApiResource(
                api_version, item["kind"], item["name"], item["namespaced"], tuple(item.get("verbs") or ())
            )
            for item in listed
            if "/" not in item["name"]
        }
        return self._resources[api_version]

    def _decode(self, body: bytes) -> Object:
        try:
            return msgspec.json.decode(body, type=Object)
        except msgspec.DecodeError:
            raise UnreachableError(f"cluster {self.connection.name!r} did not answer with JSON") from None

    def _failure(self, code: int, status: Object | None) -> UndryError:
        cluster = f"cluster {self.connection.name!r}"
        message = str((status or {}).get("message") or f"HTTP status {code}")
        if code == 401:
            return ForbiddenError(f"{cluster} refused our credentials", hint="log in again, or renew the token")
        if code == 403:
            # The authorizer words every refusal as `User "x" cannot <verb> ...`.
            by_admission = status is not None and not ('User "' in message and " cannot " in message)
            return ForbiddenError(f"{cluster}: {message}", by_admission=by_admission)
        if status is None:  # A proxy's "404" must never pass for an absent object.
            return UnreachableError(f"{cluster} gave {message}, which is no answer of a Kubernetes API server")
        if code == 404:
            return NotFoundError(f"{cluster}: {message}")
        if code in (409, 410):
            return ConflictError(f"{cluster}: {message}")
        if (code >= 500 and not message.startswith(_BAD_OBJECT)) or code in (408, 429):
            return UnreachableError(f"{cluster}: {message}")
        return RejectedError(f"{cluster}: {message}")


def _status_in(body: bytes) -> Object | None:
    try:
        status = msgspec.json.decode(body, type=Object)
    except msgspec.DecodeError:
        return None
    return status if status.get("kind") == "Status" else None


def _base_path(api_version: str) -> str:
    group, _, version = api_version.rpartition("/")
    return f"/apis/{_segment(group)}/{_segment(version)}" if group else f"/api/{_segment(version)}"


def _segment(text: str) -> str:
    """Names come from repositories, and must not lead a request to another path."""
    if text in ("", ".", "..") or "/" in text or "%" in text:
        raise RejectedError(f"{text!r} cannot be the name of anything in Kubernetes")
    return quote(text, safe=":")
