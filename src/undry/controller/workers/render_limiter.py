"""Workers take turns to render, so that `--jobs` bounds helm and kustomize, and their memory, in the whole replica.

The turns are file locks, which a worker that dies gives back.
"""

import fcntl
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from undry.fleet.execution.renderer import Renderer
from undry.sources.session import Session

# A worker that has waited this long stops taking turns, so that another branch's slow renders do not hold it up.
_PATIENCE_SECONDS = 5
_PAUSE_SECONDS = 0.01


class RenderLimiter(Renderer):
    def __init__(self, session: Session, folder: Path) -> None:
        super().__init__(session)
        self._queue, self._turns = folder / "queue", [folder / f"turn-{number}" for number in range(session.jobs)]
        self._is_patient = True

    def render(self, *args: Any, **options: Any) -> Any:
        with ExitStack() as turn:
            self._is_patient = self._is_patient and self._take(turn)
            return super().render(*args, **options)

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
