"""Comparing two different apps, whose resources have other names and namespaces."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from undry.diff.compare import Comparison, describe
from undry.diff.images import changed_images
from undry.diff.masking.masker import DiffMasker, Side
from undry.diff.noise import hide_noise
from undry.diff.pairing import Pair
from undry.model.config.diff import NoiseRule
from undry.model.objects import Object, dig, group_kind, identify, text_at, with_metadata
from undry.model.secrets import split_hashed_name

# How alike two names must be, once what tells the apps apart is taken out, unless they are alone of their kind.
_ALIKE = 0.6


def compare_apps(name: str, left: Side, right: Side, masker: DiffMasker, rules: Sequence[NoiseRule]) -> Comparison:
    """What differs from `left` to `right`. The names and namespaces of counterparts are no difference."""
    result, shown = Comparison(), []
    for old, new in counterparts(left, right):
        old, new = (None if obj is None else masker.cover(obj) for obj in (old, new))
        notice = ""
        if old and new and identify(old) != identify(new):
            notice = f"@@ compared with {identify(old)} @@\n"
            old = with_metadata(old, **{key: dig(new, "metadata", key) for key in ("name", "namespace")})
        pair, hidden = hide_noise(Pair.of(old, new), name, rules)
        result.hidden += Counter(hidden)
        if change := describe(pair):
            change.diff = notice + change.diff
            result.resources.append(change)
            shown.append(pair)
    result.images = changed_images(shown)
    return result


def counterparts(left: Side, right: Side) -> Iterator[tuple[Object | None, Object | None]]:
    """Each object with the one that plays its part in the other app, if there is one."""
    by_kind: dict[tuple[str, str], tuple[list[Object], list[Object]]] = defaultdict(lambda: ([], []))
    for position, side in enumerate((left, right)):
        for obj in side.objects or ():
            by_kind[group_kind(obj)[::-1]][position].append(obj)
    own_words = _words(left) ^ _words(right)
    for _, (lefts, rights) in sorted(by_kind.items()):
        yield from _paired(lefts, rights, own_words)


def _paired(lefts: list[Object], rights: list[Object], own: set[str]) -> Iterator[tuple[Object | None, Object | None]]:
    def stem(obj: Object) -> str:
        name = identify(obj).name or text_at(obj, "metadata", "generateName")
        return hashed[0] if (hashed := split_hashed_name(name)) else name

    def role(text: str) -> str:
        return "-".join(word for word in re.split(r"[^\w]+|_", text) if word not in own)

    is_alone = len(lefts) == len(rights) == 1
    olds, news = dict(enumerate(lefts)), dict(enumerate(rights))
    for key in (lambda it: (stem(it), role(identify(it).namespace)), stem, lambda it: role(stem(it))):
        waiting = defaultdict(list)
        for position, obj in news.items():
            waiting[key(obj)].append(position)
        for position, obj in list(olds.items()):
            if found := waiting[key(obj)]:
                yield olds.pop(position), news.pop(found.pop(0))
    scores = [
        (-SequenceMatcher(None, role(stem(old)), role(stem(new))).ratio(), here, there)
        for here, old in olds.items()
        for there, new in news.items()
    ]
    for score, here, there in sorted(scores):
        if (is_alone or -score >= _ALIKE) and here in olds and there in news:
            yield olds.pop(here), news.pop(there)
    yield from ((old, None) for old in olds.values())
    yield from ((None, new) for new in news.values())


def _words(side: Side) -> set[str]:
    """Those that an app may put in its resources' names: its own name and destination, and what all names share."""
    application = side.application or {}
    texts = [
        identify(application).name,
        *(text_at(application, "spec", "destination", it) for it in ("name", "namespace")),
    ]
    in_names = [set(re.split(r"[^\w]+|_", identify(obj).name)) for obj in side.objects or ()]
    shared = set.intersection(*in_names) if in_names[1:] else set()
    return {word for text in texts for word in re.split(r"[^\w]+|_", text)} | shared
