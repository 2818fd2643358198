"""Container images, for the summary."""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

from undry.diff.pairing import Pair
from undry.diff.report import ImageChange
from undry.model.fields import FieldPath

_RUN_NOTHING = {"CustomResourceDefinition", "ConfigMap", "Secret", "Application", "ApplicationSet", "ApplicationValues"}
_VERSION = re.compile(r"(:[\w.-]+)?(@\w+:\w+)?$")


def changed_images(pairs: Iterable[Pair]) -> list[ImageChange]:
    changes: dict[ImageChange, None] = {}
    for pair in pairs:
        if pair.id.kind in _RUN_NOTHING:
            continue
        old, new = dict(_images(pair.old, "")), dict(_images(pair.new, ""))
        moves = [(old[place], new[place]) for place in old if place in new]
        # A renamed container keeps its image.
        gone = [image for place, image in old.items() if place not in new and image not in new.values()]
        come = [image for place, image in new.items() if place not in old and image not in old.values()]
        for before, after in [*moves, *zip_longest(gone, come)]:
            if before != after:
                changes[ImageChange(before, after)] = None
    # One that only moves to another resource is neither new nor gone.
    return [it for it in changes if (it.before and it.after) or ImageChange(it.after, it.before) not in changes]


def is_new_version(pair: Pair, path: FieldPath, old: Any, new: Any) -> bool:
    """Whether a changed field is an image that `changed_images` reports, and only its tag or digest moved."""
    if pair.id.kind in _RUN_NOTHING or pair.is_overridden or path[-1] != "image" or "metadata" in path:
        return False
    if not (isinstance(old, str) and isinstance(new, str)) or _VERSION.sub("", old) != _VERSION.sub("", new):
        return False
    return ImageChange(str(old), str(new)) in changed_images([pair])


def _images(value: Any, place: str) -> Iterator[tuple[str, str]]:
    """Every `image` string, since custom resources keep theirs in places of their own."""
    if isinstance(value, dict):
        for key, item in value.items():
            if key == "image" and isinstance(item, str):
                yield place, str(item)
            elif key != "metadata":
                yield from _images(item, f"{place}/{key}")
    elif isinstance(value, list):
        for position, item in enumerate(value):
            if isinstance(item, dict):
                yield from _images(item, f"{place}/{item.get('name', position)}")
