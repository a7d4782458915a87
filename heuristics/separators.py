"""Ways to cut many regions of a graph at once.

A cutter takes ``region``, which numbers each vertex's connected region from 0, or is −1 outside
them all. It returns a mask of the vertices in the separators.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from forest_complexity._kernels.arrays import (
    Floats,
    Graph,
    Ints,
    components,
    contracted,
    distances,
    find,
    induced,
    nearest_seed,
    sweep,
)
from forest_complexity._kernels.jit import kernel
from forest_complexity._runtime.budget import Budget

from . import cuts

Cutter = Callable[[Ints, int], NDArray[np.bool_]]

_LANDMARKS = 4
_SHARES = 0.55, 0.6, 0.7, 0.8  # that the larger side of a multilevel cut may have
_LARGEST_UNCUT = 100  # vertices: a smaller region is ordered as well by degree
# Vertices and edges. Multilevel cuts of a larger graph would take longer than the rest of its
# dissection, so they are made once, in a coarser graph of this size.
LARGEST_CUT = 200_000


def contours(graph: Graph, random: np.random.Generator, budget: Budget) -> Cutter:
    """Cut along a contour of distance: from a landmark of the graph, or from an end of the region.

    Landmarks lie far apart, so their distances stand in for coordinates.
    """
    nearest = distances(graph, int(random.integers(graph.n)))
    fields = []
    for i in range(_LANDMARKS):
        fields.append(distances(graph, int(nearest.argmax())))
        nearest = np.minimum(nearest, fields[-1]) if i else fields[0]
        if budget.expired():
            break
    balance = random.uniform(0.6, 1.6)

    def cut(region: Ints, count: int) -> NDArray[np.bool_]:
        local = _from_ends(graph, region, count, fields[random.integers(len(fields))])
        candidates = [*fields, local, _from_ends(graph, region, count, local)]
        found = []
        for field in candidates:
            found.append(_best_contours(graph.weights, region, count, field, balance))
            if budget.expired():
                break
        winner = np.argmin([score for score, _ in found], axis=0)
        mask = np.zeros(graph.n, bool)
        for i in np.unique(winner):
            mask |= candidates[i] == np.append(np.where(winner == i, found[i][1], -2), -2)[region]
        return mask

    return cut


def multilevel(
    graph: Graph, random: np.random.Generator, budget: Budget, share: float | None = None
) -> Cutter:
    """Cut at light separators whose larger side has at most this share, or a random one."""
    return partial(cuts.separators, graph, share or float(random.choice(_SHARES)), random, budget)


def stages(
    graph: Graph, cutter: Cutter, budget: Budget, largest_uncut: float = _LARGEST_UNCUT
) -> Ints:
    """Cut the graph, then its parts, and so on. A separator has a later stage than its sides."""
    n = graph.n
    stage, rest = np.zeros(n, np.int32), np.arange(n, dtype=np.int32)
    for height in range(n.bit_length(), 0, -1):
        starts, order = components(induced(graph, rest, np.zeros(n, np.int32)))
        sizes = np.diff(starts)
        large = sizes > largest_uncut
        if budget.expired() or not large.any():
            break
        region = np.full(n, -1, np.int32)
        region[rest[order]] = np.repeat(np.where(large, np.cumsum(large) - 1, -1), sizes)
        separators = cutter(region, int(large.sum()))
        stage[separators] = height
        rest = np.flatnonzero((region >= 0) & ~separators).astype(np.int32)
    return stage


def multilevel_order(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    """An order in which multilevel separators come after their sides, and ties go by degree."""
    coarse, cell = graph, np.arange(graph.n, dtype=np.int32)
    while coarse.n + coarse.m > LARGEST_CUT:
        count = max(2, int(0.8 * coarse.n * LARGEST_CUT / (coarse.n + coarse.m)))
        seeds = np.sort(random.choice(graph.n, count, replace=False))  # sorted to spare the cache
        cell = nearest_seed(graph, seeds.astype(np.int32))
        if budget.expired():
            return np.arange(graph.n, dtype=np.int32)
        coarse = contracted(graph, cell)
    largest_uncut = min(_LARGEST_UNCUT, coarse.n**0.5)
    stage = stages(coarse, multilevel(coarse, random, budget), budget, largest_uncut)
    return np.lexsort((np.diff(graph.indptr), stage[cell])).astype(np.int32)


def degree_order(graph: Graph, random: np.random.Generator) -> Ints:
    """The vertices of highest degree come last, which suits networks with a dense core."""
    noisy = np.diff(graph.indptr) * random.uniform(1, 1.5, graph.n) / (graph.weights + 1e-9)
    return np.argsort(noisy).astype(np.int32)


def rim_order(graph: Graph, random: np.random.Generator) -> Ints:
    """The *rim*, which is the graph without its largest hubs, from its far ends in. Then the hubs.

    Cutting by this order spaces the separators evenly along a rim that is a path, cycle or tree.
    """
    degrees = np.diff(graph.indptr)
    is_hub = degrees > np.sqrt(degrees.max() * degrees.mean()) * random.uniform(1, 2)
    rim = np.flatnonzero(~is_hub).astype(np.int32)
    _, outwards = components(induced(graph, rim, np.zeros(graph.n, np.int32)))
    return np.concatenate([rim[outwards[::-1]], np.flatnonzero(is_hub)], dtype=np.int32)


def by_order(graph: Graph, order: Ints, share: float) -> Cutter:
    """Cut at the vertices that, joined up in this order, would make a part above this share.

    A small share takes several levels of separators at once.
    """
    return lambda region, count: _left_over(graph, region, count, order, share) > 0


@kernel
def _from_ends(graph: Graph, region: Ints, count: int, field: Ints) -> Ints:
    """Distances inside each region, from its vertex where the field is highest."""
    n = len(region)
    distance, queue = np.zeros(n, np.int32), np.zeros(n, np.int32)
    end = np.full(count, -1, np.int64)
    for v in range(n):
        if region[v] >= 0:
            distance[v] = -1
            if end[region[v]] < 0 or field[v] > field[end[region[v]]]:
                end[region[v]] = v
    for r in range(count):
        sweep(graph, distance, queue, end[r], 0)
    return distance


@kernel
def _best_contours(
    weights: Floats, region: Ints, count: int, field: Ints, balance: float
) -> tuple[Floats, Ints]:
    """Each region's best contour and its score: light, with light neighbours, and even sides."""
    low, high = np.full(count, len(region), np.int32), np.zeros(count, np.int32)
    for v in range(len(region)):
        if region[v] >= 0:
            low[region[v]] = min(low[region[v]], field[v])
            high[region[v]] = max(high[region[v]], field[v])
    offset, room = np.zeros(count, np.int32), 0
    for r in range(count):
        offset[r] = room - low[r]
        room += high[r] - low[r] + 1
    layer, total = np.zeros(room, np.float64), np.zeros(count, np.float64)
    for v in range(len(region)):
        if region[v] >= 0:
            layer[offset[region[v]] + field[v]] += weights[v]
            total[region[v]] += weights[v]
    scores, best = np.zeros(count, np.float64), np.full(count, -2, np.int32)
    for r in range(count):
        scores[r], before = np.inf, 0.0
        for i in range(offset[r] + low[r] + 1, offset[r] + high[r]):
            before += layer[i - 1]
            sides = before * (total[r] - before - layer[i])
            score = (layer[i - 1] + 2 * layer[i] + layer[i + 1]) / sides**balance
            if score < scores[r]:
                scores[r], best[r] = score, i - offset[r]
    return scores, best


@kernel
def _left_over(graph: Graph, region: Ints, count: int, order: Ints, share: float) -> Ints:
    """Join up vertices in order. Mark those that would make a part above its share of a region."""
    n = len(region)
    leader, met = np.full(n, -1, np.int32), np.full(n, -1, np.int32)
    weight, room = np.zeros(n, np.float64), np.zeros(count, np.float64)
    marked = np.zeros(n, np.int32)
    for v in range(n):
        if region[v] >= 0:
            room[region[v]] += share * graph.weights[v]
    for v in order:
        if region[v] < 0:
            continue
        weight[v] = graph.weights[v]
        for e in range(graph.indptr[v], graph.indptr[v + 1]):
            if leader[graph.indices[e]] >= 0:
                part = find(leader, graph.indices[e])
                if met[part] != v:
                    met[part] = v
                    weight[v] += weight[part]
        if weight[v] > room[region[v]]:
            marked[v] = 1
            continue
        leader[v] = v
        for e in range(graph.indptr[v], graph.indptr[v + 1]):
            if leader[graph.indices[e]] >= 0:
                leader[find(leader, graph.indices[e])] = v
    return marked
