"""Compiling every kernel at the first solve, so that no later one has to.

numba compiles on one thread, so a second process takes the proofs' kernels and leaves them in the
cache. Whatever becomes of that process, this one compiles what is still missing.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from forest_complexity._core import clock, jit
from forest_complexity._core.arrays import from_edges
from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component

_done = threading.Event()
_RING = np.arange(24, dtype=np.int32)


def warm_up(stop: threading.Event, workers: int) -> None:
    """If the cache has turned out to be empty, fill it by running everything on a small ring."""
    if _done.is_set() or jit.uncached or not clock.has_compiled():
        return
    budget = Budget(effort=0.05, stop=stop, workers=workers)
    clock.pause()
    try:
        with _second_process(budget):
            _run_heuristics(budget)
        _run_proofs(budget)
    finally:
        clock.resume()
    _done.set()


def _ring() -> Component:
    return Component(from_edges(_RING, np.roll(_RING, 1), np.ones(len(_RING))))


def _run_heuristics(budget: Budget) -> None:
    from forest_complexity._lower_bounds.closed_forms import prove_closed_forms
    from forest_complexity.heuristics.local import race

    from .portfolios import start

    prove_closed_forms(_ring())
    for module in (start, race):
        if not budget.expired():
            module.run(_ring(), budget)


def _run_proofs(budget: Budget) -> None:
    from forest_complexity._exact.search.tiny import solve_tiny
    from forest_complexity._lower_bounds import packing, sizes

    from .portfolios import search

    if not budget.expired():
        graph = _ring().graph
        solve_tiny(graph, _RING, _RING[:0], _RING, graph.weights)
    for module in (search, sizes, packing):
        if not budget.expired():
            module.run(_ring(), budget)


@contextmanager
def _second_process(budget: Budget) -> Iterator[None]:
    process = None
    # In a program that embeds Python, `sys.executable` is that program.
    if budget.workers > 1 and Path(sys.executable or "").name.lower().startswith("python"):
        with suppress(OSError):
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
    try:
        yield
        while process is not None and process.poll() is None and not budget.stop.wait(0.05):
            pass
    finally:
        if process is not None:
            process.kill()
            process.wait()


if __name__ == "__main__":
    _run_proofs(Budget(effort=0.05))
