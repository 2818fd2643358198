"""Which keys of values have a place in a chart, judging by its text. In doubt a key has one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any

from undry.explain.inputs import Input, scalars
from undry.golang.yaml.reader import YamlError, load
from undry.model.objects import dig, text_at
from undry.model.problems import did_you_mean

Key = tuple[str, ...]

_ACTION = re.compile(r"\{\{-?(.*?)-?\}\}", re.DOTALL)
_CHAIN = re.compile(r"(?:\.[A-Za-z_]\w*)+")
_QUOTED = re.compile(r""""([\w./-]+)"|`([\w./-]+)`""")
_COMMENTED_KEY = re.compile(r"""(?m)^[ \t]*#[# \t-]*["']?([\w./-]+)["']?:""")
# These take a map whole, so that any key in it counts.
_TAKES_WHOLE = re.compile(r"\b(?:to[A-Z]\w+|must[A-Z]\w+|range|index|get|keys|pluck|omit|merge\w*|deepCopy|tpl)\b")
_PASSES_ON = re.compile(r"\b(?:include|template|with|dict|list|default|coalesce|ternary)\b|:?=")
_BARE_DOT = re.compile(r"(?<![\w)$])\.(?![\w.])")


@dataclass
class _References:
    # Every start of each chain of fields: after `.Values`, and after anything else.
    absolute: set[Key] = field(default_factory=set)
    relative: set[Key] = field(default_factory=set)
    # The chains whose value is used whole, and those whose value is handed to something that may use it whole.
    whole: set[Key] = field(default_factory=set)
    passed: set[Key] = field(default_factory=set)
    words: set[str] = field(default_factory=set)

    def read(self, text: str) -> None:
        actions = [action for action in _ACTION.findall(text) if not action.lstrip().startswith("/*")]
        for position, action in enumerate(actions):
            inside = " ".join(actions[position + 1 : position + 4]) if re.match(r"\s*(else )?with\b", action) else ""
            is_whole = _TAKES_WHOLE.search(action) or (_TAKES_WHOLE.search(inside) and _BARE_DOT.search(inside))
            self.words.update(
                word for pair in _QUOTED.findall(action) for word in ("".join(pair), *"".join(pair).split("."))
            )
            # `(.Values.a).b` is how a chart reads a key that may be missing.
            for chain in _CHAIN.findall(action.replace(").", ".")):
                names = chain.split(".")[1:]
                start = next((at + 1 for at, name in enumerate(names) if name == "Values"), 0)
                key = tuple(names[start:])
                (self.absolute if start else self.relative).update(key[: end + 1] for end in range(len(key)))
                if is_whole or _PASSES_ON.search(action):
                    (self.whole if is_whole else self.passed).add(key if start else ("", *key))


