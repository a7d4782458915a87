"""The paper's blocks: cut a vertex order so that edges join only neighbouring blocks.

A block that starts at position j must reach the last neighbour of every earlier vertex. Dynamic
programming chooses the cuts, over blocks that go at most a few positions beyond that.
"""

from collections.abc import Iterator

import numpy as np

from forest_complexity._kernels import clock
from forest_complexity._kernels.arrays import Floats, Graph, Ints
from forest_complexity._kernels.jit import kernel
from forest_complexity._runtime.budget import Budget
from forest_complexity._runtime.component import Component

_TRANSITIONS = 4e6


def run(component: Component, budget: Budget) -> None:
    for order in _orders(component):
        component.offer(_blocks(component.graph, order), "blocks")
        if component.proved or budget.expired():
            return


def _orders(component: Component) -> Iterator[Ints]:
    """A bandwidth-reducing order and the given one, each both ways: the first block is the root."""
    for order in (_narrow(component.graph), np.argsort(component.given)):
        yield order.astype(np.int32)
        yield order[::-1].astype(np.int32)


def _narrow(graph: Graph) -> Ints:
    """Cuthill and McKee's order: breadth first from an outlying vertex, with lower degrees first.

    SciPy's own breaks ties by an unstable sort, and so differs from one machine to another.
    """
    with clock.paused():  # a slow import, which a small solve does without
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import breadth_first_order
    by_degree = np.argsort(np.diff(graph.indptr), kind="stable")
    matrix = csr_array((np.ones(2 * graph.m), graph.indices, graph.indptr))
    matrix = matrix[by_degree][:, by_degree].sorted_indices()
    far = breadth_first_order(matrix, 0, return_predecessors=False)[-1]
    return by_degree[breadth_first_order(matrix, far, return_predecessors=False)]


def _blocks(graph: Graph, order: Ints) -> Ints:
    position = np.empty(graph.n, np.int32)
    position[order] = np.arange(graph.n)
    farthest = np.maximum.reduceat(position[graph.indices], graph.indptr[:-1])[order]
    reach = np.zeros(graph.n, np.int32)
    reach[1:] = np.maximum.accumulate(farthest)[:-1] + 1
    before = np.concatenate([[0], np.cumsum(graph.weights[order])])
    lengths = min(graph.n, max(2, int((_TRANSITIONS / graph.n) ** 0.5)))
    return np.cumsum(_cuts(reach, before, lengths), dtype=np.int32)[position]


@kernel
def _cuts(reach: Ints, before: Floats, lengths: int) -> Ints:
    """Mark where the best blocks start. State j·lengths + s is the block [j, reach[j] + s)."""
    n = len(reach)
    cost, previous = np.zeros(n * lengths, np.float64), np.full(n * lengths, -1, np.int32)
    for j in range(1, n):
        for s in range(min(lengths, n + 1 - reach[j])):
            cost[j * lengths + s] = before[j] ** 2 + before[reach[j] + s] ** 2
    least, state = before[n] ** 2, -1
    for i in range(1, n):
        for r in range(min(lengths, n + 1 - reach[i])):
            here, j = i * lengths + r, reach[i] + r
            if j == n:
                if cost[here] < least:
                    least, state = cost[here], here
                continue
            for s in range(min(lengths, n + 1 - reach[j])):
                through = cost[here] + (before[reach[j] + s] - before[i]) ** 2
                if through < cost[j * lengths + s]:
                    cost[j * lengths + s], previous[j * lengths + s] = through, here
    starts = np.zeros(n, np.int32)
    while state >= 0:
        starts[state // lengths] = 1
        state = previous[state]
    return starts
