"""Handing kernels to numba, and explaining the wait. `jit` imports this only when it must."""

import logging
import os
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_jitable

from . import clock
from .kernel_cache import ADVICE, KernelCache
from .kernel_types import lowering  # noqa: F401 (it teaches numba our types)

_UNNOTICED = 2.0  # seconds of compiling

lock = global_compiler_lock
# The kernels for which no cache folder was writable.
uncached: list[str] = []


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
