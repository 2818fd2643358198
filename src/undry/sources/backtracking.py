"""Regular expressions that RE2 lacks, such as look-ahead.

Python's engine can take for ever, and stops every thread while it runs, so it gets a process of its own.
"""

import signal
import sys
from functools import lru_cache

from undry.model.limits import Limits
from undry.model.problems import InputError, TemporaryError
from undry.sources import process

# Processor time, so that a busy machine gives the same answer. A sound pattern takes microseconds.
_SECONDS = 0.5
_SEARCH = f"""
import re, signal, sys
text, pattern = sys.stdin.buffer.read().decode(errors="surrogatepass").split("\\0", 1)
signal.setitimer(signal.ITIMER_PROF, {_SECONDS})
try:
    print(bool(re.search(pattern, text)))
except (re.error, OverflowError, RecursionError):
    print(False)
"""


def backtracking_search(pattern: str, text: str) -> bool:
    """As in Argo CD, a pattern that does not compile matches nothing."""
    found = _search(pattern, text)
    if found is None:
        hint = "remove nested repetition, such as (a+)*, or use a glob"
        raise InputError(f"the pattern /{pattern}/ takes too long to match {text!r}", hint=hint)
    return found


@lru_cache(maxsize=16384)
def _search(pattern: str, text: str) -> bool | None:
    """None if time runs out. That is remembered too, since the controller asks again at each change."""
    question = f"{text}\0{pattern}".encode(errors="surrogatepass")
    result = process.run([sys.executable, "-I", "-S", "-c", _SEARCH], stdin=question, limits=Limits())
    if result.code == -signal.SIGPROF:
        return None
    if result.code:
        raise TemporaryError(f"cannot match the pattern /{pattern}/: {result.complaint}")
    return result.stdout.strip() == b"True"
