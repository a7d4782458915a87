"""Orders of the vertices to start from. Each takes a graph, random numbers and a budget."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

import numpy as np

from forest_complexity._core.arrays import Graph, Ints, components, induced
from forest_complexity._core.budget import Budget
from forest_complexity._core.metis import dissection_ranks
from forest_complexity.heuristics.dissection.separators import contours

from .least_degree import least_degree
from .least_fill import least_fill
from .words import matrix_of

Order = Callable[[Graph, np.random.Generator, Budget], Ints]

_MOST_SHUFFLED = 50_000  # vertices: above this, random ties cost too many misses of the cache
_EVEN, _UNEVEN = (30, 200), (300, 700)  # ranges of imbalance, in thousandths
_POLL_SECONDS = 0.05


def by_degree(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    n = graph.n
    tie = None if n > _MOST_SHUFFLED or random.random() < 0.3 else random.random(n)
    return least_degree(graph, budget, tie=tie)


def by_fill(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    bias = random.lognormal(0, random.choice([0.01, 0.1, 0.3]), graph.n)
    return least_fill(matrix_of(graph), graph.weights, bias, random.choice([0.1, 0.5, 2.0]))


def by_metis(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    """Uneven sides allow shorter separators, which suits meshes."""
    return _dissected(graph, int(random.integers(2**31)), int(random.integers(*_UNEVEN)), budget)


def by_even_metis(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    """Even sides split a dense core, where uneven ones only peel it."""
    return _dissected(graph, int(random.integers(2**31)), int(random.integers(*_EVEN)), budget)


def _dissected(graph: Graph, seed: int, imbalance: int, budget: Budget) -> Ints:
    """METIS cannot be interrupted, so it is left to finish alone if the budget ends first."""
    ranks: Future[Ints] = Future()

    def call() -> None:
        try:
            ranks.set_result(dissection_ranks(graph, seed, imbalance))
        except BaseException as error:
            ranks.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    while not wait([ranks], _POLL_SECONDS).done:
        if budget.expired():
            return np.arange(graph.n, dtype=np.int32)
    return np.argsort(ranks.result()).astype(np.int32)


def by_contours(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    """Dissect a connected graph along contours of distance, and finish by least degree.

    On a lattice these are the diagonal separators, which are the shortest and which METIS misses.
    """
    n, cutter = graph.n, contours(graph, random, budget)
    largest_uncut = math.sqrt(n) * random.uniform(0.5, 2)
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
    return least_degree(graph, budget, stage=stage)
