"""The closure of a Kustomize build."""

from functools import partial
from hashlib import sha256
from typing import Any

from undry.golang.yaml.reader import YamlError, YamlLimitError, load, load_all
from undry.golang.yaml.writer import dump_kubernetes
from undry.model.objects import text_at
from undry.model.problems import InputError, MissingInputError, Origin
from undry.render.kustomize.kustomization import (
    KUSTOMIZATION_FILES,
    Kustomization,
    is_inline,
    is_remote,
    kustomization_names,
    kustomizations,
)
from undry.render.kustomize.remotes import FOLDER, Clone, copy_name, fetch_remote, with_local_paths
from undry.render.manifests import list_items, yaml_limit_error
from undry.render.plan import Request
from undry.render.sandbox.closure import Closure
from undry.sources.tree import Entry, OutsideError, Tree, clean, file_entry, join
from undry.sources.web.urls import public_url

# What a folder of plugin configurations may hold without being able to rewrite the paths in them.
_HARMLESS_FIELDS = {"apiversion", "kind", "metadata", "resources", "bases", "nameprefix", "namesuffix", "namespace"}


class KustomizeInputs:
    def __init__(self, request: Request, tree: Tree | None = None, through: tuple[str, ...] = ()) -> None:
        """`tree` is that of a remote base, and `through` the URLs that led to it."""
        self.request, self._through = request, through
        self.closure = Closure(request.files, tree) if tree else request.closure()
        # By the file that names them (none for the Application): URLs, and the paths that stand in for them.
        self.copies: dict[str, dict[str, str]] = {}
        # Every URL on the way, by the name of its copy.
        self.urls: dict[str, str] = {}
        # The resource files and kustomizations on the way.
        self.manifests: list[str] = []
        self.uses_helm = False
        # The folders of its charts. None if a copy with rewritten templates would not show all that can vary.
        self.charts: set[str] | None = set()
        self.has_patches = False
        # Whether it has a schema of its own, or takes a kustomization for data, so that ours cannot be added.
        self.needs_own_schema = False
        # Plugins that are programs, or whose configuration cannot be known without building it.
        self.opaque_plugins: list[str] = []
        self._visited: set[tuple[str, str | None]] = set()
        # Resources and plugins that git lacks. A downloaded chart must not supply them, unread by us.
        self._absent: set[str] = set()

    def add_folder(self, folder: str, plugin_root: str | None = None) -> None:
        """Add a kustomization. With `plugin_root`, its resources configure plugins that run in that folder."""
        if (folder, plugin_root) in self._visited:
            return
        self._visited.add((folder, plugin_root))
        for name in kustomization_names(self.closure.tree, folder):
            path, entry = self.closure.add(join(folder, name))
            if not entry or not entry.is_file:
                continue
            self.manifests.append(path)
            kustomization = kustomizations(self.closure.known).read(entry)
            if isinstance(kustomization, YamlError):
                at = self._origin(path, kustomization.line)
                if isinstance(kustomization, YamlLimitError):
                    raise yaml_limit_error(kustomization, self.closure.workspace, at)
                raise InputError(f"{path} is not valid YAML: {kustomization.message}", at=at, hint="correct it")
            if plugin_root is not None and kustomization.fields.keys() - _HARMLESS_FIELDS:
                self.opaque_plugins.append(path)
            self.add_kustomization(kustomization, folder, join(folder, name), plugin_root)
            if copies := self.copies.get(join(folder, name)):
                written = load(entry.read(), self.closure.workspace.yaml_limits)
                text = dump_kubernetes(with_local_paths(written, copies)).encode()
                self.closure.extra[join(folder, name)] = file_entry(sha256(text).hexdigest(), partial(bytes, text))

    def add_kustomization(self, found: Kustomization, folder: str, file: str, plugin_root: str | None = None) -> None:
        self._require_plain_keys(found, file)
        self.has_patches |= bool(found.fields.keys() & {"patches", "patchesstrategicmerge", "transformers"})
        self.needs_own_schema |= "openapi" in found.fields
        for written in found.resources:
            if is_remote(written):
                self._add_remote(written, folder, file, plugin_root, may_be_folder=True)
                continue
            path, entry = self._find(written, folder, file)
            if entry and entry.is_folder:
                self.add_folder(path, plugin_root)
            elif entry:
                self.closure.add(path)
                self.manifests.append(path)
                if plugin_root is not None:
                    self._add_plugins(entry.read(), plugin_root, path)
            else:
                self._absent.add(path)
        for written in found.files:
            self._add_file(written, folder, file)
        for written in found.plugins:
            if is_inline(written):
                self._add_plugins(written.encode(), folder, f"{file} (inline)")
            elif is_remote(written):
                self._add_remote(written, folder, file, folder, may_be_folder=True)
                continue
            path, entry = self._find(written, folder, file)
            if entry and entry.is_folder:
                self.add_folder(path, folder)
            elif entry:
                self.closure.add(path)
                self._add_plugins(entry.read(), folder, path)
            else:
                self._absent.add(path)
        # In the old form each chart has a home, and the last one is used for all (SplitHelmParameters).
        homes = [it for it in found.maps("helmchartinflationgenerator") if it.get("charthome")]
        settings = next(iter(found.maps("helmglobals") or [{"charthome": it["charthome"]} for it in homes[-1:]]), {})
        for chart in found.maps("helmcharts", "helmchartinflationgenerator"):
            self._add_chart(chart | {"charthome": ""} | settings, folder, file)
        for path in (path for path in self._absent for top in self.closure.grafts if f"{path}/".startswith(f"{top}/")):
            raise InputError(f"{path} is not in git", at=self._origin(file), hint="take nothing from a pulled chart")

    def _require_plain_keys(self, found: Kustomization, file: str) -> None:
        if key := found.repeated_key:
            raise InputError(f"the key {key!r} is written in two ways", at=self._origin(file), hint="keep one")

    def _add_plugins(self, text: bytes, folder: str, file: str) -> None:
        try:
            documents = load_all(text, self.closure.workspace.yaml_limits)
        except YamlError:
            self.opaque_plugins.append(file)
            return
        for config in (item for document in documents if isinstance(document, dict) for item in list_items(document)):
            self._require_plain_keys(Kustomization(config), file)
            if text_at(config, "apiVersion") != "builtin":
                self.opaque_plugins.append(f"{text_at(config, 'kind')} in {file}")
            elif text_at(config, "kind") == "HelmChartInflationGenerator":
                self._add_chart(Kustomization(config).fields, folder, file)
            else:
                for written in Kustomization(config).files:
                    self._add_file(written, folder, file)

    def _add_chart(self, chart: dict[str, Any], folder: str, file: str) -> None:
        """`chart` is an entry of `helmCharts` over `helmGlobals`, with lower-case keys."""
        self.uses_helm = True
        for written in Kustomization(chart).strings("valuesfile", "additionalvaluesfiles", "values"):
            self._add_file(written, folder, file)
        for written in Kustomization(chart).strings("additionalvaluesfiles"):
            if "," in (path := clean(written, folder)):
                # Helm splits the name there, and would take the rest for a path on this machine.
                raise InputError(
                    f"values file {path!r} has a comma in its name", at=self._origin(file), hint="rename it"
                )
        home, name = text_at(chart, "charthome") or "charts", text_at(chart, "name") or text_at(chart, "chartname")
        repository, version = text_at(chart, "repo") or text_at(chart, "chartrepourl"), text_at(chart, "version")
        version = version or text_at(chart, "chartversion")
        inside = f"{name}-{version}/{name}" if repository and version else name
        path, entry = self._find(f"{home}/{inside}", folder, file)
        if text_at(chart, "releasename").startswith("-") or "getHostByName" in text_at(chart, "nametemplate"):
            message = f"the release name of the chart {name!r} would make Helm do more than render"
            raise InputError(message, at=self._origin(file), hint="use a plain name")
        # A name template is no file.
        self.charts = None if self.charts is None or "{{" in text_at(chart, "nametemplate") else self.charts | {path}
        options = " ".join(self.request.context.catalog.settings.kustomize_build_options)
        if entry and entry.is_folder:
            self.closure.add(path)
        elif repository and "--enable-helm" in options and path not in self.closure.grafts:
            from undry.sources.charts.published import chart_snapshot

            # Kustomize pulls a chart only if it does not find it here.
            version = version or (">0.0.0-0" if chart.get("devel") else "*")
            snapshot = chart_snapshot(self.request.context.view, repository, name, version)
            self.closure.grafts[path] = Closure(self.closure.known, snapshot.tree)
            self.closure.grafts[path].add("")

    def _add_file(self, written: str, folder: str, file: str) -> None:
        if is_remote(written) and not is_inline(written):
            self._add_remote(written, folder, file, None, may_be_folder=False)
            return
        path, entry = self._find(written, folder, file)
        if entry and entry.is_file:
            self.closure.add(path)
            self.needs_own_schema |= path.rpartition("/")[2] in KUSTOMIZATION_FILES

    def _find(self, written: str, folder: str, file: str) -> tuple[str, Entry | None]:
        try:
            if written.startswith("/"):
                raise OutsideError(written)
            path, entry = self.closure.pass_through(clean(written, folder))
            if FOLDER in path and FOLDER in path.split("/"):
                raise OutsideError(written)
            return path, entry
        except OutsideError:
            # Inline text may hold a Secret.
            problem = OutsideError("(inline text, read as a path)" if is_inline(written) else written).problem
            raise InputError(problem.message, at=self._origin(file), hint=problem.hint) from None

    def _add_remote(self, url: str, folder: str, file: str, plugin_root: str | None, *, may_be_folder: bool) -> None:
        shown = public_url(url)
        if file and file.rpartition("/")[2] not in KUSTOMIZATION_FILES:
            message = f"{file} configures a plugin with the URL {shown}, which undry cannot redirect"
            raise MissingInputError(message, hint="keep a copy in git, or use the kustomization's own field")
        if url in self._through or len(self._through) > self.closure.workspace.limits.app_depth:
            raise InputError(f"the remote base {shown} includes itself", hint="break the cycle")
        found = fetch_remote(self.request.context.view, url, may_be_folder=may_be_folder)
        self.urls[copy_name(url)] = url
        copy = f"{FOLDER}/{copy_name(url)}"
        if isinstance(found, Clone):
            self._add_clone(url, found, join(folder, f"{copy}/git"), plugin_root)
            copy = f"{copy}/git/{found.path}"
        else:
            # Under its own name, which a ConfigMap generator takes for the key.
            copy = f"{copy}/file/{shown.rpartition('/')[2].removeprefix('..') or 'index'}"
            self.closure.extra[join(folder, copy)] = found
            if plugin_root is not None:
                self._add_plugins(found.read(), plugin_root, f"{shown} (remote)")
        self.copies.setdefault(file, {})[url] = copy

    def _add_clone(self, url: str, clone: Clone, place: str, plugin_root: str | None) -> None:
        if place not in self.closure.grafts:
            inner = KustomizeInputs(self.request, clone.tree, (*self._through, url))
            path, entry = inner.closure.pass_through(clone.path)
            if not entry or not kustomization_names(clone.tree, path):
                raise InputError(f"the remote base {public_url(url)} has no kustomization", hint="check path and ref")
            inner.add_folder(path)
            if inner.opaque_plugins:
                inner.closure.add("")
            self.closure.grafts[place] = inner.closure
            self.uses_helm |= inner.uses_helm
            self.has_patches |= inner.has_patches
            self.needs_own_schema |= inner.needs_own_schema
            inside = {join(place, chart) for chart in inner.charts or ()}
            self.charts = None if self.charts is None or inner.charts is None else self.charts | inside
            self.opaque_plugins += inner.opaque_plugins
            self.urls |= inner.urls
        if plugin_root is not None:
            self.opaque_plugins.append(public_url(url))

    def _origin(self, file: str, line: int = 0) -> Origin | None:
        return self.request.origin(file.removesuffix(" (inline)"), line) if file and not self._through else None
