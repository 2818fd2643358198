"""Working on many apps at once."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from undry.sources.workspace import Workspace

T = TypeVar("T")
R = TypeVar("R")

# How many results may wait behind a slow one. It bounds the memory of a streamed run.
_AHEAD = 64
_CLUSTERS_AT_ONCE = 24


def tools_at_once(workspace: Workspace) -> int:
    """The one beyond `--jobs` fills the gaps that reading the output leaves."""
    return workspace.jobs + 1


def workers(workspace: Workspace) -> int:
    """How many apps to plan at once. With --live, most of them wait for a cluster."""
    return max(
        tools_at_once(workspace), _CLUSTERS_AT_ONCE if workspace.options.live and not workspace.options.jobs else 0
    )


def in_parallel(work: Callable[[T], R], items: Iterable[T], jobs: int) -> Iterator[tuple[T, R]]:
    """Each item with its result, in order. Threads suffice, since the work is in helm and kustomize."""
    if isinstance(items, Sized) and len(items) == 1:
        yield from ((item, work(item)) for item in items)
        return
    pool = ThreadPoolExecutor(jobs, thread_name_prefix="undry")
    waiting: deque[tuple[T, Future[R]]] = deque()
    try:
        for item in items:
            waiting.append((item, pool.submit(work, item)))
            while waiting and (len(waiting) > _AHEAD + jobs or waiting[0][1].done()):
                first, future = waiting.popleft()
                yield first, future.result()
        while waiting:
            first, future = waiting.popleft()
            yield first, future.result()
    finally:
        pool.shutdown(cancel_futures=True)
