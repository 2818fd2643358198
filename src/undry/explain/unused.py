"""Keys that the repository sets for a chart in vain.

A key is unused if the chart has no place for it, if taking it out changes nothing, and if the same holds for every
other app that gets it from the same place.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from undry.compile.spec_sources import sources_in
from undry.explain.chain import shared_values_of
from undry.explain.chart_keys import ChartKeys, Key
from undry.explain.inputs import Edit, InDocument, InFile, Input, removal_of, text_of
from undry.explain.source_files import closure_inputs, named_value_files
from undry.explain.steps import RenderStep
from undry.explain.trials import Trials
from undry.explain.yaml_nodes import Node, parse_nodes
from undry.fleet.app import App
from undry.fleet.fleet import Fleet
from undry.fleet.variation import varying_fields
from undry.golang.yaml.reader import YamlError, load
from undry.model.objects import Resource, dig, same_data
from undry.model.problems import Origin
from undry.model.resources.source import Helm
from undry.model.typed import FieldPath
from undry.render.application import SourcePlan
from undry.sources.memo import Memo
from undry.sources.tree import Entry, join

_PARAMETER_STEP = re.compile(r"(?:\\.|[^.\[\\])+(\[)?")
# With more, an app is surely given a whole map that is meant for others too.
_MOST_TRIED_ALONE = 20


@dataclass(frozen=True)
class UnusedValue:
    key: str
    at: Origin
    hint: str


@dataclass(frozen=True, eq=False)
class _Layer:
    """Values that one source gets from one place: a file of this repository, or a field of its Application."""

    source: SourcePlan
    values: Any
    file: str = ""
    field: FieldPath = ()


class UnusedValues:
    def __init__(self, fleet: Fleet) -> None:
        self._fleet, self._trials = fleet, Trials(fleet)
        self._memo: Memo[Any] = Memo()

    def of(self, app: App) -> Iterator[UnusedValue]:
        for key, layers in self._suspects(app).items():
            for layer in layers:
                others = [it for it in self._receivers.get(self._place(app, layer, key), ()) if it is not app]
                others = [other for other in others if self._gets(other, key)]
                if any(key not in self._suspects(other) for other in others) or self._serves_more(app, layer, key):
                    continue
                is_idle = all(key in self._idle(it) for it in (app, *others))
                if is_idle and (at := self._line(app, layer, key)):
                    yield UnusedValue(".".join(key), at, self._chart(layer.source).nearest(key))

    def _layers(self, app: App) -> list[_Layer]:
        def find() -> Iterator[_Layer]:
            tree = self._fleet.view.tree
            for source in (it for it in self._fleet.engine.plan(app).sources if it.type == "helm"):
                request, helm = source.request, source.request.source.helm or Helm()
                defaults = join(request.folder, "values.yaml")
                if request.snapshot.tree.id == tree.id and (entry := tree.resolve(defaults)[1]):
                    yield _Layer(source, self._parsed(entry), defaults)
                for file in named_value_files(source)[: -len(helm.file_parameters) or None]:
                    if file.entry and file.snapshot and file.snapshot.tree.id == tree.id:
                        yield _Layer(source, self._parsed(file.entry), file.path)
                block = (*request.place, "helm")
                if helm.values_object is not None:
                    yield _Layer(source, helm.values_object, field=(*block, "valuesObject"))
                elif helm.values:
                    yield _Layer(source, _loaded(helm.values), field=(*block, "values"))
                for position, parameter in enumerate(helm.parameters):
                    yield _Layer(source, _nested(parameter.name), field=(*block, "parameters", position))

        layers: list[_Layer] = self._memo.get(("layers", app), lambda: list(find()))
        return layers

    def _parsed(self, entry: Entry) -> Any:
        return self._memo.get(("file", entry.id), lambda: _loaded(entry.read()))

    def _chart(self, source: SourcePlan) -> ChartKeys:
        def read() -> ChartKeys:
            return ChartKeys(closure_inputs(source), source.request.folder)

        chart: ChartKeys = self._memo.get(("chart", id(source.plan.inputs[0])), read)
        return chart

    def _suspects(self, app: App) -> dict[Key, list[_Layer]]:
        """The outermost keys that have no place in the chart."""

        def below(chart: ChartKeys, values: Any, above: Key) -> Iterator[Key]:
            for name, value in values.items() if isinstance(values, dict) else ():
                key = (*above, name)
                yield from below(chart, value, key) if chart.has_place(key) else [key]

        def find() -> dict[Key, list[_Layer]]:
            found = defaultdict(list)
            for layer in self._layers(app):
                for key in below(self._chart(layer.source), layer.values, ()):
                    found[key].append(layer)
            # One value can refer to another, in a template that the chart runs with `tpl`.
            texts = msgspec.json.encode([layer.values for layer in self._layers(app)]).decode() if found else ""
            return {key: layers for key, layers in found.items() if f".Values.{'.'.join(key)}" not in texts}

        suspects: dict[Key, list[_Layer]] = self._memo.get(("suspects", app), find)
        return suspects

    def _idle(self, app: App) -> set[Key]:
        """The suspects without which the app renders the same."""

        def find() -> set[Key]:
            step = RenderStep(self._trials, app)
            removals = {key: [_removal(step, it, key) for it in layers] for key, layers in self._suspects(app).items()}
            edits = {key: list(filter(None, found)) for key, found in removals.items() if all(found)}
            output = self._fleet.engine.render_as_written(app, "a value may be unused")
            again = step.run() if edits and self._fleet.engine.may_vary(app) else output.objects

            def changes_nothing(keys: list[Key]) -> bool:
                after = step.run([edit for key in keys for edit in edits[key]])
                if after is None or again is None or output.problem:
                    return False
                noise = varying_fields(output.objects, again)
                return same_data(output.objects, after) or bool(
                    noise and noise == varying_fields(output.objects, after)
                )

            if not edits or changes_nothing(list(edits)):
                return set(edits)
            return {key for key in list(edits)[: _MOST_TRIED_ALONE * (len(edits) > 1)] if changes_nothing([key])}

        idle: set[Key] = self._memo.get(("idle", app), find)
        return idle

    def _gets(self, app: App, key: Key) -> bool:
        return any(_has(layer.values, key) for layer in self._layers(app))

    @cached_property
    def _receivers(self) -> dict[Hashable, list[App]]:
        """For each place that sets values, the apps that get them."""
        receivers: dict[Hashable, list[App]] = defaultdict(list)
        for app in self._all_apps:
            shared = (it for _, source in sources_in(app.written) for it in shared_values_of(app, source))
            for place in {app.origin, *(it.origin for it in shared), *(layer.file for layer in self._layers(app))}:
                receivers[place].append(app)
        return receivers

    @cached_property
    def _all_apps(self) -> list[App]:
        return [*(root.app for root in self._fleet.source_roots), *self._fleet.apps]

    def _place(self, app: App, layer: _Layer, key: Key) -> Hashable:
        shared = self._shared(app, layer, key)
        return layer.file or (shared.origin if shared else app.origin)

    def _shared(self, app: App, layer: _Layer, key: Key) -> Resource | None:
        source = dict(sources_in(app.written)).get(layer.source.request.place)
        resources = () if "parameters" in layer.field else reversed(shared_values_of(app, source))
        return next((it for it in resources if _has(dig(it.value, "spec", "values"), key)), None)

    def _serves_more(self, app: App, layer: _Layer, key: Key) -> bool:
        """Whether something other than a chart's values may be reading the key."""
        fleet = self._fleet
        if not layer.file:
            # A parent chart may hand its own values down whole.
            parent = (
                fleet.by_id[app.parent]
                if app.parent
                else fleet.source_root_of(app.id.instance, Resource(app.written, app.origin))
            )
            return bool(parent and self._gets(parent, key))
        return self._memo.get(("serves", layer.file, key), lambda: self._file_serves_more(layer.file, key)) is True

    def _file_serves_more(self, file: str, key: Key) -> bool:
        fleet, name = self._fleet, file.rpartition("/")[2]
        word = re.compile(rf"(?<![\w-]){re.escape(key[-1])}(?![\w-])")
        for application_set in fleet.sets:
            spec = msgspec.json.encode(application_set.resource.value.get("spec")).decode()
            if '"files":' in spec and (word.search(spec) or re.search(rf"\.{re.escape(key[0])}\b", spec)):
                return True
        for app in self._all_apps:
            sources = fleet.engine.plan(app).sources
            if not sources and name in msgspec.json.encode(app.written).decode():
                return True
            for source in sources:
                closure = source.plan.inputs[0]
                if source.type == "helm" and name != "values.yaml" and app.walked:
                    is_in_chart = file.startswith(f"{source.request.folder}/")
                    if is_in_chart and any(word.search(it.text) for it in closure_inputs(source) if "{{" in it.text):
                        return True
                elif source.type == "kustomize" and file in closure.entries:
                    return True
        return False

    def _line(self, app: App, layer: _Layer, key: Key) -> Origin | None:
        """None for a key that is there to hold an anchor."""
        tree, shared = self._fleet.view.tree, self._shared(app, layer, key)
        origin = Origin(layer.file) if layer.file else shared.origin if shared else app.origin
        text = text_of(tree.read(origin.file) or b"")
        start = sum(map(len, text.splitlines(keepends=True)[: max(origin.line - 1, 0)]))
        nodes = (node for root in parse_nodes(text) for node in root.walk() if node.start >= start)
        node = next((it for it in nodes if (it.path if layer.file else it.path[-len(key) :]) == key), None)
        if node and "parameters" not in layer.field:
            has_anchor = any(inner.has_anchor for inner in node.walk())
            return None if has_anchor else Origin(origin.file, text.count("\n", 0, node.start) + 1)
        # A parameter's name has the key among its steps, and a template is no YAML yet.
        ending = r"""["']?\s*(?:[.\[,}]|$)""" if "parameters" in layer.field else r"""["']?:"""
        found = re.compile(rf"(?m)(?<![\w-]){re.escape(key[-1])}{ending}").search(text, start)
        if found:
            return Origin(origin.file, text.count("\n", 0, found.start()) + 1)
        return self._line_in_parent(app, key) or origin

    def _line_in_parent(self, app: App, key: Key) -> Origin | None:
        """In the values of a parent chart: the one place that has the key, or the one in the app's own entry."""
        places = []
        for layer in self._layers(self._fleet.by_id[app.parent]) if app.parent else ():
            text = text_of(self._fleet.view.tree.read(layer.file) or b"") if layer.file else ""
            roots = self._memo.get(("nodes", layer.file), lambda text=text: parse_nodes(text))  # type: ignore[misc]
            for node in (it for root in roots for it in root.walk() if it.path[-len(key) :] == key):
                places.append((_is_named(text, node, app.id.name), layer.file, text.count("\n", 0, node.start) + 1))
        likely = [place for place in places if place[0]] or places
        return Origin(*likely[0][1:]) if len(likely) == 1 else None


