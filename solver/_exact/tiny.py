"""Solving many tiny components in one call, where Python would cost more than their search."""

import numpy as np

from .._kernels.arrays import Floats, Graph, Ints
from .._kernels.jit import interpretable, kernel, step
from .._kernels.pricing import edges_cost, tree_value

MOST_VERTICES = 9


def _steps(graph: Graph, starts: Ints, chosen: Ints, *_: np.ndarray) -> float:
    """Each vertex about triples the partitions to try."""
    return float(np.sum(3.0 ** (starts[chosen + 1] - starts[chosen] - 3)))


@interpretable(_steps)
@kernel
def solve_tiny(graph: Graph, starts: Ints, chosen: Ints, bags: Ints, values: Floats) -> None:
    """Lower ``values[c]`` to Λ for each chosen component c, and write a better partition to bags.

    Component c has the vertices from ``starts[c]`` on, in breadth-first order. So the vertices
    placed so far are connected and their bags form a tree. The next one joins one of those bags or
    a new leaf, and any edge to a bag that is not adjacent would close a cycle.
    """
    bag, parent = np.zeros(MOST_VERTICES, np.int32), np.full(MOST_VERTICES, -1, np.int32)
    begun, load = np.zeros(MOST_VERTICES, np.int32), np.zeros(MOST_VERTICES + 1, np.float64)
    for c in chosen:
        first, last = starts[c], starts[c + 1] - starts[c] - 1
        load[0], begun[1], bag[1], v = graph.weights[first], 1, -1, 1
        while v > 0:
            if bag[v] >= 0:
                load[bag[v]] -= graph.weights[first + v]
            bag[v] += 1
            if bag[v] > begun[v]:
                v -= 1
                continue
            load[bag[v]] += graph.weights[first + v]
            if not _fits(graph, first, v, bag, parent, bag[v] == begun[v]):
                continue
            count = max(begun[v], bag[v] + 1)
            if v < last:
                if edges_cost(parent, load, count) < values[c]:
                    v += 1
                    begun[v], bag[v] = count, -1
            elif tree_value(parent, load, count) < values[c]:
                values[c] = tree_value(parent, load, count)
                for u in range(last + 1):
                    bags[first + u] = bag[u]


@step
def _fits(graph: Graph, first: int, v: int, bag: Ints, parent: Ints, new: bool) -> bool:
    """Whether v's earlier neighbours are in its bag or next to it. A new bag takes a parent."""
    for e in range(graph.indptr[first + v], graph.indptr[first + v + 1]):
        u = graph.indices[e] - first
        if u < v and new:
            parent[bag[v]], new = bag[u], False
        elif u < v and bag[u] != bag[v] and parent[bag[v]] != bag[u] and parent[bag[u]] != bag[v]:
            return False
    return True
