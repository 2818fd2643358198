"""One render as a config management plugin: of the files that Argo CD's repo server hands over, in its environment."""

import posixpath
import uuid
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

import msgspec

from undry.compile.blocks.plugin_form import PLUGIN_NAME, payload_in
from undry.fleet.app import App, Output, define_app
from undry.fleet.discovery.catalog import build_catalog
from undry.fleet.discovery.documents import is_catalogued
from undry.fleet.discovery.scan import Scan
from undry.fleet.execution.engine import Engine
from undry.fleet.sidecar.cluster import HomeCluster
from undry.model.config.file import Instance
from undry.model.objects import Object, Resource
from undry.model.problems import InputError, Origin
from undry.model.resources.additions import is_application_values
from undry.model.resources.cluster import IN_CLUSTER_SERVER
from undry.sources.context import InstanceContext
from undry.sources.git import urls
from undry.sources.repo_view import RepoView, Snapshot
from undry.sources.services import Services
from undry.sources.tree import FolderTree


class PluginRepoView(RepoView):
    """A copy of one revision, which may have no history."""

    is_told_capabilities = True

    def __init__(self, services: Services, root: Path, env: Mapping[str, str]) -> None:
        empty = services.scratch / "no-history"
        empty.mkdir()
        super().__init__(services, services.repository(empty), None)
        self.tree, self.commit = FolderTree(root, uuid.uuid4().hex), env.get("ARGOCD_APP_REVISION", "")
        self._url, self._revision = _url(env), env.get("ARGOCD_APP_SOURCE_TARGET_REVISION")

    def is_own(self, url: str) -> bool:
        return urls.identity(url) == urls.identity(self._url)

    def snapshot(self, url: str, revision: str, tag_prefix: str = "") -> Snapshot:
        if self.is_own(url) and (revision or "HEAD") in (self._revision or "HEAD", self.commit):
            return Snapshot(self.tree, self.commit)
        return self._other_snapshot(url, revision, tag_prefix)


def render_as_plugin(services: Services, folder: Path, env: Mapping[str, str]) -> Output:
    """`folder` is the app's path in the copy of its repository."""
    if not (env.get("ARGOCD_APP_NAME") and env.get("ARGOCD_APP_SOURCE_REPO_URL")):
        hint = "Argo CD runs this command, as the plugin's `generate`; see docs/cluster-values.md"
        raise InputError("Argo CD's build environment is not set", hint=hint)
    path = env.get("ARGOCD_APP_SOURCE_PATH") or "."
    view = PluginRepoView(services, _root(folder, path), env)
    instance = _instance(view)
    engine = Engine(services)
    scan = Scan(engine, view.tree, view.config.ignore)
    found = [resource for resource in scan.resources if is_catalogued(resource.value)]
    home = HomeCluster(engine.documents, view, instance) if services.options.live else None
    document = _application(env, path, home.namespace if home else instance.namespace)
    if home:
        document = home.admit(document)

    def app_with(known: list[Resource]) -> App:
        if home:
            return define_app(Resource(document, Origin(path)), home.context(known))
        catalog, _ = build_catalog(view, engine.documents, instance, known)
        return define_app(Resource(document, Origin(path)), InstanceContext(services, view, instance, catalog))

    app = app_with(found)
    if engine.may_have_children(app):
        output = engine.render_as_written(app, "it may hold what its children need")
        made = [Resource(obj, at or app.origin) for obj, at in zip(output.objects, output.origins, strict=True)]
        if more := [it for it in made if is_application_values(it.value) or (not home and is_catalogued(it.value))]:
            app = app_with([*found, *more])
    return engine.render(app)


def _url(env: Mapping[str, str]) -> str:
    """An OCI artifact has been pulled already, and must not be again."""
    return env["ARGOCD_APP_SOURCE_REPO_URL"].removeprefix("oci://")


def _root(folder: Path, path: str) -> Path:
    parts = PurePosixPath(posixpath.normpath(path)).parts
    if folder.parts[len(folder.parts) - len(parts) :] != parts:
        raise InputError(
            f"{folder} is not the app's path, {path}", hint="run it in the folder that Argo CD starts it in"
        )
    return Path(*folder.parts[: len(folder.parts) - len(parts)])


def _instance(view: RepoView) -> Instance:
    instances, wanted = view.config.all_instances(), view.services.options.instance
    if wanted is None and instances[1:]:
        raise InputError("undry.yaml has several instances", hint="set UNDRY_INSTANCE in the plugin's container")
    return next((it for it in instances if wanted in (None, it.name)), Instance(wanted or ""))


def _application(env: Mapping[str, str], path: str, argocd_namespace: str) -> Object:
    try:
        parameters = msgspec.json.decode(env.get("ARGOCD_APP_PARAMETERS") or "null")
    except msgspec.DecodeError:
        raise InputError("ARGOCD_APP_PARAMETERS is not JSON", hint="leave it to Argo CD") from None
    written = payload_in(parameters).get("destination")
    cluster = {key: written[key] for key in ("name", "server") if key in written} if isinstance(written, dict) else {}
    namespace, _, name = env["ARGOCD_APP_NAME"].rpartition("_")
    source = {
        "repoURL": _url(env),
        "path": path,
        "targetRevision": env.get("ARGOCD_APP_SOURCE_TARGET_REVISION", ""),
        "plugin": {"name": PLUGIN_NAME, "parameters": parameters},
    }
    destination = (cluster or {"server": IN_CLUSTER_SERVER}) | {"namespace": env.get("ARGOCD_APP_NAMESPACE", "")}
    return {
        "metadata": {"name": name, "namespace": namespace or argocd_namespace},
        "spec": {"project": env.get("ARGOCD_APP_PROJECT_NAME", ""), "source": source, "destination": destination},
    }
