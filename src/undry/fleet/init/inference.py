"""Working out the `undry.yaml` that a repository needs."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from undry.fleet.discovery.documents import looks_like_a_definition
from undry.fleet.execution.engine import Engine
from undry.fleet.fleet import Fleet
from undry.fleet.init.leftovers import is_within, leftover_folders, reached_folders
from undry.fleet.load import load_fleet
from undry.model.config.file import ChartRoot, Config, Instance
from undry.model.objects import dig
from undry.model.problems import Code, UndryError
from undry.model.resources.application import DEFAULT_INSTANCE
from undry.model.resources.source import Source
from undry.render.kustomize.kustomization import KUSTOMIZATION_FILES, kustomization_names
from undry.sources.git import urls
from undry.sources.repo_view import RepoView
from undry.sources.tree import Tree, clean, join

Root = str | ChartRoot
_ENVIRONMENT_VALUES = re.compile(r"values[-.]([\w.-]+)\.ya?ml")
_CHOSEN_VALUES = re.compile(r"values[-.]\{\{-? *\$?\.Values\.([\w.]+) *-?\}\}\.ya?ml")
_SOURCE_PATH = re.compile(r"(?m)^ +path: *[\"']?([\w./-]+)[\"']? *$")
# More roots than this are left to discovery, which also finds the next one that someone adds.
_LISTED_ROOTS = 6
_ROUNDS = 4


@dataclass
class InferredConfig:
    config: Config
    fleet: Fleet
    # Repositories whose paths exist here too, though nothing else says that they are this one.
    possible_urls: list[str] = field(default_factory=list)


def infer_config(engine: Engine, view: RepoView) -> InferredConfig:
    """Any `undry.yaml` that exists is disregarded."""
    charts = _charts_making_apps(view.tree)
    discovered = _load(engine, view, Config())
    files = [*(it.origin.file for it, _ in discovered.roots), *(f"{chart}/Chart.yaml" for chart in charts)]
    files += [error.at.file for error in discovered.errors if error.at]
    # A copy of an app makes no root of its own, but a second definition.
    files += [origin.file for origins in discovered.duplicates.values() for origin in origins]
    while folders := leftover_folders(files):
        config = Config(ignore=tuple(sorted(folders)))
        inferred = _infer(engine, view, config, [it for it in sorted(charts) if not is_within(it, folders)])
        if not (reached := reached_folders(inferred.fleet, folders)):
            return inferred
        files = [file for file in files if not is_within(file, reached)]
    return _infer(engine, view, Config(), sorted(charts), discovered)


def _infer(
    engine: Engine, view: RepoView, config: Config, charts: list[str], discovered: Fleet | None = None
) -> InferredConfig:
    discovered = discovered or _load(engine, view, config)
    for _ in range(_ROUNDS):
        unclaimed = [chart for chart in charts if chart not in _own_folders(discovered)]
        everything = discovered
        if unclaimed:
            variants = [root for chart in unclaimed for root in _variants(view.tree, chart).values()]
            # Apart, because of two apps with one name a Fleet keeps only the first.
            apart = tuple(Instance(str(number), roots=(root,)) for number, root in enumerate(variants))
            everything = _load(engine, view, replace(config, roots=tuple(_roots(discovered)), instances=apart))
        certain, possible = _urls_of_this_repository(everything)
        if not certain:
            break
        config = replace(config, urls=(*config.urls, *certain))
        discovered = _load(engine, view, config)
    # Charts that only deploy one another leave none, and then all are listed.
    top = [chart for chart in unclaimed if chart not in _own_folders(everything)] or unclaimed
    roots: list[tuple[Root, str]] = [(root, "") for root in _roots(discovered)]
    roots += [(root, name) for chart in top for name, root in _variants(view.tree, chart).items()]
    config = _with_roots(engine, view, config, roots, conflicts=bool(top) or _has_conflicts(discovered))
    return InferredConfig(config, _load(engine, view, config), possible)


def _load(engine: Engine, view: RepoView, config: Config) -> Fleet:
    trial = RepoView.preview(view.services)
    trial.config = config
    return load_fleet(engine, trial)


def _roots(fleet: Fleet) -> list[str]:
    """Files, or the folders of the kustomizations that make them."""
    places = (resource.origin.file.rpartition("/") for resource, _ in fleet.roots)
    paths = {(folder or ".") if name in KUSTOMIZATION_FILES else join(folder, name) for folder, _, name in places}
    # An overlay that fails makes no root, but must stay in view.
    failed = (error.at.file.rpartition("/") for error in fleet.errors if error.at)
    return sorted(paths | {folder or "." for folder, _, name in failed if name in KUSTOMIZATION_FILES})


def _charts_making_apps(tree: Tree) -> set[str]:
    charts = set()
    for path, entry in tree.walk(submodules=False):
        chart, found, _ = f"/{path}".rpartition("/templates/")
        if found and entry.is_file and "Chart.yaml" in tree.children(chart := chart.lstrip("/")):
            parent, is_subchart, _ = f"/{chart}".rpartition("/charts/")
            is_vendored = is_subchart and "Chart.yaml" in tree.children(parent.lstrip("/"))
            with contextlib.suppress(UndryError):
                if chart not in charts and not is_vendored and looks_like_a_definition(entry.read()):
                    charts.add(chart)
    return charts


def _variants(tree: Tree, chart: str) -> dict[str, Root]:
    """By environment, the chart with each `values-ENV.yaml`. With none of those, the chart alone."""
    files = filter(None, map(_ENVIRONMENT_VALUES.fullmatch, tree.children(chart)))
    named: dict[str, Root] = {file[1]: ChartRoot(chart or ".", value_files=(file[0],)) for file in files}
    return named or dict(_variants_by_value(tree, chart)) or {"": ChartRoot(chart or ".")}


def _variants_by_value(tree: Tree, chart: str) -> Iterator[tuple[str, Root]]:
    """For a chart whose Application picks another chart's `values-ENV.yaml` by one of its own values."""
    for _, entry in tree.walk(join(chart, "templates")):
        text = entry.read().decode(errors="replace") if entry.is_file else ""
        key, path = _CHOSEN_VALUES.search(text), _SOURCE_PATH.search(text)
        names = tree.children(path[1].strip("/")) if key and path else {}
        for file in filter(None, map(_ENVIRONMENT_VALUES.fullmatch, names)):
            values: Any = file[1]
            for part in reversed(key[1].split(".") if key else []):
                values = {part: values}
            yield file[1], ChartRoot(chart or ".", values=values)


