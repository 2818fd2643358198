"""What the repository says of the Argo CD that it installs: its version, and which plugins have a sidecar."""

import contextlib
import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from undry.fleet.app import App
from undry.fleet.discovery.graph import Node
from undry.fleet.discovery.scan import Scan, is_within
from undry.fleet.discovery.settings_sources import files_used
from undry.fleet.execution.engine import Engine
from undry.golang.yaml.reader import YamlError, load_all
from undry.model.argocd_versions import nearest_known, rules_of
from undry.model.objects import Object, Resource, identify
from undry.model.problems import Origin, Problem, UndryError
from undry.model.resources.application import is_application
from undry.model.resources.plugin import PLUGIN_KIND
from undry.model.settings.argocd_chart import CHART_NAME
from undry.model.settings.argocd_cm import holds_settings, read_settings
from undry.model.settings.argocd_release import Release, releases_in, releases_in_values, releases_of_chart
from undry.sources.catalog import InstalledArgocd
from undry.sources.repo_view import RepoView

_Named = list[tuple[Release, str]]
_EXAMPLES = re.compile(r"(?i)(?:^|/)(?:docs?|examples?|samples?|tests?|testdata|fixtures)/")
_SIDECAR = b"argocd-cmp-server"


class Installation:
    def __init__(self, engine: Engine, view: RepoView, scan: Scan) -> None:
        self._engine, self._view, self._scan = engine, view, scan

    def version(self, live: Sequence[Node], warnings: list[Problem], *, alone: bool) -> InstalledArgocd | None:
        """What the instance's apps install. If they install none, an instance that is `alone` goes by all files."""
        deployed = [(it, node.app) for node in live if node.app for it in self._of_app(node.app, node.files)]
        # An Argo CD that goes to another cluster is not the one that renders these apps.
        named = [it for it, app in deployed if _stays_home(app)]
        if not deployed and alone:
            named = [it for releases in self._by_file.values() for it in releases]
        named = sorted({it for it in named if it[0].is_override} or set(named))
        if not named:
            return None
        (oldest, one), (newest, other) = named[0], named[-1]
        if rules_of(nearest_known(oldest.version)) != rules_of(nearest_known(newest.version)):
            message = (
                f"this installs Argo CD {oldest.version} and {other} installs {newest.version}, so neither is used"
            )
            warnings.append(Problem(message, Origin(one), "set argocdVersion in undry.yaml"))
            return None
        return InstalledArgocd(newest.version, other)

    def idle_plugins(self, installing: Sequence[Resource], named_files: Sequence[str]) -> frozenset[str]:
        """Those that a file defines, while nothing in `installing` holds them and no sidecar speaks of them."""
        idle: set[str] = set()
        installed = _plugin_names(*installing)
        for resource in self._scan.resources:
            if resource.value.get("kind") in (PLUGIN_KIND, "ConfigMap") and (names := _plugin_names(resource)):
                is_named = resource.origin.file in map(posixpath.normpath, named_files)
                # A ConfigMap is the form in which a plugin is installed, often from outside git.
                is_ready = resource.value["kind"] == "ConfigMap" and not _EXAMPLES.search(resource.origin.file)
                (installed if is_named or is_ready or self._has_sidecar(resource, names) else idle).update(names)
        return frozenset(idle - installed)

    def _has_sidecar(self, definition: Resource, names: set[str]) -> bool:
        words = [word.encode() for word in (*names, identify(definition.value).name)]
        return any(
            any(word in text for word in words) or (folder and is_within(definition.origin.file, folder))
            for folder, text in self._sidecars
        )

    @cached_property
    def _sidecars(self) -> list[tuple[str, bytes]]:
        texts = ((posixpath.dirname(path), entry.read()) for path, entry in self._scan.about_argocd.items())
        return [(folder, text) for folder, text in texts if _SIDECAR in text]

    @cached_property
    def _by_file(self) -> dict[str, _Named]:
        found = {
            path: [(release, path) for document in self._documents(path) for release in releases_in(document)]
            for path in self._scan.about_argocd
        }
        return {path: named for path, named in found.items() if named}

    @cached_property
    def _application_files(self) -> set[str]:
        return {resource.origin.file for resource in self._scan.resources if is_application(resource.value)}

    def _of_app(self, app: App, manifests: Sequence[str]) -> _Named:
        sources = app.application.sources
        is_direct = any(CHART_NAME in f"{source.repo_url} {source.chart}" for source in sources)
        if not is_direct and not self._by_file:
            return []
        used = list(files_used(self._view, self._scan, app.application))
        charts = [f"{posixpath.dirname(path)}/Chart.yaml".lstrip("/") for path in used]
        # A child's file speaks for the child, which may go to another cluster.
        own = {*used, *charts, *manifests} - self._application_files
        named = [it for path in own for it in self._by_file.get(path, ())]
        if is_direct:
            written = list(releases_in(app.document))
            fetched = list(self._of_fetched_charts(app))
            named += [(it, app.origin.file) for it in fetched + [it for it in written if it.is_override or not fetched]]
        values = ((path, document) for path in (used if named else ()) for document in self._documents(path))
        return named + [(release, path) for path, document in values for release in releases_in_values(document)]

    def _of_fetched_charts(self, app: App) -> Iterator[Release]:
        for source in self._engine.plan(app).sources if self._view.services.options.recurse else ():
            with contextlib.suppress(YamlError):
                for metadata in load_all(source.request.snapshot.tree.read("Chart.yaml") or b""):
                    yield from releases_of_chart(metadata)

    def _documents(self, path: str) -> list[Object]:
        """A file that cannot be read says nothing here. Whatever uses it reports that."""
        with contextlib.suppress(UndryError, YamlError):
            documents = load_all(self._view.tree.read(path) or b"", self._view.services.yaml_limits)
            return [document for document in documents if isinstance(document, dict)]
        return []


def _stays_home(app: App) -> bool:
    destination = app.application.spec.destination
    return app.context.is_home(destination) or not (destination.server or destination.name)


def notice_of(installed: InstalledArgocd) -> Problem:
    series, used = installed.version.series, nearest_known(installed.version).series
    if used == series:
        return Problem(f"matching Argo CD {series}, which {installed.file} installs")
    return Problem(f"{installed.file} installs Argo CD {series}; matching {used}, the nearest that undry knows")


def _plugin_names(*resources: Resource) -> set[str]:
    holding = [resource for resource in resources if "kind" not in resource.value or holds_settings(resource.value)]
    return {plugin.name for plugin in read_settings(holding, allow_exec=True)[0].plugins}
