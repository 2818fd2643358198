"""The files that a kustomization names."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from undry.golang.yaml.reader import YamlError, YamlLimits, load
from undry.render.sandbox.files import Files
from undry.sources.tree import Entry, Tree, read_all

KUSTOMIZATION_FILES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
# Their keys are the user's own.
_FREE_FORM = {"commonlabels", "commonannotations", "labels", "annotations", "valuesinline"}
_REMOTE = re.compile(r"(?i)[a-z][a-z0-9+.-]*://|git::|[\w.-]+@[\w.-]+[:/]|github\.com[:/]")


class Kustomization:
    """A kustomization, or the configuration of a built-in plugin, which names files in much the same way."""

    def __init__(self, value: Any) -> None:
        self._written, self.fields = value, lowered(value)

    @cached_property
    def repeated_key(self) -> str:
        """A key that is there in two spellings. Kustomize merges their values in ways that we cannot follow."""
        values = (value if isinstance(value, list) else [value] for value in self.fields.values())
        holders = (items for key, items in zip(self.fields, values, strict=True) if key not in _FREE_FORM)
        for mapping in (self._written, *(item for items in holders for item in items)):
            if isinstance(mapping, dict) and len(mapping) != len(lowered(mapping)):
                return Counter(map(str.casefold, mapping)).most_common(1)[0][0]
        return ""

    def strings(self, *keys: str) -> list[str]:
        return [text for key in keys if key in self.fields for text in _strings(self.fields[key])]

    def maps(self, *keys: str) -> list[dict[str, Any]]:
        values = [self.fields[key] for key in keys if key in self.fields]
        return [lowered(item) for value in values for item in (value if isinstance(value, list) else [value]) if item]

    @cached_property
    def resources(self) -> list[str]:
        return self.strings("resources", "bases", "components")

    @cached_property
    def plugins(self) -> list[str]:
        """Paths of plugin configurations, or the configurations themselves."""
        return self.strings("generators", "transformers", "validators")

    @cached_property
    def patches(self) -> list[str]:
        named = [text for patch in self.maps("patches", "patchesjson6902") for text in _strings(patch.get("path"))]
        return named + [text for text in self.strings("patchesstrategicmerge") if not is_inline(text)]

    @cached_property
    def files(self) -> list[str]:
        """Every other file that is read."""
        return list(self._named_files())

    def _named_files(self) -> Iterator[str]:
        yield from self.patches
        # Kustomize takes text for a path if it is no valid patch.
        yield from filter(is_inline, self.strings("patchesstrategicmerge"))
        yield from self.strings("crds", "configurations", "path", "paths", "targetfilepath")
        for item in self.maps("replacements", "openapi"):
            yield from _strings(item.get("path"))
        for generator in (self.fields, *self.maps("configmapgenerator", "secretgenerator")):
            yield from (text.rpartition("=")[2] for text in _strings(generator.get("files")))
            yield from _strings(generator.get("envs"))
            yield from _strings(generator.get("env"))


def lowered(value: Any) -> dict[str, Any]:
    """Kustomize reads keys in any case, by Unicode's rules."""
    return {key.casefold(): item for key, item in value.items()} if isinstance(value, dict) else {}


def is_inline(text: str) -> bool:
    return "\n" in text or text.lstrip().startswith("{")


def is_remote(text: str) -> bool:
    return bool(_REMOTE.match(text))


def kustomization_names(tree: Tree, folder: str) -> list[str]:
    children = tree.children(folder)
    return [name for name in KUSTOMIZATION_FILES if name in children]


class Kustomizations:
    """Parsed once for each content."""

    def __init__(self, limits: YamlLimits) -> None:
        self._limits = limits
        self._parsed: dict[str, Kustomization | YamlError] = {}

    def read(self, entry: Entry) -> Kustomization | YamlError:
        if entry.id not in self._parsed:
            self.read_ahead([entry])
        return self._parsed[entry.id]

    def read_ahead(self, entries: Iterable[Entry]) -> None:
        for entry, text in read_all(entry for entry in entries if entry.id not in self._parsed):
            try:
                self._parsed[entry.id] = Kustomization(load(text, self._limits))
            except YamlError as error:
                self._parsed[entry.id] = error


def _strings(value: Any) -> list[str]:
    # Kustomize turns a number into a string where it expects one.
    items = value if isinstance(value, list) else [value]
    return [str(item) for item in items if isinstance(item, str | int) and item != ""]


def kustomizations(files: Files) -> Kustomizations:
    return files.once("kustomizations", lambda: Kustomizations(files.workspace.yaml_limits))
