"""How heavy a bag must be to come between two vertices: maximum flows through the vertices.

A path of flow enters a vertex at its *way in* and leaves at its *way out*. Sets are rows of words.
"""

import numpy as np

from forest_complexity._core.arrays import Floats, Graph
from forest_complexity._core.jit import kernel

_NOT_REACHED = -1
_MOST_PATHS = 24  # any flow is a lower bound on the cut, and dense graphs have too many paths


@kernel
def least_cuts(graph: Graph, source: int, cuts: Floats) -> None:
    """Fill in the cuts between the source and each vertex whose cut is still 0.

    Nothing parts two neighbours, so theirs stays 0.

    Node v is the way into vertex v, and node n + v the way out. ``flow[u, v]`` runs along the edge
    from u to v, and ``flow[v, v]`` through v.
    """
    n = len(graph.weights)
    flow = np.zeros((n, n), np.float64)
    before, queue = np.zeros(2 * n, np.int32), np.zeros(2 * n, np.int32)
    for sink in range(n):
        if sink == source or cuts[source, sink] > 0:
            continue
        most = 0.0
        for e in range(graph.indptr[sink], graph.indptr[sink + 1]):
            most += graph.weights[graph.indices[e]] if graph.indices[e] != source else -np.inf
        for v in range(n):
            flow[v, v] = 0
            for e in range(graph.indptr[v], graph.indptr[v + 1]):
                flow[v, graph.indices[e]] = 0
        total = 0.0
        for _ in range(_MOST_PATHS):
            if total >= most:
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
            amount = np.inf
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
                        amount = min(amount, graph.weights[v] - flow[v, v])
                    node = before[node]
            total += amount
        cuts[source, sink] = cuts[sink, source] = total
