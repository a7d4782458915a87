"""Heights from nested separators. `heights.py` defines heights and pieces.

A *region* of height h is a component of the vertices at heights ≥ h. Its *top* is its piece at
height h, and the regions of height h + 1 inside it are its *children*. To *cut* a region is to find
a separator of its largest child and lower that to height h. The separator joins the top, which
grows dearer, and the child falls apart, which makes all below cheaper.

One cut seldom pays by itself, so there are three phases:

1. `_cut_down` starts from plain layers round the root separator. It cuts the regions of height 1,
   then those of height 2, and so on, and notes what each costs with and without its cut.
2. `_paying_separators` keeps a cut only if its region, with the best choices below, came cheaper.
3. `nested_heights` starts from the plain layers again, and lowers the separators that were kept.
"""

from typing import NamedTuple

import numpy as np

from forest_complexity._kernels.arrays import Floats, Graph, Ints, distances
from forest_complexity._kernels.jit import kernel
from forest_complexity._runtime import rates
from forest_complexity._runtime.budget import Budget

from .heights import Pieces, merged, pieces
from .separators import Cutter

# A region is cut if one child holds this share of the weight below the top. If none does, the
# region branches well enough by itself.
_DOMINANT_SHARE = 0.75
_LEAST_LAYERS = 2  # below the top: a shallower region has nothing to gain from a cut
_NO_VERTICES = np.zeros(0, np.int32)


class _Level(NamedTuple):
    """The regions of one height, numbered from 0 in the order of their tops."""

    outer_region: Ints  # for each region, the one of the level before that it lies in
    uncut_cost: Floats  # for each region, the cost of all of it as plain layers
    top_cost: Floats  # for each region, the cost of its top alone after the cut
    separator: Ints  # the vertices of all the level's separators
    separator_region: Ints  # for each of those vertices, the region that it cuts


class _Subtrees(NamedTuple):
    """For each piece, sums over the region whose top it is."""

    weight: Floats
    cost: Floats
    last_height: Ints


def nested_heights(graph: Graph, cutter: Cutter, budget: Budget, eagerness: float = 1.0) -> Ints:
    """The heights after all three phases. When time runs out, the cuts so far are used.

    A cut is kept if its region then costs under ``eagerness`` times as much as plain layers.
    """
    heights = root_layers(graph, cutter)
    if budget.expired():
        return heights
    # Leave time to lower the separators, and to make bags of the heights.
    cutting = budget.keeping((graph.n + graph.m) / rates.LAYERED_SIZE)
    levels = _cut_down(graph, cutter, heights, cutting)
    for height, separator in enumerate(_paying_separators(levels, eagerness), 1):
        if len(separator) and not budget.stop.is_set():
            heights = _lowered(graph, heights, separator, height)
    return heights


def root_layers(graph: Graph, cutter: Cutter) -> Ints:
    """The distances from a separator of the whole graph, or from vertex 0 if none is found."""
    separator = np.flatnonzero(cutter(np.zeros(graph.n, np.int32), 1)).astype(np.int32)
    if not len(separator):
        return distances(graph, 0)
    return _lowered(graph, np.full(graph.n, graph.n, np.int32), separator, 0)


def _cut_down(graph: Graph, cutter: Cutter, heights: Ints, budget: Budget) -> list[_Level]:
    """The levels from height 1 on. The last one is left uncut."""
    levels: list[_Level] = []
    tree = pieces(graph, heights)
    cost = _piece_costs(tree)
    region_of_top = np.zeros(len(cost), np.int32)  # by piece, for the tops of the level before
    while True:
        height = len(levels) + 1
        tops: Ints = np.flatnonzero(tree.height == height).astype(np.int32)
        subtrees = _Subtrees(*_sum_subtrees(tree, cost))
        outer_region, uncut_cost = region_of_top[tree.parent[tops]], subtrees.cost[tops]
        # The level as it is if it stays uncut. Each step below is slow on a large graph.
        last = _Level(outer_region, uncut_cost, uncut_cost, _NO_VERTICES, _NO_VERTICES)
        # Go on while any region is deep, as a cut may pay below one that branches by itself.
        if budget.expired() or not np.any(subtrees.last_height[tops] >= height + _LEAST_LAYERS):
            return [*levels, last]
        separator, separator_top = _separators(tree, subtrees, height, cutter)
        if budget.expired():
            return [*levels, last]
        separator_region = np.searchsorted(tops, separator_top).astype(np.int32)
        if len(separator):
            # The pieces are numbered anew, so each top is found again through one of its vertices.
            vertex_in = np.zeros(len(cost), np.int32)
            vertex_in[tree.of] = np.arange(graph.n, dtype=np.int32)
            heights = _lowered(graph, heights, separator, height)
            tree = pieces(graph, heights)
            if budget.expired():
                return [*levels, last]
            cost, tops = _piece_costs(tree), tree.of[vertex_in[tops]]
        region_of_top = np.zeros(len(cost), np.int32)
        region_of_top[tops] = np.arange(len(tops))
        levels.append(_Level(outer_region, uncut_cost, cost[tops], separator, separator_region))


