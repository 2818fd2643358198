"""Finding the helm and kustomize that the user's Argo CD would run."""

import contextlib
import hashlib
import os
import re
import shutil
import sys
import threading
from pathlib import Path
from typing import NamedTuple

from undry.model.argocd_versions import DEFAULT_ARGOCD, ArgocdVersion, rules_of
from undry.model.problems import InputError, MissingInputError, Problem, UndryError
from undry.sources import process
from undry.sources.files import locked, write_atomically
from undry.sources.memo import Memo
from undry.sources.workspace import Workspace

_PACKAGES = {"helm": "kubernetes-helm", "kustomize": "kustomize"}
_VERSION_ARGUMENTS = {"helm": ("version", "--short"), "kustomize": ("version",)}
_VERSION = re.compile(r"\d+\.\d+(\.\d+)?")


class Tool(NamedTuple):
    path: Path
    version: str

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(int(part) for part in self.version.split("."))


class Tools:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._found: Memo[Tool] = Memo()
        self._inspected: Memo[Tool] = Memo()
        self._scout: threading.Thread | None = None

    def look_ahead(self) -> None:
        """Ask the tools at hand for their versions while the caller does something else."""

        def look() -> None:
            for name in _PACKAGES:
                # Whoever needs the tool meets the error again.
                with contextlib.suppress(UndryError, KeyboardInterrupt):
                    self.at_hand(name, DEFAULT_ARGOCD)

        if not self._scout:
            self._scout = threading.Thread(target=look, daemon=True)
            self._scout.start()
            self._workspace.cleanup.callback(self._scout.join)

    def find(self, name: str, argocd: ArgocdVersion, version: str = "", *, or_default: bool = False) -> Tool:
        """The caller's path, else a fitting one on PATH, else one in the cache, installed if need be.

        A `version` must be met as far as it is given. Without one, Argo CD's minor version is enough.
        With `or_default`, the default Argo CD's tool will do where nothing can be installed, with a warning.
        """
        question = (name, argocd, version.removeprefix("v"), or_default and not version)
        return self._found.get(question, lambda: self._find(*question))

    def at_hand(self, name: str, argocd: ArgocdVersion, version: str = "") -> Tool | None:
        """What `find` would give without installing anything."""
        if given := getattr(self._workspace.options, name):
            return self._inspect(name, Path(shutil.which(given) or given).absolute())
        wanted = version or rules_of(argocd).tools[name]
        enough = f"{version or _minor(wanted)}."
        # A relative entry of PATH could name a program in the repository.
        for folder in filter(os.path.isabs, os.get_exec_path()):
            if path := shutil.which(name, path=folder):
                with contextlib.suppress(InputError, MissingInputError):
                    if f"{(tool := self._inspect(name, Path(path))).version}.".startswith(enough):
                        return tool
        prefix = self._prefix(name, wanted)
        return self._inspect(name, prefix / "bin" / name) if (prefix / "ready").exists() else None

    def _find(self, name: str, argocd: ArgocdVersion, version: str, or_default: bool) -> Tool:
        if version and not re.fullmatch(r"\d{1,3}\.\d{1,3}(\.\d{1,3})?", version):
            raise InputError(f"{version!r} is not a {name} version", hint="write it like 3.19.4")
        wanted = version or rules_of(argocd).tools[name]
        tool = self.at_hand(name, argocd, version)
        if not tool and or_default and self._workspace.options.offline:
            tool = self.at_hand(name, DEFAULT_ARGOCD)
        tool = tool or self._install(name, wanted)
        if _minor(tool.version) != _minor(wanted) or (version and not f"{tool.version}.".startswith(f"{version}.")):
            asker = "the configuration asks for" if version else f"Argo CD {argocd.series} has"
            message = f"using {name} {tool.version}, though {asker} {wanted}"
            self._workspace.report(Problem(message, hint=f"output may differ; --{name} PATH names another"))
        return tool

    def _prefix(self, name: str, wanted: str) -> Path:
        return self._workspace.cache_dir / "tools" / f"{name}-{wanted}"

    def _install(self, name: str, wanted: str) -> Tool:
        alternatives = f"put {name} {_minor(wanted)}.x on PATH, or pass --{name} PATH"
        if self._workspace.options.offline:
            message = f"{name} {wanted} is missing, and --offline installs nothing"
            raise MissingInputError(message, hint=f"run once without --offline, {alternatives}")
        prefix = self._prefix(name, wanted)
        with locked(prefix.with_name(f"{prefix.name}.lock")):
            if not (prefix / "ready").exists():
                self._workspace.report(Problem(f"installing {name} {wanted} from conda-forge"))
                shutil.rmtree(prefix, ignore_errors=True)
                installer = Path(__file__).with_name("install_tool.py")
                downloads = self._workspace.scratch / f"download-{prefix.name}"
                result = process.run([sys.executable, "-P", installer, _PACKAGES[name], wanted, prefix, downloads])
                if result.code:
                    raise MissingInputError(f"cannot install {name} {wanted}: {result.complaint}", hint=alternatives)
                (prefix / "ready").touch()
        tool = self._inspect(name, prefix / "bin" / name)
        if not f"{tool.version}.".startswith(f"{wanted}."):
            self._workspace.report(Problem(f"{name} {wanted} is not available; installed the nearest, {tool.version}"))
        return tool

    def _inspect(self, name: str, path: Path) -> Tool:
        return self._inspected.get((name, path), lambda: self._ask_version(name, path))

    def _ask_version(self, name: str, path: Path) -> Tool:
        """Starting helm takes as long as a render, so its version is remembered by file."""
        try:
            status = path.stat()
            # A version manager's shim is a script that stays the same when its program changes.
            with path.open("rb") as program:
                is_shim = program.read(2) == b"#!" or name not in path.resolve().name
        except OSError as error:
            raise MissingInputError(f"cannot run {path}: {error.strerror}", hint=f"correct --{name}") from None
        stamp = hashlib.sha256(os.fsencode(f"{path} {status.st_size} {status.st_mtime_ns}")).hexdigest()
        note = self._workspace.cache_dir / "tools/versions" / stamp
        with contextlib.suppress(OSError, ValueError):
            if _VERSION.fullmatch(known := note.read_text()):
                return Tool(path, known)
        result = process.run([path, *_VERSION_ARGUMENTS[name]], cwd=self._workspace.scratch)
        if result.code or not (found := _VERSION.search(result.stdout.decode(errors="replace"))):
            raise InputError(f"{path} does not tell its {name} version", hint=f"pass a real {name} with --{name}")
        version = found[0] if found[1] else _packaged_version(name, path, found[0])
        if not is_shim:
            with contextlib.suppress(OSError):
                write_atomically(note, version.encode())
        return Tool(path, version)


def _packaged_version(name: str, path: Path, minor: str) -> str:
    """Some of conda-forge's builds call themselves `v3.15+unreleased`. Their package knows the rest."""
    records = (path.resolve().parent.parent / "conda-meta").glob(f"{_PACKAGES[name]}-{minor}.*.json")
    return next((record.name.split("-")[-2] for record in records), minor)


def _minor(version: str) -> str:
    return ".".join(version.split(".")[:2])
