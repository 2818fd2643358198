"""Renders on disk, by input key."""

import contextlib
import hashlib
import os
from pathlib import Path

from undry.sources.files import write_atomically
from undry.sources.workspace import Workspace

# The format's version is in the folder's name, so another version's entries are simply not found.
RENDERS = "renders/v2"
_DIGEST_BYTES = 32


class RenderCache:
    """A file holds a checksum of its key and content, then the content. A damaged or misplaced one is a miss."""

    def __init__(self, workspace: Workspace) -> None:
        self._folder, self._budget = workspace.cache_dir / RENDERS, workspace.options.cache_bytes
        self._grew = False
        workspace.cleanup.callback(self._prune)

    def get(self, key: str) -> bytes | None:
        path = self._folder / key
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        if stored[:_DIGEST_BYTES] != _checksum(key, stored[_DIGEST_BYTES:]):
            return None
        # Pruning goes by the time of last use.
        with contextlib.suppress(OSError):
            os.utime(path)
        return stored[_DIGEST_BYTES:]

    def has(self, key: str) -> bool:
        """It may be damaged."""
        return os.access(self._folder / key, os.R_OK)

    def put(self, key: str, content: bytes) -> None:
        # A full or read-only disk costs only speed.
        with contextlib.suppress(OSError):
            write_atomically(self._folder / key, _checksum(key, content) + content)
            self._grew = True

    def _prune(self) -> None:
        if self._grew:
            prune(self._folder, self._budget)


def prune(folder: Path, budget: int) -> tuple[int, int]:
    """Remove the entries that were used longest ago until the rest fit. Returns how many, and their bytes."""
    entries = []
    with contextlib.suppress(OSError), os.scandir(folder) as listing:
        for entry in listing:
            with contextlib.suppress(OSError):
                entries.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.name))
    excess, count, freed = sum(size for _, size, _ in entries) - budget, 0, 0
    for _, size, name in sorted(entries):
        if freed >= excess:
            break
        with contextlib.suppress(OSError):
            (folder / name).unlink()
            count, freed = count + 1, freed + size
    return count, freed


def _checksum(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()