def _separators(
    tree: Pieces, subtrees: _Subtrees, height: int, cutter: Cutter
) -> tuple[Ints, Ints]:
    """The vertices that cut the regions of this height, and the top that each of them joins."""
    children = np.flatnonzero(tree.height == height + 1)
    tops = tree.parent[children]
    below_top = subtrees.weight[tops] - tree.load[tops]
    dominant = subtrees.weight[children] > _DOMINANT_SHARE * below_top
    chosen = children[dominant & (subtrees.last_height[children] >= height + _LEAST_LAYERS)]
    if not len(chosen):
        return _NO_VERTICES, _NO_VERTICES
    child_of_piece = np.full(len(tree.parent), -1, np.int32)
    child_of_piece[chosen] = np.arange(len(chosen))
    _hand_down(tree.parent, child_of_piece)
    child_of_vertex = child_of_piece[tree.of]
    separator = np.flatnonzero(cutter(child_of_vertex, len(chosen))).astype(np.int32)
    return separator, tree.parent[chosen[child_of_vertex[separator]]]


def _paying_separators(levels: list[_Level], eagerness: float) -> list[Ints]:
    """For each level but the last, the vertices of the separators that are worth keeping."""
    pays = {}
    least_cost = levels[-1].uncut_cost  # for each region of the level below
    for i in reversed(range(len(levels) - 1)):
        level, inner = levels[i], levels[i + 1]
        cut_cost = level.top_cost + np.bincount(inner.outer_region, least_cost, len(level.top_cost))
        pays[i] = cut_cost < eagerness * level.uncut_cost
        least_cost = np.where(pays[i], cut_cost, level.uncut_cost)
    # The regions inside one whose cut is dropped no longer exist, so their cuts are dropped too.
    separators, kept = [], np.ones(1, bool)
    for i, level in enumerate(levels[:-1]):
        kept = kept[level.outer_region] & pays[i]
        separators.append(level.separator[kept[level.separator_region]])
    return separators


def _piece_costs(tree: Pieces) -> Floats:
    """Each piece's share, by weight, of the cost of the edge above its bag."""
    bag = merged(tree)
    load = np.bincount(bag, tree.load)
    return (load[bag] + load[bag[tree.parent]]) ** 2 * tree.load / np.maximum(load[bag], 1)


@kernel
def _sum_subtrees(tree: Pieces, cost: Floats) -> tuple[Floats, Floats, Ints]:
    """The arrays of `_Subtrees`. Children come before their parents, so one pass adds them up."""
    count = len(cost)
    weight, total = np.zeros(count, np.float64), np.zeros(count, np.float64)
    last_height = np.zeros(count, np.int32)
    for piece in range(count - 1):
        parent = tree.parent[piece]
        weight[piece] += tree.load[piece]
        total[piece] += cost[piece]
        last_height[piece] = max(last_height[piece], tree.height[piece])
        weight[parent] += weight[piece]
        total[parent] += total[piece]
        last_height[parent] = max(last_height[parent], last_height[piece])
    return weight, total, last_height


@kernel
def _hand_down(parent: Ints, label: Ints) -> None:
    """Give each piece that has the label −1 that of its parent, from the root down."""
    for piece in range(len(parent) - 2, -1, -1):
        if label[piece] < 0:
            label[piece] = label[parent[piece]]


@kernel
def _lowered(graph: Graph, heights: Ints, separator: Ints, height: int) -> Ints:
    """New heights, with the separator at this one and other vertices as low as that forces."""
    lowered, queue = np.zeros(len(heights), np.int32), np.zeros(len(heights), np.int32)
    for v in range(len(heights)):  # a loop compiles faster than `copy`
        lowered[v] = heights[v]
    head = tail = 0
    for v in separator:
        lowered[v], queue[tail] = height, v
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
