"""The size recursion: a bag with d vertices below it holds all their outside neighbours.

Routing proves how many those must be. If every vertex sends one unit to each of its N nearest, a
set of s vertices sends s(N − s) or more to the outside, and all of it passes through the set's
outside neighbours. So with load at most ρ on any vertex, there are at least s(N − s)/ρ of them.
When N = n as much again flows back.
"""

import math

import numpy as np

from forest_complexity._core import rates
from forest_complexity._core.arrays import Floats, Graph
from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component
from forest_complexity._core.cut_vertices import biconnected_size
from forest_complexity._core.jit import kernel, step

_MOST_VERTICES = 16_000  # the recursion takes quadratic time
_ROUNDS = 30
_ROUNDING = 1e-9


def run(component: Component, budget: Budget) -> None:
    graph, n = component.graph, component.graph.n
    scale = int(graph.weights.min()) ** 2
    rounds = min(
        _ROUNDS, int(budget.seconds() * rates.ROUTING_VISITS / (2 * n * (n + 2 * graph.m)))
    )
    if component.proved or not (scale and rounds and 4 <= n <= _MOST_VERTICES):
        return
    outside = outside_neighbours(graph, rounds, budget)
    component.prove(scale * math.ceil(size_bound(n, outside) * (1 - _ROUNDING)), "size recursion")


def outside_neighbours(graph: Graph, rounds: int, budget: Budget) -> Floats:
    """For each s, a number of outside neighbours that every set of s to n/2 vertices has."""
    size = np.arange(graph.n // 2 + 1.0)
    outside = np.full(len(size), 1.0 + (biconnected_size(graph) == graph.n))
    for reach in (graph.n >> shift for shift in range(graph.n.bit_length() - 2)):
        sent = size * (reach - size) * (2 if reach == graph.n else 1)
        load = _least_load(graph, reach, rounds, budget) * (1 + _ROUNDING)
        outside = np.maximum(outside, np.ceil(sent / load))
        if outside[-1] <= 2:  # the largest sets set a limit for all, so small scales cannot help
            break
    outside[0] = 0
    return np.minimum.accumulate(outside[::-1])[::-1].copy()


def _least_load(graph: Graph, reach: int, rounds: int, budget: Budget) -> float:
    """The highest load of the best routing found, each steering round the last one's crowds."""
    appeal, least = np.ones(graph.n), math.inf
    stride = 1 + int(5e6 / (reach * (1 + 2 * graph.m / graph.n)))
    for _ in range(rounds):
        load = np.zeros(graph.n)
        for first in range(0, graph.n, stride):
            if budget.expired():
                return least
            _route(graph, first, min(graph.n, first + stride), reach, appeal, load)
        least = min(least, load.max())
        appeal = np.clip(appeal * (load.mean() / load) ** 1.5, 1e-100, 1e100)
    return least


@kernel
def _route(graph: Graph, first: int, last: int, reach: int, appeal: Floats, load: Floats) -> None:
    """Add the load from these sources. Flow splits over shortest paths by the vertices' appeal."""
    n = len(load)
    distance, queue = np.full(n, -1, np.int32), np.zeros(n, np.int32)
    flow = np.zeros(n, np.float64)
    for source in range(first, last):
        distance[source], queue[0], head, tail = 0, source, 0, 1
        while tail < reach:
            v = queue[head]
            head += 1
            for e in range(graph.indptr[v], graph.indptr[v + 1]):
                if distance[graph.indices[e]] < 0 and tail < reach:
                    distance[graph.indices[e]], queue[tail] = distance[v] + 1, graph.indices[e]
                    tail += 1
        for i in range(reach - 1, 0, -1):
            v, total = queue[i], 0.0
            for e in range(graph.indptr[v], graph.indptr[v + 1]):
                if distance[graph.indices[e]] == distance[v] - 1:
                    total += appeal[graph.indices[e]]
            for e in range(graph.indptr[v], graph.indptr[v + 1]):
                if distance[graph.indices[e]] == distance[v] - 1:
                    flow[graph.indices[e]] += (flow[v] + 1) * appeal[graph.indices[e]] / total
            load[v] += flow[v] + 1
            distance[v], flow[v] = -1, 0
        load[source] += flow[source]
        distance[source], flow[source] = -1, 0


@kernel
def size_bound(n: int, outside: Floats) -> float:
    """A lower bound on Λ, if any s to n/2 vertices have ``outside[s]`` outside neighbours or more.

    The tree is rooted at its centroid, so no subtree has more than n/2 vertices. ``below[d]`` is
    the least cost under a bag that has d vertices below it.
    """
    below = np.zeros(n // 2 + 1, np.float64)
    for d in range(1, n // 2 + 1):
        below[d] = d * _rate(outside[d], d, outside, below)
    least = float(n * n)
    for root in range(1, n):
        # Subtrees of at most n/2 can be gathered into a set of between (n − root)/3 and n/2.
        if root >= outside[(n - root + 2) // 3] and 4 * root * (n - root) < least:
            rate = _rate(float(root), min(n // 2, n - root), outside, below)
            least = min(least, 1 + (n - root) * rate)
    return least


@step
def _rate(parent: float, most: int, outside: Floats, below: Floats) -> float:
    """The least cost for each vertex of a subtree, with a top bag of w and d vertices below it."""
    rate = np.inf
    for d in range(most):
        lightest = max(1.0, outside[d])
        if d + lightest <= most:
            w = min(max(math.sqrt((parent - d) ** 2 + below[d]) - d, lightest), float(most - d))
            rate = min(rate, ((parent + w) ** 2 + below[d]) / (d + w))
    return rate
