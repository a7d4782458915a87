"""Ordered blocks as a tree decomposition, and the windows of it that are solved afresh."""

from typing import NamedTuple

import numpy as np

from forest_complexity._kernels.arrays import Floats, Graph, Ints, find, group, renumbered
from forest_complexity._kernels.jit import kernel

from .greedy import Words, has, lowest, ones, put

# Ordered blocks as a tree decomposition, which is the form that local search works on.
#
# A block's *bag* is the block with its rim. Here each block counts as connected, which can only add
# to later rims. So the price of the blocks is at most the sum of the squared weights of the bags.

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


# Merging blocks that have one parent and much the same rim, as those round a few hubs do.


def tidied(graph: Graph, blocks: Ints) -> Decomposition | None:
    """The decomposition with siblings merged where that pays, or None if it is too large."""
    tree = decompose(graph, blocks)
    return tree and decompose(graph, _merge(graph, tree)[tree.blocks])


@kernel
def _merge(graph: Graph, tree: Decomposition) -> Ints:
    """Each block's new position.

    Siblings gather in groups. Each vertex remembers the latest group with it in its rim, and a
    block tries the group that remembers most of its own rim. That may understate what they share,
    so a merger never costs more than it seems to.
    """
    count = len(tree.parent)
    child, sibling = np.full(count, -1, np.int32), np.full(count, -1, np.int32)
    for t in range(count - 1):
        sibling[t], child[tree.parent[t]] = child[tree.parent[t]], t
    position, latest = np.full(count, count - 1, np.int32), np.full(len(tree.blocks), -1, np.int32)
    load, shared = np.zeros(count), np.zeros(count)
    for above in range(count):
        t = child[above]
        while t >= 0:  # the latest comes first, so a group has the position of its latest block
            rim = tree.members[tree.rims[t] : tree.starts[t + 1]]
            for u in rim:
                if latest[u] >= 0 and tree.parent[latest[u]] == above:
                    shared[latest[u]] += graph.weights[u]
            best, gain, union = t, 0.0, tree.load[t]
            for u in rim:
                other = latest[u]
                if other >= 0 and shared[other] > 0:
                    both = load[other] + tree.load[t] - shared[other]
                    saved = load[other] ** 2 + tree.load[t] ** 2 - both**2
                    shared[other] = 0
                    if saved > gain:
                        best, gain, union = other, saved, both
            position[t], load[best] = best, union
            for u in rim:
                latest[u] = best
            t = sibling[t]
    return position


# Windows: connected pieces of a tree decomposition, each solved as a graph of its own.
#
# In a window's graph every rim that it shares with the rest of the tree is made a clique. Any
# decomposition has a bag round each clique, so any will fit in the window's place. Windows share no
# bag, so all of them can be replaced at once.

MOST_VERTICES = 4096  # a window's graph is a matrix of bits


class Shape(NamedTuple):
    """The most that a window may have."""

    vertices: int
    span: float  # or so many times the vertices of its largest bag, if that is more
    bags: int


class Window(NamedTuple):
    """Twins, which have the same block and neighbours, are one vertex here and move together."""

    vertices: Ints  # in the whole graph
    twin: Ints  # the vertex of the window's graph that stands for each of them
    adjacent: Words
    graph: Graph
    blocks: Ints  # as they are now
    rim: Ints  # the clique that it shares with the tree above


class Windows:
    """A tree cut into windows, numbered with each before the one above it."""

    def __init__(
        self, graph: Graph, tree: Decomposition, shape: Shape, random: np.random.Generator
    ) -> None:
        self._graph, self._tree = graph, tree
        # Large rims go inside windows first, or the bags that cost most would seldom meet.
        rims = (tree.starts[1:] - tree.rims)[:-1] + 1
        order = np.argsort(-rims * random.lognormal(0, 0.7, len(rims))).astype(np.int32)
        self._of = renumbered(_gather(tree, order, *shape))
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
        twin, firsts, adjacent = _without_twins(adjacent, blocks)
        weights = np.asarray(np.bincount(twin, self._graph.weights[vertices]), float)
        graph = Graph(*_lists(adjacent), weights)
        return Window(vertices, twin, adjacent, graph, blocks[firsts], twin[~owned])

    def replace(self, index: int, window: Window, blocks: Ints) -> None:
        """Take a window's new blocks, of which the last holds its rim, into `blocks`."""
        owned = self._of[self._tree.blocks[window.vertices]] == index
        blocks = renumbered(blocks)[window.twin]
        self.blocks[window.vertices[owned]] = self._offsets[index] + blocks[owned]


@kernel
def _without_twins(adjacent: Words, blocks: Ints) -> tuple[Ints, Ints, Words]:
    """Each vertex's class of twins, the first of each class, and the edges between classes."""
    n, width = adjacent.shape
    twin, firsts, count = np.full(n, -1, np.int32), np.zeros(n, np.int32), 0
    for v in range(n):
        put(adjacent, v, v)
    for v in range(n):
        if twin[v] < 0:
            for u in range(v, n):
                if blocks[u] == blocks[v] and has(adjacent, v, u):
                    i = 0
                    while i < width and adjacent[u, i] == adjacent[v, i]:
                        i += 1
                    if i == width:
                        twin[u] = count
            firsts[count] = v
            count += 1
    result = np.zeros((count, (count + 63) // 64), np.int64)
    for a in range(count):
        for i in range(width):
            word = adjacent[firsts[a], i]
            while word:
                bit = lowest(word)
                word ^= 1 << bit
                put(result, a, twin[64 * i + bit])
        result[a, a >> 6] ^= 1 << (a & 63)
    return twin, firsts[:count], result


@kernel
def _gather(tree: Decomposition, order: Ints, size: int, span: float, most_bags: int) -> Ints:
    """Join bags to their parents in this order, where they fit. Returns each window's top bag."""
    count = len(tree.parent)
    leader, total = np.zeros(count, np.int32), np.zeros(count, np.int32)
    largest, bags = np.zeros(count, np.int32), np.full(count, 1, np.int32)
    for t in range(count):
        leader[t] = t
        total[t] = largest[t] = tree.starts[t + 1] - tree.starts[t]
    for t in order:
        top = find(leader, tree.parent[t])
        both = total[top] + total[t] - (tree.starts[t + 1] - tree.rims[t])
        bag = max(largest[t], largest[top])
        if both <= min(MOST_VERTICES, max(size, span * bag)) and bags[t] + bags[top] <= most_bags:
            bags[top] += bags[t]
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
