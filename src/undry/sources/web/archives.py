"""Unpacking downloaded tar files, which may be hostile."""

import gzip
import io
import posixpath
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from undry.model.limits import LimitError, Limits
from undry.model.problems import InputError

DAMAGED = (tarfile.TarError, EOFError, zlib.error, OSError, ValueError)


class _Unpacked(io.RawIOBase):
    """Counts headers too, since tarfile holds one in memory whatever size it claims."""

    def __init__(self, archive: bytes, what: str, limit: int) -> None:
        packed = io.BytesIO(archive)
        self._stream = gzip.GzipFile(fileobj=packed) if archive.startswith(b"\x1f\x8b") else packed
        self._what, self._limit = what, limit

    def read(self, size: int = -1, /) -> bytes:
        self.require_room(self._stream.tell())
        return self._stream.read(size)

    def require_room(self, size: int) -> None:
        if size > self._limit:
            raise LimitError(f"the unpacked size of {self._what}", "archive_bytes", self._limit)


def members(archive: bytes, what: str, limits: Limits) -> Iterator[tuple[tarfile.TarInfo, bytes]]:
    """The entries of a tar or tgz with their content. Raises one of `DAMAGED`, or for a limit."""
    stream = _Unpacked(archive, what, limits.archive_bytes)
    with tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 14) as tar:
        for count, member in enumerate(tar):
            stream.require_room(member.offset_data + member.size)
            if count > limits.source_files:
                raise LimitError(f"the number of files in {what}", "source_files", limits.source_files)
            if member.size > limits.file_bytes:
                raise LimitError(f"{member.name!r} in {what}", "file_bytes", limits.file_bytes)
            content = None if member.issym() or member.islnk() else tar.extractfile(member)
            yield member, content.read() if content else b""


def unpack(archive: bytes, into: Path, *, what: str, limits: Limits) -> None:
    """Write the files of a tar or tgz under `into`. Nothing lands outside it, and no link points outside."""
    links: dict[str, str] = {}
    total = 0
    try:
        for member, content in members(archive, what, limits):
            # Sparse files are larger than their place in the archive.
            if (total := total + len(content)) > limits.archive_bytes:
                raise LimitError(f"the unpacked size of {what}", "archive_bytes", limits.archive_bytes)
            name = posixpath.normpath(member.name)
            if name.startswith("/") or ".." in name.split("/"):
                raise InputError(f"{what} has a file outside its own folder: {member.name!r}")
            if member.issym():
                links[name] = member.linkname
            elif member.isfile():
                (into / name).parent.mkdir(parents=True, exist_ok=True)
                (into / name).write_bytes(content)
                (into / name).chmod(0o755 if member.mode & 0o100 else 0o644)
        _make_links(links, into, what)
    except DAMAGED as error:
        reason = str(error).partition(":\n")[0]
        raise InputError(f"cannot unpack {what}: {reason}") from error


def _make_links(links: dict[str, str], into: Path, what: str) -> None:
    """Links come last and never lie under one another, so nothing is written through one."""
    for name, target in links.items():
        if any(str(parent) in links for parent in Path(name).parents):
            raise InputError(f"{what} has a link inside a link: {name!r}")
        (into / name).parent.mkdir(parents=True, exist_ok=True)
        (into / name).symlink_to(target)
    for name, target in links.items():
        try:
            inside = not target.startswith("/") and (into / name).resolve().is_relative_to(into.resolve())
        except RuntimeError:
            inside = False
        if not inside:
            raise InputError(f"{what} has a link that leads outside it: {name!r}")
