"""Workers take turns to render, so that `--jobs` bounds helm and kustomize, and their memory, in the whole replica.

The turns are file locks, which a worker that dies gives back.
"""

import fcntl
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

# A worker that has waited this long stops taking turns, so that another branch's slow renders do not hold it up.
_PATIENCE_SECONDS = 5
_PAUSE_SECONDS = 0.01


class RenderLimiter:
    def __init__(self, folder: Path, jobs: int) -> None:
        self._queue, self._turns = folder / "queue", [folder / f"turn-{number}" for number in range(jobs)]
        self._is_patient = True

    @contextmanager
    def turn(self) -> Iterator[None]:
        with ExitStack() as turn:
            self._is_patient = self._is_patient and self._take(turn)
            yield

    def _take(self, turn: ExitStack) -> bool:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        files = [turn.enter_context(path.open("a")) for path in self._turns]
        # Without a queue, whoever gives a turn back would at once take it again.
        with self._queue.open("a") as queue:
            fcntl.flock(queue, fcntl.LOCK_EX)
            while not any(_locks(file.fileno()) for file in files):
                if time.monotonic() > deadline:
                    return False
                time.sleep(_PAUSE_SECONDS)
        return True


def _locks(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
