"""Config management plugins (`cmpserver/plugin/plugin.go`, `util/app/discovery`)."""

import contextlib
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec

from undry.golang.glob import GlobError, doublestar_glob
from undry.golang.json_writer import marshal
from undry.golang.yaml.reader import YamlError, iter_documents
from undry.model.objects import Resource
from undry.model.problems import InputError, MissingInputError, Origin, Problem, did_you_mean
from undry.model.resources.plugin import Plugin
from undry.model.resources.source import PluginParameter
from undry.model.settings.argocd_cm import read_settings
from undry.render.capabilities.questions import ANYTHING, apis_named_in
from undry.render.directory.json_manifest import is_json_stream, iter_json_stream
from undry.render.environment import substitute
from undry.render.manifests import parse_output
from undry.render.plan import Commands, Plan, Rendered, Request, Task
from undry.render.sandbox import mentions
from undry.render.sandbox.closure import Closure
from undry.render.sandbox.run import ToolError, sandbox, tool_environment
from undry.render.scripts import Script
from undry.sources import process
from undry.sources.git.checkout import write_git_folder
from undry.sources.git.revisions import NO_COMMIT
from undry.sources.git.urls import without_password
from undry.sources.services import Services
from undry.sources.tree import OutsideError, clean

_TRUST = "pass --allow-exec if you trust this revision"
_DEFINE = "name the file that defines it under `settings` in undry.yaml, or pass --plugin FILE; then --allow-exec"


def plan(request: Request) -> Plan:
    plugin = _chosen(request)
    if not request.context.services.options.allow_exec:
        raise MissingInputError(f"the plugin {plugin.name!r} runs code, which is not allowed", hint=_TRUST)
    env, closure = _environment(request, plugin), _whole_repository(request)
    tools = _tools(request, plugin)
    task = _Call(request, plugin, env, closure)
    # Not cached, because the key cannot cover the programs that a plugin calls.
    return Plan([request.folder, plugin, env], [closure], task, tools, opaque=True, worth_caching=False)


@dataclass(frozen=True, slots=True)
class _Call(Task):
    request: Request
    plugin: Plugin
    env: dict[str, str]
    closure: Closure

    def run(self) -> Rendered:
        request, plugin, closure = self.request, self.plugin, self.closure
        with sandbox(closure) as root:
            _complete(root, request, plugin)
            if plugin.init.argv:
                _require_success(plugin, "init", _run(request, plugin, plugin.init.argv, root))
            text = _require_success(plugin, "generate", _run(request, plugin, plugin.generate.argv, root))
        # The plugin server cuts one newline, which shows in a final `|+` block.
        text, rules = text.removesuffix(b"\n"), request.context.rules
        if rules.reads_flow_yaml or not is_json_stream(text):
            documents = parse_output(f"the plugin {plugin.name!r}", text, closure.workspace)
        else:
            documents = list(iter_json_stream(text, closure.workspace))
        objects = [document.value for document in documents]
        return Rendered(objects, [request.origin(request.folder or ".")] * len(objects))

    def commands(self) -> Commands:
        request, plugin, env = self.request, self.plugin, self.env
        script = Script(request.context.view)
        folder = script.path(request.source, request.snapshot, request.folder)
        for argv, redirect in (plugin.init.argv, " >&2"), (plugin.generate.argv, ""):
            if argv:
                script.add("env", *(f"{name}={value}" for name, value in env.items()), *argv, folder=folder)
                script.lines[-1] += redirect
        return Commands((), tuple(script.lines))


def discover(request: Request) -> Plugin | None:
    """The first plugin whose rule claims the source."""
    idle = request.context.catalog.idle_plugins - {it.name for it in _given(request)}
    for plugin in sorted((it for it in _plugins(request) if it.discover.defined), key=lambda it: it.name in idle):
        # An app that asks for some plugin shows that one is installed.
        if plugin.name not in idle or request.source.plugin is not None:
            if _claims(request, plugin):
                return plugin
        # Its command is not run to find out.
        elif not (plugin.discover.file_name or plugin.discover.find.glob) or _claims(request, plugin):
            message = f"the plugin {plugin.name!r} may fit this app, but nothing installs it"
            request.warn(
                message, "if Argo CD has it, name its file under `settings` in undry.yaml, and else under `ignore`"
            )
    return None


