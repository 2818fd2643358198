"""File contents that wait to be committed. They lie on disk, so that memory does not grow with the fleet."""

import hashlib
import os
import tempfile
import threading
from pathlib import Path
from typing import Self

from undry.model.problems import TemporaryError


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()


class Blobs:
    """Contents by git blob id, in one unnamed file that vanishes with the process."""

    def __init__(self, folder: Path | None = None) -> None:
        self._file = tempfile.TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115
        self._places: dict[str, tuple[int, int]] = {}
        self._end = 0
        self._lock = threading.Lock()

    def put(self, content: bytes) -> str:
        name = blob_id(content)
        with self._lock:
            if name not in self._places:
                self._write(content)
                self._places[name] = (self._end, len(content))
                self._end += len(content)
        return name

    def get(self, name: str) -> bytes:
        start, size = self._places[name]
        return os.pread(self._file.fileno(), size, start)

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _write(self, content: bytes) -> None:
        written = 0
        try:
            while written < len(content):
                written += os.pwrite(self._file.fileno(), content[written:], self._end + written)
        except OSError as error:
            hint = "free some disk space, or point TMPDIR elsewhere"
            raise TemporaryError(f"cannot keep rendered manifests on disk: {error.strerror}", hint=hint) from error
