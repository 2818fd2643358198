"""The copy of a chart that batches are rendered from."""

import hashlib
import json
import re
import tempfile
from base64 import b64encode
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from undry.golang.yaml.reader import YamlError, load
from undry.render.helm.batch.validation import for_many
from undry.render.helm.chart_files import ChartFiles, UnusualChartError, read_chart
from undry.render.helm.probes import guard
from undry.render.kustomize.kustomization import lowered
from undry.sources.workspace import Workspace

# Helm runs the deepest template first, and so this one before any can change the values.
DRIVER = "templates/" + "u/" * 24 + "undry-driver"
_FACTS, _HELPERS = "templates/_undry-facts.tpl", "templates/_undry-driver.tpl"
_SCHEMA, _VALUES = "values.schema.json", "values.yaml"

Steps = tuple[str, ...]


class BatchChart(NamedTuple):
    folder: Path
    # The places in the values that can switch a subchart on or off.
    switches: list[Steps]
    # By the name that the driver gives each: a schema for the values of many releases. None if it cannot be made.
    schemas: dict[str, bytes | None]


def write_batch_chart(source: Path, workspace: Workspace) -> BatchChart | None:
    """It is guarded, so every release that it renders is repeatable. None if the chart cannot be batched."""
    try:
        return _write(read_chart(source, workspace.limits), Path(tempfile.mkdtemp(dir=workspace.scratch)))
    except UnusualChartError:
        return None


def _write(chart: ChartFiles, target: Path) -> BatchChart:
    is_ignored = _ignoring(chart)
    if any(map(is_ignored, (_FACTS, _HELPERS, DRIVER))):
        raise UnusualChartError
    _drop_ignored(chart, "", is_ignored)
    guard(chart)
    schemas = {}
    for part in chart.with_subcharts():
        name = ""
        if (schema := part.files.get(_SCHEMA)) is not None:
            name = f"s{hashlib.sha256(schema).hexdigest()[:16]}"
            schemas[name] = for_many(schema)
        runs = [path for path in part.templates if _is_run(path, is_root=part is chart)]
        if not all(path.isprintable() and path == path.strip() and path.count("/") < 12 for path in runs):
            raise UnusualChartError
        facts = {"values": b64encode(part.files.get(_VALUES, b"")).decode(), "templates": runs, "schema": name}
        # A template's name tells under which alias Helm took the chart.
        part.files[_FACTS] = b64encode(json.dumps(facts).encode())
    chart.files[_HELPERS] = Path(__file__).with_name("driver.tpl").read_bytes()
    chart.write(target)
    return BatchChart(target, sorted(set(_switches(chart, ()))), schemas)


def _is_run(path: str, *, is_root: bool) -> bool:
    return not path.rpartition("/")[2].startswith("_") and not (is_root and path.startswith("templates/."))


def _ignoring(chart: ChartFiles) -> Callable[[str], bool]:
    """Tells by its path whether .helmignore hides a file (pkg/ignore/rules.go). It follows only the simple rules."""
    rules = []
    for line in map(bytes.strip, chart.files.get(".helmignore", b"").removeprefix(BOM_UTF8).split(b"\n")):
        if line and not line.startswith(b"#"):
            if not (found := re.fullmatch(rb"(/?)((?:[-\w.~*?#@+ ]+/)*[-\w.~*?#@+ ]+)(/?)", line)):
                raise UnusualChartError
            glob = re.escape(found[2].decode()).replace(r"\*", "[^/]*").replace(r"\?", "[^/]")
            start = "" if found[1] or "/" in found[2].decode() else "(?:.*/)?"
            rules.append(start + glob + ("/.*" if found[3] else "(?:/.*)?"))
    pattern = re.compile("|".join(rules), re.DOTALL)
    return lambda path: bool(pattern.fullmatch(path))


def _drop_ignored(chart: ChartFiles, prefix: str, is_ignored: Callable[[str], bool]) -> None:
    """The driver takes values, schemas and templates as we list them."""
    chart.files = {path: it for path, it in chart.files.items() if not is_ignored(prefix + path)}
    for name, subchart in chart.subcharts.items():
        if is_ignored(f"{prefix}charts/{name}/"):
            raise UnusualChartError
        if not name.endswith(".tgz"):
            _drop_ignored(subchart, f"{prefix}charts/{name}/", is_ignored)


def _switches(chart: ChartFiles, above: Steps) -> Iterator[Steps]:
    """All that Helm reads while it chooses subcharts (`processDependencyEnabled`), and somewhat more."""
    declared = [
        it for file in ("Chart.yaml", "requirements.yaml") for it in _list(_fields(chart, file), "dependencies")
    ]
    dependencies = [lowered(it) for it in declared]
    for dependency in dependencies:
        yield from (("tags", _text(tag)) for tag in _list(dependency, "tags"))
        for condition in filter(None, _text(dependency.get("condition") or "").strip().split(",")):
            path = (*above, *condition.split("."))
            yield path
            # A global may be set on any level above.
            for start in (index for index, step in enumerate(path) if step == "global"):
                yield from (path[:end] + path[start:] for end in range(start))
    for subchart in chart.subcharts.values():
        name = _text(_fields(subchart, "Chart.yaml").get("name"))
        aliases = (_text(it.get("alias") or name) for it in dependencies if it.get("name") == name)
        for path in {(*above, it) for it in (name, *aliases)}:
            # Helm fails if a subchart's values are no map, even a disabled one's, and it looks on several levels.
            yield from ((*path[start:], "") for start in range(len(path)))
            yield from _switches(subchart, path)


def _fields(chart: ChartFiles, file: str) -> dict[str, Any]:
    try:
        return lowered(load(chart.files.get(file, b"")))
    except YamlError:
        raise UnusualChartError from None


def _list(fields: dict[str, Any], key: str) -> list[Any]:
    return found if isinstance(found := fields.get(key), list) else []


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise UnusualChartError
    return value
