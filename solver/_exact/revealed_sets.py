"""Γ of a small component, as a shortest path through the sets of revealed vertices.

What a block costs depends on the set revealed before it, and not on how that set was cut up. Sets
are bit masks. A superset is a larger number, so one rising sweep settles them all.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from .._kernels.arrays import Floats, Graph, Ints
from .._kernels.jit import kernel, step
from .._runtime.budget import Budget
from .._runtime.component import Component

MOST_VERTICES = 22  # the tables take 24 bytes for each set
MOST_TINY = 9
_SLICE_STEPS = 5e6  # blocks tried between two looks at the clock
_wide: Any = np.int64  # what Python passes, so that `_sweep` compiles only once


class _Tables(NamedTuple):
    weight: Floats  # of each set
    cost: Floats  # the least found for revealing each set
    last: Ints  # the last block on that way
    bag: Ints  # each block with its rim, after the set at hand
    reach: Ints  # the same for each single vertex


@kernel
def _tables(n: int) -> _Tables:
    sets = 1 << n
    last, bag = np.zeros(sets, np.int32), np.zeros(sets, np.int32)
    return _Tables(np.zeros(sets), np.zeros(sets), last, bag, np.zeros(n, np.int32))


def run(component: Component, budget: Budget, steps: float = math.inf) -> None:
    """Prove Γ, unless the time or the steps run out."""
    graph, tables = component.graph, _tables(component.graph.n)
    everything, revealed = (1 << graph.n) - 1, 0
    upper = component.value
    while revealed < everything:
        if steps <= 0 or budget.expired():
            return
        revealed = _sweep(graph, 0, graph.n, upper, tables, revealed, _SLICE_STEPS)
        steps -= _SLICE_STEPS
    if tables.cost[everything] < upper:
        blocks = np.zeros(graph.n, np.int32)
        _read_blocks(tables, blocks)
        component.offer(blocks)
    component.prove(tables.cost[everything], "enumeration")


@kernel
def solve_tiny(graph: Graph, starts: Ints, chosen: Ints, blocks: Ints, values: Floats) -> None:
    """Lower ``values[c]`` to Γ for each chosen component c, and write better blocks if it falls.

    Component c has the vertices from ``starts[c]`` up to ``starts[c + 1]``.
    """
    tables = _tables(MOST_TINY)
    for c in chosen:
        first, n = _wide(starts[c]), _wide(starts[c + 1] - starts[c])
        _sweep(graph, first, n, values[c], tables, _wide(0), np.inf)
        if tables.cost[(1 << n) - 1] < values[c]:
            values[c] = tables.cost[(1 << n) - 1]
            _read_blocks(tables, blocks[first : first + n])


@kernel
def _sweep(
    graph: Graph, first: int, n: int, upper: float, tables: _Tables, revealed: int, steps: float
) -> int:
    """Try every block after each set from ``revealed`` on, and return the set to go on from."""
    weight, cost, last, bag, _ = tables
    everything = (1 << n) - 1
    if revealed == 0:
        for v in range(n):
            for others in range(1 << v):
                weight[others | 1 << v] = weight[others] + graph.weights[first + v]
                cost[others | 1 << v] = upper
    while revealed < everything and steps > 0:
        steps -= 1
        if cost[revealed] < upper:
            steps -= n * n
            hidden = everything & ~revealed
            if cost[revealed] + _look_ahead(graph, first, n, hidden, tables) < cost[everything]:
                block = hidden & -hidden
                while block:
                    steps -= 1
                    lowest = block & -block
                    bag[block] = bag[block ^ lowest] | bag[lowest]
                    total = cost[revealed] + weight[bag[block]] ** 2
                    if total < cost[revealed | block]:
                        cost[revealed | block], last[revealed | block] = total, block
                    # A larger block costs no less, so one that is too dear skips its supersets.
                    stride = lowest if total >= cost[everything] else 1
                    block = ((block | ~hidden) + stride) & hidden
        revealed += 1
    return revealed


@step
def _look_ahead(graph: Graph, first: int, n: int, hidden: int, tables: _Tables) -> float:
    """Find each hidden vertex's bag, and return a lower bound on what is still to pay.

    Hidden vertices are neighbours if a path through revealed ones joins them. The rest is Γ of that
    graph, so the bound by edges holds for it.
    """
    reach = tables.reach
    for v in range(n):
        reach[v] = 1 << v
        for e in range(graph.indptr[first + v], graph.indptr[first + v + 1]):
            reach[v] |= 1 << (graph.indices[e] - first)
    for v in range(n):
        if not hidden >> v & 1:
            around = reach[v]
            for u in range(n):
                reach[u] |= around & -(around >> u & 1)
    lower = 0.0
    for v in range(n):
        if hidden >> v & 1:
            tables.bag[1 << v] = reach[v] & hidden
            lower += graph.weights[first + v] * tables.weight[reach[v] & hidden]
    return lower


@kernel
def _read_blocks(tables: _Tables, blocks: Ints) -> None:
    position, revealed = len(blocks), (1 << len(blocks)) - 1
    while revealed:
        position -= 1
        for v in range(len(blocks)):
            if tables.last[revealed] >> v & 1:
                blocks[v] = position
        revealed ^= tables.last[revealed]
