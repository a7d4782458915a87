"""Compiling the kernels of a plain `solve` at the first one, so that no later one has to.

numba compiles on one thread, so a second process takes the proofs' kernels and leaves them in the
cache. Whatever becomes of that process, this one compiles what is still missing. Any other kernel
compiles when it is first used.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from forest_complexity._core import clock, jit
from forest_complexity._core.arrays import from_edges
from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component
from forest_complexity._core.interpreter import start_python

_done = threading.Event()
_EFFORT = 0.05  # seconds
# The vertices of a ring that the search proves at once, and the side of a grid beyond its reach.
_SMALL_RING, _GRID_SIDE = 24, 18


def warm_up(stop: threading.Event, workers: int) -> None:
    """If the cache has turned out to be empty, fill it by running the portfolios on toy graphs."""
    if _done.is_set() or jit.uncached or not jit.compiled:
        return
    budget = Budget(effort=_EFFORT, stop=stop, workers=workers)
    with clock.paused():
        with _second_process(budget):
            _run_heuristics(budget)
        _run_proofs(budget)
    if not stop.is_set():
        _done.set()


def _ring() -> Component:
    vertices = np.arange(_SMALL_RING, dtype=np.int32)
    return Component(from_edges(vertices, np.roll(vertices, 1), np.ones(len(vertices))))


def _grid() -> Component:
    rows = np.arange(_GRID_SIDE**2, dtype=np.int32).reshape(_GRID_SIDE, _GRID_SIDE)
    tails = np.concatenate([rows[:-1], rows[:, :-1]], axis=None)
    heads = np.concatenate([rows[1:], rows[:, 1:]], axis=None)
    return Component(from_edges(tails, heads, np.ones(rows.size)))


def _run_heuristics(budget: Budget) -> None:
    from forest_complexity.heuristics.local import race

    from .portfolios import start

    for module in (start, race):
        if not budget.expired():
            module.run(_grid(), budget)


def _run_proofs(budget: Budget) -> None:
    from .portfolios import search

    if not budget.expired():
        search.run(_ring(), budget)


@contextmanager
def _second_process(budget: Budget) -> Iterator[None]:
    process = start_python("-m", __name__) if budget.workers > 1 else None
    try:
        yield
        while process is not None and process.poll() is None and not budget.stop.wait(0.05):
            pass
    finally:
        if process is not None:
            process.kill()
            process.wait()


if __name__ == "__main__":
    _run_proofs(Budget(effort=_EFFORT))
