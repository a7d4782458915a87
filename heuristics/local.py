"""The method `local`: a race between annealed dissections.

The start matters more than the annealing, and its value says little of where annealing takes it. So
many *entrants* are annealed a little, the best third of them for longer, and so on. Each stage is
planned and seeded before it runs, and read in order, so the threads do not decide the answer.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from forest_complexity._kernels.pricing import price
from forest_complexity._runtime import rates
from forest_complexity._runtime.budget import Budget
from forest_complexity._runtime.component import Component

from .annealer import Chain, run_chain
from .dissection import Dissector, Kind, Start, dissection_seconds

_MARGIN = 0.8  # chains are planned for this share of a stage, so that the last ones end in time


@dataclass(frozen=True)
class LocalTuning:
    """A *pace* is annealing work for each vertex and edge.

    `bench/ablations.py forests` measures the sampling, the first pace and the temperatures.
    """

    # One chain does better than a race if there are fewer seconds than this on all cores together,
    # and too few for so many dissections.
    worth_a_race: float = 0.05
    least_dissections: int = 10
    # The pace of a whole race. A budget that has room for more gets several.
    race_pace: float = 400_000
    # The share of a race that goes to dissections.
    sampling: float = 0.2
    # About what an entrant gets in the first stage.
    first_pace: float = 1500
    # First temperatures, in the order in which the entrants get them. Grids need the mildest, and
    # networks the hottest. A chain that runs alone has `lone_hot`.
    hot: tuple[float, ...] = (4.0, 1.0, 7.0, 2.5, 5.0, 0.4, 9.0, 2.0)
    lone_hot: float = 2.0
    # The user's start first gets this share, so cool that what is good in it does not melt.
    # `bench/restart.py` measures it.
    start_share: float = 0.15
    start_hot: float = 0.5


TUNING = LocalTuning()


class _Entrant(NamedTuple):
    start: Start  # its best bags so far
    hot: float  # where its next chain starts. It halves when a chain brings nothing.


def run(component: Component, budget: Budget) -> None:
    LocalSearch(component, budget.seed).run(budget)


class LocalSearch:
    """A search that can be given one budget after another without repeating itself."""

    def __init__(self, component: Component, seed: int) -> None:
        self._component, self._graph = component, component.graph
        self._random = np.random.default_rng(seed)
        self._dissector = Dissector(component, self._random)
        self._races = 0

    def run(self, budget: Budget) -> None:
        component, graph, budget = self._component, self._graph, budget.share(1)
        if component.found_by == "initial":
            seconds = TUNING.start_share * budget.seconds()
            chain = self._chain(seconds, TUNING.start_hot)
            component.offer(run_chain(graph, component.bags, chain, budget), "local")
            budget.count(seconds)
        least = min(TUNING.worth_a_race, TUNING.least_dissections * dissection_seconds(graph))
        while budget.cores * budget.seconds() >= least and not component.proved:
            # Each race is longer than the one before, and the last takes all that is left.
            pace = TUNING.race_pace * (1 + self._races / 4)
            seconds = self._seconds(pace) / min(2, budget.cores)
            if budget.seconds() < 2 * seconds:
                seconds = budget.seconds()
            self._race(budget.at_most(seconds))
            budget.count(seconds)
            self._races += 1
        if budget.seconds() > 0 and not component.proved:
            chain = self._chain(_MARGIN * budget.seconds(), TUNING.lone_hot)
            component.offer(run_chain(graph, component.bags, chain, budget), "local")

    def _race(self, budget: Budget) -> None:
        """The field shrinks to a third from stage to stage, until each core has one entrant."""
        field, finalists = self._entrants(budget), max(2, budget.cores)
        stages = 2
        while len(field) > finalists * 3 ** (stages - 2):
            stages += 1
        for stage in budget.split([1] * stages):
            turns = math.ceil(len(field) / budget.cores)
            field = self._advanced(field, _MARGIN * stage.seconds() / turns, budget)
            field = field[: finalists * max(1, len(field) // (3 * finalists))]

    def _entrants(self, budget: Budget) -> list[_Entrant]:
        """Sample dissections, and pick as many as the same time can anneal."""
        earlier = Start(self._component.value, self._component.bags, Kind.UNCUT)
        sampling, cores = budget.share(TUNING.sampling), budget.cores
        seconds = sampling.seconds()
        starts = sorted(self._dissector.sample(sampling, budget, cores), key=lambda s: s.value)
        budget.count(seconds)
        count = max(2, cores * max(1, int(seconds / self._seconds(TUNING.first_pace))))
        if count > 4:  # there is room for the best of every kind
            best_of_kind = {start.kind: start for start in reversed(starts)}
            starts.sort(key=lambda start: start is not best_of_kind[start.kind])
        if not starts or (self._races == 0 and earlier.value < starts[0].value):
            starts.insert(0, earlier)
        hot = TUNING.hot
        return [_Entrant(start, hot[i % len(hot)]) for i, start in enumerate(starts[:count])]

    def _advanced(self, field: list[_Entrant], seconds: float, budget: Budget) -> list[_Entrant]:
        """Give each entrant a chain of so many seconds, and return them with the best first."""
        if self._component.proved:
            return field

        def advance(turn: tuple[_Entrant, Chain]) -> _Entrant:
            (start, hot), chain = turn
            if budget.expired():
                return _Entrant(start, hot)
            bags = run_chain(self._graph, start.bags, chain, budget)
            end = Start(price(self._graph, bags), bags, start.kind)
            return _Entrant(end, hot) if end.value < start.value else _Entrant(start, hot / 2)

        turns = [(entrant, self._chain(seconds, entrant.hot)) for entrant in field]
        advanced = []
        for entrant in budget.each(advance, turns):
            self._dissector.record(entrant.start, "local")
            advanced.append(entrant)
        return sorted(advanced, key=lambda entrant: entrant.start.value)

    def _chain(self, seconds: float, hot: float) -> Chain:
        return Chain(seconds, hot, int(self._random.integers(2**63)))

    def _seconds(self, pace: float) -> float:
        return pace * (self._graph.n + self._graph.m) / rates.ANNEALING_WORK
