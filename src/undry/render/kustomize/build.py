"""Kustomize sources (`util/kustomize/kustomize.go`)."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from undry.golang.glob import GlobError, doublestar_glob
from undry.golang.yaml.reader import YamlError, load
from undry.golang.yaml.writer import dump_kubernetes
from undry.model.problems import InputError, MissingInputError
from undry.model.resources.source import Kustomize
from undry.render.capabilities.questions import Questions, apis_named_in, questions_of
from undry.render.helm.schema_copies import copy_web_schemas
from undry.render.helm.schemas import forbidden_schema
from undry.render.kustomize import edits as kustomize_edits
from undry.render.kustomize.edits import Edit
from undry.render.kustomize.inputs import KustomizeInputs
from undry.render.kustomize.kustomization import Kustomization, is_remote, kustomization_names
from undry.render.kustomize.remotes import with_local_paths, with_remote_origins
from undry.render.kustomize.small_schema import small_schemas
from undry.render.manifests import parse_output
from undry.render.plan import Commands, Plan, Rendered, Request, Task, Way
from undry.render.sandbox import mentions
from undry.render.sandbox.run import ToolError, run_tool, sandbox
from undry.render.scripts import Script, as_logged, here_document
from undry.sources.tools.finder import Tool
from undry.sources.tree import clean, join

_PATCHES_NOTE = (
    "# kustomization.yaml updated with patches. There is no `kustomize edit` command for adding patches. In order to "
    "generate the manifests in your local environment, you will need to copy the patches into kustomization.yaml "
    "manually."
)


def plan(request: Request) -> Plan:
    options, context = request.source.kustomize or Kustomize(), request.context
    tool = context.tool("kustomize", _registered_version(request, options))
    inputs = _inputs(request, options)
    flags = _build_flags(request, options, tool, inputs)
    helm = context.tool("helm") if inputs.uses_helm and "--enable-helm" in " ".join(flags) else None
    build = _Build(request, tool, helm, inputs, kustomize_edits.edits(request, options), flags)
    if helm and (schema := forbidden_schema(inputs.closure)):
        raise MissingInputError(f"a chart's values.schema.json needs {schema}", hint="run online, with that allowed")
    opaque = bool(inputs.opaque_plugins)
    # Kustomize gets the build environment, but only plugins and old versions' env files read it.
    reads_env = opaque or inputs.closure.mentions() & mentions.BUILD_ENVIRONMENT
    return Plan(
        [request.folder, build.edits, flags, request.env if reads_env else None],
        [inputs.closure],
        build,
        {"kustomize": tool.version} | ({"helm": helm.version} if helm else {}),
        templated=inputs.uses_helm,
        opaque=opaque,
        manifests=inputs.manifests,
    )


@dataclass(frozen=True, slots=True)
class _Build(Task):
    request: Request
    tool: Tool
    helm: Tool | None
    inputs: KustomizeInputs
    edits: list[Edit]
    flags: list[str]

    def run(self) -> Rendered:
        with self._edited_copy() as root:
            return self._build(root)

    def reads(self) -> set[str] | None:
        options, inputs = self.request.source.kustomize or Kustomize(), self.inputs
        # Components may be patterns or missing.
        is_known = not (options.components or options.version or inputs.opaque_plugins or inputs.urls or self.helm)
        return inputs.closure.asked if is_known and inputs.closure.is_in_tree else None

    def attempt(self, way: Way) -> Rendered | None:
        inputs = self.inputs
        kinds = None if way is Way.LATER else self._kinds
        rewrites = way is not Way.FAST
        if inputs.opaque_plugins or not (rewrites or kinds):
            return None
        with self._edited_copy() as root:
            if rewrites and not self._rewrite_charts(root, way):
                return None
            schemas, top = small_schemas(self.request.files, self.tool), root / self.request.folder / self._file_name
            kinds = kinds if kinds and schemas.add_to(top, kinds) else None
            if not (rewrites or kinds):
                return None
            try:
                rendered = self._build(root)
            except ToolError:
                return None
        return rendered if not kinds or schemas.covers(rendered.objects, kinds) else None

    @property
    def _kinds(self) -> frozenset[str] | None:
        """Those of a small schema, if it can have one."""
        if not self.inputs.has_patches or self.inputs.needs_own_schema:
            return None
        schemas = small_schemas(self.request.files, self.tool)
        return schemas.kinds_in(self.inputs.closure, self.edits, has_charts=self.inputs.uses_helm)

    def _rewrite_charts(self, root: Path, way: Way) -> bool:
        from undry.render.helm.probes import rewrite_in_place

        closure, charts = self.inputs.closure, self.inputs.charts
        # The build itself could read a file that we would rewrite.
        named = (path for path, entry in closure.entries.items() if entry.is_file)
        if charts is None or any("templates/" in path or path.endswith(".tgz") for path in named):
            return False
        return all(rewrite_in_place(root / chart, way, closure.workspace) for chart in sorted(charts))

    @contextmanager
    def _edited_copy(self) -> Iterator[Path]:
        request, services = self.request, self.request.context.services
        with sandbox(self.inputs.closure) as root:
            folder = root / request.folder
            folder.mkdir(parents=True, exist_ok=True)
            if self.helm:
                copy_web_schemas(self.inputs.closure, root, services)
            copies = self.inputs.copies.get("", {})
            for edit in self.edits:
                if isinstance(edit, dict):
                    _append_patches(folder / self._file_name, with_local_paths(edit, copies)["patches"])
                else:
                    args = [copies.get(word, word) for word in edit] if edit[1:3] == ["add", "component"] else edit
                    run_tool(services, self.tool, args, folder, hint="correct the Application's kustomize options")
            yield root

    def _build(self, root: Path) -> Rendered:
        request, services = self.request, self.request.context.services
        helm = ["--helm-command", str(self.helm.path)] if self.helm else []
        args, plugins = ["build", str(root / request.folder), *self.flags, *helm], bool(self.inputs.opaque_plugins)
        text = run_tool(services, self.tool, args, root, env=request.env, hint=self._hint, runs_plugins=plugins)
        objects = [document.value for document in parse_output("kustomize", text, services)]
        if self.inputs.urls:
            objects = [with_remote_origins(obj, self.inputs.urls) for obj in objects]
        return Rendered(objects, [request.origin(join(request.folder, self._file_name))] * len(objects))

    def commands(self) -> Commands:
        request = self.request
        script = Script(request.context.view)
        folder = script.path(request.source, request.snapshot, request.folder)
        logged = []
        for edit in self.edits:
            logged.append(_PATCHES_NOTE if isinstance(edit, dict) else as_logged(["kustomize", *edit]))
            if isinstance(edit, list):
                script.add("kustomize", *edit, folder=folder)
        script.add("kustomize", "build", folder, *self.flags)
        for edit in self.edits:
            if isinstance(edit, dict):
                # No other edit touches `patches`, so it is the same to append them first.
                text = _with_patches(request.snapshot.tree.read(join(request.folder, self._file_name)), edit["patches"])
                write = here_document(f"cat > {shlex.quote(f'{folder}/{self._file_name}')}", text)
                script.lines.insert(len(script.lines) - len(self.edits), write)
        logged.append(as_logged(["kustomize", "build", f"./{request.folder}".rstrip("/"), *self.flags]))
        return Commands(tuple(logged), tuple(script.lines))

    @property
    def _file_name(self) -> str:
        return next(iter(kustomization_names(self.request.snapshot.tree, self.request.folder)), "kustomization.yaml")

    @property
    def _hint(self) -> str:
        if self.inputs.uses_helm and not self.helm:
            return "helmCharts need --enable-helm in kustomize.buildOptions: name Argo CD's settings in undry.yaml"
        if dropped := self.request.context.catalog.settings.dropped_build_options:
            return f"the build options {' '.join(dropped)} were dropped; -v shows the exact command"
        return f"correct it; if it is not meant for Kustomize {self.tool.version}, set tools.kustomize in undry.yaml"


def _registered_version(request: Request, options: Kustomize) -> str:
    if options.version and options.version not in request.context.catalog.settings.kustomize_versions:
        hint = f"register it in argocd-cm as kustomize.path.{options.version}, and name that file in undry.yaml"
        raise request.error(f"kustomize version {options.version} is not registered", "kustomize", "version", hint=hint)
    return found[0] if (found := re.search(r"\d+\.\d+(\.\d+)?", options.version)) else options.version


def _inputs(request: Request, options: Kustomize) -> KustomizeInputs:
    inputs = KustomizeInputs(request)
    inputs.add_folder(request.folder)
    needs_usual_name = options.patches and not request.context.rules.patches_any_kustomization
    if needs_usual_name and "kustomization.yaml" not in request.snapshot.tree.children(request.folder):
        message = f"Argo CD {request.context.argocd_version} adds patches only to a file named kustomization.yaml"
        raise request.error(message, "kustomize", "patches", hint="rename the file")
    if options.components or options.patches:
        named = [path for written in kustomize_edits.components(request, options) for path in _glob(request, written)]
        added = Kustomization({"components": named, "patches": kustomize_edits.patches(options)})
        inputs.add_kustomization(added, request.folder, "")
    if inputs.opaque_plugins:
        if not request.context.services.options.allow_exec:
            message = f"the Kustomize plugin {inputs.opaque_plugins[0]} can run code from the repository"
            raise MissingInputError(message, hint="pass --allow-exec if you trust this revision")
        inputs.closure.add("")
    return inputs


def _glob(request: Request, component: str) -> list[str]:
    """`kustomize edit add component` expands patterns."""
    if is_remote(component) or not re.search(r"[*?\[]", component):
        return [component]
    try:
        matches = doublestar_glob(clean(component, request.folder), request.snapshot.tree.list_folder)
    except GlobError:
        return []
    return ["../" * len(Path(request.folder).parts) + match for match in matches]


def _build_flags(request: Request, options: Kustomize, tool: Tool, inputs: KustomizeInputs) -> list[str]:
    flags = list(request.context.catalog.settings.kustomize_build_options)
    if "--enable-helm" not in " ".join(flags) and not options.kube_version:
        return flags
    is_told = "--enable-helm" in " ".join(flags) and request.context.rules.kustomize_gets_capabilities
    is_told &= tool.numbers >= (5, 3)
    questions = questions_of([inputs.closure]) if is_told and inputs.uses_helm else Questions()
    named_apis = partial(apis_named_in, [inputs.closure], "")
    version, apis = request.capabilities("kustomize", questions, named_apis, options.kube_version, options.api_versions)
    if is_told:
        flags += ["--helm-kube-version", version] if version else []
        flags += [word for api in apis for word in ("--helm-api-versions", api)]
    return flags


def _append_patches(file: Path, patches: list[Any]) -> None:
    file.write_text(_with_patches(file.read_bytes() if file.is_file() else None, patches), encoding="utf-8")


def _with_patches(text: bytes | None, patches: list[Any]) -> str:
    if text is None:
        raise InputError("kustomization file not found in the path", hint="add one, or remove the kustomize block")
    try:
        kustomization = load(text)
    except YamlError as error:
        raise InputError(f"the kustomization is not valid YAML: {error.message}", hint="correct it") from None
    if not isinstance(kustomization, dict) or not isinstance(kustomization.get("patches", []), list):
        raise InputError("the kustomization must be a map, and its `patches` a list", hint="correct it")
    return dump_kubernetes({**kustomization, "patches": kustomization.get("patches", []) + patches})
