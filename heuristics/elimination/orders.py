"""Orders of the vertices to start from. Each takes a graph, random numbers and a budget."""

import math
from collections.abc import Callable

import numpy as np

from forest_complexity._core.arrays import Graph, Ints
from forest_complexity._core.budget import Budget
from forest_complexity.heuristics.dissection.separators import contours, multilevel, stages

from .least_degree import least_degree
from .least_fill import least_fill
from .words import matrix_of

Order = Callable[[Graph, np.random.Generator, Budget], Ints]

_MOST_SHUFFLED = 50_000  # vertices: above this, random ties cost too many misses of the cache
_EVEN, _UNEVEN = (0.515, 0.6), (0.65, 0.85)  # ranges of the larger side's share


def by_degree(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    n = graph.n
    tie = None if n > _MOST_SHUFFLED or random.random() < 0.3 else random.random(n)
    return least_degree(graph, budget, tie=tie)


def by_fill(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    bias = random.lognormal(0, random.choice([0.01, 0.1, 0.3]), graph.n)
    return least_fill(matrix_of(graph), graph.weights, bias, random.choice([0.1, 0.5, 2.0]))


def by_uneven_cuts(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    """Uneven sides allow shorter separators, which suits meshes."""
    cutter = multilevel(graph, random, budget, random.uniform(*_UNEVEN))
    return least_degree(graph, budget, stage=stages(graph, cutter, budget))


def by_even_cuts(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    """Even sides split a dense core, where uneven ones only peel it."""
    cutter = multilevel(graph, random, budget, random.uniform(*_EVEN))
    return least_degree(graph, budget, stage=stages(graph, cutter, budget))


def by_contours(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    """Dissect a connected graph along contours of distance, and finish by least degree.

    On a lattice these are the diagonals, which are the shortest and which multilevel cuts miss.
    """
    cutter = contours(graph, random, budget)
    largest_uncut = math.sqrt(graph.n) * random.uniform(0.5, 2)
    return least_degree(graph, budget, stage=stages(graph, cutter, budget, largest_uncut))
