"""numba's compiler and its cache on disk. `jit` imports this only when a kernel must be compiled.

No fault of the cache can fail a solve. While a kernel compiles, the clock of time limits stands
still, and the user is told why there is a wait.
"""

import logging
import os
import pickle
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.serialize import dumps
from numba.core.sigutils import normalize_signature
from numba.extending import register_jitable

from . import (
    clock,
    lowering,  # noqa: F401 (it teaches numba our types)
)

ADVICE = "Set NUMBA_CACHE_DIR to a writable folder to keep them."
_UNNOTICED = 2.0  # seconds of compiling

lock = global_compiler_lock
# The kernels for which no cache folder was writable.
uncached: list[str] = []


class _WithChecksum(CompileResultCacheImpl):
    """Damaged machine code would crash, or prove a false bound. zlib verifies what it unpacks."""

    def reduce(self, compiled: Any) -> bytes:
        return zlib.compress(dumps(super().reduce(compiled)), level=1)

    def rebuild(self, target_context: Any, payload: Any) -> Any:
        return super().rebuild(target_context, pickle.loads(zlib.decompress(payload)))


class KernelCache(FunctionCache):
    """A kernel that cannot be loaded is compiled again. One that cannot be saved runs unsaved."""

    _impl_class = _WithChecksum

    def __init__(self, function: Any, on_miss: Callable[[], None] = lambda: None) -> None:
        super().__init__(function)
        self._on_miss = on_miss

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with clock.paused():
            try:
                loaded = super().load_overload(sig, target_context)
            except Exception:  # unpickling a damaged file can raise anything
                with suppress(OSError):
                    self.flush()
                loaded = None
        # The index is saved before the code. If that failed, it may name another signature's code.
        if loaded is None or loaded.signature.args != tuple(normalize_signature(sig)[0]):
            self._on_miss()
            return None
        return loaded

    def save_overload(self, sig: Any, data: Any) -> None:
        with clock.paused():
            try:
                super().save_overload(sig, data)
            except Exception as error:  # saving reads the index too, which may still be damaged
                _warn_once(getattr(error, "strerror", None) or "their cache is damaged")


@cache
def _warn_once(cause: str) -> None:
    logging.getLogger("forest_complexity").warning(
        "The compiled kernels cannot be saved: %s. %s", cause, ADVICE
    )


def dispatcher(
    function: Callable[..., Any], options: dict[str, Any], on_miss: Callable[[], None]
) -> Any:
    compiled = numba.njit(**options)(function)
    try:
        compiled._cache = KernelCache(function, on_miss)
    except RuntimeError:
        uncached.append(function.__name__)
    return compiled


def register(function: Callable[..., Any], options: dict[str, Any]) -> None:
    """Let kernels call the function."""
    register_jitable(**options)(function)


class _PauseClock(event.Listener):
    def on_start(self, compile_event: Any) -> None:
        if _is_ours(compile_event):
            clock.pause()
            _announce()

    def on_end(self, compile_event: Any) -> None:
        if _is_ours(compile_event):
            _announce()
            clock.resume()


def _announce() -> None:
    """Explain the wait. Each kernel compiles when it is first needed, so a later run may add some.

    That is mostly too quick to need a word.
    """
    started, is_first_run = _first_compile()
    if uncached:
        _say(f"Compiling the solver's kernels in every run, as no cache is writable. {ADVICE}")
    elif is_first_run:
        _say("Compiling the kernels that this run needs, for up to half a minute. They are kept.")
    elif time.monotonic() > started + _UNNOTICED:
        _say("Preparing a part of the solver that no earlier run has used. It is kept too.")


@cache
def _first_compile() -> tuple[float, bool]:
    """When this process began to compile, and whether the cache was empty then."""
    is_empty = bool(uncached) or not any(Path(KernelCache(register).cache_path).glob("*.nbi"))
    return time.monotonic(), is_empty


@cache
def _say(line: str) -> None:
    logging.getLogger("forest_complexity").warning(line)


def _is_ours(compile_event: Any) -> bool:
    module = getattr(compile_event.data["dispatcher"].py_func, "__module__", None) or ""
    return module.startswith("forest_complexity.")


event.register("numba:compile", _PauseClock())
if hasattr(os, "register_at_fork"):
    # A child that is forked while another thread compiles or loads would never get this lock.
    os.register_at_fork(
        before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
    )
