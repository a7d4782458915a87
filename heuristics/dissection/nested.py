"""Heights from nested separators.

The separators of depth d start at height d, and every other height is a distance from them. A
region of depth d is a component of the vertices at heights ≥ d. One cut seldom pays by itself, so
regions are cut all the way down, and then each keeps its cut only if the whole of it came cheaper.
"""

from typing import NamedTuple

import numpy as np

from forest_complexity._core.arrays import Floats, Graph, Ints, distances
from forest_complexity._core.budget import Budget
from forest_complexity._core.jit import kernel
from forest_complexity.heuristics.heights import Pieces, merged, pieces

from .separators import Cutter

# A region is cut if one part below its top holds this share of the weight and is this deep.
_DOMINANT, _DEEP = 0.75, 2


class _Depth(NamedTuple):
    """The regions of one depth."""

    parent: Ints  # the region of the depth before that each lies in
    uncut: Floats  # the cost of each as plain layers
    top: Floats  # the cost of its top bag once it is cut
    seeds: Ints  # the vertices of the separators
    seed_region: Ints


def nested_heights(graph: Graph, cutter: Cutter, pinned: bool, budget: Budget) -> Ints:
    """If ``pinned``, vertex 0 alone has height 0. When time runs out, the cuts so far are used."""
    if pinned:
        first = distances(graph, 0)
    else:
        root = np.flatnonzero(cutter(np.zeros(graph.n, np.int32), 1)).astype(np.int32)
        first = _lowered(
            graph,
            np.full(graph.n, graph.n, np.int32),
            root if len(root) else np.zeros(1, np.int32),
            0,
        )
    depths = _cut_down(graph, cutter, first, budget)
    heights = first
    for depth, seeds in enumerate(_seeds_that_pay(depths), 1):
        heights = _lowered(graph, heights, seeds, depth)
    return heights


def _cut_down(graph: Graph, cutter: Cutter, heights: Ints, budget: Budget) -> list[_Depth]:
    depths: list[_Depth] = []
    found = pieces(graph, heights)
    cost = _costs(found)
    outer = np.zeros(len(cost), np.int32)
    while not budget.expired():
        depth = len(depths) + 1
        tops = np.flatnonzero(found.height == depth)
        weight, uncut, deepest, region = _subtrees(found, cost, depth)
        # Go on while any region is deep, as a cut may pay below one that branches by itself.
        if not len(tops) or deepest[tops].max() < depth + _DEEP:
            break
        below = np.flatnonzero(found.height == depth + 1)
        above = found.parent[below]
        large = weight[below] > _DOMINANT * (weight[above] - found.load[above])
        targets = below[large & (deepest[below] >= depth + _DEEP)]
        number = np.full(len(cost) + 1, -1, np.int32)
        number[targets] = np.arange(len(targets))
        seeds = np.zeros(0, np.int32)
        if len(targets):
            seeds = np.flatnonzero(cutter(number[region][found.of], len(targets))).astype(np.int32)
        seed_region = (found.parent[region[found.of[seeds]]] - tops[0]).astype(np.int32)
        parent = outer[found.parent[tops]]
        members = np.zeros(len(cost), np.int32)
        members[found.of] = np.arange(graph.n, dtype=np.int32)
        if len(seeds):
            heights = _lowered(graph, heights, seeds, depth)
            found = pieces(graph, heights)
            cost = _costs(found)
        cut_tops = found.of[members[tops]]
        outer = np.zeros(len(cost), np.int32)
        outer[cut_tops] = np.arange(len(tops))
        depths.append(_Depth(parent, uncut[tops], cost[cut_tops], seeds, seed_region))
    tops = np.flatnonzero(found.height == len(depths) + 1)
    uncut = _subtrees(found, cost, 0)[1][tops]
    nothing = np.zeros(0, np.int32)
    return [*depths, _Depth(outer[found.parent[tops]], uncut, uncut, nothing, nothing)]


def _seeds_that_pay(depths: list[_Depth]) -> list[Ints]:
    """Price each region both ways from the bottom up, then keep cuts from the top down."""
    best, pays = depths[-1].uncut, []
    for depth, inner in zip(depths[-2::-1], depths[:0:-1], strict=True):
        cut = depth.top + np.bincount(inner.parent, best, len(depth.top))
        best = np.minimum(cut, depth.uncut)
        pays.append(cut < depth.uncut)
    kept, seeds = np.ones(1, bool), []
    for depth, paying in zip(depths, reversed(pays), strict=False):
        kept = kept[depth.parent] & paying
        seeds.append(depth.seeds[kept[depth.seed_region]])
    return seeds


def _costs(found: Pieces) -> Floats:
    """Each piece's share of the cost of the edge above its bag."""
    bag = merged(found)
    load = np.bincount(bag, found.load)
    return (load[bag] + load[bag[found.parent]]) ** 2 * found.load / np.maximum(load[bag], 1)


@kernel
def _subtrees(found: Pieces, cost: Floats, depth: int) -> tuple[Floats, Floats, Ints, Ints]:
    """Each piece's subtree: its weight, cost and last height. And its ancestor just below depth."""
    count = len(cost)
    weight, total = np.zeros(count, np.float64), np.zeros(count, np.float64)
    deepest, ancestor = np.zeros(count, np.int32), np.full(count, -1, np.int32)
    for piece in range(count - 1):
        above = found.parent[piece]
        weight[piece] += found.load[piece]
        total[piece] += cost[piece]
        deepest[piece] = max(deepest[piece], found.height[piece])
        weight[above] += weight[piece]
        total[above] += total[piece]
        deepest[above] = max(deepest[above], deepest[piece])
    for piece in range(count - 2, -1, -1):
        is_top = found.height[piece] == depth + 1
        ancestor[piece] = piece if is_top else ancestor[found.parent[piece]]
    return weight, total, deepest, ancestor


@kernel
def _lowered(graph: Graph, heights: Ints, seeds: Ints, depth: int) -> Ints:
    """Bring the seeds down to this height, and other vertices as far as that forces."""
    lowered, queue = np.zeros(len(heights), np.int32), np.zeros(len(heights), np.int32)
    for v in range(len(heights)):
        lowered[v] = heights[v]
    head = tail = 0
    for v in seeds:
        lowered[v], queue[tail] = depth, v
        tail += 1
    while head < tail:
        v = queue[head]
        head += 1
        for e in range(graph.indptr[v], graph.indptr[v + 1]):
            u = graph.indices[e]
            if lowered[u] > lowered[v] + 1:
                lowered[u], queue[tail] = lowered[v] + 1, u
                tail += 1
    return lowered
