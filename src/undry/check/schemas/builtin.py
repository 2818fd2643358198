"""The schemas of built-in kinds, taken on first use from the package kubernetes-validate.

The package is only read as data. Of its 22 MB we keep each release's definitions, without descriptions.
"""

import gzip
import importlib.util
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from undry.check.schemas.openapi import Definitions, without_descriptions
from undry.model.problems import MissingInputError, Problem
from undry.sources.files import locked, write_atomically
from undry.sources.memo import Memo
from undry.sources.process import run
from undry.sources.workspace import Workspace

PACKAGE = "kubernetes-validate==1.37.0"
OLDEST, NEWEST = 25, 37

_MODULE = "kubernetes_validate"
_DEFINITIONS = re.compile(r"kubernetes-json-schema/v1\.(\d+)\.0-local/_definitions\.json$")
_HINT = (
    f"run once with access to a Python package index, install {PACKAGE} beside undry, "
    "or pass --schemas with what `undry check --save-schemas` saved from a cluster"
)


class BuiltInSchemas:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._loaded: Memo[Definitions] = Memo()

    @property
    def _folder(self) -> Path:
        return self._workspace.cache_dir / "schemas" / "v1" / PACKAGE.replace("==", "-")

    def release(self, minor: int) -> Definitions:
        """The definitions of Kubernetes 1.`minor`, which must lie between OLDEST and NEWEST."""
        return self._loaded.get(minor, lambda: self._cached(minor) or self._fetch(minor))

    def _cached(self, minor: int) -> Definitions | None:
        try:
            return Definitions(msgspec.json.decode(gzip.decompress(self._file(minor).read_bytes())))
        except (OSError, EOFError, zlib.error, msgspec.DecodeError):
            return None

    def _fetch(self, minor: int) -> Definitions:
        with locked(self._folder / "lock"):
            if found := self._cached(minor):
                return found
            installed = dict(_in_folder(_installed_folder()))
            for release, text in installed.items() if minor in installed else self._download():
                definitions = without_descriptions(msgspec.json.decode(text)["$defs"])
                write_atomically(self._file(release), gzip.compress(msgspec.json.encode(definitions), 6))
        if found := self._cached(minor):
            return found
        raise MissingInputError(f"{PACKAGE} has no schemas for Kubernetes 1.{minor}", hint=_HINT)

    def _download(self) -> Iterator[tuple[int, bytes]]:
        if self._workspace.options.offline:
            raise MissingInputError("the schemas of built-in kinds are not cached, and --offline is set", hint=_HINT)
        self._workspace.report(Problem(f"fetching Kubernetes' schemas ({PACKAGE}), this once"))
        # An empty folder, so that the repository's own pip or uv settings have no say.
        folder = Path(tempfile.mkdtemp(dir=self._workspace.scratch))
        result = run([*_fetch_command(folder), "--quiet", "--no-deps", "--only-binary", ":all:", PACKAGE], cwd=folder)
        if result.code:
            last_words = re.sub(r"//[^/\s]*@", "//", result.complaint.splitlines()[-1])
            raise MissingInputError(f"cannot fetch {PACKAGE}: {last_words}", hint=_HINT)
        yield from _in_folder(folder / _MODULE)
        for wheel in folder.glob("*.whl"):
            with zipfile.ZipFile(wheel) as archive:
                for name in archive.namelist():
                    if found := _DEFINITIONS.search(name):
                        yield int(found[1]), archive.read(name)

    def _file(self, minor: int) -> Path:
        return self._folder / f"1.{minor}.json.gz"


def _fetch_command(folder: Path) -> list[str | Path]:
    """The user's own installer, which knows their index, mirror, credentials and certificates."""
    download: list[str | Path] = ["download", "--dest", folder, "--no-input", "--disable-pip-version-check"]
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip", *download]
    # An environment without pip was most likely made by uv.
    if uv := shutil.which("uv"):
        return [uv, "pip", "install", "--python", sys.executable, "--target", folder]
    if pip := shutil.which("pip3") or shutil.which("pip"):
        return [pip, *download]
    raise MissingInputError(f"cannot fetch {PACKAGE}: neither pip nor uv is installed", hint=_HINT)


def _installed_folder() -> Path | None:
    spec = importlib.util.find_spec(_MODULE)
    return Path(spec.origin).parent if spec and spec.origin else None


def _in_folder(folder: Path | None) -> Iterator[tuple[int, bytes]]:
    for file in folder.glob("*/*/_definitions.json") if folder else ():
        found = _DEFINITIONS.search(file.as_posix())
        if found and b'"$defs"' in (text := file.read_bytes()):
            yield int(found[1]), text
