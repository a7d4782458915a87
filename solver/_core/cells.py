"""Dividing a connected graph into connected cells."""

import numpy as np

from .arrays import Graph, Ints, from_edges
from .jit import kernel


@kernel
def nearest_seed(graph: Graph, seeds: Ints) -> Ints:
    """For each vertex, the position in ``seeds`` of a nearest one."""
    n = len(graph.weights)
    cell, queue = np.full(n, -1, np.int32), np.zeros(n, np.int32)
    tail = 0
    for v in seeds:
        cell[v], queue[tail] = tail, v
        tail += 1
    for head in range(n):
        v = queue[head]
        for e in range(graph.indptr[v], graph.indptr[v + 1]):
            if cell[graph.indices[e]] < 0:
                cell[graph.indices[e]], queue[tail] = cell[v], graph.indices[e]
                tail += 1
    return cell


def contracted(graph: Graph, cell: Ints) -> Graph:
    """The graph with each cell as one vertex."""
    weights = np.asarray(np.bincount(cell, graph.weights), np.float64)
    a, b = (cell[ends].astype(np.int64) for ends in graph.edges())
    keys = np.sort((np.minimum(a, b) * len(weights) + np.maximum(a, b))[a != b])
    tails, heads = np.divmod(keys[np.diff(keys, prepend=-1) > 0], len(weights))
    return from_edges(tails.astype(np.int32), heads.astype(np.int32), weights)
