"""What hangs from a graph's cut vertices."""

import numpy as np

from .arrays import Graph, Ints
from .jit import interpretable, kernel, linear


def biconnected_size(graph: Graph) -> int:
    """The vertices in one block, and in the largest if that holds most of the graph.

    A block is a maximal subgraph with no cut vertex. All its vertices but the one nearest the root
    have the same hanging size. Sets of more than half the graph are nested, so they differ in size.
    """
    counts = np.bincount(hanging_sizes(graph, 0)[1:], minlength=graph.n + 1)
    return int(counts[graph.n // 2 + 1 :].max()) + 1


@interpretable(linear)
@kernel
def hanging_sizes(graph: Graph, root: int) -> Ints:
    """For each vertex, the fewest vertices that one other vertex parts from the root along with it.

    The root gets n. This is Hopcroft and Tarjan's depth-first search.
    """
    n = len(graph.weights)
    depth, low = np.full(n, -1, np.int32), np.zeros(n, np.int32)
    parent, done = np.zeros(n, np.int32), np.zeros(n, np.int32)
    order, size = np.zeros(n, np.int32), np.full(n, 1, np.int32)
    depth[root], order[0], seen, v = 0, root, 1, root
    while v != root or graph.indptr[v] + done[v] < graph.indptr[v + 1]:
        if graph.indptr[v] + done[v] == graph.indptr[v + 1]:
            size[parent[v]] += size[v]
            low[parent[v]] = min(low[parent[v]], low[v])
            v = parent[v]
            continue
        u = graph.indices[graph.indptr[v] + done[v]]
        done[v] += 1
        if depth[u] >= 0:
            low[v] = min(low[v], depth[u])
        else:
            parent[u], depth[u], low[u], order[seen] = v, depth[v] + 1, depth[v], u
            seen += 1
            v = u
    for i in range(1, n):
        if low[order[i]] < depth[order[i]] - 1:
            size[order[i]] = size[parent[order[i]]]
    return size
