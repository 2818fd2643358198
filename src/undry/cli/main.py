"""The entry point. It imports no more than `--help` needs, which is not even click."""

import contextlib
import gc
import os
import signal
import sys
from types import FrameType

_PATIENCE_SECONDS = 2
_signals: list[int] = []


def main() -> None:
    """Exits with 0, with 1 for differences or findings, and with 2 for an error or a failed app."""
    collect_rarely()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        status = _run()
        sys.stdout.flush()
    except BrokenPipeError:
        # Python would otherwise complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        status = 128 + next(iter(_signals), signal.SIGINT)
    # Spares the collector a last visit to everything.
    gc.freeze()
    sys.exit(status)


def collect_rarely() -> None:
    """A Fleet is many long-lived objects, which the default would have the collector visit over and over."""
    gc.set_threshold(100_000, 20, 20)


def _run() -> int:
    name = "argocd undry" if sys.argv[0].rpartition("/")[2] == "argocd-undry" else "undry"
    if sys.argv[1:] in (["--help"], ["-h"]):
        from undry.cli.overview import overview

        print(overview(name))
        return 0
    from undry.cli.group import run

    return run(name)


def _interrupt(number: int, _: FrameType | None) -> None:
    import threading

    # A second signal must not cut the clean-up short.
    if _signals:
        return
    _signals.append(number)
    if process := sys.modules.get("undry.sources.process"):
        process.stop_all()
    timer = threading.Timer(_PATIENCE_SECONDS, _abandon, [number])
    timer.daemon = True
    timer.start()
    raise KeyboardInterrupt


def _abandon(number: int) -> None:
    """Nothing interrupts a thread that waits for a server, and leaving in good order would wait for that thread."""
    if workspace := sys.modules.get("undry.sources.workspace"):
        workspace.remove_scratch_folders()
    os._exit(128 + number)
