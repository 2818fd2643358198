"""The content-addressed cache of downloads, which parallel runs share."""

import contextlib
import hashlib
import json
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from undry.model.problems import InputError, MissingInputError, Problem, TemporaryError
from undry.sources.files import locked, write_atomically
from undry.sources.memo import Memo
from undry.sources.web.archives import unpack
from undry.sources.workspace import Workspace

# A new layout gets a new folder.
FOLDER = "downloads/v1"
_DIGEST = re.compile(r"sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}")


class DigestError(TemporaryError):
    """A server gave other content than was announced."""


def digest_of(content: bytes, like: str = "sha256:") -> str:
    algorithm = like.partition(":")[0]
    return f"{algorithm}:{hashlib.new(algorithm, content).hexdigest()}"


def checked_digest(digest: object, what: str) -> str:
    """Digests come from servers and from the lock, and become file names."""
    if not isinstance(digest, str) or not _DIGEST.fullmatch(digest):
        raise InputError(f"{what} has a malformed digest")
    return digest


def not_cached(what: str, url: str) -> MissingInputError:
    hint = f"run once without --offline, or pass --repo-map {url}=PATH"
    return MissingInputError(f"{what} is not in the cache, and --offline is set", hint=hint)


class Downloads:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._answers: Memo[Any] = Memo()

    def answer(self, key: str, fetch: Callable[[], Any], *, missing: Exception, lasting: bool = False) -> Any:
        """A JSON value from a server, asked for once in a run and remembered for --offline.

        A `lasting` one, such as the digest of a chart's version, is also remembered for when the server is down.
        """
        path = self._workspace.cache_dir / FOLDER / "answers" / hashlib.sha256(key.encode(errors="replace")).hexdigest()
        offline = self._workspace.options.offline

        def find() -> Any:
            if offline:
                with contextlib.suppress(OSError, ValueError):
                    return json.loads(path.read_bytes())
                raise missing
            try:
                value = fetch()
            except DigestError:
                raise
            except TemporaryError as outage:
                with contextlib.suppress(OSError, ValueError):
                    if lasting and self._workspace.options.cache:
                        value = json.loads(path.read_bytes())
                        self._workspace.report(Problem(f"warning: using a cached chart: {outage.problem.message}"))
                        return value
                raise
            write_atomically(path, json.dumps(value).encode())
            return value

        return self._answers.get(key, find)

    def read(self, digest: str, fetch: Callable[[], bytes], *, what: str) -> bytes:
        """The content with this digest: from the cache if it is sound there, else fetched and verified."""
        path = self._path("blobs", checked_digest(digest, what))
        if (content := _read_sound(path, digest)) is not None:
            return content
        with locked(path.with_suffix(".lock")):
            if (content := _read_sound(path, digest)) is not None:
                return content
            # A second try, because a mirror or a proxy may have had a bad moment.
            for _ in range(2):
                content = fetch()
                if (actual := digest_of(content, digest)) == digest:
                    write_atomically(path, content)
                    return content
        hint = "the download is damaged; if its publisher replaced it, renew the pin with `undry lock --update`"
        raise DigestError(f"{what} has the digest {actual}, not {digest}", hint=hint)

    def add(self, content: bytes) -> str:
        """Keep content whose digest nobody announced."""
        digest = digest_of(content)
        if _read_sound(self._path("blobs", digest), digest) is None:
            write_atomically(self._path("blobs", digest), content)
        return digest

    def unpacked(self, digest: str, read: Callable[[], bytes], *, what: str) -> Path:
        """A folder, never to be changed, with the files of the archive that has this digest. `read` verifies it."""
        folder = self._path("unpacked", checked_digest(digest, what))

        def make() -> Path:
            if not _is_whole(folder):
                archive = read()
                with locked(folder.with_suffix(".lock")):
                    if not _is_whole(folder):
                        self._unpack(archive, folder, what)
            return folder

        found: Path = self._answers.get(("unpacked", digest, what), make)
        return found

    def _unpack(self, archive: bytes, folder: Path, what: str) -> None:
        temporary = Path(tempfile.mkdtemp(dir=folder.parent, prefix=".", suffix=".tmp"))
        try:
            unpack(archive, temporary, what=what, limits=self._workspace.limits)
            shutil.rmtree(folder, ignore_errors=True)
            write_atomically(folder.with_suffix(".sizes"), _sizes(temporary))
            temporary.rename(folder)
        finally:
            shutil.rmtree(temporary, ignore_errors=True)

    def _path(self, kind: str, digest: str) -> Path:
        return self._workspace.cache_dir / FOLDER / kind / digest.replace(":", "-")


def _read_sound(path: Path, digest: str) -> bytes | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    return content if digest_of(content, digest) == digest else None


def _sizes(folder: Path) -> bytes:
    return json.dumps(
        sorted((str(p.relative_to(folder)), p.lstat().st_size) for p in folder.rglob("*") if p.is_file())
    ).encode()


def _is_whole(folder: Path) -> bool:
    """A cache cleaner or a restore cut short can lose files, and a chart with a template missing still renders."""
    try:
        return folder.is_dir() and folder.with_suffix(".sizes").read_bytes() == _sizes(folder)
    except OSError:
        return False
