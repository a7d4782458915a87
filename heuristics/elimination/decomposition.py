"""Ordered blocks as a tree decomposition, which is the form that local search works on.

A block's *bag* is the block with its rim. Here each block counts as connected, which can only add
to later rims. So the price of the blocks is at most the sum of the squared weights of the bags.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from forest_complexity._kernels.arrays import Floats, Graph, Ints, find, group, renumbered
from forest_complexity._kernels.jit import kernel, step

# Bags are listed in full. Blocks whose bags hold more than this are left as they are.
_MOST_MEMBERS = 40_000_000
_FIRST_ROOM = 8  # members for each vertex


class Decomposition(NamedTuple):
    """Bag t is ``members[starts[t]:starts[t + 1]]``, with its block before ``rims[t]``."""

    blocks: Ints  # of each vertex, with no position skipped
    parent: Ints  # the first block in each rim; the last block is the root, and has −1
    starts: Ints
    rims: Ints
    members: Ints
    load: Floats  # the weight of each bag

    @property
    def value(self) -> float:
        return float(np.square(self.load).sum())


def decompose(graph: Graph, blocks: Ints) -> Decomposition | None:
    """None if the bags are too large to list."""
    blocks = renumbered(blocks)
    grouped = group(blocks, int(blocks.max()) + 1)
    room = _FIRST_ROOM * graph.n
    while True:
        found = _fill_bags(graph, blocks, *grouped, np.empty(room + graph.n, np.int32))
        if found.starts[-1]:
            return found
        if room >= _MOST_MEMBERS:
            return None
        room = min(4 * room, _MOST_MEMBERS)


@kernel
def _fill_bags(
    graph: Graph, blocks: Ints, firsts: Ints, order: Ints, members: Ints
) -> Decomposition:
    """The last start stays 0 if ``members`` is too short."""
    n, count = len(blocks), len(firsts) - 1
    parent, seen = np.full(count, -1, np.int32), np.full(n, -1, np.int32)
    child, sibling = np.full(count, -1, np.int32), np.full(count, -1, np.int32)
    starts, rims, load = np.zeros(count + 1, np.int32), np.zeros(count, np.int32), np.zeros(count)
    end = 0
    for t in range(count):
        if end + n > len(members):
            break
        for v in order[firsts[t] : firsts[t + 1]]:
            members[end] = v
            end += 1
        rims[t] = end
        for v in order[firsts[t] : firsts[t + 1]]:
            for u in graph.indices[graph.indptr[v] : graph.indptr[v + 1]]:
                if blocks[u] > t and seen[u] != t:
                    members[end], seen[u] = u, t
                    end += 1
        below = child[t]
        while below >= 0:
            for u in members[rims[below] : starts[below + 1]]:
                if blocks[u] > t and seen[u] != t:
                    members[end], seen[u] = u, t
                    end += 1
            below = sibling[below]
        starts[t + 1], above = end, count - 1
        for u in members[starts[t] : end]:
            load[t] += graph.weights[u]
            if blocks[u] > t:
                above = min(above, blocks[u])
        if above > t:
            parent[t], sibling[t], child[above] = above, child[above], t
    return Decomposition(blocks, parent, starts, rims, members[:end], load)


# Windows: connected pieces of a tree decomposition, each improved as a graph of its own.
#
# In a window's graph every rim that it shares with the rest of the tree is made a clique. Any
# decomposition has a bag round each clique, so any will fit in the window's place. Windows share no
# bag, so all of them can be replaced at once.
#
# A window is small, so its sets of vertices are rows of 64-bit words, and its graph a matrix of
# bits.

MOST_VERTICES = 4096  # in a window

Words = NDArray[np.int64]
_operation: Any = intrinsic  # numba's annotations keep the first argument, which no caller passes


class Window(NamedTuple):
    """One window as a graph of its own."""

    vertices: Ints  # the number that each of its vertices has in the whole graph
    adjacent: Words
    graph: Graph
    blocks: Ints  # as they are now
    rim: Ints  # the clique that it shares with the tree above


class Windows:
    """A tree cut into windows, numbered with each before the one above it.

    A window may have ``size`` vertices, or ``span`` times those of its largest bag if that is more.
    """

    def __init__(
        self, graph: Graph, tree: Decomposition, size: int, span: float, random: np.random.Generator
    ) -> None:
        self._graph, self._tree = graph, tree
        # Large rims go inside windows first, or the bags that cost most would seldom meet.
        rims = (tree.starts[1:] - tree.rims)[:-1] + 1
        order = np.argsort(-rims * random.lognormal(0, 0.7, len(rims))).astype(np.int32)
        self._of = renumbered(_gather(tree, order, size, span))
        count = int(self._of[-1]) + 1
        self._inside = group(self._of, count)
        self._below = group(self._of[tree.parent[:-1]], count)
        # Of each window: what its bags cost, how many members they have, and its vertices.
        self.values: Floats = np.asarray(np.bincount(self._of, tree.load**2), float)
        self.members = np.bincount(self._of, np.diff(tree.starts))
        top = self._inside[1][self._inside[0][1:] - 1]
        self.sizes = np.bincount(self._of[tree.blocks]) + tree.starts[top + 1] - tree.rims[top]
        self._offsets = np.cumsum(self.sizes) - self.sizes
        place = np.empty(len(self._of), np.int32)
        place[self._inside[1]] = np.arange(len(self._of))
        self._place = place - self._inside[0][self._of]
        # Each window has a range of positions, with room for a block for each vertex.
        self.blocks: Ints = (self._offsets[self._of] + self._place)[tree.blocks].astype(np.int32)

    def open(self, index: int) -> Window:
        tree = self._tree
        inside, below = (
            order[starts[index] : starts[index + 1]]
            for starts, order in (self._inside, self._below)
        )
        vertices = np.sort(_vertices(tree, inside, int(self.sizes[index])))
        cliques = np.append(below[self._of[below] != index], inside[-1])
        owned = tree.blocks[vertices] <= inside[-1]
        adjacent = _adjacency(self._graph, tree, vertices, owned, cliques)
        blocks = self._place[np.minimum(tree.blocks[vertices], inside[-1])]
        graph = Graph(*_lists(adjacent), self._graph.weights[vertices])
        return Window(vertices, adjacent, graph, blocks, np.flatnonzero(~owned).astype(np.int32))

    def replace(self, index: int, window: Window, blocks: Ints) -> None:
        """Take a window's new blocks, of which the last holds its rim, into `blocks`."""
        owned = self._of[self._tree.blocks[window.vertices]] == index
        self.blocks[window.vertices[owned]] = self._offsets[index] + renumbered(blocks)[owned]


