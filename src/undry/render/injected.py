"""The values that a plugin filled in from outside the repository, as from a vault."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import Any

from undry.model.objects import Object
from undry.model.secrets import Masker
from undry.model.secrets.carriers import decoded, is_secret_kind
from undry.model.secrets.phrases import Phrases
from undry.model.secrets.references import STORE_REFERENCE
from undry.sources.tree import OutsideError, Tree, clean, read_all

# What scripts commonly replace. These name no store, so only the text that takes their place tells where it is from.
_VARIABLE = re.compile(
    r"\$\{[\w.-]+\}|\$[A-Z][A-Z0-9_]+|<[\w./:#-]+>|@[A-Z][A-Z0-9_]+@|__[A-Z][A-Z0-9_]+__|%[A-Z_]{3,}%"
)
_ENCRYPTED = re.compile(r"ENC\[AES256_GCM,[^\]\s]*\]")
_ENTRY = re.compile(r"""[\s{,-]*+["']?([\w./-]++)["']?\s*+[:=]\s*(.*)""")
_UPWARDS = re.compile(r"(?:\.\./)+[\w./-]*")
_WORD = re.compile(r"[^\W_]+")
_LONGEST_LINE = 2000


def injected_values(
    objects: list[Object], tree: Tree, folder: str, given: Iterable[str], passed: Iterable[str]
) -> list[str]:
    """`given` is what the plugin was told besides the files: its commands and its variables.

    `passed` are the caller's secrets that it could read.
    """
    source = "\n".join([*given, *_texts(tree, folder)])
    lines = [(key, line.strip()) for obj in objects for key, text in _fields(obj, "") for line in text.splitlines()]
    output = "\n".join(line for _, line in lines)
    references = {found[0] for pattern in (STORE_REFERENCE, _ENCRYPTED) for found in pattern.finditer(source)}
    resolved = references - Phrases(references).found_in(output)
    replaced = set(_VARIABLE.findall(source))
    words = set(_WORD.findall(source))

    def is_foreign(text: str) -> bool:
        return not words.issuperset(_WORD.findall(text))

    values = set()
    known = {secret for secret in passed if _occurs(secret, objects)}
    by_key = _templates(source, resolved, replaced - Phrases(replaced).found_in(output))
    for key, line in lines:
        entry = _ENTRY.fullmatch(line)
        for name, text in [(key, line), *([(entry[1], _unquoted(entry[2]))] if entry else [])]:
            for before, after, is_stored in by_key.get(name, ()):
                if text.startswith(before) and text.endswith(after):
                    filled = text[len(before) : len(text) - len(after)]
                    values |= {filled} if is_stored or is_foreign(filled) else set()
        # A chart may carry a value to any field, so what the sources cannot have said counts as the store's.
        if resolved and is_foreign(line):
            values.add(line)
    return sorted(filter(None, known | _unwritten(values - references, source)))


def _occurs(secret: str, objects: list[Object]) -> bool:
    masker = Masker()
    masker.add(secret)
    return masker.finds(objects)


def _unwritten(values: set[str], source: str) -> set[str]:
    """Without those that the sources have as a whole value. A weak password may well be a word that they contain."""
    entries = (_ENTRY.fullmatch(line) for line in source.splitlines() if len(line) < _LONGEST_LINE)
    return values - {_unquoted(entry[2]) for entry in entries if entry}


def _templates(source: str, resolved: set[str], replaced: set[str]) -> dict[str, set[tuple[str, str, bool]]]:
    """By key: the text before and after the placeholders of a value, and whether one of them names a store."""
    templates: dict[str, set[tuple[str, str, bool]]] = {}
    stored = Phrases(resolved)
    for line in source.splitlines():
        if len(line) < _LONGEST_LINE and (entry := _ENTRY.fullmatch(line)):
            text = _unquoted(entry[2])
            if holes := stored.spans(text) or [it.span() for it in _VARIABLE.finditer(text) if it[0] in replaced]:
                before, after = text[: min(holes)[0]], text[max(stop for _, stop in holes) :]
                templates.setdefault(entry[1], set()).add((before, after, bool(stored.spans(text))))
    return templates


def _unquoted(text: str) -> str:
    return text.strip().removesuffix(",").strip("\"'")


def _fields(value: Any, key: str) -> Iterator[tuple[str, str]]:
    """Each scalar with its key, but for those that say which object this is."""
    if isinstance(value, dict):
        for name, item in value.items():
            if name == "data" and is_secret_kind(value) and isinstance(item, dict):
                yield from ((inner, decoded(str(text)) or str(text)) for inner, text in item.items())
            elif name not in ("apiVersion", "kind") and not (key == "metadata" and name in ("name", "namespace")):
                yield from _fields(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from _fields(item, key)
    elif value is not None and not isinstance(value, bool):
        yield key, str(value)


def _texts(tree: Tree, folder: str) -> Iterator[str]:
    """The files of the source, and those that they name with `../`, such as a Kustomize base or shared values."""
    pending, seen = [folder], set[str]()
    while pending:
        top, entry = tree.resolve(pending.pop())
        found = list(tree.walk(top)) if entry and entry.is_folder else [(top, entry)] if entry else []
        files = {file.id: (path, file) for path, file in found if file.is_file and path not in seen}
        seen.update(path for path, _ in found)
        for file, content in read_all(file for _, file in files.values()):
            yield (text := content.decode(errors="replace"))
            for written in set(_UPWARDS.findall(text)):
                with contextlib.suppress(OutsideError):
                    path = clean(written, files[file.id][0].rpartition("/")[0])
                    pending += [path] if path not in seen else []
