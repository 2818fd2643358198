"""Every schedule for trying again, and the one loop that follows them."""

import random
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")

# The seconds before each further try.
NETWORK = (0.2, 0.8)
# The server names the wait.
RATE_LIMIT = (0.0, 0.0)
# A forge learns of a push in the background. Until then it denies a new branch, or takes the repository for empty.
FORGE_CATCHING_UP = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0)


def jittered(tries: int) -> list[float]:
    """At random, so that writers who collided do not collide again."""
    return [random.uniform(0, min(0.1 * 2**attempt, 3)) for attempt in range(1, tries)]


def doubling(failures: int, longest: float) -> float:
    """For work that is tried for ever: nothing before the first failure, then 1, 2, 4 seconds and so on."""
    return min(2.0 ** min(failures - 1, 16), longest) if failures else 0.0


def back_off(attempt: int) -> None:
    """For a loop that plans anew after a lost race."""
    time.sleep(jittered(attempt + 1)[-1])


def retry(
    work: Callable[[], T],
    pauses: Sequence[float],
    *,
    on: Callable[[BaseException], bool] = lambda error: False,
    wait_after: Callable[[T, float], float | None] = lambda result, pause: None,
) -> T:
    """Repeats `work` after an error that `on` accepts, or a result for which `wait_after` gives seconds.

    The last try's result or error is the caller's.
    """
    from tenacity import RetryCallState, Retrying

    def wait(state: RetryCallState) -> float | None:
        assert state.outcome
        if state.attempt_number > len(pauses):
            return None
        pause, error = pauses[state.attempt_number - 1], state.outcome.exception()
        return wait_after(state.outcome.result(), pause) if error is None else pause if on(error) else None

    return Retrying(retry=lambda state: wait(state) is not None, wait=lambda state: wait(state) or 0)(work)
