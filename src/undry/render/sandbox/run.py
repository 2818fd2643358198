"""Running helm and kustomize on a temporary copy, with a clean environment."""

import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from undry.model.problems import InputError, MissingInputError, Problem
from undry.model.secrets import MASK
from undry.model.secrets.names import may_be_credential
from undry.render.sandbox.closure import Closure
from undry.sources import process
from undry.sources.tools.finder import Tool
from undry.sources.web.proxies import proxy_passwords
from undry.sources.workspace import Workspace

_NETWORK_SETTINGS = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR")


class ToolError(InputError):
    """A tool's failure in its own words, which may quote its inputs."""


@contextmanager
def sandbox(closure: Closure) -> Iterator[Path]:
    """A folder that stands for the tree's root and holds the closure alone."""
    root = Path(tempfile.mkdtemp(prefix="copy-", dir=closure.workspace.scratch))
    try:
        closure.export(root)
        yield root
    finally:
        shutil.rmtree(root, ignore_errors=True)


def tool_environment(workspace: Workspace, *, runs_plugins: bool = False) -> dict[str, str]:
    """No credentials, kubeconfig or plugins of the caller's."""
    home = workspace.scratch / "home"
    home.mkdir(exist_ok=True)
    passed = plugin_variables(workspace) if runs_plugins else {}
    return (
        _network_environment(workspace, runs_plugins)
        | passed
        | {
            "PATH": os.pathsep.join(filter(os.path.isabs, os.get_exec_path())),
            "HOME": str(home),
            "TMPDIR": str(home),
            "TZ": "UTC",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_TERMINAL_PROMPT": "0",
            # Each process is short and has one core, so collecting garbage early and in parallel is wasted work.
            "GOGC": "off",
            "GOMAXPROCS": "1",
            "GOMEMLIMIT": f"{min(workspace.limits.render_memory_bytes // 4, 400 << 20)}B",
        }
    )


def plugin_variables(workspace: Workspace) -> dict[str, str]:
    """Those that the caller names with `--plugin-env`. Their values are secret."""
    for name in workspace.options.plugin_env:
        if name not in os.environ:
            # The name is not quoted in full, because the likely mistake is to give NAME=VALUE.
            message = f"the variable {name.partition('=')[0]} that --plugin-env names is not set"
            raise MissingInputError(message, hint="export it, and give --plugin-env its name alone")
    passed = {name: os.environ[name] for name in workspace.options.plugin_env}
    workspace.secrets.add(list(passed.values()))
    return passed


def _network_environment(workspace: Workspace, runs_plugins: bool) -> dict[str, str]:
    """We fetch all that helm and kustomize need, so they get no proxy, whose password a release name could print."""
    if runs_plugins and not (workspace.options.offline or workspace.options.allow_repos):
        workspace.secrets.add(proxy_passwords())
        return {name: value for name, value in os.environ.items() if name.upper() in _NETWORK_SETTINGS}
    # For a URL that we overlook. No such port exists, so a request fails before any connection is tried.
    proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), "http://127.0.0.1:65536")
    return proxies | {"GIT_ALLOW_PROTOCOL": "none"}


def run_tool(
    workspace: Workspace,
    tool: Tool,
    args: Sequence[str],
    cwd: Path,
    *,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    hint: str = "",
    runs_plugins: bool = False,
) -> bytes:
    """The tool's output, or an error in its own words."""
    if workspace.options.verbose:
        workspace.report(
            Problem(f"running: cd {shlex.quote(str(cwd))} && {shlex.join([str(tool.path), *map(_shown, args)])}")
        )
    full_env = {**tool_environment(workspace, runs_plugins=runs_plugins), **(env or {})}
    result = process.run([tool.path, *args], cwd=cwd, env=full_env, stdin=stdin, limits=workspace.limits)
    if result.code:
        words = re.sub(rf"{re.escape(str(workspace.scratch))}/copy-\w+/?", "", result.complaint)
        words = words.replace("\n\nUse --debug flag to render out invalid YAML", "")
        raise ToolError(f"{tool.path.name} {args[0]} failed: {words}", hint=hint or "-v shows the exact command")
    return result.stdout


def _shown(argument: str) -> str:
    name, equals, value = argument.partition("=")
    return f"{name}={MASK}" if equals and may_be_credential(name, value) else argument
