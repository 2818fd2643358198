"""A chart and its subcharts in memory, as Helm's loader divides them, for making an altered copy."""

import io
import os
import posixpath
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from undry.model.limits import LimitError, Limits
from undry.sources.web.archives import DAMAGED, members

_MAX_DEPTH = 8


class UnusualChartError(Exception):
    """Helm may read the chart otherwise than we do, so only the chart itself can be rendered."""


@dataclass(slots=True)
class ChartFiles:
    # By path in the chart, without those of subcharts.
    files: dict[str, bytes] = field(default_factory=dict)
    # By the name of the folder or archive in charts/.
    subcharts: dict[str, "ChartFiles"] = field(default_factory=dict)

    @property
    def templates(self) -> list[str]:
        return [path for path in self.files if path.startswith("templates/")]

    def with_subcharts(self) -> Iterator["ChartFiles"]:
        yield self
        for subchart in self.subcharts.values():
            yield from subchart.with_subcharts()

    def write(self, folder: Path) -> None:
        files = self._flat()
        for parent in sorted({path.rpartition("/")[0] for path in files}):
            (folder / parent).mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            (folder / path).write_bytes(content)

    def _flat(self) -> dict[str, bytes]:
        files = dict(self.files)
        for name, subchart in self.subcharts.items():
            if name.endswith(".tgz"):
                # Unpacked, its files would come under the parent's .helmignore.
                files[f"charts/{name}"] = _packed(subchart._flat())
            else:
                files |= {f"charts/{name}/{path}": content for path, content in subchart._flat().items()}
        return files


def read_chart(folder: Path, limits: Limits) -> ChartFiles:
    """Follows symlinks, as Helm does."""
    files: dict[str, bytes] = {}
    size = 0
    try:
        for count, (parent, _, names) in enumerate(os.walk(folder, onerror=_refuse, followlinks=True)):
            for path in (Path(parent, name) for name in names):
                files[str(path.relative_to(folder))] = content = path.read_bytes()
                size += len(content)
            if count + len(files) > limits.source_files or size > limits.source_bytes:
                raise UnusualChartError
        return _divided(files, limits, 0)
    except (LimitError, *DAMAGED):
        raise UnusualChartError from None


def _refuse(error: OSError) -> None:
    raise error


def _divided(files: dict[str, bytes], limits: Limits, depth: int) -> ChartFiles:
    if depth > _MAX_DEPTH:
        raise UnusualChartError
    chart, inner = ChartFiles(), dict[str, dict[str, bytes]]()
    for path, content in files.items():
        name, slash, rest = path.removeprefix("charts/").partition("/")
        is_packed = name.endswith(".tgz")
        if not path.startswith("charts/") or name.startswith(("_", ".")) or not (slash or is_packed):
            chart.files[path] = content
        elif is_packed and slash:
            raise UnusualChartError
        else:
            inner.setdefault(name, {}).update(_unpacked(content, limits) if is_packed else {rest: content})
    chart.subcharts = {name: _divided(found, limits, depth + 1) for name, found in inner.items()}
    return chart


def _unpacked(archive: bytes, limits: Limits) -> dict[str, bytes]:
    files = {}
    if not archive.startswith(b"\x1f\x8b"):
        raise UnusualChartError
    for member, content in members(archive, "a subchart", limits):
        if member.isdir():
            continue
        top, _, path = member.name.partition("/")
        is_clean = path == posixpath.normpath(path) and not path.startswith(("/", "..")) and "\\" not in member.name
        if not (member.isfile() and is_clean) or path in files or top == "Chart.yaml":
            raise UnusualChartError
        files[path] = content
    return files


def _packed(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=0, format=tarfile.GNU_FORMAT) as tar:
        for path, content in files.items():
            member = tarfile.TarInfo(f"chart/{path}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()
