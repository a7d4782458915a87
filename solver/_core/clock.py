"""A clock that stands still while numba compiles, as time limits leave the compile out."""

import logging
import threading
import time

_log = logging.getLogger("forest_complexity")
_lock = threading.Lock()
_depth = 0
_paused_at = 0.0
_paused_for = 0.0


def now() -> float:
    with _lock:
        return (_paused_at if _depth else time.monotonic()) - _paused_for


def has_compiled() -> bool:
    return _paused_at > 0


def pause() -> None:
    global _depth, _paused_at
    if not has_compiled():
        _log.warning("Compiling the solver's kernels. This takes up to half a minute, once.")
    with _lock:
        if not _depth:
            _paused_at = time.monotonic()
        _depth += 1


def resume() -> None:
    global _depth, _paused_for
    with _lock:
        _depth -= 1
        if not _depth:
            _paused_for += time.monotonic() - _paused_at
