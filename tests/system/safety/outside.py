"""A folder beside the repository that undry must leave alone, and that tells if anything in it was opened."""

import contextlib
import ctypes
import os
import struct
import sys
from pathlib import Path

from tests.support.charts import chart_files
from tests.support.documents import application, config_map
from tests.support.repos import Executable, make_repo

MARKER = "marker-from-outside"
# From inotify(7): modified, attributes changed, opened, moved, created and deleted.
_EVENTS = 0x2 | 0x4 | 0x20 | 0xC0 | 0x100 | 0x200
_HEADER = struct.Struct("iIII")


class Outside:
    """Its files are valid inputs of every kind, so that reading one would work. It is a git repository too."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # Reaches it from a folder of any depth, such as a temporary copy.
        self.climb = "../" * 20 + str(path).lstrip("/")
        self.script = Executable(f"#!/bin/sh\necho {MARKER} > {path}/ran\n")
        files = chart_files("leak", folder="chart") | {
            "chart/values.yaml": {"colour": MARKER},
            "chart/templates/map.yaml": config_map(MARKER),
            "values.yaml": {"colour": MARKER},
            "schema.json": {"properties": {"colour": {"const": MARKER}}},
            "settings.env": f"colour={MARKER}\n",
            "app.yaml": application(MARKER, "src"),
            "results.yaml": f"- name: {MARKER}\n",
            "patch.yaml": config_map("web", colour=MARKER),
            "base/kustomization.yaml": {"resources": ["map.yaml"]},
            "base/map.yaml": config_map(MARKER),
            "run": self.script,
        }
        self.commit = make_repo(path, files, url=None).sha()
        self._files = self._contents()
        self._watch = None

    def __enter__(self):
        if sys.platform == "linux":
            libc = ctypes.CDLL(None)
            self._watch = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
            for folder in [self.path, *filter(Path.is_dir, self.path.rglob("*"))]:
                assert libc.inotify_add_watch(self._watch, os.fsencode(folder), _EVENTS) >= 0
            self.touched()
        return self

    def __exit__(self, *_):
        if self._watch is not None:
            os.close(self._watch)

    def touched(self) -> set[str]:
        """The names that were opened or changed since the last call."""
        events, names = b"", set()
        with contextlib.suppress(BlockingIOError):
            while self._watch is not None:
                events += os.read(self._watch, 1 << 16)
        while events:
            end = _HEADER.size + _HEADER.unpack_from(events)[3]
            names.add(os.fsdecode(events[_HEADER.size : end].rstrip(b"\0")) or ".")
            events = events[end:]
        return names

    def require_untouched(self, result) -> None:
        said = result.stdout + result.stderr
        assert self.touched() == set(), said
        assert MARKER not in said
        assert "internal error" not in said, said
        assert self._contents() == self._files
        self.touched()

    def _contents(self) -> dict[Path, bytes]:
        return {file: file.read_bytes() for file in self.path.rglob("*") if file.is_file()}
