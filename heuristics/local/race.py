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
    dissection_work,
    offer_best,
    priced,
)

from .chain import Chain, run_chain
from .windows import Windows

# With less work than this, and than so many dissections take, one chain does better than a race.
_WORTH_A_RACE, _LEAST_DISSECTIONS = 0.05 * rates.ANNEALING_WORK, 10
_BRIEF_WORK = 0.3 * rates.ANNEALING_WORK  # a cycle with less has the brief plan
_MOST_STARTS = 400
_CYCLE_PACE, _CYCLE_GROWTH = 400_000, 0.25  # the first cycle's, and the share that each adds to it
_LATEST_FINISH = 0.9  # the share of the time by which a slow race must have ended
# The range of a window's pace, and the passes that there should be work for within that range.
_WINDOW_PACES, _PASSES = (100, 3000), 6
# First temperatures, in the order in which the entrants get them. Grids need the mildest, and
# networks the hottest.
_HOT = (4.0, 1.0, 7.0, 2.5, 5.0, 0.4, 9.0, 2.0)
_USUAL_HOT = 2.0


class _Plan(NamedTuple):
    """How a cycle spends its work."""

    race: float  # its share of the cycle. The winner's windows get the rest.
    sampling: float  # the first dissections' share of the race
    windows: float  # their share of each stage but the first. A chain gets the rest.
    first_pace: int  # about what an entrant gets in the first stage


# A window costs a millisecond or two however small it is, so a brief cycle has few.
_FULL, _BRIEF = _Plan(0.55, 0.2, 0.6, 1500), _Plan(0.8, 0.35, 0.0, 800)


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
        if left < min(_WORTH_A_RACE, _LEAST_DISSECTIONS * dissection_work(self._size)):
            chain = Chain.near(_USUAL_HOT, budget.seconds() * rates.ANNEALING_WORK, self._random)
            component.offer(run_chain(self._graph, component.bags, chain, False, budget))
            return
        while left > 0 and not self._finished(budget):
            work = _CYCLE_PACE * self._size * (1 + _CYCLE_GROWTH * self._cycles)
            last = left < 2 * work
            work = left if last else work
            plan = _BRIEF if work < _BRIEF_WORK else _FULL
            racing = budget.share(_LATEST_FINISH) if budget.timed else budget
            winner = self._race(plan, plan.race * work, racing)
            rest = math.inf if last and budget.timed else (1 - plan.race) * work
            seed = int(self._random.integers(2**63))
            offer_best(component, [self._refine(winner, rest, seed, budget)])
            self._cycles += 1
            left = _work(budget) if budget.timed else left - work

    def _finished(self, budget: Budget) -> bool:
        return self._component.proved or budget.expired()

    def _race(self, plan: _Plan, work: float, budget: Budget) -> _Entrant:
        """Anneal many starts a little, the best third of them for longer, and so on down to two."""
        starts = self._starts(plan, plan.sampling * work, budget)
        field = [_Entrant(start, _HOT[i % len(_HOT)]) for i, start in enumerate(starts)]
        stages = 2 + math.ceil(math.log(max(1, len(field) / 2), 3))
        for stage in range(stages):
            each = (1 - plan.sampling) * work / stages / len(field)
            if budget.timed:  # a race that has fallen behind still has all its stages
                each = min(each, _work(budget) / (stages - stage) / len(field))
            chains = [Chain.near(entrant.hot, each, self._random) for entrant in field]
            field = self._stage(field, chains, plan.windows if stage else 0.0, budget)
            field = field[: max(2, len(field) // 6 * 2)]
        return field[0]

    def _starts(self, plan: _Plan, work: float, budget: Budget) -> list[Start]:
        """Spend this work on dissections, and pick as many as the same work can anneal."""
        best = Start(self._component.value, self._component.bags, Kind.UNCUT)
        tries = min(_MOST_STARTS, int(work / dissection_work(self._size)))
        starts = self._dissector.sample(tries, budget, plan.sampling)
        count = max(2, int(work / (plan.first_pace * self._size)) // 2 * 2)
        if count > 4:
            # A start's value says little of where annealing takes it, so every kind has a place.
            best_of_kind = {start.kind: start for start in reversed(starts)}
            starts.sort(key=lambda start: start is not best_of_kind[start.kind])
        if not starts or (self._cycles == 0 and best.value < starts[0].value):
            starts.insert(0, best)
        return starts[:count]

    def _stage(
        self, field: list[_Entrant], chains: list[Chain], windows: float, budget: Budget
    ) -> list[_Entrant]:
        """Give each entrant its work, this share of it for windows, and return them by value."""
        alone = replace(budget, workers=1)

        def advance(turn: tuple[_Entrant, Chain]) -> _Entrant:
            (start, hot), chain = turn
            if self._finished(budget):
                return _Entrant(start, hot)
            if windows:
                work = windows * chain.work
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
