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
