"""Small edits to valid manifests. They are blind: nothing here knows a rule of Kubernetes or of undry."""

import copy
import json
import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

Json = dict[str, Any]
Place = tuple[str | int, ...]

_REMOVED = object()
_TEXTS = (
    *("", "other", "Not_Valid!", "UPPER", "with space", "a" * 64, "a" * 254, "-dash", "dot.ted", "9lives", "a/b/c"),
    *("/absolute", "../up", "*", "0", "-1", "8080", "0%", "150%", "1.5", "5Gi", "1h", "None", "192.0.2.300", "::1"),
)
_NUMBERS = (-1, 0, 1, 2, 101, 644, 70_000, 2**31)


class Mutation(NamedTuple):
    seed: Json
    obj: Json
    edit: str

    def __str__(self) -> str:
        return f"{self.seed['kind']} {self.seed['metadata']['name']}: {self.edit}"


def read_seeds() -> list[Json]:
    files = sorted(Path(__file__).with_name("seeds").glob("*.yaml"))
    return [seed for file in files for seed in yaml.load_all(file.read_text(), yaml.CSafeLoader)]


def mutations(seeds: list[Json], count: int, random_seed: int, *, keep_name: bool = False) -> list[Mutation]:
    """`count` distinct objects, each one edit away from a seed. Each field is as likely as any other to be edited."""
    chance, pool = random.Random(random_seed), _Pool(seeds)
    fixed = [("apiVersion",), ("kind",), *([("metadata",), ("metadata", "name")] if keep_name else [])]
    places = [(seed, place, value) for seed in seeds for place, value in _walk(seed) if place not in fixed]
    seen = {json.dumps(seed, sort_keys=True) for seed in seeds}
    found: list[Mutation] = []
    while len(found) < count:
        seed, place, value = chance.choice(places)
        # First the sort of edit, so that those with many values do not crowd out the others.
        if not (sorts := [it for it in pool.edits(seed, place, value) if it]):
            continue
        target, new = chance.choice(chance.choice(sorts))
        obj = _edited(seed, target, new)
        if target not in fixed and (text := json.dumps(obj, sort_keys=True)) not in seen:
            seen.add(text)
            shown = "removed" if new is _REMOVED else f"= {json.dumps(new)[:150]}"
            found.append(Mutation(seed, obj, f"{'.'.join(map(str, target))} {shown}"))
    return found


class _Pool:
    """What the seeds have under each key, so that one place can be given what is valid in another."""

    def __init__(self, seeds: list[Json]) -> None:
        self._values: dict[str, list[Any]] = defaultdict(list)
        for seed in seeds:
            for place, value in _walk(seed):
                self._values[_holder(seed, place)].append(value)

    def edits(self, seed: Json, place: Place, value: Any) -> Iterator[list[tuple[Place, Any]]]:
        """Each sort of edit, with its choices."""
        others = [other for other in self._values[_holder(seed, place)] if type(other) is type(value)]
        if place:
            yield [(place, _REMOVED)]
        if isinstance(value, dict):
            yield [((*place, key), item) for other in others for key, item in other.items() if key not in value]
            renamed = ((key, name) for key in value for name in (f"{key}s", f"{key} !"))
            yield [(place, {name if it == key else it: value[it] for it in value}) for key, name in renamed if place]
            yield [(place, {})] if place else []
        elif isinstance(value, list):
            yield [(place, [*value, item]) for item in value]
            yield [(place, [*value, item]) for other in others for item in other]
            yield [(place, []), (place, value[::-1])]
        elif isinstance(value, bool):
            yield [(place, not value), (place, not value), (place, str(value).lower())]
        else:
            yield [(place, other) for other in others if other != value]
            is_text = isinstance(value, str)
            for _ in range(3):
                yield [(place, new) for new in (_TEXTS if is_text else _NUMBERS)]
            yield [(place, new) for new in ((value.lower(), f"{value}x", 7) if is_text else (str(value), value + 1))]


def _walk(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    yield place, value
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _walk(item, (*place, step))


def _holder(seed: Json, place: Place) -> str:
    """Places with the same holder probably have the same type. A spec's type depends on what it is the spec of."""
    keys = [seed["kind"], *(step for step in place if isinstance(step, str))]
    return ".".join(keys[-2:]) if keys[-1] == "spec" else keys[-1]


def _edited(seed: Json, place: Place, new: Any) -> Json:
    obj = parent = copy.deepcopy(seed)
    for step in place[:-1]:
        parent = parent[step]
    if new is _REMOVED:
        del parent[place[-1]]
    else:
        parent[place[-1]] = copy.deepcopy(new)
    return obj
