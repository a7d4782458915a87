"""Nested dissection with three kinds of separator, favouring the kind that suits the graph."""

import numpy as np

from forest_complexity._core.arrays import Graph, Ints
from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component

from . import separators
from .heights import bags_from
from .nested import nested_heights

CONTOURS, METIS, HUBS = range(3)
_MOST_TRIES = 200
_METIS_SIZE_A_SECOND = 5e5
_METIS_SECONDS = 0.5  # the longest that Ctrl-C may have to wait for it


def run(component: Component, budget: Budget) -> None:
    tries = min(_MOST_TRIES, int(budget.seconds() / seconds_for(component.graph)))
    Dissector(component, np.random.default_rng(budget.seed)).sample(tries, budget)


def seconds_for(graph: Graph) -> float:
    """About how long one dissection takes on one core."""
    return 1e-3 + 1.5e-6 * (graph.n + graph.m)


def dissect(graph: Graph, kind: int, seed: int, pinned: bool, budget: Budget) -> Ints:
    """The bags of one dissection. If ``pinned``, vertex 0 is a bag by itself."""
    random = np.random.default_rng(seed)
    if kind == METIS:
        seconds = min(_METIS_SECONDS, budget.remaining() / 4)
        cutter = separators.metis(graph, random, 2000 + int(seconds * _METIS_SIZE_A_SECOND))
    else:
        cutter = (separators.hubs if kind == HUBS else separators.contours)(graph, random)
    return bags_from(graph, nested_heights(graph, cutter, pinned, budget))


class Dissector:
    """Dissects a component, and learns which kind of separator does best on it."""

    def __init__(self, component: Component, random: np.random.Generator) -> None:
        self._component, self._random = component, random
        degrees = np.diff(component.graph.indptr)
        kinds = [CONTOURS, METIS, HUBS] if degrees.max() > 2 * degrees.mean() else [CONTOURS, METIS]
        self._best = dict.fromkeys(kinds, np.inf)

    def choose(self) -> int:
        """A random kind of separator: mostly the best so far, and now and then any."""
        values = np.minimum(list(self._best.values()), 1e300) + 1
        odds = (values.min() / values) ** 4 + 0.05
        return int(self._random.choice(list(self._best), p=odds / odds.sum()))

    def sample(self, count: int, budget: Budget) -> list[tuple[float, Ints]]:
        """Offer about so many dissections, and at least one of each kind. Returns the best few."""
        graph, found = self._component.graph, []

        def attempt(plan: tuple[int, int]) -> list[tuple[float, Ints]]:
            if found and (budget.expired() or self._component.proved):
                return []
            bags = dissect(graph, *plan, False, budget)
            value = self._component.offer(bags)
            self._best[plan[0]] = min(self._best[plan[0]], value)
            found.append(value)
            return [(value, bags)]

        results = []
        kinds = list(self._best) * max(1, count // 12)
        for _ in range(2):
            plans = [(kind, int(self._random.integers(2**63))) for kind in kinds]
            results += [result for batch in budget.map(attempt, plans) for result in batch]
            kinds = [self.choose() for _ in range(count - len(kinds))]
        return sorted(results, key=lambda result: result[0])
