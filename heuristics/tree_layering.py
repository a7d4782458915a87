"""Layers that branch: the distances from a start as heights. It is exact on unweighted trees."""

import numpy as np

from forest_complexity._core import rates
from forest_complexity._core.arrays import distances
from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component

from .heights import bags_from

_STARTS = 200
_CALL_SIZE = 300  # the cost of one layering from Python, in vertices and edges


def first_answer(component: Component) -> None:
    """One layering, from the last vertex in breadth-first order."""
    graph = component.graph
    component.offer(bags_from(graph, distances(graph, graph.n - 1)))


def run(component: Component, budget: Budget) -> None:
    """Take turns between the vertex farthest from all earlier starts and a random one."""
    graph = component.graph
    affordable = int(budget.seconds() * rates.LAYERED_SIZE / (graph.n + graph.m + _CALL_SIZE))
    random = np.random.default_rng(budget.seed)
    nearest = np.full(graph.n, graph.n, np.int32)
    start = graph.n - 1
    for turn in range(min(graph.n, _STARTS, max(4, affordable))):
        heights = distances(graph, start)
        component.offer(bags_from(graph, heights))
        if component.proved or budget.expired():
            return
        np.minimum(nearest, heights, out=nearest)
        start = int(nearest.argmax())
        if turn % 2 and nearest[start]:
            start = int(random.choice(np.flatnonzero(nearest)))
