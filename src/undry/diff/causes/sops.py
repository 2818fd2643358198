"""Which keys changed in files that SOPS encrypted. Their names are readable as they are, and no value is given."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from undry.diff.report import EncryptedChange
from undry.golang.yaml.errors import YamlError
from undry.golang.yaml.reader import load_all
from undry.model.fields import FieldPath, Item, format_path
from undry.model.limits import LimitError
from undry.model.objects import identify
from undry.sources.tree import FOLDER, Entry, Tree, join

_NAME = re.compile(r"\.(ya?ml|json|env|ini)$|(?<![a-z])(enc|encrypted|sops|secrets?|env)(?![a-z])[^/]*$", re.IGNORECASE)
_MARK = b"ENC[AES256_GCM,"
# The fields of the metadata that say who can decrypt, and those that hold the data key as encrypted for them.
_RECIPIENT = re.compile(r"(?:^|[._])(recipient|fp|arn|resource_id|vault_url|vaultUrl|key_name)$")
_DATA_KEY = re.compile(r"(?:^|[._])enc$")


class _Contents(NamedTuple):
    values: dict[str, str]
    metadata: dict[str, str]

    def of(self, field: re.Pattern[str]) -> set[str]:
        return {value for key, value in self.metadata.items() if field.search(key)}


def encrypted_changes(old: Tree, new: Tree) -> list[EncryptedChange]:
    found = []
    for path, *entries in _changed_files(old, new, ""):
        try:
            before, after = (_contents(entry.read() if entry else b"") for entry in entries)
        except LimitError:
            # No app need read this file, so its size must not fail the preview.
            continue
        # A file that is plain on one side is previewed as any other.
        if all(side.metadata or not entry for side, entry in zip((before, after), entries, strict=True)):
            found.append(_compare(path, before, after))
    return [change for change in found if change != EncryptedChange(file=change.file)]


def _compare(path: str, old: _Contents, new: _Contents) -> EncryptedChange:
    is_edit = bool(old.metadata and new.metadata)
    had, has = old.of(_RECIPIENT), new.of(_RECIPIENT)
    kept = [key for key, value in new.values.items() if key in old.values]
    secret = [key for key in kept if new.values[key].startswith("ENC[")]
    return EncryptedChange(
        file=path,
        added=tuple(key for key in new.values if key not in old.values),
        removed=tuple(key for key in old.values if key not in new.values),
        modified=tuple(key for key in kept if old.values[key] != new.values[key]),
        added_recipients=tuple(sorted(has - had)) if is_edit else (),
        removed_recipients=tuple(sorted(had - has)) if is_edit else (),
        has_new_data_key=bool(secret)
        and old.of(_DATA_KEY) != new.of(_DATA_KEY)
        and all(old.values[key] != new.values[key] for key in secret),
    )


def _changed_files(old: Tree, new: Tree, folder: str) -> Iterator[tuple[str, Entry | None, Entry | None]]:
    before, after = (
        tree.children(folder) if (it := tree.lookup(folder)) and it.mode == FOLDER else {} for tree in (old, new)
    )
    for name in sorted({*before, *after}):
        path, left, right = join(folder, name), before.get(name), after.get(name)
        if left and right and left.id == right.id:
            continue
        if any(entry and entry.mode == FOLDER for entry in (left, right)):
            yield from _changed_files(old, new, path)
        elif _NAME.search(path) and all(not entry or entry.is_file for entry in (left, right)):
            yield path, left, right


def _contents(content: bytes) -> _Contents:
    found = _Contents({}, {})
    if _MARK not in content:
        return found
    try:
        documents = [it for it in load_all(content) if isinstance(it, dict) and isinstance(it.get("sops"), dict)]
    except YamlError:
        documents = []
    for number, document in enumerate(documents, 1):
        found.metadata.update(_scalars(document.pop("sops"), ()))
        name = str(identify(document))
        lead = (
            ""
            if len(documents) == 1
            else f"{name}: "
            if "kind" in document and "ENC[" not in name
            else f"document {number}: "
        )
        found.values.update((lead + key, value) for key, value in _scalars(document, ()))
    return found if documents else _flat_contents(content.decode(errors="replace"))


def _flat_contents(text: str) -> _Contents:
    """The dotenv and INI formats."""
    found, section = _Contents({}, {}), ""
    for line in map(str.strip, text.splitlines()):
        if heading := re.fullmatch(r"\[(.*)\]", line):
            section = heading[1]
        elif entry := re.fullmatch(r"([^#;=][^=]*?)\s*=\s*(.*)", line):
            is_metadata = section == "sops" or entry[1].startswith("sops_")
            (found.metadata if is_metadata else found.values)[f"{section}.{entry[1]}".lstrip(".")] = entry[2]
    return found if found.metadata.keys() & {"sops_mac", "sops.mac"} else _Contents({}, {})


def _scalars(value: Any, path: FieldPath) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _scalars(item, (*path, str(key)))
    elif isinstance(value, list):
        for position, item in enumerate(value):
            yield from _scalars(item, (*path, Item(position, str(position))))
    else:
        yield format_path(path), str(value)
