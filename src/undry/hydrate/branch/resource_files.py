"""A file for each resource. To the rest of undry the files are one manifest, in which a comment names each."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping

from undry.model.objects import Object, identify, text_at

_MARK = b"--- # "
_PART = re.compile(rb"^--- # (\S+)\n", re.MULTILINE)
_NAME = re.compile(r"[a-z0-9]+-[a-z0-9._-]+\.yaml")
# Well within the 255 bytes that file systems allow.
_LONGEST_STEM = 180


def is_resource_file(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def file_names(objects: Iterable[Object]) -> list[str]:
    """As in `deployment-shop-web.yaml`. A later duplicate sorts later, so it still wins in Argo CD."""
    names, uses = [], Counter[str]()
    for obj in objects:
        found = identify(obj)
        name = found.name or text_at(obj, "metadata", "generateName") or "unnamed"
        rest = re.sub(r"[^a-z0-9.-]", "-", "-".join(filter(None, (found.namespace, name))).lower())
        stem = f"{re.sub('[^a-z0-9]', '', found.kind.lower()) or 'object'}-{rest}"
        if len(stem) > _LONGEST_STEM:
            stem = f"{stem[:_LONGEST_STEM]}-{hashlib.sha256(stem.encode()).hexdigest()[:8]}"
        uses[stem] += 1
        names.append(f"{stem}.yaml" if uses[stem] == 1 else f"{stem}_{uses[stem]:04}.yaml")
    return names


def joined(files: Mapping[str, bytes]) -> bytes:
    # A file that was edited by hand may lack its last line end.
    return b"".join(
        b"%s%s\n%s%s" % (_MARK, name.encode(), text, b"" if text.endswith(b"\n") else b"\n")
        for name, text in sorted(files.items())
    )


def parted(manifest: bytes) -> dict[str, bytes]:
    """The files that a manifest was joined from. There are none in an ordinary one."""
    _, *parts = _PART.split(manifest) if manifest.startswith(_MARK) else [b""]
    return {name.decode(): text for name, text in zip(parts[::2], parts[1::2], strict=True)}
