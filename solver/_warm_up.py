"""Compiling every kernel at the first solve, so that no later one has to."""

import threading

import numpy as np

from ._core import clock, jit
from ._core.arrays import from_edges
from ._core.budget import Budget
from ._core.component import Component

_done = threading.Event()


def warm_up(stop: threading.Event) -> None:
    """If the cache has turned out to be empty, fill it by running everything on a small ring."""
    if _done.is_set() or jit.uncached or not clock.has_compiled():
        return
    from . import _lower, _search
    from ._lower import closed_forms, sizes
    from ._search.tiny import solve_tiny
    from .heuristics import local, start

    ring = np.arange(24, dtype=np.int32)
    graph = from_edges(ring, np.roll(ring, 1), np.ones(len(ring)))
    budget = Budget(effort=0.05, stop=stop)
    clock.pause()
    try:
        solve_tiny(graph, ring, ring[:0], ring, graph.weights)
        closed_forms.prove_closed_forms(Component(graph))
        for module in (start, local, _search, sizes, _lower.packing):
            if not stop.is_set():
                module.run(Component(graph), budget)
    finally:
        clock.resume()
    _done.set()