def _given(request: Request) -> list[Plugin]:
    return request.files.once("plugins of the caller", lambda: _callers_plugins(request.context.services))


def _plugins(request: Request) -> Sequence[Plugin]:
    found, given = request.context.catalog.settings.plugins, _given(request)
    if not given:
        return found
    return sorted({it.name: it for it in (*found, *given)}.values(), key=lambda it: f"{it.name}.sock")


def _callers_plugins(services: Services) -> list[Plugin]:
    plugins: list[Plugin] = []
    for file in services.options.plugins:
        try:
            documents = [it for it in iter_documents(file.read_bytes()) if isinstance(it.value, dict)]
        except OSError as error:
            raise InputError(f"cannot read {file}: {error.strerror}", hint="correct --plugin") from None
        except YamlError as error:
            raise InputError(error.message, at=Origin(str(file), error.line), hint="correct the YAML") from None
        resources = [Resource(it.value, Origin(str(file), it.line)) for it in documents]
        settings, problems = read_settings(resources, allow_exec=True)
        if not settings.plugins:
            none = Problem("holds no ConfigManagementPlugin", Origin(str(file)), "correct --plugin")
            problem = next(iter(problems), none)
            raise InputError(problem.message, at=problem.at, hint=problem.hint)
        plugins += settings.plugins
    return plugins


def _chosen(request: Request) -> Plugin:
    name = request.source.plugin.name if request.source.plugin else ""
    if not name:
        if found := discover(request):
            return found
        raise MissingInputError("no known config management plugin supports this source", hint=_DEFINE)
    known = {plugin.name: plugin for plugin in _plugins(request)}
    if name not in known:
        hint = did_you_mean(name, known) or _DEFINE
        raise MissingInputError(f"the config management plugin {name!r} is not defined", hint=hint)
    if known[name].discover.defined and not _claims(request, known[name]):
        message = f"the plugin {name!r} does not support this source"
        raise request.error(message, "plugin", "name", hint="its `discover` rule must match, even when it is named")
    return known[name]


def _claims(request: Request, plugin: Plugin) -> bool:
    rule, services = plugin.discover, request.context.services
    if rule.file_name or rule.find.glob:
        # fileName goes to filepath.Glob, which knows neither `**` nor braces.
        pattern = re.sub(r"[{}]", r"\\\g<0>", re.sub(r"\*+", "*", rule.file_name)) or rule.find.glob
        start = re.sub(r"[*?\[\]{}\\]", r"\\\g<0>", request.folder)
        try:
            return bool(doublestar_glob(clean(pattern, start), request.snapshot.tree.list_folder))
        except (GlobError, OutsideError):
            return False
    if not services.options.allow_exec:
        message = f"the plugin {plugin.name!r} runs a command to decide whether it renders this source"
        raise MissingInputError(message, hint=_TRUST)

    def copy() -> Path:
        root = Path(tempfile.mkdtemp(prefix="copy-", dir=services.scratch))
        _whole_repository(request).export(root)
        _complete(root, request, plugin)
        return root

    def ask() -> bool:
        # Every untyped source is put to every such plugin, so they share one copy.
        root = request.files.once(
            ("plugin copy", request.snapshot.tree.id, request.snapshot.revision, plugin.preserve_file_mode), copy
        )
        result = _run(request, plugin, rule.find.argv, root)
        return not result.code and result.stdout.removesuffix(b"\n") != b""

    question = (plugin, request.snapshot.tree.id, request.folder, tuple(_environment(request, plugin).items()))
    return request.files.once(("plugin discovery", question), ask)


def _whole_repository(request: Request) -> Closure:
    closure = request.closure()
    closure.add("")
    return closure


