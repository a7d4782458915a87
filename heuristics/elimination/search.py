"""The heuristics for Γ together: many orders, and then a race of the best under local search."""

from dataclasses import replace

import numpy as np

from forest_complexity._core import clock, rates
from forest_complexity._core.arrays import Ints, components, induced, renumbered
from forest_complexity._core.budget import Budget
from forest_complexity._core.component import Component

from . import orders, rounds
from .cutting import cut
from .decomposition import Decomposition
from .least_degree import least_degree
from .siblings import tidied
from .windows import MOST_VERTICES

_ORDERS_SHARE = 0.15  # of the budget, beyond one order of each kind
_MOST_ORDERS = 400
_FEWEST_FOR_CONTOURS = 200  # vertices
_HUB_SPREAD = 20  # a degree of so many times the mean is a hub's
_MOST_RUNNERS, _RUNNER_WORK = 16, 6e4  # a runner joins the race for so much work per size
_MOST_ROUNDS, _ROUND_WORK = 60, 2000  # and a round is added for so much
_HOT, _COLD = 0.3, 0.04
_REBUILDING_SHARES = 0.3, 0.6  # of the first round and of the last
_UNTIMED_CORES = 2


def first_answer(component: Component, budget: Budget) -> None:
    """One least-degree order."""
    component.offer(cut(component.graph, least_degree(component.graph, budget), budget))


def run(component: Component, budget: Budget) -> None:
    """A vertex of no weight costs nothing if it goes last, so the search is on the others."""
    if not (component.proved or budget.expired()):
        _Search(component, budget).run(budget)


