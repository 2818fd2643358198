"""Commands as text: for Argo CD's metadata, and for people to run."""

import json
import shlex
from collections.abc import Iterable

from undry.model.resources.source import Source
from undry.sources.git.urls import without_password
from undry.sources.repo_view import RepoView, Snapshot


def as_logged(args: Iterable[str]) -> str:
    """Argo CD's `GetCommandArgsToLog`."""
    quoted = (json.dumps(arg, ensure_ascii=False) if arg.split() != [arg] else arg for arg in args)
    return " ".join(quoted)


def here_document(command: str, text: str) -> str:
    """A command that reads `text`, which the shell leaves as it is."""
    if not text.endswith("\n"):
        return f"printf %s {shlex.quote(text)} | {command}"
    marker = "EOF"
    while marker in text:
        marker += "_"
    return f"{command} <<'{marker}'\n{text}{marker}"


class Script:
    """Shell commands that start in a checkout of this repository, and fetch whatever else they need."""

    def __init__(self, view: RepoView) -> None:
        self._view = view
        self.lines: list[str] = []

    def add(self, *args: str, folder: str = "") -> None:
        self.lines.append(f"(cd {shlex.quote(folder)} && {shlex.join(args)})" if folder else shlex.join(args))

    def path(self, source: Source, snapshot: Snapshot, path: str) -> str:
        """Where the script finds a path of a snapshot."""
        root = "." if snapshot.tree.id == self._view.tree.id else self._fetch(source, snapshot)
        return f"{root}/{path}" if path else root

    def _fetch(self, source: Source, snapshot: Snapshot) -> str:
        url, revision = without_password(source.repo_url), snapshot.revision
        name = (source.chart or url).rstrip("/").rpartition("/")[2]
        folder = f"./.sources/{name}-{revision.rpartition(':')[2][:12]}"
        if source.chart:
            place = ["--repo", url, "--", source.chart]
            if not url.startswith(("http://", "https://")):
                place = [f"oci://{url.removeprefix('oci://').rstrip('/')}/{source.chart}"]
            fetch = [["helm", "pull", "--untar", "--untardir", folder, "--version", revision, *place]]
        elif snapshot.repository:
            fetch = [["git", "clone", "--quiet", "--", url, folder], ["git", "-C", folder, "checkout", "-q", revision]]
        else:
            fetch = [["oras", "pull", "--output", folder, f"{url.removeprefix('oci://')}@{revision}"]]
        line = f"[ -d {shlex.quote(folder)} ] || {{ {' && '.join(map(shlex.join, fetch))}; }} >&2"
        if line not in self.lines:
            self.lines.append(line)
        return f"{folder}/{name}" if source.chart else folder