def _complete(root: Path, request: Request, plugin: Plugin) -> None:
    """Argo CD sends its whole checkout, with `.git`, and the sidecar drops the files' modes."""
    for path in () if plugin.preserve_file_mode else root.rglob("*"):
        if not path.is_symlink() and path.is_file():
            path.chmod(0o644)
    repository, commit, url = request.snapshot.repository, request.snapshot.revision, request.source.repo_url

    def write() -> Path:
        assert repository
        folder = Path(tempfile.mkdtemp(prefix="copy-", dir=request.files.workspace.scratch))
        write_git_folder(folder, repository, commit, without_password(url))
        return folder

    if repository and commit != NO_COMMIT and not os.path.lexists(root / ".git"):
        shutil.copytree(request.files.once(("git folder", repository, commit, url), write), root / ".git")


def _environment(request: Request, plugin: Plugin) -> dict[str, str]:
    """As the plugin server passes it on."""
    env = _variables(request, plugin)
    return {name: value for name, value in env.items() if value or request.context.rules.passes_empty_variables}


def _variables(request: Request, plugin: Plugin) -> dict[str, str]:
    """`getPluginEnvs`."""
    repository, given = _whole_repository(request), repr((plugin, request.source.plugin))
    asks = "KUBE_" in given or bool(repository.mentions() & mentions.KUBE_VARIABLES)
    named_apis = partial(apis_named_in, [repository], given, request.folder)
    version, apis = request.capabilities("plugin", ANYTHING, named_apis, is_known_to_ask=asks)
    base = request.env | {"KUBE_VERSION": version, "KUBE_API_VERSIONS": ",".join(apis)}
    if (block := request.source.plugin) is None:
        return base
    env = base | {f"ARGOCD_ENV_{entry.name}": substitute(entry.value, base) for entry in block.env}
    as_json = [msgspec.to_builtins(parameter, order="deterministic") for parameter in block.parameters]
    env["ARGOCD_APP_PARAMETERS"] = marshal(msgspec.json.decode(msgspec.json.encode(as_json)) or None)
    for parameter in block.parameters:
        env |= _parameter_variables(parameter)
    return env


def _parameter_variables(parameter: PluginParameter) -> dict[str, str]:
    def escaped(name: str) -> str:
        return "".join(letter.upper() if letter.isascii() and letter.isalnum() else "_" for letter in name)

    name = f"PARAM_{escaped(parameter.name)}"
    variables = {} if parameter.string is None else {name: parameter.string}
    variables |= {f"{name}_{escaped(key)}": value for key, value in (parameter.map or {}).items()}
    return variables | {f"{name}_{index}": value for index, value in enumerate(parameter.array or ())}


def _tools(request: Request, plugin: Plugin) -> dict[str, str]:
    """The versions of those of Argo CD's tools that the plugin's commands mention."""
    words = " ".join(plugin.init.argv + plugin.generate.argv + plugin.discover.find.argv)
    return {name: request.context.tool(name).version for name in ("helm", "kustomize") if name in words}


def _run(request: Request, plugin: Plugin, argv: Sequence[str], root: Path) -> process.Result:
    services = request.context.services
    if services.options.verbose:
        services.report(Problem(f"running: cd {shlex.quote(str(root / request.folder))} && {shlex.join(argv)}"))
    base = tool_environment(services, runs_plugins=True)
    # A home for each copy, so that what `init` leaves there reaches `generate` and no other app.
    home = root.with_name(f"{root.name}-home")
    (home / "bin").mkdir(parents=True, exist_ok=True)
    for name in _tools(request, plugin):
        with contextlib.suppress(FileExistsError):
            (home / "bin" / name).symlink_to(request.context.tool(name).path)
    own = {"HOME": str(home), "TMPDIR": str(home), "PATH": f"{home / 'bin'}{os.pathsep}{base['PATH']}"}
    env = (
        {name: value for name, value in base.items() if not name.startswith("GO")} | own | _environment(request, plugin)
    )
    return process.run(argv, cwd=root / request.folder, env=env, limits=services.limits)


def _require_success(plugin: Plugin, step: str, result: process.Result) -> bytes:
    if result.code:
        hint = "-v shows the command; it gets no variables of yours but those of --plugin-env, nor its sidecar's files"
        raise ToolError(f"the {step} command of the plugin {plugin.name!r} failed: {result.complaint}", hint=hint)
    return result.stdout
