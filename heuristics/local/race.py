"""Local search: a race between annealed dissections, then the winner's subtrees solved afresh.

Every batch of chains is planned and seeded before it runs, and read in order, so the answer does
not depend on how many threads share the batch.
"""

import math
from typing import NamedTuple

import numpy as np

from forest_complexity._core import rates
from forest_complexity._core.arrays import Ints
from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component
from forest_complexity._core.pricing import Tree, rooted_tree
from forest_complexity.heuristics.dissection.dissector import (
    UNCUT,
    Dissector,
    Start,
    dissect,
    seconds_for,
)

from . import subtrees
from .chain import ROUND_WORK, Chain, run_chain

_RACE = 0.6  # its share of a cycle
_WORTH_A_RACE = 0.05 * rates.ANNEALING_WORK
_MOST_STARTS = 400
_FRESH = 0.75  # the chance that a subtree is dissected anew, not annealed as it is
_SMALLEST_WINDOW = 50
# Work for each vertex and edge: in the first cycle, a race's first chains, and a subtree's chain.
_CYCLE, _HEAT, _WINDOW = 100_000, 2500, 4000


class _Window(NamedTuple):
    vertices: Ints
    chain: Chain
    kind: int | None  # of the dissection to start from, if any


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
            chain = self._chain(budget.seconds() * rates.ANNEALING_WORK)
            component.offer(run_chain(self._graph, component.bags, chain, False, budget))
            return
        while left > 0 and not self._finished(budget):
            work = _CYCLE * self._size * (1 + self._cycles / 4)
            last = left < 2 * work
            work = left if last else work
            bags = self._race(_RACE * work, budget.share(0.8) if budget.timed else budget)
            self._refine(bags, math.inf if last and budget.timed else (1 - _RACE) * work, budget)
            self._cycles += 1
            left = _work(budget) if budget.timed else left - work

    def _finished(self, budget: Budget) -> bool:
        return self._component.proved or budget.expired()

    def _chain(self, work: float) -> Chain:
        return Chain(work, 4 * 0.3 ** self._random.random(), int(self._random.integers(2**63)))

    def _race(self, work: float, budget: Budget) -> Ints:
        """Anneal many starts a little, the best third of them for longer, and so on down to two."""

        def improve(plan: tuple[Start, Chain]) -> Start:
            start, chain = plan
            if self._finished(budget):
                return start
            bags = run_chain(self._graph, start.bags, chain, False, budget)
            value = self._component.offer(bags)
            return Start(value, bags, start.kind) if value <= start.value else start

        field = self._field(work / 4, budget)
        stages = 1 + math.ceil(math.log(max(1, len(field) / 2), 3))
        for _ in range(stages):
            plans = [(start, self._chain(0.75 * work / stages / len(field))) for start in field]
            field = sorted(budget.map(improve, plans), key=lambda start: start.value)
            for start in field:
                self._dissector.learn(start)
            field = field[: max(2, len(field) // 6 * 2)]
        return field[0].bags

    def _field(self, work: float, budget: Budget) -> list[Start]:
        """Spend this work on dissections, and pick as many as the same work can anneal."""
        best = Start(self._component.value, self._component.bags, UNCUT)
        tries = min(_MOST_STARTS, int(work / rates.ANNEALING_WORK / seconds_for(self._size)))
        field = self._dissector.sample(tries, budget)
        count = max(2, int(work / (_HEAT * self._size)) // 2 * 2)
        if count > 4:
            # A start's value says little of where annealing takes it, so every kind has a place.
            firsts = {id(s) for s in {start.kind: start for start in reversed(field)}.values()}
            field.sort(key=lambda start: id(start) not in firsts)
        if not field or (self._cycles == 0 and best.value < field[0].value):
            field.insert(0, best)
        return field[:count]

    def _refine(self, bags: Ints, work: float, budget: Budget) -> None:
        """Pass after pass, cut the tree into subtrees of a random size and try to better each."""
        while work > 0 and not self._finished(budget):
            pace = min(_WINDOW, max(100, min(work, _work(budget)) / 6 / self._size))
            tree = rooted_tree(self._graph, bags, int(self._random.integers(self._graph.n)))
            windows, planned = self._windows(tree, pace, work)
            bags = self._solve_windows(tree, windows, budget)
            self._component.offer(bags)
            work -= planned

    def _windows(self, tree: Tree, pace: float, most: float) -> tuple[list[_Window], float]:
        """Plan a pass of about ``most`` work or less, and say how much it is."""
        n, random = self._graph.n, self._random
        smallest = min(n / 2, max(_SMALLEST_WINDOW, n / 500))
        parts = subtrees.split(tree, int(smallest * (n / smallest) ** random.random()))
        parts.sort(key=len, reverse=True)
        if parts and 3 * len(parts[0]) > 2 * sum(map(len, parts)):
            parts.insert(0, parts[0])  # the second core would otherwise stand idle
        windows, work = [], ROUND_WORK + 20.0 * self._size
        for vertices in parts:
            size = len(vertices) * self._size / n
            kind = self._dissector.choose() if random.random() < _FRESH else None
            windows.append(_Window(vertices, self._chain(pace * size), kind))
            work += pace * size + 2 * ROUND_WORK
            work += 0 if kind is None else rates.ANNEALING_WORK * seconds_for(size)
            if work > most:
                break
        return windows, work

    def _solve_windows(self, tree: Tree, windows: list[_Window], budget: Budget) -> Ints:
        def improve(window: _Window) -> tuple[float, Ints]:
            if budget.expired():
                return -1.0, window.vertices
            graph, present = subtrees.subproblem(self._graph, tree, window.vertices)
            bags = present
            if window.kind is not None:
                bags = dissect(graph, window.kind, window.chain.seed, True, budget)
            bags = run_chain(graph, bags, window.chain, True, budget)
            return subtrees.cost(graph, present) - subtrees.cost(graph, bags), bags

        results = zip(budget.map(improve, windows), windows, strict=True)
        gains = sorted(results, key=lambda result: result[0][0])
        return subtrees.replaced(
            tree, [(w.vertices, bags) for (gain, bags), w in gains if gain >= 0]
        )


def _work(budget: Budget) -> float:
    """A race ends with two chains, so it is planned for two cores at most."""
    return budget.seconds() * rates.ANNEALING_WORK * (min(budget.workers, 2) if budget.timed else 2)
