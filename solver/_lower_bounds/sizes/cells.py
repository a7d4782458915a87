"""The size recursion in disjoint cells, for a graph that is too large to route as a whole.

Stars from all terminals give far more than stars from a sample, but their work is quadratic. So a
mesh is cut into the largest *cells* that there is time for, and their lower bounds add up.
"""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from forest_complexity._core import rates
from forest_complexity._core.arrays import Graph, induced
from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component

from ..closed_forms import prove_closed_forms, prove_connectivity
from ..pieces import components_of_parts, cut
from ..regions import regions
from ..rounding import in_units, rounded_down
from .stars import sweep_visits
from .trial import Trial

_LEAST_SIZE = 250  # vertices in a cell
_FEWEST_CELLS = 16  # with time for larger ones, the graph is better routed as a whole
_FEWEST_TERMINALS = 4
_SHARE = 0.85  # of the time that is left. All cells must be done for their sum to be worth much.
_BATCH_SECONDS = 0.3  # at most, unless it is for one cell on each worker
_RATIO = 1.05  # of a range's two ends


def rounds(component: Component, budget: Budget) -> Iterator[float]:
    """Raise the lower bound. After each batch, yield what this argument may reach in the end."""
    graph, pace = component.graph, _Pace(component.graph, budget)
    if not _LEAST_SIZE / 3 < pace.affordable_size() < graph.n / _FEWEST_CELLS:
        return
    random, total, weight = np.random.default_rng(budget.seed), 0, 0.0
    for region in regions(graph, random, budget):
        if not budget.seconds():
            return
        size = max(_LEAST_SIZE, pace.affordable_size())
        cells = _cells(region, max(1, round(region.n / size)), int(random.integers(2**31)), budget)
        budget.count((region.n + region.m) / rates.CUT_SIZE)
        step = budget.lanes * math.ceil(_BATCH_SECONDS / budget.lanes / pace.seconds(size))
        for first in range(0, len(cells), step):
            batch = cells[first : first + step]
            lowers, seconds = zip(*budget.map(partial(_solve, budget), batch), strict=True)
            budget.count(sum(seconds) / budget.lanes)
            pace.note(batch)
            total, weight = total + sum(lowers), weight + sum(x.weights.sum() for x in batch)
            component.prove(rounded_down(total), "size recursion")
            in_reach = min(1.0, pace.affordable_size() / _LEAST_SIZE)
            yield max(total, in_reach * graph.weights.sum() * total / max(1, weight))


class _Pace:
    """How fast the cells get done, with the other arguments' turns between them."""

    def __init__(self, graph: Graph, budget: Budget) -> None:
        self._budget, self._vertices_left, self._left = budget, graph.n, budget.seconds()
        # Work goes by the pairs of vertices in one cell. A guess stands for the first cell.
        self._pairs = float(_LEAST_SIZE**2)
        visits = self._pairs * sweep_visits(graph) / graph.n
        self._seconds = visits / (rates.ROUTING_VISITS * budget.lanes)

    def note(self, cells: list[Graph]) -> None:
        before, self._left = self._left, self._budget.seconds()
        self._vertices_left -= sum(cell.n for cell in cells)
        self._pairs += sum(cell.n**2 for cell in cells)
        self._seconds += before - self._left

    def seconds(self, size: float) -> float:
        """What a cell of this size adds to the time."""
        return size**2 * self._seconds / self._pairs

    def affordable_size(self) -> float:
        return _SHARE * self._budget.seconds() / (max(1, self._vertices_left) * self.seconds(1))


def _cells(region: Graph, count: int, seed: int, budget: Budget) -> list[Graph]:
    apart, order, cell = components_of_parts(region, cut(region, count, seed, budget))
    number = np.zeros(region.n, np.int32)
    return [induced(apart, x, number) for x in np.split(order, np.cumsum(np.bincount(cell))[:-1])]


def _solve(whole: Budget, cell: Graph) -> tuple[int, float]:
    """A lower bound on the cell's Λ, and the seconds of work that it counted."""
    (graph, unit), budget = in_units(cell), whole.for_one_thread()
    component, terminals = Component(graph), np.flatnonzero(graph.weights).astype(np.int32)
    if len(terminals) < _FEWEST_TERMINALS or not budget.seconds():
        return unit**2 * int((graph.weights**2).sum()), 0
    prove_closed_forms(component)
    level = prove_connectivity(component, budget)
    np.random.default_rng(budget.seed).shuffle(terminals)
    trial = Trial(graph, level, terminals, memory=0)  # room for the widest routing alone
    trial.routings[0].advance(math.inf, len(terminals), budget)
    return unit**2 * max(int(component.lower), trial.price(_RATIO, budget)), budget.counted
