"""A graph as arrays, and the kernels that every method needs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .jit import interpretable, kernel, linear, step

Ints = NDArray[np.int32]
Floats = NDArray[np.float64]


class Graph(NamedTuple):
    """Vertex v has the neighbours ``indices[indptr[v]:indptr[v + 1]]``.

    Weights are whole numbers with a sum below 2⁵³, so sums of them are exact in any order.
    """

    indptr: Ints
    indices: Ints
    weights: Floats

    @property
    def n(self) -> int:
        return len(self.weights)

    @property
    def m(self) -> int:
        return len(self.indices) // 2

    def key(self) -> bytes:
        """It is the same for graphs that are alike vertex by vertex, weights included."""
        return b"".join(array.tobytes() for array in self)

    def edges(self) -> tuple[Ints, Ints]:
        """Each edge once, lower end first."""
        tails = np.repeat(np.arange(self.n, dtype=np.int32), np.diff(self.indptr))
        once = tails < self.indices
        return tails[once], self.indices[once]


def from_edges(tails: Ints, heads: Ints, weights: Floats) -> Graph:
    """The graph of distinct edges that are each listed once."""
    ends = np.concatenate([tails, heads], dtype=np.int32)
    indptr, order = group(ends, len(weights))
    return Graph(indptr, np.concatenate([heads, tails], dtype=np.int32)[order], weights)


def renumbered(labels: NDArray[np.integer]) -> Ints:
    """The labels in the same order, but from 0 and with none skipped. It takes linear time."""
    used = np.zeros(labels.max(initial=0) + 1, np.int32)
    used[labels] = 1
    return np.cumsum(used, dtype=np.int32)[labels] - 1


@interpretable(linear)
@kernel
def group(keys: Ints, count: int) -> tuple[Ints, Ints]:
    """Counting sort: the positions with key k are ``order[starts[k]:starts[k + 1]]``."""
    starts, order = np.zeros(count + 2, np.int32), np.zeros(len(keys), np.int32)
    for key in keys:
        starts[key + 2] += 1
    for k in range(2, len(starts)):
        starts[k] += starts[k - 1]
    for i in range(len(keys)):
        order[starts[keys[i] + 1]] = i
        starts[keys[i] + 1] += 1
    return starts[:-1], order


@step
def sweep(graph: Graph, distance: Ints, queue: Ints, source: int, head: int) -> int:
    """Breadth-first search over the vertices of negative distance.

    They are appended to the queue from ``head`` on. Returns where the queue ends.
    """
    distance[source], queue[head] = 0, source
    tail = head + 1
    while head < tail:
        v = queue[head]
        head += 1
        for e in range(graph.indptr[v], graph.indptr[v + 1]):
            u = graph.indices[e]
            if distance[u] < 0:
                distance[u] = distance[v] + 1
                queue[tail] = u
                tail += 1
    return tail


@interpretable(linear)
@kernel
def distances(graph: Graph, source: int) -> Ints:
    """The number of steps from the source to each vertex."""
    n = len(graph.weights)
    distance = np.full(n, -1, np.int32)
    sweep(graph, distance, np.zeros(n, np.int32), source, 0)
    return distance


@interpretable(linear)
@kernel
def components(graph: Graph) -> tuple[Ints, Ints]:
    """Component c is ``order[starts[c]:starts[c + 1]]``, in breadth-first order."""
    n = len(graph.weights)
    distance = np.full(n, -1, np.int32)
    starts, order = np.zeros(n + 1, np.int32), np.zeros(n, np.int32)
    count = end = 0
    for v in range(n):
        if distance[v] < 0:
            end = sweep(graph, distance, order, v, end)
            count += 1
            starts[count] = end
    return starts[: count + 1], order


@interpretable(linear)
@kernel
def induced(graph: Graph, vertices: Ints, number: Ints) -> Graph:
    """The subgraph on these vertices, numbered in their order.

    ``number`` is n zeros, before and after. It is lent so that a small subgraph costs little.
    """
    room = 0
    for i in range(len(vertices)):
        number[vertices[i]] = i + 1
        room += graph.indptr[vertices[i] + 1] - graph.indptr[vertices[i]]
    indptr, indices = np.zeros(len(vertices) + 1, np.int32), np.zeros(room, np.int32)
    weights = np.zeros(len(vertices), np.float64)
    size = 0
    for i in range(len(vertices)):
        for e in range(graph.indptr[vertices[i]], graph.indptr[vertices[i] + 1]):
            if number[graph.indices[e]]:
                indices[size] = number[graph.indices[e]] - 1
                size += 1
        indptr[i + 1], weights[i] = size, graph.weights[vertices[i]]
    for v in vertices:
        number[v] = 0
    return Graph(indptr, indices[:size], weights)
