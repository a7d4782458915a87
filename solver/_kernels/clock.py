"""The clock of time limits. It stands still while kernels compile or load from their cache.

It does not read `time.monotonic`, which on Windows moves in steps of 16 ms before Python 3.13.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.Lock()
_pauses = 0  # that have begun and not ended, on all threads
_paused_at = 0.0
_paused_for = 0.0


def now() -> float:
    with _lock:
        return (_paused_at if _pauses else time.perf_counter()) - _paused_for


def pause() -> None:
    global _pauses, _paused_at
    with _lock:
        if not _pauses:
            _paused_at = time.perf_counter()
        _pauses += 1


def resume() -> None:
    global _pauses, _paused_for
    with _lock:
        _pauses -= 1
        if not _pauses:
            _paused_for += time.perf_counter() - _paused_at


@contextmanager
def paused() -> Iterator[None]:
    """Leave out work that a process does only once, such as loading code."""
    pause()
    try:
        yield
    finally:
        resume()


def _restart() -> None:
    """A forked child has none of the threads that held the lock or paused the clock."""
    global _lock, _pauses
    _lock, _pauses = threading.Lock(), 0


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_restart)
