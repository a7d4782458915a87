"""From heights to bags, and the method `tree-layering`, which takes distances as the heights.

Take any height that changes by at most 1 along an edge. A *piece* is the set of vertices at height
h in one component of the subgraph at heights ≥ h. The pieces form a tree, and so does any result of
merging pieces under one parent.
"""

from typing import NamedTuple

import numpy as np

from forest_complexity._kernels.arrays import Floats, Graph, Ints, distances, find, group
from forest_complexity._kernels.jit import interpretable, kernel, linear, step
from forest_complexity._runtime import rates
from forest_complexity._runtime.budget import Budget
from forest_complexity._runtime.component import Component

_MOST_STARTS = 200


class Pieces(NamedTuple):
    """``of[v]`` is a vertex's piece. Children come before parents, so the root is last."""

    of: Ints
    parent: Ints
    height: Ints
    load: Floats


def first_answer(component: Component) -> None:
    """One layering, from the last vertex in breadth-first order."""
    graph = component.graph
    component.offer(bags_from(graph, distances(graph, graph.n - 1)), "tree-layering")


def run(component: Component, budget: Budget) -> None:
    """Layer from many starts, which is exact on unweighted trees.

    The starts take turns between the vertex farthest from all earlier ones and a random one.
    """
    graph = component.graph
    affordable = int(budget.seconds() * rates.LAYERED_SIZE / (graph.n + graph.m + rates.CALL_SIZE))
    random = np.random.default_rng(budget.seed)
    nearest = np.full(graph.n, graph.n, np.int32)
    start = graph.n - 1
    for turn in range(min(graph.n, _MOST_STARTS, max(4, affordable))):
        heights = distances(graph, start)
        component.offer(bags_from(graph, heights), "tree-layering")
        if component.proved or budget.expired():
            return
        np.minimum(nearest, heights, out=nearest)
        start = int(nearest.argmax())
        if turn % 2 and nearest[start]:
            start = int(random.choice(np.flatnonzero(nearest)))


def bags_from(graph: Graph, heights: Ints) -> Ints:
    """The pieces, with siblings merged where that pays."""
    found = pieces(graph, heights)
    return merged(found)[found.of]


def pieces(graph: Graph, heights: Ints) -> Pieces:
    return Pieces(*_pieces(graph, heights, *group(heights, int(heights.max()) + 1)))


def merged(found: Pieces) -> Ints:
    """The bag of each piece."""
    _, parent, height, load = found
    below = np.bincount(parent[:-1], load[:-1], len(parent))
    # What a piece adds to a bag, as a leaf of this weight would. Its children make it dearer.
    bulk = load + np.where(below > 0, 0.75 * (load + below), 0)
    order = np.lexsort((-bulk, height)).astype(np.int32)
    return _merge_siblings(order, parent, height, load, bulk)


@interpretable(linear)
@kernel
def _pieces(
    graph: Graph, heights: Ints, starts: Ints, order: Ints
) -> tuple[Ints, Ints, Ints, Floats]:
    """One pass from the top height down. A component's leader is always at its lowest height."""
    n = len(heights)
    leader, piece = np.zeros(n, np.int32), np.full(n, -1, np.int32)
    parent, level = np.full(n, -1, np.int32), np.zeros(n, np.int32)
    head, load = np.zeros(n, np.int32), np.zeros(n, np.float64)
    for v in range(n):
        leader[v] = v
    count = above = 0
    for h in range(len(starts) - 2, -1, -1):
        for i in range(starts[h], starts[h + 1]):
            v = order[i]
            root = find(leader, v)
            for e in range(graph.indptr[v], graph.indptr[v + 1]):
                if heights[graph.indices[e]] >= h:
                    other = find(leader, graph.indices[e])
                    if heights[other] == h and other < root:
                        root, other = other, root
                    leader[other] = root
        first = count
        for i in range(starts[h], starts[h + 1]):
            root = find(leader, order[i])
            if piece[root] < 0:
                piece[root], head[count], level[count] = count, root, h
                count += 1
            piece[order[i]] = piece[root]
            load[piece[root]] += graph.weights[order[i]]
        for child in range(above, first):
            parent[child] = piece[find(leader, head[child])]
        above = first
    return piece, parent[:count], level[:count], load[:count]


@step
def _packing_cost(parent: float, filled: float, rest: float) -> float:
    """Least cost of pouring ``rest`` into an open bag and new ones, each of which costs parent²."""
    total = filled + rest
    best = total * total
    if parent == 0:
        return filled * filled
    fewer = np.floor((total - max(filled, parent)) / parent)
    for more in range(2):
        new = max(1.0, fewer + more)
        kept = max(filled, total / (new + 1))
        best = min(best, new * parent * parent + kept * kept + (total - kept) ** 2 / new)
    return best


@interpretable(linear)
@kernel
def _merge_siblings(order: Ints, parent: Ints, level: Ints, load: Floats, bulk: Floats) -> Ints:
    """Pack the pieces under each bag into bags, bulkiest first, from the root down."""
    count = len(order)
    bag, last = np.zeros(count, np.int32), np.full(count, -1, np.int32)
    weight, filled = np.zeros(count, np.float64), np.zeros(count, np.float64)
    waiting = np.zeros(count, np.float64)
    weight[0] = load[order[0]]
    bags = counted = 1
    for i in range(1, count):
        piece = order[i]
        while counted < count and level[order[counted]] == level[piece]:
            waiting[bag[parent[order[counted]]]] += bulk[order[counted]]
            counted += 1
        above = bag[parent[piece]]
        waiting[above] = max(0.0, waiting[above] - bulk[piece])
        p, rest, sibling = weight[above], waiting[above], last[above]
        if sibling < 0 or _packing_cost(p, filled[sibling] + bulk[piece], rest) > (
            filled[sibling] ** 2 + p * p + _packing_cost(p, bulk[piece], rest)
        ) * (1 + 1e-12):
            last[above] = bags
            bags += 1
        bag[piece] = last[above]
        weight[last[above]] += load[piece]
        filled[last[above]] += bulk[piece]
    return bag
