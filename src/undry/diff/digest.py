"""The hashes that stand for an app's output."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from undry.model.objects import Object, identify
from undry.model.secrets import MASK, Masked, Masker, conceal
from undry.model.secrets.inline import passwords_in, scrub_inline

_TRACKING_ANNOTATION = "argocd.argoproj.io/tracking-id"


class Digest(NamedTuple):
    """Together the two cover the whole output, whatever is masked in it.

    The order of objects does not count, nor does what hydration changes, so a hydrated manifest has the
    digest of the render that it came from.
    """

    public: str
    """The hash of the output with its masked values blanked."""
    hidden: str
    """The hash of those values, or nothing if there are none. It would confirm a guess, so no report shows it."""


def digest_of(objects: Iterable[Object], from_outside: Masker | None = None) -> Digest:
    """It depends on the objects alone, and on which of their values came from a cluster or a secret store."""
    objects = list(objects)
    passwords = Masker()
    passwords.add([passwords_in(obj) for obj in objects])
    return digest_of_masked(scrub_inline(obj, passwords) for obj in conceal(objects, from_outside))


def digest_objects(objects: Iterable[Object], from_outside: Masker | None = None) -> str:
    """The hash that may be published."""
    return digest_of(objects, from_outside).public


def digest_of_masked(objects: Iterable[Object]) -> Digest:
    entries = []
    for obj in objects:
        plain = _whole_numbers(_as_hydrated(obj))
        text, found = _encode(plain), [str(part) for part in identify(obj)]
        # The sort is stable: among duplicates the last one wins, so their order does count.
        entries.append(((found, "" if found[-1] else text), text, list(masked_values(plain)) if MASK in text else []))
    entries.sort(key=lambda entry: entry[0])
    hidden = [value for _, _, values in entries for value in values]
    public = _hash("\n".join(text for _, text, _ in entries))
    return Digest(public, _hash(_encode(hidden)) if any(is_masked for is_masked, _ in hidden) else "")


def masked_values(value: Any) -> Iterator[tuple[bool, Any]]:
    """For each string that shows a mask, in a fixed order: whether it is masked or only looks so, and its value."""
    if isinstance(value, dict):
        for key in sorted(value, key=str):
            yield from masked_values(key)
            yield from masked_values(value[key])
    elif isinstance(value, list):
        for item in value:
            yield from masked_values(item)
    elif isinstance(value, Masked):
        yield True, _whole_numbers(value.hidden)
    elif isinstance(value, str) and MASK in value:
        yield False, value


def _encode(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def _hash(text: str) -> str:
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def _as_hydrated(obj: Object) -> Object:
    metadata = obj.get("metadata")
    if not isinstance(metadata, dict):
        return obj
    metadata = dict(metadata)
    if isinstance(metadata.get("annotations"), dict):
        metadata["annotations"] = {k: v for k, v in metadata["annotations"].items() if k != _TRACKING_ANNOTATION}
    kept = {key: value for key, value in metadata.items() if value or key not in ("annotations", "labels")}
    return {**obj, "metadata": kept}


def _whole_numbers(value: Any) -> Any:
    """Go writes 1.0 as 1."""
    if isinstance(value, dict):
        return {key: _whole_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_whole_numbers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
