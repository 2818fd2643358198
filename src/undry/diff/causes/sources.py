"""How the sources of an app differ between two revisions: their places, charts and values."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import reduce

from undry.diff.causes.values import ValueLayer, changed_values, merged_values
from undry.diff.report import Cause
from undry.golang.yaml.errors import YamlError
from undry.golang.yaml.reader import load
from undry.model.objects import Object
from undry.model.resources.source import Helm
from undry.render.application import SourcePlan
from undry.render.helm.values import value_files
from undry.render.plan import Request
from undry.sources.git.urls import without_password
from undry.sources.tree import Entry, join

# A release of a chart that changes more defaults than this is told by its version alone.
_DEFAULTS = 5
_NUMBER = re.compile(r"0|[1-9][0-9]{0,17}")


def changed_sources(
    old: Sequence[SourcePlan], new: Sequence[SourcePlan], diff: str, scrub: Callable[[str], str]
) -> list[Cause]:
    """`diff` is the masked change to the output."""
    found: list[Cause] = []
    for before, after in _partners(old, new):
        if before.key == after.key:
            continue
        is_helm = before.type == after.type == "helm"
        charts = list(_charts(before.request, after.request)) if is_helm else []
        moves = [*charts, *_places(before.request, after.request)]
        found += (Cause(it.kind, scrub(it.name), scrub(it.before or ""), scrub(it.after or "")) for it in moves)
        if is_helm:
            values = changed_values(_layers(before.request), _layers(after.request), diff, scrub)
            defaults = [it for it in values if it.file == join(after.request.folder, "values.yaml")]
            is_release = len(defaults) > _DEFAULTS and _versions(before.request)[0] != _versions(after.request)[0]
            found += (it for it in values if not (is_release and it.file == defaults[0].file))
    return found


def _partners(old: Sequence[SourcePlan], new: Sequence[SourcePlan]) -> Iterator[tuple[SourcePlan, SourcePlan]]:
    by_place = {_place(it.request): it for it in old}
    if len(old) == len(new) and (len(by_place) < len(old) or any(_place(it.request) not in by_place for it in new)):
        return zip(old, new, strict=True)
    return ((by_place[_place(it.request)], it) for it in new if _place(it.request) in by_place)


def _place(request: Request) -> str:
    source = request.source
    parts = ["" if request.is_own else without_password(source.repo_url).rstrip("/"), source.chart or source.path]
    return "/".join(filter(None, parts)) or "."


def _places(old: Request, new: Request) -> Iterator[Cause]:
    if _place(old) != _place(new):
        yield Cause("source", "", _place(old), _place(new))
    elif new.source.chart:
        return
    elif old.source.target_revision != new.source.target_revision:
        yield Cause("source", _place(new), *(it.source.target_revision or "HEAD" for it in (old, new)))
    elif not new.is_own and old.snapshot.revision != new.snapshot.revision:
        yield Cause("source", _place(new), *(it.snapshot.revision.removeprefix("sha256:")[:12] for it in (old, new)))


def _charts(old: Request, new: Request) -> Iterator[Cause]:
    before = dict(_versions(old))
    for name, version in _versions(new):
        if before.get(name, version) != version:
            yield Cause("chart", name, before[name], version)


def _versions(request: Request) -> list[tuple[str, str]]:
    """The chart's own name and version, and then those of its dependencies."""
    chart, lock = (_read(request, _entry(request, name)) for name in ("Chart.yaml", "Chart.lock"))
    dependencies = lock.get("dependencies") or chart.get("dependencies")
    charts = [chart, *(dependencies if isinstance(dependencies, list) and request.is_own else ())]
    return [(str(it.get("name")), str(it.get("version"))) for it in charts if isinstance(it, dict)]


def _layers(request: Request) -> list[ValueLayer]:
    """In Helm's order. The defaults of a chart from elsewhere are no edit of this repository."""
    helm = request.source.helm or Helm()
    files = [(join(request.folder, "values.yaml"), _entry(request, "values.yaml"))] if request.is_own else []
    files += [(file.path if file.snapshot else "", file.entry) for file in value_files(request, helm)]
    layers = [ValueLayer(path, _read(request, entry)) for path, entry in files]
    layers.append(ValueLayer("", _parse(helm.values) if helm.values_object is None else helm.values_object))
    parameters = merged_values([ValueLayer("", _nested(it.name, it.value)) for it in helm.parameters])
    return [*layers, ValueLayer("", parameters)]


def _nested(name: str, value: str) -> Object:
    *parents, last = (key.replace("\\.", ".") for key in re.split(r"(?<!\\)\.", name))
    innermost: Object = {
        last: {"true": True, "false": False}.get(value, int(value) if _NUMBER.fullmatch(value) else value)
    }
    return reduce(lambda inner, key: {key: inner}, reversed(parents), innermost)


def _entry(request: Request, name: str) -> Entry | None:
    return request.snapshot.tree.resolve(join(request.folder, name))[1]


def _read(request: Request, entry: Entry | None) -> Object:
    if not (entry and entry.is_file):
        return {}
    return request.files.once(("values to compare", entry.id), lambda: _parse(entry.read()))


def _parse(text: bytes | str) -> Object:
    try:
        value = load(text)
    except YamlError:
        return {}
    return value if isinstance(value, dict) else {}
