"""How heavy a bag must be to come between two vertices: maximum flows through the vertices."""

import numpy as np

from ..._kernels.arrays import Graph
from ..._kernels.jit import interpretable, lean_kernel, linear

Array = np.ndarray

_NOT_REACHED = -1
_MOST_PATHS = 24  # any flow is a lower bound on the cut, and dense graphs have too many paths


def flows_from(graph: Graph, anchor: int) -> tuple[np.ndarray, np.ndarray]:
    """The cut between the anchor and each vertex, and the flows that show them to the checker.

    Each arc of a flow is a column: its sink, tail, head and amount.
    """
    n, most_arcs = graph.n, min(2 * graph.m, 2 * _MOST_PATHS * graph.n)  # of one flow
    cuts, arcs = np.zeros(n, np.int64), np.empty((n * most_arcs, 4), np.int64)
    scratch = np.zeros((n, n), np.int64), np.zeros(2 * n, np.int64), np.zeros(2 * n, np.int64)
    return cuts, arcs[: _find(graph, anchor, cuts, arcs, *scratch)].T.copy()


@interpretable(lambda graph, *_: graph.n * linear(graph))
@lean_kernel
def _find(
    graph: Graph, source: int, cuts: Array, arcs: Array, flow: Array, before: Array, queue: Array
) -> int:
    """``flow[u, v]`` runs along the edge from u to v, and ``flow[v, v]`` through v.

    Node v is the way into vertex v, and node n + v the way out of it.
    """
    n, count = len(graph.weights), 0
    for sink in range(n):
        most = 0.0 if sink != source else -np.inf
        for e in range(graph.indptr[sink], graph.indptr[sink + 1]):
            # The source's neighbours are never far, so they need no cut.
            most += graph.weights[graph.indices[e]] if graph.indices[e] != source else -np.inf
        for _ in range(_MOST_PATHS):
            if cuts[sink] >= most:
                break
            for node in range(2 * n):
                before[node] = _NOT_REACHED
            before[source], before[n + source], queue[0] = source, source, n + source
            head, tail = 0, 1
            while head < tail and before[sink] == _NOT_REACHED:
                node = queue[head]
                head += 1
                v = node if node < n else node - n
                for e in range(graph.indptr[v], graph.indptr[v + 1] + 1):
                    u = graph.indices[e] if e < graph.indptr[v + 1] else v
                    if node >= n:
                        onward, is_open = u, u != v or flow[v, v] > 0
                    elif u == v:
                        onward, is_open = n + v, flow[v, v] < graph.weights[v]
                    else:
                        onward, is_open = n + u, flow[u, v] > 0
                    if is_open and before[onward] == _NOT_REACHED:
                        before[onward], queue[tail] = node, onward
                        tail += 1
            if before[sink] == _NOT_REACHED:
                break
            amount = 2**62
            for pushing in range(2):
                node = sink
                while node != n + source:
                    u, v = before[node] % n, node % n
                    forward = (node >= n) == (u == v)
                    if pushing and forward:
                        flow[u, v] += amount
                    elif pushing:
                        flow[v, u] -= amount
                    elif not forward:
                        amount = min(amount, flow[v, u])
                    elif u == v:
                        amount = min(amount, int(graph.weights[v]) - flow[v, v])
                    node = before[node]
            cuts[sink] += amount
        for v in range(n):
            flow[v, v] = 0
            for e in range(graph.indptr[v], graph.indptr[v + 1]):
                u = graph.indices[e]
                if flow[v, u]:
                    arcs[count, 0], arcs[count, 1], arcs[count, 2] = sink, v, u
                    arcs[count, 3], flow[v, u] = flow[v, u], 0
                    count += 1
    return count
