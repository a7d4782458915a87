"""Dividing a large graph into *regions*, so that it can be cut into cells a little at a time."""

from collections.abc import Iterator

import numpy as np

from forest_complexity._core import rates
from forest_complexity._core.arrays import Graph, Ints, group, induced
from forest_complexity._core.budget import Budget
from forest_complexity._core.cells import nearest_seed

_MEAN_REGION = 40_000  # vertices and edges


def regions(graph: Graph, random: np.random.Generator, budget: Budget) -> Iterator[Graph]:
    count = min(graph.n, 1 + (graph.n + graph.m) // _MEAN_REGION)
    region = nearest_seed(graph, random.choice(graph.n, count, replace=False).astype(np.int32))
    number = np.zeros(graph.n, np.int32)
    for vertices in affordable_regions(graph, region, budget):
        yield induced(graph, vertices, number)


def affordable_regions(graph: Graph, region: Ints, budget: Budget) -> list[Ints]:
    """The vertices of each region, unless a hub has made it too large to cut in the time."""
    starts, order = group(region, int(region.max()) + 1)
    sizes = np.bincount(region, 1 + np.diff(graph.indptr) / 2)
    largest = max(_MEAN_REGION, budget.seconds() * rates.CUT_SIZE)
    return [order[starts[r] : starts[r + 1]] for r in np.flatnonzero(sizes <= largest)]
