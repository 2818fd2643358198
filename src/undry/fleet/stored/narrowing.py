"""Loading a fleet without the leaves that read nothing that has changed since the graph was stored.

The rest goes through discovery as ever. If it turns out to bear on what was left out, the caller loads everything.
"""

from collections.abc import Callable, Iterable, Sequence

from undry.fleet.discovery.scan import Part
from undry.fleet.execution.engine import Engine
from undry.fleet.fleet import Fleet, selection
from undry.fleet.load import load_fleet
from undry.fleet.stored.graph import Leaf, StoredGraph, catalog_hashes
from undry.model.config.file import CONFIG_FILE
from undry.model.lock import LOCK_FILE
from undry.model.problems import UndryError
from undry.render.sandbox.symlinks import note_contained_links
from undry.sources.repo_view import RepoView
from undry.sources.tree import FOLDER, Entry, Tree, join

# With more changed files than this, it pays to load everything, and to store a newer graph.
_MOST_CHANGES = 300


def load_narrowed(
    engine: Engine,
    graph: StoredGraph,
    views: Sequence[RepoView],
    is_wanted: Callable[[Leaf], bool] = lambda leaf: False,
) -> tuple[list[Fleet], list[Leaf]] | None:
    """A fleet for each view, and the leaves that all of them leave out. None if that cannot be done."""
    try:
        changes = [_changed_files(Tree(Entry(FOLDER, graph.tree, it.repository.objects)), it.tree) for it in views]
        if any(changed is None for changed in changes):
            return None
        changed = {path for paths in changes for path in paths or ()}
        left_out = _unaffected(graph, changed, views[0], is_wanted)
        files = {leaf.file for leaf in left_out}
        scanned = {*graph.scanned, *changed, *(leaf.file for leaf in graph.leaves if leaf.file not in files)}
        part = Part(_with_kustomizations(scanned, graph), files)
        for view in views:
            # The graph's tree had no link that leads outside, and no link has changed.
            note_contained_links(engine.files, view.tree)
        fleets = [load_fleet(engine, view, part=part) for view in views]
        if not (left_out and all(_stands_alone(fleet, graph, left_out) for fleet in fleets)):
            return None
    except UndryError:
        # Such as that the graph's tree is gone. Any other error comes again.
        return None
    for fleet in fleets:
        fleet.left_out = [leaf.id for leaf in left_out]
    return fleets, left_out


def _changed_files(old: Tree, new: Tree) -> list[str] | None:
    """None if there are many, or if one can change how others are read."""
    changed, pending = [], [""] if old.id != new.id else []
    while pending:
        folder = pending.pop()
        before, after = old.children(folder), new.children(folder)
        for name in before.keys() | after.keys():
            one, other = before.get(name), after.get(name)
            if one and other and one[:2] == other[:2]:
                continue
            path, entries = join(folder, name), [it for it in (one, other) if it]
            if all(entry.mode == FOLDER for entry in entries):
                pending.append(path)
                continue
            is_special = name in (".gitattributes", ".gitmodules") or path in (CONFIG_FILE, LOCK_FILE)
            # A chart's templates are not scanned.
            if is_special or (name == "Chart.yaml" and len(entries) == 1) or not all(it.is_file for it in entries):
                return None
            changed.append(path)
        if len(changed) > _MOST_CHANGES:
            return None
    return changed


def _unaffected(graph: StoredGraph, changed: set[str], view: RepoView, is_wanted: Callable[[Leaf], bool]) -> list[Leaf]:
    touched = {"/".join(parts[:end]) for parts in (it.split("/") for it in changed) for end in range(len(parts) + 1)}
    loaded = changed | {leaf.file for leaf in graph.leaves if not touched.isdisjoint(leaf.reads) or is_wanted(leaf)}
    if (options := view.services.options).apps:
        is_selected = selection(options)
        loaded |= {leaf.file for leaf in graph.leaves if is_selected(leaf.id, {})}
    return [leaf for leaf in graph.leaves if leaf.file not in loaded]


def _with_kustomizations(files: Iterable[str], graph: StoredGraph) -> set[str]:
    """With all that name them, however indirectly. One that newly does so is among the changed files."""
    found, pending = set(), list(files)
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            pending += [*graph.named_by.get(path, ()), *graph.named_by.get(path.rpartition("/")[0], ())]
    return found


def _stands_alone(fleet: Fleet, graph: StoredGraph, left_out: list[Leaf]) -> bool:
    """Whether the leaves would be just what they were, and would change nothing in this fleet."""
    if catalog_hashes(fleet) != graph.catalogs or len(fleet.apps) + len(left_out) > fleet.services.limits.apps:
        return False
    if not all(map(fleet.view.is_own, graph.urls)):
        return False
    for instance, tools in graph.tools.items():
        if any(fleet.contexts[instance].tool(name).version != version for name, version in tools.items()):
            return False
    return not any(leaf.id in fleet.by_id or fleet.uses_file(leaf.file) for leaf in left_out)
