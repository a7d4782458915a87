"""Local search: a race between annealed dissections, with their subtrees solved afresh.

Every batch of chains is planned and seeded before it runs, and read in order, so the answer does
not depend on how many threads share the batch. A *pace* is work for each vertex and edge.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from forest_complexity._core import rates
from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component
from forest_complexity.heuristics.dissection.dissector import (
    Dissector,
    Kind,
    Start,
    offer_best,
    priced,
    seconds_for,
)

from .chain import Chain, run_chain
from .windows import Windows

_RACE = 0.55  # its share of a cycle
_SAMPLING = 0.2  # the first dissections' share of a race
_WINDOWS = 0.6  # their share of each stage of a race
_WORTH_A_RACE = 0.05 * rates.ANNEALING_WORK
_MOST_STARTS = 400
# The paces of the first cycle and of a race's first stage.
_CYCLE_PACE, _FIRST_PACE = 400_000, 1500
# The range of a window's pace, and the passes that there should be work for within that range.
_WINDOW_PACES, _PASSES = (100, 3000), 6
# First temperatures, in the order in which the entrants get them. Grids need the mildest, and
# networks the hottest.
_HOT = (4.0, 1.0, 7.0, 2.5, 5.0, 0.4, 9.0, 2.0)
_USUAL_HOT = 2.0


class _Entrant(NamedTuple):
    start: Start  # its best bags so far
    hot: float  # where its next chain starts. It halves when a chain brings nothing.


def run(component: Component, budget: Budget) -> None:
    LocalSearch(component, budget.seed).run(budget)


class LocalSearch:
    """A search that can be given one budget after another without repeating itself."""

    def __init__(self, component: Component, seed: int) -> None:
        self._component, self._graph = component, component.graph
        self._size = self._graph.n + self._graph.m
        self._random = np.random.default_rng(seed)
        self._dissector = Dissector(component, self._random)
        self._cycles = 0

    def run(self, budget: Budget) -> None:
        """Race and refine. A graph that is small for its budget gets cycles of growing length."""
        component, left = self._component, _work(budget)
        if left < _WORTH_A_RACE:
            chain = Chain.near(_USUAL_HOT, budget.seconds() * rates.ANNEALING_WORK, self._random)
            component.offer(run_chain(self._graph, component.bags, chain, False, budget))
            return
        while left > 0 and not self._finished(budget):
            work = _CYCLE_PACE * self._size * (1 + self._cycles / 4)
            last = left < 2 * work
            work = left if last else work
            winner = self._race(_RACE * work, budget.share(0.9) if budget.timed else budget)
            rest = math.inf if last and budget.timed else (1 - _RACE) * work
            seed = int(self._random.integers(2**63))
            offer_best(component, [self._refine(winner, rest, seed, budget)])
            self._cycles += 1
            left = _work(budget) if budget.timed else left - work

    def _finished(self, budget: Budget) -> bool:
        return self._component.proved or budget.expired()

    def _race(self, work: float, budget: Budget) -> _Entrant:
        """Anneal many starts a little, the best third of them for longer, and so on down to two."""
        starts = self._starts(_SAMPLING * work, budget)
        field = [_Entrant(start, _HOT[i % len(_HOT)]) for i, start in enumerate(starts)]
        stages = 2 + math.ceil(math.log(max(1, len(field) / 2), 3))
        for stage in range(stages):
            each = (1 - _SAMPLING) * work / stages / len(field)
            chains = [Chain.near(entrant.hot, each, self._random) for entrant in field]
            field = self._stage(field, chains, stage == 0, budget)
            field = field[: max(2, len(field) // 6 * 2)]
        return field[0]

    def _starts(self, work: float, budget: Budget) -> list[Start]:
        """Spend this work on dissections, and pick as many as the same work can anneal."""
        best = Start(self._component.value, self._component.bags, Kind.UNCUT)
        tries = min(_MOST_STARTS, int(work / rates.ANNEALING_WORK / seconds_for(self._size)))
        starts = self._dissector.sample(tries, budget)
        count = max(2, int(work / (_FIRST_PACE * self._size)) // 2 * 2)
        if count > 4:
            # A start's value says little of where annealing takes it, so every kind has a place.
            best_of_kind = {start.kind: start for start in reversed(starts)}
            starts.sort(key=lambda start: start is not best_of_kind[start.kind])
        if not starts or (self._cycles == 0 and best.value < starts[0].value):
            starts.insert(0, best)
        return starts[:count]

    def _stage(
        self, field: list[_Entrant], chains: list[Chain], first: bool, budget: Budget
    ) -> list[_Entrant]:
        """Give each entrant its work, and return them by value. The first stage has no windows."""
        alone = replace(budget, workers=1)

        def advance(plan: tuple[_Entrant, Chain]) -> _Entrant:
            (start, hot), chain = plan
            if self._finished(budget):
                return _Entrant(start, hot)
            if not first:
                work = _WINDOWS * chain.work
                start = self._refine(_Entrant(start, hot), work, chain.seed, alone)
                chain = chain._replace(work=chain.work - work)
            bags = run_chain(self._graph, start.bags, chain, False, budget)
            end = priced(self._component, bags, start.kind, budget)
            return _Entrant(end, chain.hot) if end.value < start.value else _Entrant(start, hot / 2)

        field = budget.map(advance, zip(field, chains, strict=True))
        for entrant in field:
            self._dissector.learn(entrant.start)
        offer_best(self._component, [entrant.start for entrant in field])
        return sorted(field, key=lambda entrant: entrant.start.value)

    def _refine(self, entrant: _Entrant, work: float, seed: int, budget: Budget) -> Start:
        """Pass after pass, try to better each window of the entrant."""
        windows, start = Windows(self._graph, self._dissector, seed), entrant.start
        hot = math.sqrt(entrant.hot * _USUAL_HOT)  # a new dissection needs heat in any case
        planned = work if work < math.inf else _work(budget)
        pace = np.clip(planned / _PASSES / self._size, *_WINDOW_PACES)
        while work > 0 and not self._finished(budget):
            bags, spent = windows.improve(start.bags, work, pace, hot, budget)
            start = priced(self._component, bags, start.kind, budget)
            work -= spent
        return start


def _work(budget: Budget) -> float:
    """A race ends with two chains, so it is planned for two cores at most."""
    return budget.seconds() * rates.ANNEALING_WORK * (min(budget.workers, 2) if budget.timed else 2)
