"""The values with which a chart lets its user bring a Secret of their own, such as `auth.existingSecret`."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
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
_SECRET = re.compile(r"\s*kind: *[\"']?Secret\b")
_DEFINE = re.compile(r'\{\{-? *define +"([^"]+)"')
_CONDITION = re.compile(r'\{\{-? *if [^}"]*include +"([^"]+)"')
_SUBCHART = re.compile(r"(?:^|/)charts/([^/]+)(?=/)")
_LEADING_LINES = 5
_SHOWN = 3


def existing_secret_values(secret: Object, files: Iterable[tuple[str, Entry]], limits: Limits) -> list[str]:
    """The likeliest first. `files` are the chart's, by their paths in it."""
    texts = dict(_texts(files, limits))
    keys = [key for field in PAYLOAD_FIELDS if isinstance(secret.get(field), dict) for key in secret[field]]
    words = _words(identify(secret).name)

    def likeness(candidate: tuple[str, str]) -> tuple[int, int, int]:
        path, text = candidate
        return sum(key in text for key in keys), len(words & _words(f"{path} {text}")), -len(_words(path) - words)

    candidates = ((path, part) for path, text in texts.items() for part in _secret_templates(text))
    path, template = max(candidates, key=likeness, default=("", ""))
    helpers = {name: body for text in texts.values() for name, body in pairwise(_DEFINE.split(text)[1:])}
    conditions = (helpers.get(name, "") for name in _CONDITION.findall(template)[:1])
    used = list(dict.fromkeys(_VALUE.findall(" ".join([*conditions, template]))))
    found = [name for name in used if _EXISTING.search(name)] or [name for name in used if _NAMED.search(name)]
    if template and not found:
        # A deeper helper reads it. The value then stands beside those that it reads, or is named after the Secret.
        values = documents_in(texts.get(path.rpartition("templates/")[0] + "values.yaml", ""))
        parents = {name.rpartition(".")[0] for name in used} - {""}
        for name in (name for document in values for name in _names(document, "") if _EXISTING.search(name)):
            subject = _words(re.sub("(?=[A-Z])", " ", name)) - {"existing", "secret", "auth"}
            found += [name] if subject <= words or name.rpartition(".")[0] in parents else []
    prefix = "".join(f"{name}." for name in _SUBCHART.findall(path))
    return [prefix + name for name in found[:_SHOWN]]


def _secret_templates(text: str) -> list[str]:
    """A file may have several, each after the lines that decide whether it is made."""
    lines = text.splitlines()
    starts = [max(0, number - _LEADING_LINES) for number, line in enumerate(lines) if _SECRET.match(line)]
    return ["\n".join(lines[start:stop]) for start, stop in pairwise([0, *starts[1:], len(lines)])] if starts else []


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
