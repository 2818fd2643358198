"""A new destination namespace. What names no namespace of its own is created there, and left or pruned in the old."""

from collections.abc import Iterator

from undry.diff.pairing import Namespaces, Pair
from undry.diff.report import Risk
from undry.diff.risks.removal import prune_verdict
from undry.model.objects import Object, dig, identify
from undry.model.resources.kinds import is_cluster_scoped


def is_moved(pair: Pair, namespaces: Namespaces) -> bool:
    """For built-in kinds."""
    has_none = all(side and not identify(side).namespace for side in (pair.old, pair.new))
    return namespaces.old != namespaces.new and has_none and not is_cluster_scoped(pair.id.group, pair.id.kind)


def moved_data(pair: Pair, namespaces: Namespaces, application: Object | None) -> Iterator[Risk]:
    if not pair.old or not is_moved(pair, namespaces):
        return
    move = f"is created anew in {namespaces.new or 'another namespace'}"
    if pair.id[:2] == ("", "PersistentVolumeClaim"):
        fate = f"the one in {namespaces.old} {prune_verdict(pair.old, application)[1]}"
        yield Risk("data-loss", "high", f"{move}, without its data: {fate}", pair.label)
    elif pair.id[:2] == ("apps", "StatefulSet") and dig(pair.old, "spec", "volumeClaimTemplates"):
        yield Risk("data-loss", "high", f"{move}, with empty volumes: its claims are in {namespaces.old}", pair.label)
