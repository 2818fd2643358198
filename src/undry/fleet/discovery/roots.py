"""Which candidates are roots: those that no other root produces, and one of each cycle."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from undry.fleet.discovery.graph import Edge, Node
from undry.fleet.discovery.scan import is_within
from undry.model.objects import ResourceId


def select_roots(candidates: Sequence[Edge]) -> list[Edge]:
    """In their given order."""
    covers = _coverage(candidates)
    roots: list[int] = []
    remaining = list(range(len(candidates)))

    def merit(index: int) -> tuple[object, ...]:
        node, origin, _ = candidates[index]
        # An overlay knows more than the base that it changes.
        return len(covers[index]), not node.failed, not node.identity, len(node.edges), -origin.file.count("/")

    while remaining:
        covered = set().union(*(covers[index] for index in remaining))
        chosen = [index for index in remaining if index not in covered] or [max(remaining, key=merit)]
        roots += chosen
        gone = set(chosen).union(*(covers[index] for index in chosen))
        remaining = [index for index in remaining if index not in gone]
    return [candidates[index] for index in sorted(roots)]


def reachable(nodes: Sequence[Node]) -> Iterator[Node]:
    """These nodes and all that they produce, once each."""
    seen, pending = set(nodes), list(nodes)
    while pending:
        yield (node := pending.pop())
        new = {edge.node: None for edge in node.edges if edge.node not in seen}
        seen.update(new)
        pending += new


def _coverage(candidates: Sequence[Edge]) -> list[set[int]]:
    by_file: dict[str, list[int]] = defaultdict(list)
    by_identity: dict[ResourceId | None, list[int]] = defaultdict(list)
    for index, (node, origin, _) in enumerate(candidates):
        # Only a whole document of a file can be taken as a manifest; a chart's template has no line.
        if origin.line or not node.identity:
            by_file[origin.file].append(index)
        by_identity[node.identity].append(index)
    covers = []
    for candidate in candidates:
        found: set[int] = set()
        for node in reachable([candidate.node]):
            for file in node.files:
                found.update(by_file.get(file, ()))
            for folder in node.folders:
                found.update(other for file in by_file if is_within(file, folder) for other in by_file[file])
            for edge in node.edges:
                # Two roots of one name that each manage themselves are a conflict, not a cycle.
                if edge.node.identity != candidate.node.identity or edge.node is candidate.node:
                    found.update(by_identity.get(edge.node.identity, ()))
        covers.append(found)
    # Whoever takes an overlay takes what that changes, even if neither could be rendered.
    overlays = set(by_identity.get(None, ()))
    return [found.union(*(covers[other] for other in found & overlays)) - {index} for index, found in enumerate(covers)]
