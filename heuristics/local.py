"""Local search: a race between annealed dissections, then the winner's subtrees solved afresh.

Every batch of chains is planned and seeded before it runs, and read in order, so the answer does
not depend on how many threads share the batch.
"""

import math
from typing import NamedTuple

import numpy as np

from forest_complexity._core.arrays import Graph, Ints
from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component
from forest_complexity._core.tree import hang, price

from . import subtrees
from .anneal import WORK_A_SECOND, P, anneal
from .dissection import UNCUT, Dissector, Start, dissect, seconds_for
from .heights import bags_from

_ROUND = 100_000  # the least work worth a round's overhead


class _Chain(NamedTuple):
    """A plan for one annealing run."""

    work: float
    hot: float
    seed: int
    kind: int | None = None  # of the dissection to start from, if not from the present bags


def run(component: Component, budget: Budget) -> None:
    LocalSearch(component, budget.seed).run(budget)


class LocalSearch:
    """A search that can be given one budget after another without repeating itself."""

    def __init__(self, component: Component, seed: int) -> None:
        self._component, self._graph = component, component.graph
        self._random = np.random.default_rng(seed)
        self._dissector = Dissector(component, self._random)
        self._cycles = 0
        self._cycle = P["cycle"] * (self._graph.n + self._graph.m)

    def run(self, budget: Budget) -> None:
        """Race and refine. A graph that is small for its budget gets several such cycles."""
        left = _work(budget)
        if left < 6 * WORK_A_SECOND * seconds_for(0):  # no time for a race
            chain = self._chain(left, 1.0)
            self._component.offer(
                _run_chain(self._graph, self._component.bags, chain, False, budget)
            )
            return
        while left > 0 and not self._finished(budget):
            work = left if left < 2 * self._cycle else self._cycle
            bags = self._race(P["race"] * work, budget)
            last = budget.timed and work == left
            self._refine(bags, math.inf if last else (1 - P["race"]) * work, budget)
            left = _work(budget) if budget.timed else left - work

    def _finished(self, budget: Budget) -> bool:
        return self._component.proved or budget.expired()

    def _chain(self, work: float, hot: float, kind: int | None = None) -> _Chain:
        return _Chain(work, hot, int(self._random.integers(2**63)), kind)

    def _temperature(self) -> float:
        return P["hot"] * P["lo"] ** self._random.random()

    def _race(self, work: float, budget: Budget) -> Ints:
        """Anneal many starts a little, the best third of them for longer, and so on down to two."""
        component, size = self._component, self._graph.n + self._graph.m
        tries = min(100, int(work / 4 / WORK_A_SECOND / seconds_for(size)))
        field = self._dissector.sample(tries, budget)
        count = min(len(field), max(2, int(work / 4 / (P["first"] * size)) // 2 * 2))
        if count > 4:
            # A start's value says little of where annealing takes it, so every kind has a place.
            firsts = {id(s) for s in {start.kind: start for start in reversed(field)}.values()}
            field.sort(key=lambda start: id(start) not in firsts)
        if self._cycles == 0 and (not field or component.value < min(s.value for s in field)):
            field.insert(0, Start(component.value, component.bags, UNCUT))
        self._cycles += 1

        def improve(plan: tuple[Start, _Chain]) -> Start:
            start, chain = plan
            if self._finished(budget):
                return start
            bags = _run_chain(self._graph, start.bags, chain, False, budget)
            value = component.offer(bags)
            return Start(value, bags, start.kind) if value <= start.value else start

        stages = 1 + math.ceil(math.log(max(1, count / 2), 3))
        for _ in range(stages):
            each = 0.75 * work / stages / max(2, count)
            plans = [(start, self._chain(each, self._temperature())) for start in field[:count]]
            field = sorted(budget.map(improve, plans), key=lambda start: start.value)
            for start in field:
                self._dissector.learn(start)
            count = max(2, count // 6 * 2)
        return field[0].bags if field else component.bags

    def _refine(self, bags: Ints, work: float, budget: Budget) -> None:
        """Pass after pass, cut the tree into subtrees of a random size and try to better each."""
        graph = self._graph
        while work > 0 and not self._finished(budget):
            pace = min(P["lns"], min(work, _work(budget)) / 6 / (graph.n + graph.m))
            pace = max(pace, 100)
            if self._random.random() < P["whole"]:
                bags, spent = self._whole_pass(bags, pace, budget)
            else:
                bags, spent = self._subtree_pass(bags, pace, budget)
            self._component.offer(bags)
            work -= spent

    def _whole_pass(self, bags: Ints, pace: float, budget: Budget) -> tuple[Ints, float]:
        graph = self._graph
        chains = [self._chain(pace * (graph.n + graph.m), self._temperature()) for _ in range(2)]
        found = budget.map(lambda chain: _run_chain(graph, bags, chain, False, budget), chains)
        return min([*found, bags], key=lambda b: price(graph, b)), 2 * chains[0].work + _ROUND

    def _subtree_pass(self, bags: Ints, pace: float, budget: Budget) -> tuple[Ints, float]:
        graph, random = self._graph, self._random
        tree = hang(graph, bags, int(random.integers(graph.n)))
        smallest = min(graph.n / 2, max(P["smin"], graph.n / 500))
        windows = subtrees.split(tree, int(smallest * (graph.n / smallest) ** random.random()))
        windows.sort(key=len, reverse=True)
        # With one large window, a second try at it is free.
        if windows and 3 * len(windows[0]) > 2 * sum(map(len, windows)):
            windows.insert(0, windows[0])
        plans, spent = [], _ROUND + 20.0 * (graph.n + graph.m)
        for vertices in windows:
            size = len(vertices) * (1 + graph.m / graph.n)
            kind = self._dissector.choose() if random.random() < P["fresh"] else None
            plans.append((vertices, self._chain(pace * size, self._temperature(), kind)))
            spent += pace * size + _ROUND + (kind is not None) * WORK_A_SECOND * seconds_for(size)

        def improve(plan: tuple[Ints, _Chain]) -> tuple[float, Ints]:
            if budget.expired():
                return -1.0, plan[0]
            part, present = subtrees.subproblem(graph, tree, plan[0])
            found = _run_chain(part, present, plan[1], True, budget)
            return _edge_cost(part, present) - _edge_cost(part, found), found

        labels, fresh = tree.bags.astype(np.int64), graph.n
        results = zip(budget.map(improve, plans), windows, strict=True)
        for (gain, found), vertices in sorted(results, key=lambda result: result[0][0]):
            if gain >= 0:
                labels[vertices] = fresh + found[1:]
                fresh += len(found)
        return np.unique(labels, return_inverse=True)[1].astype(np.int32), spent


def _work(budget: Budget) -> float:
    return budget.seconds() * WORK_A_SECOND * (min(budget.workers, 2) if budget.timed else 2)


def _edge_cost(graph: Graph, bags: Ints) -> float:
    tree = hang(graph, bags, 0)
    return tree.value - tree.load.min() ** 2


def _run_chain(graph: Graph, bags: Ints, chain: _Chain, pinned: bool, budget: Budget) -> Ints:
    """Anneal in rounds. Between them the tree is rebuilt from its heights under a new root.

    That splits every subtree whose parts have come apart, which no move of a few vertices does.
    """
    random = np.random.default_rng(chain.seed)
    if chain.kind is not None:
        bags = dissect(graph, chain.kind, chain.seed, pinned, budget)
    rounds = int(max(1, min(P["rounds"], chain.work / (_ROUND + 100 * (graph.n + graph.m)))))
    temperatures = np.geomspace(chain.hot, P["cold"], rounds + 1).tolist()
    for done in range(rounds):
        if budget.expired():
            break
        tree = hang(graph, bags, 0 if pinned else int(random.integers(graph.n)))
        if done and len(tree.load) > 1:
            tree = hang(graph, bags_from(graph, tree.depth[tree.bags]), int(tree.bags.argmin()))
        if not pinned:
            tree = hang(graph, tree.bags, int((tree.bags == tree.load.argmax()).argmax()))
        span = temperatures[done], temperatures[done + 1]
        seed, turn = int(random.integers(2**63)), budget.share(1 / (rounds - done))
        bags = anneal(graph, tree, chain.work / rounds, span, seed, pinned, turn)
    return bags