def _sources(fleet: Fleet) -> Iterator[Source]:
    return (source for app in fleet.apps for source in app.application.sources if source.path and not source.chart)


def _own_folders(fleet: Fleet) -> set[str]:
    """What the apps deploy from this repository. A chart that an app of its own making deploys is still a root."""
    folders = set()
    for app in fleet.apps:
        for source in app.application.sources:
            with contextlib.suppress(UndryError):
                folder = clean(source.path)
                is_self = app.origin.file.startswith(join(folder, "templates/"))
                if source.path and fleet.view.is_own(source.repo_url) and not is_self:
                    folders.add(folder)
    return folders


def _urls_of_this_repository(fleet: Fleet) -> tuple[list[str], list[str]]:
    """Other URLs whose paths exist here: certain ones, as for a fork, which keeps the name, and possible ones."""
    view = fleet.view
    named = [(source.repo_url, source.path) for source in _sources(fleet)]
    for found in fleet.sets:
        template = dig(found.resource.value, "spec", "template", "spec", "source")
        named.append(
            (
                str(dig(template, "repoURL") or ""),
                str(dig(template, "path") or "").partition("{{")[0].rpartition("/")[0],
            )
        )
    paths: dict[str, set[str]] = defaultdict(set)
    for url, path in named:
        with contextlib.suppress(UndryError):
            if url and "{{" not in url and not view.is_own(url) and not view.services.mapped(url):
                paths[urls.without_password(url)] |= {clean(path)} - {""}
    here = {url for url, all in paths.items() if 2 * sum(bool(view.tree.lookup(it)) for it in all) > len(all)}
    names = {_last_name(url) for url in view.repository.remotes.values()}
    alone = not names and len(set(map(urls.identity, here))) == 1
    certain = {url for url in here if alone or _last_name(url) in names}
    return sorted({urls.identity(url): url for url in sorted(certain)}.values()), sorted(here - certain)


