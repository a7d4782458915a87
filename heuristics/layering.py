"""The paper's heuristic, literally: one bag for each distance from a peripheral vertex."""

import numpy as np

from forest_complexity._kernels.arrays import Graph, distances, sweep
from forest_complexity._kernels.jit import kernel
from forest_complexity._kernels.pricing import tree_value
from forest_complexity._runtime.budget import Budget
from forest_complexity._runtime.component import Component

# Up to here every vertex is tried. Above it four sweeps stand in for a peripheral vertex.
EXHAUSTIVE = 3000


def run(component: Component, budget: Budget) -> None:
    graph = component.graph
    component.offer(
        distances(graph, best_peripheral(graph, budget)), "layering", even_if_worse=True
    )


def best_peripheral(graph: Graph, budget: Budget) -> int:
    """Of the vertices with the most layers, the one whose layers cost least."""
    tried = []
    if graph.n <= EXHAUSTIVE:
        stride = 1 + 10**7 // (graph.n + graph.m)
        for first in range(0, graph.n, stride):
            tried.append(_best_source(graph, first, min(graph.n, first + stride)))
            if budget.expired():
                break
    else:
        source = graph.n - 1  # in breadth-first order, the far end of a first sweep
        for _ in range(4):
            tried.append(_best_source(graph, source, source + 1))
            source = tried[-1][3]
            if budget.expired():
                break
    return min(tried)[2]


@kernel
def _best_source(graph: Graph, first: int, last: int) -> tuple[int, float, int, int]:
    """Minus the most layers, the least value with so many, its source, and the farthest vertex."""
    n = len(graph.weights)
    distance, queue = np.zeros(n, np.int32), np.zeros(n, np.int32)
    layer, above = np.zeros(n, np.float64), np.zeros(n, np.int32)
    for d in range(n):
        above[d] = d - 1
    most, least, best, farthest = 0, np.inf, first, first
    for source in range(first, last):
        for v in range(n):
            distance[v], layer[v] = -1, 0
        sweep(graph, distance, queue, source, 0)
        layers = distance[queue[n - 1]] + 1
        if layers < most:
            continue
        for v in range(n):
            layer[distance[v]] += graph.weights[v]
        value = tree_value(above, layer, layers)
        if layers > most or value < least:
            most, least, best, farthest = layers, value, source, queue[n - 1]
    return -most, least, best, farthest
