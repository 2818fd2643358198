"""The Jsonnet files of a directory source (`makeJsonnetVM`)."""

import json
import posixpath
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from undry.model.objects import Object
from undry.model.problems import InputError
from undry.model.resources.source import Jsonnet, JsonnetVar
from undry.render.directory.json_manifest import decode_json
from undry.render.manifests import why_no_object
from undry.render.plan import Request
from undry.render.sandbox.closure import Closure
from undry.render.sandbox.run import sandbox, tool_environment
from undry.render.scripts import Script
from undry.sources import process
from undry.sources.tree import OutsideError, clean

# An import takes only a literal, so all of them can be found without evaluating anything.
_IMPORT = re.compile(
    r"""\bimport(?:str|bin)?(?:\s|/\*.*?\*/|(?://|\#)[^\n]*\n)*+"""
    r"""(?:@"((?:[^"]|"")*)"|@'((?:[^']|'')*)'|"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)')""",
    re.DOTALL,
)


class JsonnetFiles:
    """Adds all that they import to the closure."""

    def __init__(self, request: Request, options: Jsonnet, paths: list[str], closure: Closure) -> None:
        self._request, self._closure, self.paths = request, closure, paths
        self._search = [request.folder, *(clean(library) for library in options.libs)] if paths else []
        self._variables: dict[str, dict[str, dict[str, str]]] = {}
        ext_vars, tlas = options.ext_vars, options.tlas
        for path in paths:
            # Argo CD substitutes in place, and so once more for each further file.
            ext_vars, tlas = self._substituted(ext_vars), self._substituted(tlas)
            self._variables[path] = _arguments("ext", ext_vars) | _arguments("tla", tlas)
            self._add_imports(path, [variable.value for variable in ext_vars + tlas if variable.code])
        self.invocation = [self._search, list(self._variables.values())]
        self.tools = {"jsonnet": _engine_version()} if paths else {}

    def evaluate(self) -> dict[str, list[Object]]:
        if not self.paths:
            return {}
        services = self._request.context.services
        job = json.dumps({"search": self._search, "files": self._variables}).encode()
        worker = [sys.executable, "-P", str(Path(__file__).with_name("jsonnet_worker.py"))]
        with sandbox(self._closure) as root:
            env = {**tool_environment(services), "PYTHONPATH": ":".join(filter(posixpath.isabs, sys.path))}
            result = process.run(worker, cwd=root, env=env, stdin=job, limits=services.limits)
        if result.code:
            raise InputError(result.complaint, hint="correct the Jsonnet, or its libs and variables")
        return {path: self._objects(path, text) for path, text in json.loads(result.stdout).items()}

    def command(self, path: str, script: Script) -> list[str]:
        def at(inside: str) -> str:
            return script.path(self._request.source, self._request.snapshot, inside)

        args = ["jsonnet", *(word for folder in self._search for word in ("-J", at(folder)))]
        for kind, variables in self._variables[path].items():
            flag = "--" + kind.replace("_vars", "-str").replace("_codes", "-code")
            args += [word for name, value in variables.items() for word in (flag, f"{name}={value}")]
        return [*args, at(path)]

    def _substituted(self, variables: tuple[JsonnetVar, ...]) -> tuple[JsonnetVar, ...]:
        return tuple(JsonnetVar(it.name, self._request.substitute(it.value), it.code) for it in variables)

    def _add_imports(self, path: str, code: list[str]) -> None:
        pending = [path, *(found for text in code for found in self._imported(text, ""))]
        seen: set[str] = set()
        while pending:
            if (current := pending.pop()) not in seen and len(seen) < 100_000:
                seen.add(current)
                entry = self._closure.add(current)[1]
                text = entry.read().decode(errors="replace") if entry and entry.is_file else ""
                pending += self._imported(text, posixpath.dirname(current))

    def _imported(self, text: str, folder: str) -> Iterator[str]:
        for found in _IMPORT.finditer(text):
            name = _literal(found)
            for start in () if name.startswith("/") else (folder, *reversed(self._search)):
                try:
                    entry = self._closure.tree.resolve(path := clean(name, start))[1]
                except OutsideError:
                    continue
                if entry and entry.is_file:
                    yield path
                    break

    def _objects(self, path: str, text: str) -> list[Object]:
        value = decode_json(text, self._request.context.services)[0]
        objects: list[Any] = [item for item in (value if isinstance(value, list) else [value]) if item is not None]
        for complaint in filter(None, map(why_no_object, objects)):
            message = f"failed to unmarshal generated json {path!r}: {complaint}"
            raise InputError(message, at=self._request.origin(path), hint="return one object, or a flat array of them")
        return objects


def _arguments(prefix: str, variables: tuple[JsonnetVar, ...]) -> dict[str, dict[str, str]]:
    last = {variable.name: variable for variable in variables}.values()
    return {
        f"{prefix}_vars": {variable.name: variable.value for variable in last if not variable.code},
        f"{prefix}_codes": {variable.name: variable.value for variable in last if variable.code},
    }


def _literal(found: re.Match[str]) -> str:
    if found[1] is not None or found[2] is not None:
        return found[1].replace('""', '"') if found[1] is not None else found[2].replace("''", "'")
    escaped = found[3] if found[3] is not None else found[4]
    return re.sub(r"\\(?:u([0-9a-fA-F]{4})|(.))", lambda it: chr(int(it[1], 16)) if it[1] else it[2], escaped)


@cache
def _engine_version() -> str:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version("gojsonnet")
    except PackageNotFoundError:
        raise InputError("Jsonnet needs the package gojsonnet", hint="install it; building it takes Go") from None