def _last_name(url: str) -> str:
    return urls.identity(url).rpartition("/")[2]


def _has_conflicts(fleet: Fleet) -> bool:
    problems = [*fleet.errors, *(fleet.by_id[app].definition_problem for app in fleet.duplicates)]
    return any(problem and problem.code is Code.CONFLICTING_DEFINITIONS for problem in problems)


def _with_roots(
    engine: Engine, view: RepoView, config: Config, roots: list[tuple[Root, str]], *, conflicts: bool
) -> Config:
    """`roots` has each root's environment, where its values file names one."""
    environments: dict[str, list[Root]] = defaultdict(list)
    for root, name in roots:
        environments[name].append(root)
    plain = environments.pop("", [])
    groups = _apart(engine, view, config, plain) if conflicts and len(plain) > 1 else [plain]
    if len(groups) == 1 and len(environments) <= 1:
        files, charts = (
            [it for it, _ in roots if isinstance(it, str)],
            [it for it, _ in roots if not isinstance(it, str)],
        )
        top_is_source = kustomization_names(view.tree, "") or view.tree.lookup("Chart.yaml")
        if len(files) > _LISTED_ROOTS and not (charts and top_is_source):
            files = ["."] if charts else []
        return replace(config, roots=(*files, *charts))
    instances = {name: tuple(found) for name, found in environments.items()}
    shared = tuple(plain) if len(groups) == 1 else ()
    for group in groups if len(groups) > 1 else ():
        instances[_instance_name(group[0], [other[0] for other in groups], [*instances, DEFAULT_INSTANCE])] = tuple(
            group
        )
    return replace(config, roots=shared, instances=tuple(Instance(name, roots=it) for name, it in instances.items()))


def _apart(engine: Engine, view: RepoView, config: Config, roots: list[Root]) -> list[list[Root]]:
    """Few groups, within which no two roots make one name. A root joins the group that is nearest by path."""
    names: dict[Root, set[object]] = {}
    for root in roots:
        alone = _load(engine, view, replace(config, roots=(root,)))
        names[root] = {*(app.id for app in alone.apps), *(found.id for found in alone.sets)}
    clashing = [root for root in roots if any(names[root] & names[other] for other in roots if other != root)]
    groups: list[list[Root]] = []
    for root in dict.fromkeys(clashing + roots):
        free = [group for group in groups if not any(names[root] & names[other] for other in group)]
        if free:
            nearness = [max(_shared_folders(root, it) for it in group) for group in free]
            free[nearness.index(max(nearness))].append(root)
        else:
            groups.append([root])
    return groups


def _shared_folders(one: Root, other: Root) -> int:
    pairs = zip(_path(one).split("/"), _path(other).split("/"), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _path(root: Root) -> str:
    return root if isinstance(root, str) else root.chart


def _instance_name(root: Root, rivals: Sequence[Root], taken: Sequence[str]) -> str:
    """The first part of its path that no rival has, such as `prod` in `overlays/prod`."""

    def parts(other: Root) -> list[str]:
        return re.sub(r"\.(ya?ml|json)$", "", _path(other)).split("/")

    others = {part for rival in rivals if rival != root for part in parts(rival)}
    own = next((part for part in parts(root) if part not in others), "-".join(parts(root)))
    name = re.sub(r"[^\w.-]+", "-", own).strip(".-") or "instance"
    return next(it for it in (name, *(f"{name}-{n}" for n in range(2, len(taken) + 3))) if it not in taken)