class ChartKeys:
    def __init__(self, files: Iterable[Input], folder: str, above: tuple[str, ...] = ()) -> None:
        """`files` are those of the chart and of all its dependencies."""
        self._files, self._above = {file.name: file for file in files}, (*above, folder)
        self._prefix = f"{folder}/" if folder else ""

    def has_place(self, key: Key) -> bool:
        top, rest = key[0], key[1:]
        if top in ("global", *self._subcharts) and not rest:
            return True
        if top in ("tags", "exports") or self._is_own(key):
            return True
        if top == "global":
            return any(subchart.has_place(key) for subchart in self._subcharts.values())
        return top in self._subcharts and self._subcharts[top].has_place(rest)

    def nearest(self, key: Key) -> str:
        """A hint that names the real key which was probably meant."""
        known = set(self._known())
        siblings = {".".join(it): it[-1] for it in known if it[:-1] == key[:-1]}
        hint = did_you_mean(key[-1], sorted(siblings.values()))
        close = next((path for path, name in siblings.items() if repr(name) in hint), None)
        # The same key, nested too deeply or not deeply enough.
        moved = (it for it in known if it[-1] == key[-1] and (set(it) < set(key) or set(key) < set(it)))
        elsewhere = sorted(moved, key=lambda it: (abs(len(it) - len(key)), it))
        if elsewhere and not (close and _is_typo(key[-1], siblings[close])):
            close = ".".join(elsewhere[0])
        return f"did you mean {close!r}?" if close else ""

    def _is_own(self, key: Key) -> bool:
        defaults: Any = self._defaults
        for depth, name in enumerate(key):
            is_open = not isinstance(defaults, dict) or not defaults
            if is_open and depth and key[:depth] not in (("global",), *((it,) for it in self._subcharts)):
                return True
            if is_open or name not in defaults:
                return self._is_mentioned(key, defaults if depth == len(key) - 1 and not is_open else {})
            defaults = defaults[name]
        return True

    def _is_mentioned(self, key: Key, siblings: dict[str, Any]) -> bool:
        found = self._references
        if key in found.absolute or key[-1] in found.words or _fits(self._schema, key):
            return True
        if any(key[start:] in found.relative for start in range(len(key))):
            return True
        holders = {key[:end] for end in range(1, len(key))} - {("global",)}
        holders |= {("", *holder[start:]) for holder in holders for start in range(len(holder))}
        if holders & found.whole:
            return True
        return bool(holders & found.passed) and not any(_is_typo(key[-1], sibling) for sibling in siblings)

    def _known(self) -> Iterator[Key]:
        for path, _ in scalars(self._defaults):
            names = tuple(map(str, path[: next((at for at, it in enumerate(path) if isinstance(it, int)), None)]))
            yield from (names[: end + 1] for end in range(len(names)))
        yield from self._references.absolute
        for alias, subchart in self._subcharts.items():
            yield (alias,)
            yield from (key if key[0] == "global" else (alias, *key) for key in subchart._known())

    def _read(self, path: str) -> Any:
        try:
            return load(self._files[path].text.encode(errors="surrogateescape")) if path in self._files else None
        except YamlError:
            return None

    @cached_property
    def _defaults(self) -> Any:
        """In a chart of one's own, what values.yaml sets for a dependency is a use of that, and no definition."""
        values = self._read(f"{self._prefix}values.yaml")
        return {key: it for key, it in values.items() if key not in self._subcharts} if isinstance(values, dict) else {}

    @cached_property
    def _schema(self) -> Any:
        return self._read(f"{self._prefix}values.schema.json")

    @cached_property
    def _dependencies(self) -> list[Any]:
        lists = (dig(self._read(self._prefix + name), "dependencies") for name in ("Chart.yaml", "requirements.yaml"))
        return [entry for found in lists if isinstance(found, list) for entry in found]

    @cached_property
    def _charts(self) -> dict[str, Any]:
        """The metadata of each chart among the files, by its folder."""
        return {it.rpartition("/")[0]: self._read(it) for it in self._files if it.rpartition("/")[2] == "Chart.yaml"}

    @cached_property
    def _subcharts(self) -> dict[str, "ChartKeys"]:
        others = {folder: text_at(found, "name") for folder, found in self._charts.items() if folder not in self._above}
        nested = re.compile(rf"{re.escape(self._prefix)}charts/[^/]+(?:\.tgz/[^/]+)?")
        vendored = {name: folder for folder, name in others.items() if nested.fullmatch(folder)}
        by_name = {name: folder for folder, name in others.items()} | vendored
        declared = {text_at(it, "alias") or text_at(it, "name"): text_at(it, "name") for it in self._dependencies}
        names = {name: name for name in vendored if name not in declared.values()} | declared
        files = self._files.values()
        return {alias: ChartKeys(files, by_name[name], self._above) for alias, name in names.items() if name in by_name}

    @cached_property
    def _references(self) -> _References:
        found = _References()
        libraries = [f"{folder}/" for folder, it in self._charts.items() if text_at(it, "type") == "library"]
        for name, file in self._files.items():
            is_own = name.startswith(self._prefix) and not name.startswith(f"{self._prefix}charts/", 0)
            # `tpl` can run any file, and a dependency's helpers can be called with this chart's values.
            is_helper = name.rpartition("/")[2].startswith("_") and name.startswith((*libraries,))
            if (is_own or is_helper) and "{{" in file.text and not name.endswith(".md"):
                found.read(file.text)
        if defaults := self._files.get(f"{self._prefix}values.yaml"):
            found.words.update(_COMMENTED_KEY.findall(defaults.text))
        for dependency in self._dependencies:
            for condition in text_at(dependency, "condition").split(","):
                key = tuple(condition.strip().split("."))
                found.absolute.update(key[: end + 1] for end in range(len(key)))
            found.words.update(
                word for _, it in scalars(dig(dependency, "import-values")) for word in str(it).split(".")
            )
        return found


def _fits(schema: Any, key: Key) -> bool:
    for depth, name in enumerate(key):
        if not isinstance(schema, dict):
            return False
        if name not in (dig(schema, "properties") or ()):
            is_open = any(schema.get(word) for word in ("$ref", "anyOf", "oneOf", "allOf", "patternProperties"))
            return bool(depth) and (is_open or isinstance(schema.get("additionalProperties"), dict))
        schema = dig(schema, "properties", name)
    return True


def _is_typo(word: str, other: str) -> bool:
    word, other = word.lower(), other.lower()
    return sorted(word) == sorted(other) or SequenceMatcher(None, word, other).ratio() >= 0.85
