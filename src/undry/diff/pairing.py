"""Matching the resources of two renders by identity."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from undry.model.objects import Object, ResourceId, dig, identify, same_data, text_at
from undry.model.resources import kinds
from undry.model.secrets import split_hashed_name


class Pair(NamedTuple):
    """One resource on both sides. `id` is that of the newest, with the namespace as rendered."""

    id: ResourceId
    old: Object | None
    new: Object | None
    # Of duplicates, Argo CD applies only the last (controller/state.go).
    is_overridden: bool = False

    @classmethod
    def of(cls, old: Object | None, new: Object | None, is_overridden: bool = False) -> "Pair":
        newest = new or old or {}
        group, kind, namespace, name = identify(newest)
        name = name or text_at(newest, "metadata", "generateName")
        return cls(ResourceId(*map(str, (group, kind, namespace, name))), old, new, is_overridden)

    def changed_by(self, change: Callable[[Object], Object]) -> "Pair":
        old, new = (None if side is None else change(side) for side in (self.old, self.new))
        return self.of(old, new, self.is_overridden)

    @property
    def label(self) -> str:
        return str(self.id)

    @property
    def is_renamed(self) -> bool:
        """Whether this is a generated ConfigMap or Secret whose content hash moved."""
        return bool(self.old and self.new and dig(self.old, "metadata", "name") != dig(self.new, "metadata", "name"))


class _Key(NamedTuple):
    kind: str
    group: str
    namespace: str
    stem: str
    is_overridden: bool


class Namespaces(NamedTuple):
    """Where objects without one go, on each side."""

    old: str = ""
    new: str = ""


# Given a group and a kind.
Scope = Callable[[str, str], bool]


def pair_objects(
    old: Iterable[Object],
    new: Iterable[Object],
    namespace: str | Namespaces = "",
    is_cluster_scoped: Scope = kinds.is_cluster_scoped,
) -> list[Pair]:
    """Pair two lists of objects. One that names no namespace on either side is one pair, wherever it goes."""
    namespaces = Namespaces(namespace, namespace) if isinstance(namespace, str) else namespace
    olds, news = ([(identify(obj), obj) for obj in side] for side in (old, new))
    follows = {(*found[:2], _stem(found, obj)) for found, obj in news if not found.namespace}
    olds = [
        (_placed(found, namespaces.new if (*found[:2], _stem(found, obj)) in follows else namespaces.old), obj)
        for found, obj in olds
    ]
    news = [(_placed(found, namespaces.new), obj) for found, obj in news]
    # Argo CD ignores the namespace of a cluster-scoped object. Finding a kind's scope may render other apps.
    before, after = ({found for found, _ in side} for side in (olds, news))
    gone, come = ({it._replace(namespace="") for it in side} for side in (before - after, after - before))
    unscoped = {kind for kind in {it[:2] for it in gone & come} if is_cluster_scoped(*kind)}
    lefts, rights = (_index(side, unscoped) for side in (olds, news))
    keys = sorted(lefts.keys() | rights.keys())
    return [Pair.of(left, right, key.is_overridden) for key in keys for left, right in _match(lefts[key], rights[key])]


def _placed(found: ResourceId, namespace: str) -> ResourceId:
    return found._replace(namespace=found.namespace or namespace)


def _stem(found: ResourceId, obj: Object) -> str:
    hashed = split_hashed_name(found.name) if found.kind in ("ConfigMap", "Secret") else None
    return f"{hashed[0]}-" if hashed else found.name or text_at(obj, "metadata", "generateName")


def _index(named: list[tuple[ResourceId, Object]], unscoped: set[tuple[str, str]]) -> dict[_Key, list[Object]]:
    named = [(found._replace(namespace="") if found[:2] in unscoped else found, obj) for found, obj in named]
    remaining = Counter(found for found, _ in named)
    index = defaultdict(list)
    for found, obj in named:
        remaining[found] -= 1
        stem = _stem(found, obj)
        # Nameless objects are never duplicates.
        index[_Key(found.kind, found.group, found.namespace, stem, bool(found.name and remaining[found]))].append(obj)
    return index


def _match(lefts: list[Object], rights: list[Object]) -> Iterator[tuple[Object | None, Object | None]]:
    """Among objects that share a key, equal ones are partners first."""
    if len(lefts) > 1 or len(rights) > 1:
        for left in list(lefts):
            twin = next((index for index, right in enumerate(rights) if same_data(left, right)), None)
            if twin is not None:
                lefts.remove(left)
                yield left, rights.pop(twin)
    yield from zip_longest(lefts, rights)
