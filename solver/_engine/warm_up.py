"""Using two cores for the first compile.

numba compiles on one thread, and the search and its checker are half of the work. So when this
process begins to compile, a second one leaves those two in the cache.
"""

import atexit
import threading
from functools import cache, partial

import numpy as np

from .._exact import tiny
from .._exact.search.crew import as_piece
from .._exact.search.lane import Stack
from .._kernels import jit
from .._kernels.arrays import from_edges
from .._kernels.bits import words_for
from .._proofs.referee import MOST_VERTICES
from .._runtime.workers import start_python


def share_next_compile(vertices: int) -> None:
    """Get ready for the search on a graph of so many vertices, unless it is too tiny for one."""
    if vertices > tiny.MOST_VERTICES:
        # Of a larger graph the search sees only small pieces.
        _await_compile(words_for(vertices) if vertices <= MOST_VERTICES else 1)


@cache
def _await_compile(words: int) -> None:
    """The search is compiled for sets of so many words."""
    jit.on_next_compile.append(partial(_start_second_compiler, words))


def _start_second_compiler(words: int, begun: str) -> None:
    code = f"import {__name__} as module; module.compile_others({words}, {begun!r})"
    if process := start_python("-c", code):
        atexit.register(process.kill)
        threading.Thread(target=process.wait, daemon=True).start()


def compile_others(words: int, begun: str) -> None:
    """Leave out the kernel that the first process has begun."""
    ends = np.arange(64 * words, dtype=np.int32)
    path = from_edges(ends[:-1], ends[1:], np.ones(len(ends)))
    jit.stop_interpreting()
    if begun != "follow":  # the checker first, as the other process comes to it last
        as_piece(path).lane(0).follow(b"")
    if begun != "advance":
        Stack(path, memory=0).advance(0)
