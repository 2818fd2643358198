"""The values with which a chart lets its user bring a Secret of their own, such as `auth.existingSecret`."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import Any

from undry.model.limits import Limits
from undry.model.objects import Object, identify
from undry.model.secrets.carriers import PAYLOAD_FIELDS, documents_in
from undry.sources.tree import Entry
from undry.sources.web.archives import DAMAGED, members

_EXISTING = re.compile(
    r"(?i)existing\w*secret(?!\w*keys?$)|createSecret$|secret\.create$|secrets?\.(existing|external)"
)
_NAMED = re.compile(r"(?i)secret_?(name|ref)$")
_VALUE = re.compile(r"\.Values\.([\w.]+)")
_SECRET = re.compile(r"^\s*kind: *[\"']?Secret\b", re.MULTILINE)
_SUBCHART = re.compile(r"(?:^|/)charts/([^/]+)(?=/)")
_SHOWN = 3


def existing_secret_values(secret: Object, files: Iterable[tuple[str, Entry]], limits: Limits) -> list[str]:
    """The likeliest first. `files` are the chart's, by their paths in it."""
    texts = dict(_texts(files, limits))
    keys = [key for field in PAYLOAD_FIELDS if isinstance(secret.get(field), dict) for key in secret[field]]
    words = _words(identify(secret).name)

    def likeness(path: str) -> tuple[int, int, int]:
        return sum(key in texts[path] for key in keys), len(words & _words(path)), -len(_words(path))

    template = max((path for path, text in texts.items() if _SECRET.search(text)), key=likeness, default=None)
    if template is None:
        return []
    used = list(dict.fromkeys(_VALUE.findall(texts[template])))
    found = [name for name in used if _EXISTING.search(name)] or [name for name in used if _NAMED.search(name)]
    if not found:
        # The template asks a helper. The value then stands beside those that it reads.
        values = documents_in(texts.get(template.rpartition("templates/")[0] + "values.yaml", ""))
        parents = {name.rpartition(".")[0] for name in used}
        names = (name for document in values for name in _names(document, "") if _EXISTING.search(name))
        found = [name for name in names if (parent := name.rpartition(".")[0]) in parents or _words(parent) <= words]
    prefix = "".join(f"{name}." for name in _SUBCHART.findall(template))
    return [prefix + name for name in found[:_SHOWN]]


def _texts(files: Iterable[tuple[str, Entry]], limits: Limits) -> Iterator[tuple[str, str]]:
    for path, entry in files:
        if path.endswith(".tgz"):
            with contextlib.suppress(*DAMAGED):
                for member, content in members(entry.read(), path, limits):
                    if _is_wanted(member.name):
                        yield f"charts/{member.name}", content.decode(errors="replace")
        elif _is_wanted(path):
            yield path, entry.read().decode(errors="replace")


def _is_wanted(path: str) -> bool:
    return "/templates/" in f"/{path}" or f"/{path}".endswith("/values.yaml")


def _names(value: Any, above: str) -> Iterator[str]:
    for key, item in value.items() if isinstance(value, dict) else ():
        yield from _names(item, f"{above}{key}.") if isinstance(item, dict) and item else [f"{above}{key}"]


def _words(text: str) -> set[str]:
    return set(re.findall("[a-z0-9]+", text.lower()))
