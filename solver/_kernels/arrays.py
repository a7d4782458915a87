"""A graph as arrays, and the small kernels that many methods need.

Below the graph itself come its searches, its division into cells and its cut vertices, and then
two tools for other kernels: union-find and random numbers.
"""

from typing import Any, NamedTuple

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


# Dividing a connected graph into connected cells.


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


# What hangs from a graph's cut vertices.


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


# Union-find for kernels. The checkers have their own, as they share no code with a method.


@step
def find(leader: Ints, v: int) -> int:
    """The leader of v's set, with path halving."""
    while leader[v] != v:
        leader[v] = leader[leader[v]]
        v = leader[v]
    return v


# Random numbers inside kernels, from Knuth's linear congruential generator.


@step
def _next(state: np.uint64, increment: int) -> np.uint64:
    """Any odd increment gives the full period. Changing one changes the answers for a seed."""
    return state * np.uint64(6364136223846793005) + np.uint64(increment)


@step
def random_bits(record: Any) -> int:
    """31 random bits. The state is the record's field ``random``."""
    record.random = _next(record.random, 1)
    return int(np.int64(record.random >> np.uint64(33)))


@step
def random_below(record: Any, limit: int) -> int:
    """The limit is at most 2³¹."""
    return (random_bits(record) * limit) >> 31


@step
def uniform(seed: NDArray[np.uint64]) -> float:
    """A number between 0 and 1, both left out."""
    seed[0] = _next(seed[0], 1442695040888963407)
    return ((seed[0] >> np.uint64(32)) + 0.5) / 4294967296.0
