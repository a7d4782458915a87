"""The numba options for the whole package."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from . import clock

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

# The kernels for which no cache folder was writable.
uncached: list[str] = []


def kernel(function: F) -> F:
    """Compile a function that Python calls. It is cached on disk if a folder is writable."""
    # numba names a cache after the function, and renews it only when the function's own file
    # changes. After an upgrade it would go on running the old versions of callees in other files.
    function.__qualname__ += "_" + _version(Path(function.__code__.co_filename).parent)
    try:
        return cast(F, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:
        uncached.append(function.__name__)
        return cast(F, numba.njit(**_OPTIONS)(function))


@cache
def _version(folder: Path) -> str:
    """A digest of all that a kernel may call: the sources of its own folder and of the core."""
    paths = [*sorted(folder.glob("*.py")), *sorted(Path(__file__).parent.glob("*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:10]


def step(function: F) -> F:
    """Compile a function that only kernels call, and that allocates nothing.

    It needs no Python wrapper, which halves its compile, and no reference counts, which would
    otherwise cost more than its work. It is inlined, so named tuples are free to pass.
    """
    return cast(F, register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function))


class _PauseClock(event.Listener):
    def on_start(self, compile_event: Any) -> None:
        if _is_ours(compile_event):
            clock.pause()

    def on_end(self, compile_event: Any) -> None:
        if _is_ours(compile_event):
            clock.resume()


def _is_ours(compile_event: Any) -> bool:
    module = getattr(compile_event.data["dispatcher"].py_func, "__module__", None) or ""
    return module.startswith("forest_complexity.")


event.register("numba:compile", _PauseClock())
