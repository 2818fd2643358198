"""Each poll, render and push runs in a process of its own, which can be ended and takes its memory with it.

They are forked from a server that has imported the engine and has never seen a Secret. So they start within
milliseconds, and know only what they are handed.
"""

import contextlib
import multiprocessing
import multiprocessing.connection
import os
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from multiprocessing import forkserver
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import msgspec

from undry.controller.logs import problem_of
from undry.model.problems import Problem, TemporaryError, UndryError
from undry.sources import process

T = TypeVar("T")
A = TypeVar("A")
Ask = Callable[[str, object], Any]
"""Sends a child's question on some topic to its parent. Both it and the answer are plain data."""
Answers = Mapping[str, Callable[[object], object]]

_CONTEXT = multiprocessing.get_context("forkserver")
_TICK_SECONDS = 0.2
_DYING_SECONDS = 3
# Starting one process polls all the others, which must not meet a `join` of them.
_bookkeeping = threading.Lock()


class CancelledError(Exception):
    """The work is no longer ours to do."""


class ReportedError(UndryError):
    """A problem from another process."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem, self.temporary = problem, problem.temporary


class _Message(msgspec.Struct):
    value: Any = None
    problem: Problem | None = None
    topic: str = ""
    """Set on a question."""


def _start_fork_server() -> None:
    usual = tempfile.gettempdir()
    # Its socket lies in the temporary folder, and a socket's whole path may have only about a hundred bytes.
    tempfile.tempdir = usual if len(os.fsencode(usual)) <= 60 else "/tmp"
    try:
        forkserver.ensure_running()
    finally:
        tempfile.tempdir = usual


class Children:
    def __init__(self, scratch: Path, timeout: float) -> None:
        self._scratch, self._timeout = scratch, timeout
        # Or the server would import from the current folder, which may be anyone's checkout.
        os.environ["PYTHONSAFEPATH"] = "1"
        _CONTEXT.set_forkserver_preload(["undry.controller.workers.preload"])
        _start_fork_server()

    def run(
        self,
        task: Callable[[A, Ask], T],
        argument: A,
        returns: type[T],
        *,
        is_wanted: Callable[[], bool],
        answers: Answers,
    ) -> T:
        """The result of `task(argument, ask)`. Raises its error, or CancelledError once it is not wanted."""
        ours, theirs = _CONTEXT.Pipe()
        with ours, tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True) as folder:
            child = _CONTEXT.Process(target=_child_main, args=(task, argument, theirs, folder))
            with theirs, _bookkeeping:
                child.start()
            try:
                return msgspec.convert(self._converse(ours, is_wanted, answers), returns)
            finally:
                _end(child)

    def end_all(self) -> None:
        with _bookkeeping:
            for child in _CONTEXT.active_children():
                child.terminate()

    def _converse(self, pipe: Any, is_wanted: Callable[[], bool], answers: Answers) -> Any:
        deadline = time.monotonic() + self._timeout
        while is_wanted():
            if time.monotonic() > deadline:
                raise TemporaryError(f"the work took over {self._timeout:g} seconds", hint="raise --timeout")
            try:
                if not pipe.poll(_TICK_SECONDS):
                    continue
                message = _receive(pipe)
            except (EOFError, ConnectionError):
                raise TemporaryError("a worker process died", hint="check the controller's memory limit") from None
            if not message.topic:
                return message.value
            _send(pipe, _outcome(answers[message.topic], message.value))
        raise CancelledError


def _send(pipe: Any, message: _Message) -> None:
    """As JSON: unlike a pickle, it cannot make the reader run anything."""
    pipe.send_bytes(msgspec.json.encode(message))


def _receive(pipe: Any) -> _Message:
    message = msgspec.json.decode(pipe.recv_bytes(), type=_Message)
    if message.problem:
        raise ReportedError(message.problem)
    return message


def _outcome(work: Callable[..., object], *arguments: object) -> _Message:
    try:
        return _Message(work(*arguments))
    except Exception as error:
        return _Message(problem=problem_of(error))


def _end(child: BaseProcess) -> None:
    for stop in (child.terminate, child.kill):
        with _bookkeeping:
            if child.is_alive():
                stop()
        multiprocessing.connection.wait([child.sentinel], _DYING_SECONDS)
    with _bookkeeping, contextlib.suppress(ValueError):
        child.close()


def _child_main(task: Callable[[A, Ask], object], argument: A, pipe: Any, folder: str) -> None:
    # Away from the terminal, whose Ctrl-C is for the parent and whose prompts nobody would answer.
    os.setsid()
    tempfile.tempdir = folder
    signal.signal(signal.SIGTERM, lambda *_: _die())
    threading.Thread(target=_die_with_parent, args=(folder,), daemon=True).start()
    asking = threading.Lock()

    def ask(topic: str, question: object) -> Any:
        with asking:
            _send(pipe, _Message(question, topic=topic))
            return _receive(pipe).value

    with contextlib.suppress(KeyboardInterrupt, ConnectionError):
        _send(pipe, _outcome(task, argument, ask))
    _die()


def _die_with_parent(folder: str) -> None:
    """A replica that was killed must not go on to push."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    process.stop_all()
    shutil.rmtree(folder, ignore_errors=True)
    _die()


def _die() -> NoReturn:
    process.stop_all()
    os._exit(0)
