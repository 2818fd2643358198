"""Argo CD's settings as a kustomization states them, for when what it builds on cannot be fetched."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from undry.golang.yaml.reader import YamlError, load_all
from undry.model.objects import Object, dig, text_at
from undry.model.settings.argocd_chart import CHART_NAME
from undry.model.settings.repo_server import PARAMETERS_MAP

# Their keys differ, so a piece of either can stand for argocd-cm.
_NAMES = ("argocd-cm", PARAMETERS_MAP)


def settings_in_kustomization(kustomization: Object, read: Callable[[str], bytes | None]) -> Iterator[Object]:
    """Chart values, and parts of argocd-cm. Keys are in lower case, and `read` takes a path from the folder."""
    for chart in _maps(kustomization.get("helmcharts")):
        if chart.get("name") == CHART_NAME and isinstance(chart.get("valuesInline"), dict):
            yield chart["valuesInline"]
    for generator in _maps(kustomization.get("configmapgenerator")):
        if generator.get("name") in _NAMES:
            yield _argocd_cm(dict(_generated(generator, read)))
    merges = [{"patch" if "\n" in it else "path": it} for it in _texts(kustomization.get("patchesstrategicmerge"))]
    for patch in merges + _maps(kustomization.get("patches")) + _maps(kustomization.get("patchesjson6902")):
        targeted = text_at(patch, "target", "name") in _NAMES
        text = text_at(patch, "patch").encode() or (text_at(patch, "path") and read(patch["path"])) or b""
        if targeted or any(name.encode() in text for name in _NAMES):
            with contextlib.suppress(YamlError):
                yield from filter(None, (_patched(document, targeted) for document in load_all(text)))


def _generated(generator: Object, read: Callable[[str], bytes | None]) -> Iterator[tuple[str, str]]:
    def text(path: str) -> str:
        return (read(path) or b"").decode(errors="replace")

    for literal in _texts(generator.get("literals")):
        key, _, value = literal.partition("=")
        yield key, value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"" else value
    for line in (line for path in _texts(generator.get("envs")) for line in text(path).splitlines()):
        key, _, value = line.lstrip().partition("=")
        yield key, value
    for key, _, path in (entry.rpartition("=") for entry in _texts(generator.get("files"))):
        yield key or path.rpartition("/")[2], text(path)


def _patched(patch: Any, targeted: bool) -> Object | None:
    if isinstance(patch, dict):
        named = targeted or text_at(patch, "metadata", "name") in _NAMES
        return _argocd_cm(patch["data"]) if named and isinstance(patch.get("data"), dict) else None
    data: Object = {}
    for step in _maps(patch) if targeted else ():
        path, value = text_at(step, "path"), dig(step, "value")
        if step.get("op") in ("add", "replace") and path == "/data" and isinstance(value, dict):
            data |= value
        elif step.get("op") in ("add", "replace") and path.startswith("/data/"):
            data[path.removeprefix("/data/").replace("~1", "/").replace("~0", "~")] = value
    return _argocd_cm(data) if data else None


def _argocd_cm(data: Object) -> Object:
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "argocd-cm"}, "data": data}


def _maps(value: Any) -> list[Object]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _texts(value: Any) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
