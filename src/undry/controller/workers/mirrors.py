"""Polling, in a worker: bring a dry repository's mirror up to date, and tell what its revisions mean now."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from undry.controller.cluster.keyring import Entries
from undry.controller.workers.app_keys import worker_services
from undry.controller.workers.children import Ask
from undry.hydrate.remote.servers import Server, Servers
from undry.model.options import Options
from undry.sources.git.revisions import find_ref, served_refs
from undry.sources.services import Services


class PollTask(msgspec.Struct, frozen=True):
    options: Options
    url: str
    revisions: tuple[str, ...]
    login: Entries
    tidy: bool


class Polled(msgspec.Struct, frozen=True):
    commits: dict[str, str]
    """By revision. Empty for one that names no ref, as a commit id does not."""
    mirror: str


def poll(task: PollTask, ask: Ask) -> Polled:
    with worker_services(task.options, [task.login], ask) as services:
        if services.mapped(task.url):
            servers = Servers(services, read=services.credentials)
            return Polled(_commits(servers.open(task.url).listing.refs, task.revisions), "")
        for revision in task.revisions:
            mirror = services.mirrors.open(task.url, revision if revision.startswith("refs/") else "")
        if task.tidy:
            # Unreachable commits stay for git's two weeks, far longer than any hydration reads them.
            mirror.run("-c", "gc.autoDetach=false", "-c", "gc.auto=2000", "gc", "--auto", "--quiet")
        return Polled(_commits(served_refs(mirror), task.revisions), str(mirror.git_dir))


def open_server(services: Services, servers: Servers, url: str, mirror: str) -> Server:
    """The server is still asked for its refs with the services's credentials, but sends only what the mirror lacks."""
    server = servers.open(url)
    if mirror and Path(mirror, "objects").is_dir():
        server.scratch_repository.borrow(services.repository(Path(mirror)))
    return server


def _commits(refs: dict[str, str], revisions: Iterable[str]) -> dict[str, str]:
    return {revision: refs.get(find_ref(refs, revision) or "", "") for revision in revisions}
