"""Noise rules: fields whose changes are counted but not shown."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Any

from undry.diff.pairing import Pair
from undry.model.config.diff import NoiseRule
from undry.model.fields import ABSENT, align
from undry.model.objects import same_data

_Pattern = tuple[str, ...]


def hide_noise(pair: Pair, app: str, rules: Iterable[NoiseRule]) -> tuple[Pair, Counter[str]]:
    """The pair without the changed fields that rules match, and how many each rule hid.

    A resource that is added or removed as a whole is never noise.
    """
    hidden: Counter[str] = Counter()
    patterns = [(rule.title, pattern) for rule in rules if _applies(rule, app, pair) for pattern in _patterns(rule)]
    if not patterns or pair.old is None or pair.new is None:
        return pair, hidden

    def strip(old: Any, new: Any, path: _Pattern) -> tuple[Any, Any]:
        if same_data(old, new):
            return old, new
        title = next((title for title, pattern in patterns if path and _matches(pattern, path)), None)
        if title is not None:
            hidden[title] += 1
            return ABSENT, ABSENT
        if isinstance(old, list) and isinstance(new, list):
            items = [strip(left, right, (*path, str(step.position))) for step, left, right in align(old, new)]
            return [a for a, _ in items if a is not ABSENT], [b for _, b in items if b is not ABSENT]
        if all(side is ABSENT or isinstance(side, dict) for side in (old, new)):
            return strip_maps(old, new, path)
        return old, new

    def strip_maps(old: Any, new: Any, path: _Pattern) -> tuple[Any, Any]:
        left, right = ({} if side is ABSENT else dict(side) for side in (old, new))
        before = hidden.total()
        for key in left.keys() | right.keys():
            values = strip(left.get(key, ABSENT), right.get(key, ABSENT), (*path, key))
            for side, value in zip((left, right), values, strict=True):
                if value is ABSENT:
                    side.pop(key, None)
                else:
                    side[key] = value
        # A map that appeared or went only for the sake of hidden keys is hidden with them.
        if not left and not right and hidden.total() > before:
            return ABSENT, ABSENT
        return (ABSENT if old is ABSENT else left), (ABSENT if new is ABSENT else right)

    old, new = strip(pair.old, pair.new, ())
    return pair._replace(old={}, new={}) if old is ABSENT else pair._replace(old=old, new=new), hidden


def _applies(rule: NoiseRule, app: str, pair: Pair) -> bool:
    globs = (rule.app, rule.group, rule.kind, rule.resource)
    return all(map(fnmatchcase, (app, pair.id.group, pair.id.kind, pair.id.name), globs))


def _patterns(rule: NoiseRule) -> list[_Pattern]:
    pointers = [
        tuple(part.replace("~1", "/").replace("~0", "~") for part in pointer.split("/")[1:])
        for pointer in rule.json_pointers
    ]
    keys = [("labels", key) for key in rule.labels] + [("annotations", key) for key in rule.annotations]
    return pointers + [("**", "metadata", *key) for key in keys]


def _matches(pattern: Sequence[str], path: Sequence[str]) -> bool:
    # The positions in `path` that the segments so far can have reached.
    reached = {0}
    for segment in pattern:
        if segment == "**":
            reached = set(range(min(reached), len(path) + 1))
        else:
            reached = {index + 1 for index in reached if index < len(path) and fnmatchcase(path[index], segment)}
        if not reached:
            return False
    return len(path) in reached
