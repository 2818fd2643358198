"""Resources as `kubernetes_manifest` blocks, in the layout of `terraform fmt`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from undry.golang.json_writer import marshal
from undry.model.objects import Object, identify

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_KEYWORDS = ("for", "null", "true", "false")
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def as_terraform(objects: Iterable[Object]) -> str:
    blocks, seen = [], Counter[str]()
    for obj in objects:
        _, kind, namespace, name = identify(obj)
        # Kubernetes names hold no `_`, so the parts stay apart.
        label = re.sub(r"[^A-Za-z0-9_-]", "_", "_".join(filter(None, (kind.lower() or "object", namespace, name))))
        seen[label] += 1
        label += f"__{seen[label]}" if seen[label] > 1 else ""
        # The provider refuses a status.
        manifest = _expression({key: value for key, value in obj.items() if key != "status"}, "  ")
        blocks.append(f'resource "kubernetes_manifest" "{label}" {{\n  manifest = {manifest}\n}}\n')
    return "\n".join(blocks)


def _expression(value: Any, indent: str) -> str:
    inner = f"{indent}  "
    if isinstance(value, dict) and value:
        return f"{{\n{''.join(_attributes(value, inner))}{indent}}}"
    if isinstance(value, list) and value:
        items = (_quoted(item) if isinstance(item, str) else _expression(item, inner) for item in value)
        return "[\n" + "".join(f"{inner}{item},\n" for item in items) + f"{indent}]"
    if not isinstance(value, str):
        return marshal(value)
    if not _fits_a_heredoc(value):
        return _quoted(value)
    lines = (f"{inner}{line}\n" for line in _literal(value).splitlines())
    return f"<<-EOT\n{''.join(lines)}{indent}EOT"


def _attributes(mapping: Object, indent: str) -> Iterator[str]:
    pairs = [(_key(key), _expression(value, indent)) for key, value in mapping.items()]
    for aligned, group in groupby(pairs, lambda pair: pair[1].startswith("<<") or "\n" not in pair[1]):
        run = list(group)
        width = max(len(key) for key, _ in run) if aligned else 0
        yield from (f"{indent}{key.ljust(width)} = {text}\n" for key, text in run)


def _key(key: str) -> str:
    return key if _NAME.fullmatch(key) and key not in _KEYWORDS else _quoted(key)


def _fits_a_heredoc(text: str) -> bool:
    """A heredoc has no escapes, ends in a line break, and loses the indentation that its lines share."""
    *lines, rest = text.split("\n")
    plain = all(line.isprintable() and line.strip() not in ("", "EOT") for line in lines)
    return bool(lines) and not rest and plain and not text[0].isspace() and not re.search(r"[$%]{2}\{", text)


def _quoted(text: str) -> str:
    escaped = "".join(_ESCAPES.get(char) or (char if char.isprintable() else f"\\U{ord(char):08x}") for char in text)
    # HCL reads a longer run of `$` or `%` before a brace in more than one way.
    return '"' + _literal(re.sub(r"(?<=[$%]{2})\{", r"\\u007b", escaped)) + '"'


def _literal(text: str) -> str:
    return text.replace("${", "$${").replace("%{", "%%{")
