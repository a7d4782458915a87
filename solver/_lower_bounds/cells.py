"""Cutting a graph into disjoint parts. Λ is at least the sum of theirs, so their bounds add up.

A multilevel cut cannot be paused. So a large graph is first divided into *regions*, which is quick,
and those are cut one at a time.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from forest_complexity.heuristics.cuts import parts

from .._exact.search.prover import QUICK_VERTICES
from .._kernels.arrays import Graph, Ints, components, from_edges, group, induced, nearest_seed
from .._runtime import rates
from .._runtime.budget import Budget


@dataclass(frozen=True)
class CellTuning:
    """`bench/lower_bounds.py long` has graphs of many regions."""

    region_size: int = 40_000  # vertices and edges, on average
    crumb: float = 0.4  # a component of a part is a *crumb* if it is under this share of a part


TUNING = CellTuning()


def cells(graph: Graph, size: float, budget: Budget) -> Iterator[Ints]:
    """Disjoint sets of at most about so many vertices. They need not be connected."""
    random, number = np.random.default_rng(budget.seed), np.zeros(graph.n, np.int32)
    count = min(graph.n, 1 + (graph.n + graph.m) // TUNING.region_size)
    region_of = nearest_seed(graph, random.choice(graph.n, count, replace=False).astype(np.int32))
    for vertices in affordable_regions(graph, region_of, budget):
        region, count = induced(graph, vertices, number), math.ceil(len(vertices) / size)
        starts, order = group(cut(region, count, int(random.integers(2**31)), budget), count)
        if budget.expired():  # the cut was broken off, so its parts may be far too large
            return
        budget.count((region.n + region.m) / rates.CUT_SIZE)
        yield from (vertices[cell] for cell in np.split(order, starts[1:-1]) if len(cell))


def affordable_regions(graph: Graph, region: Ints, budget: Budget) -> list[Ints]:
    """The vertices of each region, unless a hub has made it too large to cut in the time."""
    starts, order = group(region, int(region.max()) + 1)
    sizes = np.bincount(region, 1 + np.diff(graph.indptr) / 2)
    largest = max(TUNING.region_size, budget.seconds() * rates.CUT_SIZE)
    return [order[starts[r] : starts[r + 1]] for r in np.flatnonzero(sizes <= largest)]


def cut(region: Graph, count: int, seed: int, budget: Budget) -> Ints:
    """Each vertex's part. A crumb that lies apart from its own part joins a neighbour."""
    part, size = parts(region, count, seed, budget), region.n / count
    piece = components_of_parts(region, part)[2]
    is_crumb = np.bincount(piece)[piece] < TUNING.crumb * size
    tails, heads = np.repeat(np.arange(region.n), np.diff(region.indptr)), region.indices
    joins, host = is_crumb[tails] & ~is_crumb[heads], np.full(region.n, -1, np.int32)
    np.maximum.at(host, piece[tails[joins]], part[heads[joins]])
    joined = np.where(host[piece] < 0, part, host[piece])
    # A hub would gather so many that the search could not take its piece.
    fits = np.bincount(joined)[joined] <= min(QUICK_VERTICES, (1 + TUNING.crumb) * size)
    return np.where(fits, joined, part)


def components_of_parts(graph: Graph, part: Ints) -> tuple[Graph, Ints, Ints]:
    """The graph less the edges between parts, its vertices by component, and their components."""
    tails, heads = graph.edges()
    inside = part[tails] == part[heads]
    apart = from_edges(tails[inside], heads[inside], graph.weights)
    starts, order = components(apart)
    piece = np.zeros(graph.n, np.int32)
    piece[order] = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    return apart, order, piece
