"""Ordered blocks as a tree decomposition, which is the form that local search works on.

A block's *bag* is the block with its rim. Here each block counts as connected, which can only add
to later rims. So the price of the blocks is at most the sum of the squared weights of the bags.
"""

from typing import NamedTuple

import numpy as np

from forest_complexity._kernels.arrays import Floats, Graph, Ints, group, renumbered
from forest_complexity._kernels.jit import kernel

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


def tidied(graph: Graph, blocks: Ints) -> Decomposition | None:
    """The decomposition with siblings merged where that pays, or None if it is too large.

    It pays where they have much the same rim, as the blocks round a few hubs do.
    """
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
