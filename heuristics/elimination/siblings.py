"""Merging blocks that have one parent and much the same rim, as those round a few hubs do."""

import numpy as np

from forest_complexity._core.arrays import Graph, Ints
from forest_complexity._core.jit import kernel

from .decomposition import Decomposition, decompose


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
