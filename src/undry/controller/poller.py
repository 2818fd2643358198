"""When to poll each dry repository, and what the last poll found."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from undry.controller.cluster.apps import DrySource, digest
from undry.controller.cluster.keyring import Entries
from undry.controller.cluster.snapshot import Branch, ClusterSnapshot
from undry.controller.logs import log, problem_of
from undry.controller.replica import Replica
from undry.controller.server import metrics
from undry.controller.slots import Slots
from undry.controller.workers.app_keys import TOKEN_TOPIC, AppKeys
from undry.controller.workers.children import CancelledError
from undry.controller.workers.mirrors import HOLDS_OF, NO_HOLDS, Polled, PollTask, poll
from undry.model.problems import UndryError
from undry.sources.git import urls
from undry.sources.git.revisions import HEADS
from undry.sources.retry import doubling

_AT_ONCE = 8
# Reading the refs of a mapped folder troubles no server, and no webhook announces its changes.
_MAPPED_SECONDS = 2
_TIDY_SECONDS = 3600


@dataclass
class _Repository:
    revisions: tuple[str, ...] = ()
    logins: list[Entries] = field(default_factory=list)
    """Each URL and credentials with which some app reads it."""
    due_at: float = 0
    tried_at: float = 0
    """When the last poll began. Zero until the first has finished."""
    polled_at: float = 0
    """When the last successful poll began."""
    tidied_at: float = field(default_factory=time.monotonic)
    failures: int = 0
    found: Polled = field(default_factory=lambda: Polled({}, ""))


def sync_sources(branch: Branch) -> list[DrySource]:
    """What to watch of a sync branch that is in a dry repository. A staging branch must follow its every move."""
    near = (app for app in branch.admitted if urls.identity(app.place.url) == app.dry.repository)
    names = {(app.place.url, app.place.sync_branch.removeprefix(HEADS)) for app in near}
    return [DrySource(url, HOLDS_OF + name if name == branch.name else name) for url, name in sorted(names)]


class Poller:
    def __init__(self, replica: Replica) -> None:
        self._replica = replica
        self._repositories: dict[str, _Repository] = {}
        self._lock = threading.Lock()
        self.slots = Slots(_AT_ONCE, replica.wake)

    def follow(self, snapshot: ClusterSnapshot) -> None:
        """Only admitted apps count, so a denied one cannot make us contact anything."""
        revisions, readers = defaultdict(set), defaultdict(set)
        for app in (app for branch in snapshot.branches.values() for app in branch.admitted):
            revisions[app.dry.repository].add(app.dry.revision)
            readers[app.dry.repository].add((app.dry.url, app.project))
        for sync in (it for branch in snapshot.branches.values() for it in sync_sources(branch)):
            revisions[sync.repository].add(sync.revision)
        followed = {}
        for name in revisions:
            followed[name] = repository = self._repositories.get(name) or _Repository()
            logins = {digest(it): it for it in (snapshot.keyring.to_read(*reader) for reader in sorted(readers[name]))}
            wanted = tuple(sorted(revisions[name])), list(logins.values())
            if wanted != (repository.revisions, repository.logins):
                (repository.revisions, repository.logins), repository.due_at = wanted, 0
        self._repositories = followed

    def hurry(self, names: Iterable[str], since: float) -> int:
        """Have these polled, unless a poll began after `since`. Returns how many of them we follow."""
        followed = [found for name in set(names) if (found := self._repositories.get(name))]
        for repository in followed:
            with self._lock:
                if repository.tried_at < since:
                    repository.due_at = min(repository.due_at, since)
        return len(followed)

    def was_tried(self, dry: DrySource) -> bool:
        return bool(self._repositories[dry.repository].tried_at)

    def commit(self, dry: DrySource) -> tuple[str, float]:
        """What a revision meant, and from what time that is known. The commit is empty if no ref has that name."""
        repository = self._repositories.get(dry.repository) or _Repository()
        with self._lock:
            return repository.found.commits.get(dry.revision, ""), repository.polled_at

    def assumed(self, dry: DrySource) -> str:
        """For a hydration that may start before the first poll. If there are holds after all, it runs once more."""
        return self.commit(dry)[0] or (NO_HOLDS if dry.revision.startswith(HOLDS_OF) else "")

    def mirrors(self) -> dict[str, str]:
        return {name: repository.found.mirror for name, repository in self._repositories.items()}

    def start_due(self, now: float) -> None:
        for name, repository in sorted(self._repositories.items(), key=lambda item: item[1].due_at):
            if repository.due_at <= now and self.slots.has_room_for(name):
                self.slots.start(name, self._poll, name, repository)

    def _poll(self, name: str, repository: _Repository) -> None:
        replica, started = self._replica, time.monotonic()
        is_mapped = name in map(urls.identity, replica.options.repo_map)
        interval = min(replica.config.poll_seconds, _MAPPED_SECONDS) if is_mapped else replica.config.poll_seconds
        with self._lock:
            repository.tried_at = repository.tried_at and started
            repository.due_at = float("inf")
        found = None
        try:
            found = self._ask(repository, tidy=started > repository.tidied_at + _TIDY_SECONDS)
        except CancelledError:
            return
        except Exception as error:
            log("warning", "cannot poll", repository=name, error=problem_of(error).message)
        metrics.POLLS.labels("ok" if found else "failed").inc()
        with self._lock:
            repository.tried_at, repository.failures = started, 0 if found else repository.failures + 1
            if found:
                repository.found, repository.polled_at = found, started
            pause = interval if found else doubling(repository.failures, interval)
            repository.due_at = min(repository.due_at, time.monotonic() + pause)

    def _ask(self, repository: _Repository, *, tidy: bool) -> Polled:
        """One project's bad credentials must not hide a commit from the others."""
        replica, logins, keys = (
            self._replica,
            list(repository.logins),
            AppKeys(self._replica.services, self._replica.logins),
        )
        options = replace(replica.worker_options, cache_dir=replica.cache_dir / "mirrors", cache=True)
        if tidy:
            repository.tidied_at = time.monotonic()
        while True:
            try:
                login = keys.withhold(logins.pop(0))
                task = PollTask(options, login["url"], repository.revisions, login, tidy)
                return replica.children.run(
                    poll,
                    task,
                    Polled,
                    is_wanted=lambda: not replica.stopping.is_set(),
                    answers={TOKEN_TOPIC: keys.answer},
                )
            except UndryError:
                if not logins:
                    raise
