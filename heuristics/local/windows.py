"""Passes over a partition that solve its *windows*, which are sets of sibling subtrees, afresh."""

from typing import NamedTuple

import numpy as np

from forest_complexity._core.arrays import Graph, Ints
from forest_complexity._core.budget import Budget
from forest_complexity._core.pricing import Tree, rooted_tree
from forest_complexity.heuristics.dissection.dissector import (
    Dissector,
    Kind,
    Start,
    dissect,
    dissection_work,
)

from . import subtrees
from .chain import ROUND_WORK, Chain, run_chain

_FRESH = 0.9  # the chance that a window is dissected anew, and not annealed as it is
_DISSECTING = 0.5  # a window's work on dissections, over that of its chain
_MOST_TRIES = 8  # dissections of one window
# A new dissection gets this share of the chain, and the rest if it costs under so much of the old.
_TRIAL, _CLOSE = 0.25, 1.06
_SMALLEST, _MOST_WINDOWS = 50, 500  # vertices in a window, and windows in a pass
_PASS_WORK = 20  # for each vertex and edge, before any window is solved


class _Window(NamedTuple):
    vertices: Ints
    chain: Chain
    kinds: list[Kind]  # of the dissections to choose a start from. With none it starts as it is.


class _Solution(NamedTuple):
    gain: float  # in λ
    vertices: Ints
    bags: Ints  # as `subtrees.subproblem` numbers the vertices
    work: float


class Windows:
    """Chooses windows and their dissections at random, from a seed of its own."""

    def __init__(self, graph: Graph, dissector: Dissector, seed: int) -> None:
        self._graph, self._dissector = graph, dissector
        self._random = np.random.default_rng(seed)

    def improve(
        self, bags: Ints, most: float, pace: float, hot: float, budget: Budget
    ) -> tuple[Ints, float]:
        """One pass of about ``most`` work or less. Returns bags that are no worse, and its work.

        Each window is annealed from about the temperature ``hot``, with the work ``pace`` for each
        vertex and edge.
        """
        graph, random = self._graph, self._random
        tree = rooted_tree(graph, bags, int(random.integers(graph.n)))
        windows, planned = [], 0.0
        for vertices in self._split(tree):
            size = len(vertices) * (graph.n + graph.m) / graph.n
            fresh = random.random() < _FRESH
            tries = max(1, min(_MOST_TRIES, int(_DISSECTING * pace * size / dissection_work(size))))
            kinds = [self._dissector.choose(random) for _ in range(fresh * tries)]
            windows.append(_Window(vertices, Chain.near(hot, pace * size, random), kinds))
            planned += pace * size + len(kinds) * dissection_work(size)
            if planned > most:
                break
        solved = budget.map(lambda window: self._solve(tree, window, budget), windows)
        work = ROUND_WORK + _PASS_WORK * (graph.n + graph.m) + sum(s.work for s in solved)
        # Of two solutions of one window the later one stands, so the better goes last.
        solved.sort(key=lambda solution: solution.gain)
        return subtrees.replaced(tree, [(s.vertices, s.bags) for s in solved if s.gain >= 0]), work

    def _split(self, tree: Tree) -> list[Ints]:
        """Windows up to a random size, largest first. Large ones gain most for their work."""
        n = self._graph.n
        smallest = min(n / 2, max(_SMALLEST, n / _MOST_WINDOWS))
        parts = subtrees.split(tree, int(n * (smallest / n) ** (self._random.random() ** 2)))
        parts.sort(key=len, reverse=True)
        if parts and 3 * len(parts[0]) > 2 * sum(map(len, parts)):
            parts.insert(0, parts[0])  # a second core would otherwise stand idle
        return parts

    def _solve(self, tree: Tree, window: _Window, budget: Budget) -> _Solution:
        """Anneal the window's most promising dissection briefly, and in full if it comes close."""
        vertices, chain, kinds = window
        if budget.expired():
            return _Solution(-1.0, vertices, vertices, 0)
        graph, bags = subtrees.subproblem(self._graph, tree, vertices)
        present = subtrees.cost(graph, bags)
        work = 2 * ROUND_WORK + len(kinds) * dissection_work(graph.n + graph.m)

        def start(i: int) -> Start:
            bags = dissect(graph, kinds[i], chain.seed + i, True, budget)
            return Start(subtrees.cost(graph, bags), bags, kinds[i])

        if kinds:
            starts = (start(i) for i in range(len(kinds)) if i == 0 or not budget.expired())
            bags = min(starts, key=Start.promise).bags
        for share in (_TRIAL, 1 - _TRIAL) if kinds else (1,):
            bags = run_chain(graph, bags, chain._replace(work=share * chain.work), True, budget)
            work += share * chain.work
            cost = subtrees.cost(graph, bags)
            if cost > _CLOSE * present:
                break
        return _Solution(present - cost, vertices, bags, work)
