"""A temporary bare repository, in which commits are fetched and built without touching the checkout."""

import os
import tempfile
import threading
from collections.abc import Iterable
from pathlib import Path

from undry.model.problems import MissingInputError, TemporaryError
from undry.sources.git.repository import Repository
from undry.sources.workspace import Workspace

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
# Nothing here outlives the run, so nothing needs to be durable or small.
_CONFIG = """\
[core]
\trepositoryformatversion = 0
\tbare = true
\tcompression = 1
\tfsync = none
[gc]
\tauto = 0
[maintenance]
\tauto = false
[fastimport]
\tunpackLimit = 0
[fetch]
\tunpackLimit = 1
"""


class ScratchRepository(Repository):
    def __init__(self, workspace: Workspace) -> None:
        try:
            folder = Path(tempfile.mkdtemp(prefix="repository-", dir=workspace.scratch))
            for name in ("objects/info", "objects/pack", "refs"):
                (folder / name).mkdir(parents=True)
            (folder / "HEAD").write_text("ref: refs/heads/unborn\n")
            (folder / "config").write_text(_CONFIG)
        except OSError as error:
            raise _no_room(error) from error
        super().__init__(folder, None, workspace.scratch, workspace.limits)
        workspace.cleanup.callback(self.close)
        self.object_folder = folder / "objects"
        # Two fetches at once would contend for the list of shallow commits.
        self.fetching = threading.Lock()

    def borrow(self, other: Repository) -> None:
        """Read another repository's objects in place, unless it is shallow or partial and so only seems complete."""
        pointer = other.git_dir / "commondir"
        common = other.git_dir / pointer.read_text().strip() if pointer.exists() else other.git_dir
        if (common / "shallow").exists() or any((common / "objects/pack").glob("*.promisor")):
            return
        try:
            with (self.object_folder / "info/alternates").open("ab") as alternates:
                alternates.write(os.fsencode((common / "objects").resolve()) + b"\n")
        except OSError as error:
            raise _no_room(error) from error
        self.objects.close()

    def draft(self, parent: str | None, contents: Iterable[bytes], files: Iterable[bytes]) -> str:
        """A commit to read from. `files` are of `file_command`, and `contents` are the new blobs that they name."""
        stream = [b"blob\ndata %d\n%s\n" % (len(it), it) for it in contents]
        stream += [b"commit refs/draft\nmark :1\ncommitter - <> 0 +0000\ndata 0\n"]
        stream += [b"from %s\n" % parent.encode() if parent else b"", *files, b"\nget-mark :1\nreset refs/draft\n\n"]
        return self.git("fast-import", "--quiet", stdin=b"".join(stream))

    def read(self, name: str) -> bytes | None:
        """An object by its id, or by `commit:path`."""
        return read_object(self, name)


def read_object(repository: Repository, name: str) -> bytes | None:
    try:
        return next(repository.objects.read([name]))
    except MissingInputError:
        return None


def file_command(path: str, mode: str, blob: str | None) -> bytes:
    """What makes `git fast-import` write a file, or delete it."""
    quoted = '"' + path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
    return os.fsencode(f"M {mode} {blob} {quoted}\n" if blob else f"D {quoted}\n")


def _no_room(error: OSError) -> TemporaryError:
    hint = "free some disk space, or point TMPDIR elsewhere"
    return TemporaryError(f"cannot make a temporary repository: {error.strerror}", hint=hint)
