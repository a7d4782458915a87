"""Nested dissection with several kinds of separator, favouring the kind that suits the graph."""

from typing import NamedTuple

import numpy as np

from forest_complexity._core import rates
from forest_complexity._core.arrays import Graph, Ints, distances
from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component
from forest_complexity.heuristics.heights import bags_from

from . import separators
from .nested import nested_heights

CONTOURS, METIS, HUBS, UNCUT = range(4)
_MOST_TRIES = 200
_METIS_SECONDS = 0.5  # the longest that Ctrl-C may have to wait for it


class Start(NamedTuple):
    value: float
    bags: Ints
    kind: int


def run(component: Component, budget: Budget) -> None:
    graph = component.graph
    tries = min(_MOST_TRIES, int(budget.seconds() / seconds_for(graph.n + graph.m)))
    Dissector(component, np.random.default_rng(budget.seed)).sample(tries, budget)


def seconds_for(size: float) -> float:
    """About how long one core takes to dissect a graph with so many vertices and edges."""
    return 1e-3 + size / rates.DISSECTED_SIZE


def dissect(graph: Graph, kind: int, seed: int, pinned: bool, budget: Budget) -> Ints:
    """The bags of one dissection. If ``pinned``, vertex 0 is a bag by itself."""
    random = np.random.default_rng(seed)
    if kind == UNCUT:
        ends = graph.indices[random.integers(2 * graph.m, size=random.choice([1, 100]))]
        hub = int(ends[np.diff(graph.indptr)[ends].argmax()])
        return bags_from(graph, distances(graph, 0 if pinned else hub))
    if kind == METIS:
        seconds = min(_METIS_SECONDS, budget.remaining() / 4)
        cutter = separators.metis(graph, random, 2000 + int(seconds * rates.METIS_SIZE))
    else:
        cutter = (separators.hubs if kind == HUBS else separators.contours)(graph, random)
    heights = nested_heights(graph, cutter, pinned, budget)
    if budget.stop.is_set():  # the caller waits, and any valid bags will do
        return (np.arange(graph.n) > 0).astype(np.int32)
    return bags_from(graph, heights)


class Dissector:
    """Dissects a component, and learns which kind of separator does best on it."""

    def __init__(self, component: Component, random: np.random.Generator) -> None:
        self._component, self._random = component, random
        degrees = np.diff(component.graph.indptr)
        spread = degrees.max() / degrees.mean()
        kinds = [CONTOURS, METIS, UNCUT] + [HUBS] * bool(spread > 2)
        if spread > 20:
            kinds.reverse()  # a short budget may reach the first kinds alone
        self._best = dict.fromkeys(kinds, 1e300)

    def learn(self, start: Start) -> None:
        self._best[start.kind] = min(self._best[start.kind], start.value)

    def choose(self) -> int:
        """A random kind of separator: mostly the best so far, and now and then any."""
        values = np.array(list(self._best.values())) + 1
        odds = (values.min() / values) ** 4 + 0.05
        return int(self._random.choice(list(self._best), p=odds / odds.sum()))

    def sample(self, count: int, budget: Budget) -> list[Start]:
        """Offer about so many dissections, one of each kind at least, and return them by value."""
        component = self._component

        def attempt(plan: tuple[int, int]) -> Start | None:
            if budget.expired():
                return None
            bags = dissect(component.graph, *plan, False, budget)
            return Start(component.offer(bags), bags, plan[0])

        starts: list[Start] = []
        kinds = list(self._best) * max(1, count // 12)
        while kinds and not component.proved:
            plans = [(kind, int(self._random.integers(2**63))) for kind in kinds]
            starts += filter(None, budget.map(attempt, plans))
            for start in starts:
                self.learn(start)
            count -= len(kinds)
            kinds = [self.choose() for _ in range(count)]
        return sorted(starts, key=lambda start: start.value)
