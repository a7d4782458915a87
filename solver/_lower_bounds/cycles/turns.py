"""The cycle argument's turns: on the whole graph, or on cells if its tables would be too large.

A turn is worth nothing until its end, when its shares are checked. So short turns come first. They
show what the argument can reach, and leave a lower bound in case the run is stopped.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from forest_complexity._core import rates
from forest_complexity._core.arrays import Graph, group, induced
from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component

from ..pieces import cut
from ..regions import regions
from ..rounding import rounded_down
from .pool import TABLE_BYTES, Pool, set_up_seconds

_LEAST_SECONDS = 0.15  # with less, the gain is not worth compiling the kernels for
_GROWTH = 9  # from the length of one turn to the next
_FIRST_TURN = 0.04  # seconds, at least
# The lower bound grows as a power of the time: about the first of these over the root of the cover,
# and at most the second. It is the third while cycles are hard to find.
_POWER, _MOST_POWER, _FINDING_POWER = 0.11, 0.15, 0.27
_MOST_VERTICES, _MOST_IN_CELL, _LEAST_IN_CELL = 8000, 5000, 100
_SET_UP_SHARE, _CELL_SET_UP_SHARE = 0.25, 0.08  # of the time, at most
_SAMPLE_SHARE = 0.03  # of the time, for the first cells, which show what all would give


class Prospect(NamedTuple):
    """The lower bound that a turn of so many seconds gives, and how it grows with the time."""

    lower: float
    seconds: float
    power: float

    def given(self, seconds: float) -> float:
        return float(max(1, self.lower * (seconds / self.seconds) ** self.power))


def rounds(component: Component, budget: Budget) -> Iterator[Prospect]:
    """Raise the lower bound. After each turn, yield what another may give."""
    graph = component.graph
    if budget.seconds() < _LEAST_SECONDS or graph.m <= graph.n:
        return
    fits = graph.n <= min(_MOST_VERTICES, _vertices_in(budget.memory))
    if fits and set_up_seconds(graph) <= _SET_UP_SHARE * budget.seconds() * budget.lanes:
        yield from _whole(component, budget)
    else:
        yield from _in_cells(component, budget)


def _vertices_in(memory: int) -> float:
    """The most for which the tables take half of this memory."""
    return math.sqrt(memory / 2 / TABLE_BYTES)


def _whole(component: Component, budget: Budget) -> Iterator[Prospect]:
    pool = Pool(component.graph, budget)
    first = max(_FIRST_TURN, set_up_seconds(component.graph) / budget.lanes / 2)
    for later in range(int(math.log(max(1, budget.seconds() / first), _GROWTH)), -1, -1):
        if budget.expired():
            return
        part = budget.share(_GROWTH**-later)
        seconds = part.seconds()
        lower = pool.improve(part)
        budget.count(seconds)
        component.prove(rounded_down(lower), "cycles")
        power = min(_MOST_POWER, _POWER / math.sqrt(max(pool.cover, 0.01)))
        power = _FINDING_POWER if pool.hard_to_find else power
        if later <= 1 or (lower and not pool.hard_to_find):  # otherwise it says too little
            yield Prospect(lower, max(seconds, first), power)


def _in_cells(component: Component, budget: Budget) -> Iterator[Prospect]:
    """The lower bounds of disjoint cells add up. Each worker takes a cell of its own."""
    graph = component.graph
    seconds = budget.seconds() * budget.lanes
    # A cell's set-up goes by the square of its size, and its time by the size.
    size = graph.n * _CELL_SET_UP_SHARE * seconds / set_up_seconds(graph)
    size = min(size, _MOST_IN_CELL, _vertices_in(budget.memory // budget.lanes))
    if size < _LEAST_IN_CELL:
        return
    total, left, cells = 0, graph.n, _cells(graph, size, budget)
    while budget.seconds() and (batch := list(itertools.islice(cells, budget.lanes))):
        share = sum(cell.n for cell in batch) / left
        if left == graph.n:
            brief, seconds = min(_SAMPLE_SHARE, share), max(budget.seconds(), _FIRST_TURN)
            scale = graph.weights.sum() / max(1, sum(cell.weights.sum() for cell in batch))
            lower = _side_by_side(batch, budget, brief)
            yield Prospect(lower * scale, seconds * brief / share, _POWER)
        total += _side_by_side(batch, budget, share)
        left -= sum(cell.n for cell in batch)
        component.prove(rounded_down(total), "cycles")


def _cells(graph: Graph, size: float, budget: Budget) -> Iterator[Graph]:
    """Cells of at most about so many vertices. They need not be connected."""
    random = np.random.default_rng(budget.seed)
    for region in regions(graph, random, budget):
        if not budget.seconds():
            return
        count, number = math.ceil(region.n / size), np.zeros(region.n, np.int32)
        starts, order = group(cut(region, count, int(random.integers(2**31)), budget), count)
        if budget.expired():  # the cells may be far too large
            return
        budget.count((region.n + region.m) / rates.CUT_SIZE)
        yield from (induced(region, x, number) for x in np.split(order, starts[1:-1]) if len(x))


def _side_by_side(cells: list[Graph], budget: Budget, share: float) -> int:
    """The sum of the cells' lower bounds, in this share of the budget."""
    part = budget.share(share)
    workers, memory = max(1, budget.workers // len(cells)), budget.memory // len(cells)

    def solve(cell: Graph) -> int:
        own = replace(part.for_one_thread(), workers=workers, memory=memory)
        return Pool(cell, own).improve(own)

    budget.count(part.seconds())
    return sum(budget.map(solve, cells))
