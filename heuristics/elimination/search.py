"""The heuristics for Γ together: many orders, and then a race of the best under annealing."""

from collections.abc import Callable

import numpy as np

from forest_complexity._core import rates
from forest_complexity._core.arrays import Graph, Ints, induced, renumbered
from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component

from . import orders
from .anneal import anneal
from .bag_tree import rooted_blocks, unrooted
from .cutting import cut
from .decomposition import Decomposition, decompose
from .siblings import merged
from .windows import MOST_VERTICES, Windows

_HEAT, _COLD, _SIZE, _SPAN, _START, _ROUNDS, _K = 0.5, 0.1, 256, 3.0, 0.15, 12, 8
Order = Callable[[Graph, np.random.Generator, Budget], Ints]


def run(component: Component, budget: Budget) -> None:
    _Search(component, budget.seed).run(budget)


class _Search:
    def __init__(self, component: Component, seed: int) -> None:
        self._component, self._random = component, np.random.default_rng(seed)
        self._heavy = np.flatnonzero(component.graph.weights).astype(np.int32)
        self._graph = induced(component.graph, self._heavy, np.zeros(component.graph.n, np.int32))

    def run(self, budget: Budget) -> None:
        if self._graph.m == 0:
            self._offer(np.arange(self._graph.n, dtype=np.int32))
            return
        trees = self._starts(budget.share(_START), budget)
        size = self._graph.n + self._graph.m
        count = int(min(_K, max(1, budget.seconds() * 1e5 / size)))
        stages = count.bit_length()
        for stage in range(stages):
            trees = sorted(trees, key=lambda tree: tree.value)[: count >> stage]
            share = 2**stage / (2**stages - (2**stage if budget.timed else 1))
            trees = self._cool(trees, budget.share(share))

    def _offer(self, blocks: Ints) -> None:
        whole = np.full(self._component.graph.n, len(blocks), np.int32)
        whole[self._heavy] = renumbered(blocks)
        self._component.offer(whole)

    def _starts(self, share: Budget, budget: Budget) -> list[Decomposition]:
        graph = self._graph
        size = graph.n + graph.m
        kinds: list[Order] = [orders.by_degree]
        kinds += [orders.by_dissection] * (size < rates.METIS_SIZE)
        kinds += [orders.by_fill] * (graph.n <= MOST_VERTICES)
        count = max(len(kinds), min(300, int(share.seconds() / (1e-3 + size * 2e-6))))

        def attempt(plan: tuple[int, int]) -> Decomposition | None:
            number, seed = plan
            if (budget if number < len(kinds) else share).expired():
                return None
            order = kinds[number % len(kinds)](graph, np.random.default_rng(seed), budget)
            blocks = cut(graph, order)[1]
            return self._tidy(blocks)

        plans = enumerate(self._random.integers(2**63, size=count).tolist())
        trees = [*budget.map(attempt, plans), self._tidy(self._component.bags[self._heavy])]
        found = sorted(filter(None, trees), key=lambda tree: tree.value)
        if found:
            self._offer(found[0].blocks)
        return found

    def _tidy(self, blocks: Ints) -> Decomposition | None:
        tree = decompose(self._graph, blocks)
        if tree is None:
            self._offer(blocks)
        return tree and decompose(self._graph, merged(self._graph, tree))

    def _cool(self, trees: list[Decomposition], budget: Budget) -> list[Decomposition]:
        if not trees or budget.expired() or self._component.proved:
            return trees
        seconds, size = budget.seconds(), self._graph.n + self._graph.m
        rounds = int(max(1, min(_ROUNDS, seconds / len(trees) / (2e-3 + 2e-6 * size))))
        now = trees
        for done in range(rounds):
            heat = _HEAT + (_COLD - _HEAT) * done / max(1, rounds - 2)
            part = budget.share(1 / (rounds - done * budget.timed))
            now = self._round(now, heat * (done < rounds - 1), part)
        trees = [min(pair, key=lambda tree: tree.value) for pair in zip(now, trees, strict=True)]
        self._offer(min(trees, key=lambda tree: tree.value).blocks)
        return trees

    def _round(
        self, trees: list[Decomposition], heat: float, budget: Budget
    ) -> list[Decomposition]:
        if budget.expired():
            return trees
        graph = self._graph
        work = budget.seconds() * rates.ANNEALING_WORK * 2 / len(trees)
        cuts = [Windows(graph, tree, _SIZE, _SPAN, 10**9, self._random) for tree in trees]
        jobs = [
            (windows, index, work * share, int(self._random.integers(2**63)))
            for windows in cuts
            for index, share in enumerate(windows.values / windows.values.sum())
            if windows.sizes[index] <= MOST_VERTICES and work * share > 1e4
        ]

        def improve(job: tuple[Windows, int, float, int]) -> None:
            windows, index, work, seed = job
            if budget.expired():
                return
            window = windows.open(index)
            start = decompose(window.graph, window.blocks)
            assert start is not None
            tree = unrooted(start)
            anneal(tree, window.adjacent, window.graph.weights, heat, work, seed, budget)
            windows.replace(index, window, rooted_blocks(tree, window.graph.n, window.rim))

        budget.map(improve, jobs)
        return [self._tidy(w.blocks) or tree for w, tree in zip(cuts, trees, strict=True)]
