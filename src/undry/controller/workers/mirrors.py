"""Polling, in a worker: bring a dry repository's mirror up to date, and tell what its revisions mean now."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from undry.controller.cluster.apps import digest
from undry.controller.cluster.keyring import Entries
from undry.controller.workers.app_keys import worker_services
from undry.controller.workers.children import Ask
from undry.hydrate.branch.index import Index, parse_index
from undry.hydrate.branch.paths import INDEX
from undry.hydrate.remote.scratch import read_object
from undry.hydrate.remote.servers import Server, Servers
from undry.model.options import Options
from undry.model.problems import InputError
from undry.sources.git.repository import Repository
from undry.sources.git.revisions import find_ref, served_refs
from undry.sources.services import Services

# Before a branch's name, this makes a revision that stands for the holds on it. No ref has a colon.
HOLDS_OF = "holds:"
NO_HOLDS = digest([], False)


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
            server = Servers(services, read=services.credentials).open(task.url)
            return Polled(_commits(server.scratch_repository, server.listing.refs, task.revisions), "")
        for revision in task.revisions:
            mirror = services.mirrors.open(task.url, revision if revision.startswith("refs/") else "")
        if task.tidy:
            # Unreachable commits stay for git's two weeks, far longer than any hydration reads them.
            mirror.run("-c", "gc.autoDetach=false", "-c", "gc.auto=2000", "gc", "--auto", "--quiet")
        return Polled(_commits(mirror, served_refs(mirror), task.revisions), str(mirror.git_dir))


def open_server(services: Services, servers: Servers, url: str, mirror: str) -> Server:
    """The server is still asked for its refs with the worker's credentials, but sends only what the mirror lacks."""
    server = servers.open(url)
    if mirror and Path(mirror, "objects").is_dir():
        server.scratch_repository.borrow(services.repository(Path(mirror)))
    return server


def _commits(repository: Repository, refs: dict[str, str], revisions: Iterable[str]) -> dict[str, str]:
    tips = {it: refs.get(find_ref(refs, it.removeprefix(HOLDS_OF)) or "", "") for it in revisions}
    return {it: _holds(repository, tip) if it.startswith(HOLDS_OF) else tip for it, tip in tips.items()}


def _holds(repository: Repository, tip: str) -> str:
    """Changes with a hold, a release or a rollback, and not with an edit by hand, which is not to be undone at once."""
    try:
        content = read_object(repository, f"{tip}:{INDEX}") if tip else None
        index = parse_index(content, tip) if content else Index()
    except InputError:
        index = Index()
    return digest(sorted(index.holds), index.mixed)
