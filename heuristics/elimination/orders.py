"""Orders of the vertices to start from. Each takes a graph, random numbers and a budget."""

import numpy as np

from forest_complexity._core.arrays import Graph, Ints
from forest_complexity._core.budget import Budget
from forest_complexity._core.metis import dissection_ranks

from .least_degree import least_degree
from .least_fill import least_fill
from .words import matrix_of

_DEGREE_WORK = 3000  # for each vertex and edge, after which the rest follow as they stand
_IMBALANCES = [30, 100, 200, 400, 600]  # thousandths


def by_degree(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    n = graph.n
    tie = np.arange(n) / n if n > 50_000 or random.random() < 0.3 else random.random(n)
    return least_degree(graph, np.zeros(n, np.int32), tie, _DEGREE_WORK * (n + graph.m), budget)


def by_fill(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    order, stage = np.arange(graph.n, dtype=np.int32), np.zeros(graph.n, np.int32)
    bias = random.lognormal(0, random.choice([0.01, 0.1, 0.3]), graph.n)
    least_fill(matrix_of(graph), graph.weights, order, stage, bias, random.choice([0.1, 0.5, 2.0]))
    return order


def by_dissection(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    ranks = dissection_ranks(graph, int(random.integers(2**31)), int(random.choice(_IMBALANCES)))
    return np.argsort(ranks).astype(np.int32)