class _Search:
    def __init__(self, component: Component, budget: Budget) -> None:
        self._component, self._random = component, np.random.default_rng(budget.seed)
        graph = component.graph
        self._weighty = np.flatnonzero(graph.weights).astype(np.int32)
        if len(self._weighty) < graph.n:
            graph = induced(graph, self._weighty, np.zeros(graph.n, np.int32))
        self._graph, self._size = graph, graph.n + graph.m + rates.CALL_SIZE
        self._cores = budget.workers if budget.timed else _UNTIMED_CORES
        # Work in a second on all cores. With a time limit, it follows the clock.
        self._speed = self._cores * rates.ANNEALING_WORK

    def run(self, budget: Budget) -> None:
        """Halve the runners from stage to stage. Each stage has twice the budget of the last."""
        if self._graph.m == 0:
            self._offer(np.arange(self._graph.n, dtype=np.int32))
            return
        trees = self._starts(budget)
        budget = _less(budget, self._size / rates.PRICED_SIZE)
        affordable = budget.seconds() * self._speed / (_RUNNER_WORK * self._size)
        runners = int(np.clip(affordable, 1, _MOST_RUNNERS))
        stages = runners.bit_length()
        for stage in range(stages):
            if trees and not (self._component.proved or budget.expired()):
                share = 2**stage / (2**stages - (2**stage if budget.timed else 1))
                trees = self._cooled(trees[: runners >> stage], budget.share(share))

    def _offer(self, blocks: Ints) -> None:
        whole = np.full(self._component.graph.n, len(blocks), np.int32)
        whole[self._weighty] = renumbered(blocks)
        self._component.offer(whole)

    def _best_first(self, trees: list[Decomposition]) -> list[Decomposition]:
        """Sort the trees, and offer the best."""
        trees = sorted(trees, key=_value)
        if trees and trees[0].value < self._component.value:
            self._offer(trees[0].blocks)
        return trees

    def _kinds(self, budget: Budget) -> list[orders.Order]:
        """The kinds of order that suit the graph. A short budget may reach the first alone."""
        graph, degrees = self._graph, np.diff(self._graph.indptr)
        kinds: list[orders.Order] = [orders.by_degree]
        dissections = budget.seconds() * rates.CUT_SIZE / self._size
        if dissections > 1:
            kinds.insert(0, orders.by_uneven_cuts)
        if degrees.max() > _HUB_SPREAD * degrees.mean():
            kinds.reverse()
        elif graph.n >= _FEWEST_FOR_CONTOURS and len(components(graph)[0]) == 2:
            kinds.insert(0, orders.by_contours)
        kinds += [orders.by_fill] * (graph.n <= MOST_VERTICES)
        return kinds + [orders.by_even_cuts] * (dissections * _ORDERS_SHARE > 1)

    def _starts(self, budget: Budget) -> list[Decomposition]:
        """The answer so far, orders of every kind, and more of the kind that did best."""
        kinds, extra = self._kinds(budget), budget.share(_ORDERS_SHARE)
        count = min(
            _MOST_ORDERS, int(self._cores * extra.seconds() * rates.ORDERED_SIZE / self._size)
        )
        found = self._ordered(kinds * max(1, count // (2 * len(kinds))), budget)
        if found:
            winner = min(found, key=lambda pair: pair[1].value)[0]
            found += self._ordered([winner] * (count - len(found)), budget)
        trees = [tree for _, tree in found]
        if not budget.expired():
            trees += filter(None, [tidied(self._graph, self._component.bags[self._weighty])])
        return self._best_first(trees)

    def _ordered(
        self, kinds: list[orders.Order], budget: Budget
    ) -> list[tuple[orders.Order, Decomposition]]:
        ordering = _less(budget, self._size / rates.FINISHED_SIZE)

        def attempt(plan: tuple[orders.Order, int]) -> Decomposition | None:
            kind, seed = plan
            if ordering.expired():
                return None
            order = kind(self._graph, np.random.default_rng(seed), ordering)
            if budget.expired():
                return None
            # Time was kept for this, and without it the order is lost, so only Ctrl-C stops it.
            blocks = cut(self._graph, order, Budget(stop=budget.stop))
            tree = None if budget.expired() else tidied(self._graph, blocks)
            if tree is None and not budget.stop.is_set():
                unlisted[seed] = blocks
            elif tree and budget.timed:  # so that progress shows at once
                self._best_first([tree])
            return tree

        unlisted: dict[int, Ints] = {}  # blocks with no decomposition, by seed
        seeds = self._random.integers(2**63, size=len(kinds)).tolist()
        trees = budget.map(attempt, zip(kinds, seeds, strict=True))
        for seed in sorted(unlisted):  # in an order that no thread decides, as ties go to the first
            self._offer(unlisted[seed])
        return [(kind, tree) for kind, tree in zip(kinds, trees, strict=True) if tree]

    def _cooled(self, trees: list[Decomposition], budget: Budget) -> list[Decomposition]:
        """Rounds of falling heat, and a last one with none. No tree comes back worse."""
        affordable = budget.seconds() * self._speed / (len(trees) * _ROUND_WORK * self._size)
        count = int(np.clip(affordable, 1, _MOST_ROUNDS))
        graph, random, current, best = self._graph, self._random, trees, trees
        for done in range(count):
            # With a time limit, half a round is kept in hand.
            seconds = budget.seconds() / (count - done + 0.5 if budget.timed else count)
            began, work, progress = clock.now(), seconds * self._speed, (done + 1) / count
            heat = _HOT + (_COLD - _HOT) * progress if progress < 1 else 0.0
            rebuilding = work * np.interp(progress, (0, 1), _REBUILDING_SHARES)
            current = rounds.improved(graph, current, heat, work - rebuilding, random, budget)
            if affordable >= 1 and not budget.expired():
                current = rounds.recut(graph, current, random, budget)
            current = rounds.improved(graph, current, None, rebuilding, random, budget)
            best = [min(pair, key=_value) for pair in zip(current, best, strict=True)]
            if budget.expired():
                break
            if budget.timed:
                self._speed *= np.clip(seconds / (clock.now() - began + 1e-9), 0.25, 2) ** 0.7
        return self._best_first(best)


def _value(tree: Decomposition) -> float:
    return tree.value


def _less(budget: Budget, seconds: float) -> Budget:
    """The budget with so much time kept back, but never more than half."""
    return replace(budget, deadline=budget.deadline - min(seconds, budget.remaining() / 2))