def _is_named(text: str, node: Node, name: str) -> bool:
    """Whether an entry that holds it has this key, or this `name`."""
    entries = (child for holder in node.lineage() for child in holder.children if child.path[-1:] == ("name",))
    return name in node.path or any(text[it.value_start : it.end].strip("\"'") == name for it in entries)


def _removal(step: RenderStep, layer: _Layer, key: Key) -> Edit | None:
    for source in step.inputs:
        if isinstance(place := source.place, InFile):
            if place.path == layer.file and not place.members and not source.external:
                return _removal_in_text(source, (), key)
        elif layer.field and place.path[: len(layer.field)] == layer.field:
            if layer.field[-1] == "values":
                return _removal_in_text(source, layer.field, key)
            path = (*layer.field, *key) if layer.field[-1] == "valuesObject" else layer.field
            if isinstance(place, InDocument) and place.path[: len(path)] == path:
                return Edit(source, 0, 0, "", path)
    return None


def _removal_in_text(source: Input, outer: FieldPath, key: Key) -> Edit | None:
    node = next((it for root in source.nodes for it in root.walk() if it.path == key), None)
    return removal_of(source, (*outer, *key), node.start) if node else None


def _loaded(text: bytes | str) -> Any:
    try:
        return load(text)
    except YamlError:
        return None


def _nested(name: str) -> Any:
    """The map that a parameter of this name makes, as far as its first list."""
    names = []
    for step in _PARAMETER_STEP.finditer(name):
        names.append(re.sub(r"\\(.)", r"\1", step[0].removesuffix("[")))
        if step[1]:
            break
    value: Any = None
    for key in reversed(names):
        value = {key: value}
    return value


def _has(values: Any, key: Key) -> bool:
    holder = dig(values, *key[:-1])
    return isinstance(holder, dict) and key[-1] in holder
