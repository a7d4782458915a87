"""A worker process of `Processes`: calls come in on standard input and messages go out.

A message is the outcome of a call, or the seconds after which the parent is to stop the worker,
or None to lift that limit.
"""

import os
import pickle
import queue
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple

_messages: IO[bytes] | None = None  # in a worker process only


class Outcome(NamedTuple):
    value: Any
    error: Exception | None


def serve() -> None:
    global _messages
    requests, _messages = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a method reads or prints must not mix with the calls and the messages.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    if sys.platform != "win32":  # a fork that held the pipe open would hide this worker's death
        pipe = _messages.fileno()
        os.register_at_fork(after_in_child=lambda: os.dup2(0, pipe))
    calls: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, calls), daemon=True).start()
    while True:
        function, arguments, keywords = calls.get()
        try:
            outcome = Outcome(function(*arguments, **keywords), None)
        except Exception as error:
            outcome = Outcome(None, error)
        _tell(outcome)


@contextmanager
def stopped_after(seconds: float | None) -> Iterator[None]:
    """Have the parent end this worker if the block takes longer, whatever it is doing."""
    if seconds is None:
        yield
        return
    _tell(seconds)
    try:
        yield
    finally:
        _tell(None)


def kill_with_children(pid: int) -> None:
    """A worker leads a process group, which holds any program that a method has started."""
    with suppress(OSError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)


def _tell(message: Outcome | float | None) -> None:
    assert _messages, "only a worker process has a parent to tell"
    pickle.dump(message, _messages)
    _messages.flush()


def _listen(requests: IO[bytes], calls: "queue.SimpleQueue[Any]") -> None:
    """The pipe closes when the parent ends, even by a kill, and the worker ends with it."""
    try:
        while True:
            calls.put(pickle.load(requests))
    finally:
        kill_with_children(os.getpid())
        os._exit(1)