@kernel
def _gather(tree: Decomposition, order: Ints, size: int, span: float) -> Ints:
    """Join bags to their parents in this order, where they fit. Returns each window's top bag."""
    count = len(tree.parent)
    leader, total = np.zeros(count, np.int32), np.zeros(count, np.int32)
    largest = np.zeros(count, np.int32)
    for t in range(count):
        leader[t] = t
        total[t] = largest[t] = tree.starts[t + 1] - tree.starts[t]
    for t in order:
        top = find(leader, tree.parent[t])
        both = total[top] + total[t] - (tree.starts[t + 1] - tree.rims[t])
        bag = max(largest[t], largest[top])
        if both <= min(MOST_VERTICES, max(size, span * bag)):
            leader[t], total[top], largest[top] = top, both, bag
    for t in range(count - 1, -1, -1):
        leader[t] = leader[leader[t]]
    return leader


@kernel
def _vertices(tree: Decomposition, inside: Ints, size: int) -> Ints:
    vertices = np.zeros(size, np.int32)
    for t in inside:
        for i in range(tree.starts[t], tree.starts[t + 1] if t == inside[-1] else tree.rims[t]):
            size -= 1
            vertices[size] = tree.members[i]
    return vertices


@kernel
def _adjacency(
    graph: Graph, tree: Decomposition, vertices: Ints, owned: np.ndarray, cliques: Ints
) -> Words:
    """A vertex is owned by the window with its block, so a hub's edges are read only once."""
    n = len(vertices)
    width = (n + 63) // 64
    adjacent, clique = np.zeros((n, width), np.int64), np.zeros((1, width), np.int64)
    for v in range(n):
        if owned[v]:
            for other in graph.indices[graph.indptr[vertices[v]] : graph.indptr[vertices[v] + 1]]:
                u = min(n - 1, np.searchsorted(vertices, other))
                if vertices[u] == other:
                    put(adjacent, u, v)
                    put(adjacent, v, u)
    for t in cliques:
        rim = tree.members[tree.rims[t] : tree.starts[t + 1]]
        for other in rim:
            put(clique, 0, np.searchsorted(vertices, other))
        for other in rim:
            u = np.searchsorted(vertices, other)
            for i in range(width):
                adjacent[u, i] |= clique[0, i]
            adjacent[u, u >> 6] ^= 1 << (u & 63)
        for i in range(width):
            clique[0, i] = 0
    return adjacent


@kernel
def _lists(adjacent: Words) -> tuple[Ints, Ints]:
    n, width = adjacent.shape
    indptr = np.zeros(n + 1, np.int32)
    for v in range(n):
        indptr[v + 1] = indptr[v]
        for i in range(width):
            indptr[v + 1] += ones(adjacent[v, i])
    indices, end = np.zeros(indptr[n], np.int32), 0
    for v in range(n):
        for i in range(width):
            word = adjacent[v, i]
            while word:
                indices[end] = 64 * i + lowest(word)
                word ^= 1 << lowest(word)
                end += 1
    return indptr, indices


@_operation
def ones(_: Any, word: Any) -> Any:
    """How many bits are set."""
    return word(word), lambda context, builder, _, values: builder.ctpop(values[0])


@_operation
def lowest(_: Any, word: Any) -> Any:
    """The position of the lowest bit that is set."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.Constant(ir.IntType(1), 0))

    return word(word), build


@step
def has(rows: Words, row: int, v: int) -> bool:
    return rows[row, v >> 6] >> (v & 63) & 1 != 0


@step
def put(rows: Words, row: int, v: int) -> None:
    rows[row, v >> 6] |= 1 << (v & 63)


@step
def weigh(weights: NDArray[np.float64], index: int, word: int) -> float:
    """The weight of the vertices in a row's word of this index."""
    total = 0.0
    while word:
        bit = lowest(word)
        total += weights[64 * index + bit]
        word ^= 1 << bit
    return total
