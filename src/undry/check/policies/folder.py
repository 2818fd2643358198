"""Rendered objects as files for a policy tool, and the way back from what it says to app and resource."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from undry.check.checked_app import CheckedApp, Entry
from undry.golang.yaml.writer import dump, dump_all
from undry.model.objects import Object, ResourceId, is_secret, with_metadata

# Tools print paths in their own ways, so each file's name ends in a mark that survives them all.
_MARK = re.compile(r"\.undry(\d+)\.yaml")
_MARKED_PATH = re.compile(r"[^\s'\"(\[]*\.undry\d+\.yaml(?::\d+)*[:\s]*")
_UNSAFE = re.compile(r"[^\w-]+", re.ASCII)


class Batch:
    """The objects of one run of a tool."""

    def __init__(self, checked_apps: Sequence[CheckedApp]) -> None:
        self.items = [(checked, entry) for checked in checked_apps for entry in checked.entries]
        self._by_name: dict[tuple[str, str], list[tuple[CheckedApp, Entry]]] = defaultdict(list)
        for checked, entry in self.items:
            self._by_name[entry.id.kind, entry.id.name].append((checked, entry))

    def by_file(self, text: str) -> list[tuple[CheckedApp, Entry]]:
        return [self.items[int(number)] for number in _MARK.findall(text) if int(number) < len(self.items)]

    def by_resource(self, wanted: ResourceId) -> list[tuple[CheckedApp, Entry]]:
        """Kyverno puts an object with no namespace into `default`, and some tools leave out the group."""
        return [
            (checked, entry)
            for checked, entry in self._by_name.get((wanted.kind, wanted.name), ())
            if wanted.group in ("", entry.id.group)
            and (entry.id.namespace or "default") == (wanted.namespace or "default")
        ]

    @staticmethod
    def without_path(text: str) -> str:
        """Our temporary paths mean nothing to the user, and would differ between runs."""
        return _MARKED_PATH.sub("", text).strip() if _MARK.search(text) else text.strip()


def batches_without_repeats(checked_apps: Sequence[CheckedApp]) -> list[Batch]:
    groups: list[tuple[set[ResourceId], list[CheckedApp]]] = []
    for checked in checked_apps:
        ids = {entry.id for entry in checked.entries}
        group = next((group for group in groups if group[0].isdisjoint(ids)), None)
        if group is None:
            groups.append(group := (set(), []))
        group[0].update(ids)
        group[1].append(checked)
    return [Batch(members) for _, members in groups]


def write_folder(batch: Batch, folder: Path) -> Path:
    """A folder for each app, with a file for each object."""
    for number, (checked, entry) in enumerate(batch.items):
        file = folder / _safe(str(checked.app.id)) / f"{_safe(f'{entry.id.kind}-{entry.id.name}')}.undry{number}.yaml"
        file.parent.mkdir(exist_ok=True)
        file.write_text(dump(_as_judged(entry)), encoding="utf-8")
    return folder


def write_stream(batch: Batch, folder: Path) -> Path:
    file = folder / "resources.yaml"
    file.write_text(dump_all(_as_judged(entry) for _, entry in batch.items), encoding="utf-8")
    return file


def _as_judged(entry: Entry) -> Object:
    """In its namespace, and with a Secret's keys but not its values, which tools tend to quote."""
    obj = with_metadata(entry.value, namespace=entry.id.namespace or None)
    for field in ("data", "stringData") if is_secret(obj) else ():
        if field in obj:
            obj[field] = dict.fromkeys(obj[field] if isinstance(obj[field], dict) else (), "")
    return obj


def _safe(name: str) -> str:
    return _UNSAFE.sub("_", name)[:120].lstrip("-") or "_"
