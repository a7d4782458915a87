"""How heavy a bag must be to come between a vertex and the root."""

import numpy as np

from forest_complexity._core.arrays import Floats, Graph
from forest_complexity._core.jit import kernel


@kernel
def least_cuts(graph: Graph, root: int) -> Floats:
    """For each vertex, the least weight of other vertices that part it from the root.

    It is 0 for the root and its neighbours, which nothing parts. The cuts are maximum flows, by
    shortest augmenting paths: node v is the way into vertex v, and node n + v the way out.
    """
    n = len(graph.weights)
    cuts, flow = np.zeros(n, np.float64), np.zeros(n * n, np.float64)
    before, queue = np.zeros(2 * n, np.int32), np.zeros(2 * n, np.int32)
    for sink in range(n):
        for v in range(n):
            flow[v * n + v] = graph.weights[v]  # the room that is left in v
            for e in range(graph.indptr[v], graph.indptr[v + 1]):
                flow[v * n + graph.indices[e]] = 0
        while sink != root:
            for node in range(2 * n):
                before[node] = -1
            before[root], before[n + root], queue[0] = root, root, n + root
            head, tail = 0, 1
            while head < tail and before[sink] < 0:
                node = queue[head]
                head += 1
                v = node % n
                for e in range(graph.indptr[v], graph.indptr[v + 1] + 1):
                    u = graph.indices[e] if e < graph.indptr[v + 1] else v
                    if node < n:
                        onward, is_open = n + u, flow[u * n + v] > 0
                    else:
                        onward, is_open = u, u != v or flow[v * n + v] < graph.weights[v]
                    if is_open and before[onward] < 0:
                        before[onward], queue[tail] = node, onward
                        tail += 1
            if before[sink] < 0 or before[sink] == n + root:
                break
            amount = np.inf
            for pushing in range(2):
                node = sink
                while node != n + root:
                    u, v = before[node] % n, node % n
                    if node >= n and pushing:
                        flow[v * n + u] -= amount
                    elif pushing:
                        flow[u * n + v] += amount
                    elif node >= n:
                        amount = min(amount, flow[v * n + u])
                    elif u == v:
                        amount = min(amount, graph.weights[v] - flow[v * n + v])
                    node = before[node]
            cuts[sink] += amount
    return cuts
