"""The heuristics for Γ together: many orders are cut into blocks, and the best is annealed.

An *order* lists the vertices as they are revealed. *Work* is in the unit of `rates.ANNEALING_WORK`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from forest_complexity._kernels.arrays import Graph, Ints, components, induced, renumbered
from forest_complexity._runtime import rates
from forest_complexity._runtime.budget import Budget
from forest_complexity._runtime.component import Component

from ..separators import contours, multilevel, stages
from .annealer import anneal, rooted_blocks, unrooted
from .cutting import cut
from .decomposition import MOST_VERTICES, Decomposition, Windows, decompose
from .least_degree import least_degree

Order = Callable[[Graph, np.random.Generator, Budget], Ints]

# The work of opening a window: the calls from Python, and each member of its bags.
_CALLS_WORK, _MEMBER_WORK = 6e4, 100


@dataclass(frozen=True)
class EliminationTuning:
    """`bench/ablations.py eliminations` measures the shares, the contours, heat and windows."""

    # The share of the budget for orders beyond one of each kind, and the most orders.
    orders_share: float = 0.15
    most_orders: int = 400
    # The range of the larger side's share in a multilevel cut. Even sides split a dense core, and
    # uneven ones allow the shorter separators that suit meshes.
    side_shares: tuple[float, float] = (0.55, 0.85)
    # Contours are tried from so many vertices on, unless a degree is so many times the mean.
    fewest_for_contours: float = 200
    hub_degree: float = 20
    # Above so many vertices, random ties in a least-degree order miss the cache too often.
    most_shuffled: int = 50_000
    # A round of annealing has this work for each vertex and edge, or more if there would be more
    # rounds than the most.
    round_work: float = 2000
    most_rounds: int = 300
    # The heat of the first round, and that at which the cooling ends.
    hot: float = 0.3
    cold: float = 0.04
    # A window may have so many vertices, or so many times those of its largest bag.
    window_size: int = 300
    window_span: float = 4.0
    # A window is opened only for so many times the work of opening it.
    least_annealing: float = 2


TUNING = EliminationTuning()


def first_answer(component: Component, budget: Budget) -> None:
    """One least-degree order."""
    component.offer(cut(component.graph, least_degree(component.graph, budget), budget))


def run(component: Component, budget: Budget) -> None:
    if not (component.proved or budget.expired()):
        _Search(component, budget.seed).run(budget.share(1))


def by_degree(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    tie = random.random(graph.n) if graph.n <= TUNING.most_shuffled else None
    return least_degree(graph, budget, tie=tie)


def by_cuts(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    """Dissect by multilevel cuts, and finish by least degree."""
    cutter = multilevel(graph, random, budget, random.uniform(*TUNING.side_shares))
    return least_degree(graph, budget, stage=stages(graph, cutter, budget))


def by_contours(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    """Dissect a connected graph along contours of distance, and finish by least degree.

    On a lattice these are the diagonals, which are the shortest and which multilevel cuts miss.
    """
    cutter = contours(graph, random, budget)
    largest_uncut = math.sqrt(graph.n) * random.uniform(0.5, 2)
    return least_degree(graph, budget, stage=stages(graph, cutter, budget, largest_uncut))


def annealed(
    graph: Graph,
    tree: Decomposition,
    heat: float,
    work: float,
    random: np.random.Generator,
    budget: Budget,
) -> Ints:
    """The tree's blocks after its windows have been annealed at this heat, on all workers.

    The work is shared by value. A window whose share is too small for it draws lots for enough.
    """
    windows = Windows(graph, tree, TUNING.window_size, TUNING.window_span, random)
    values = windows.values * (windows.sizes <= MOST_VERTICES)
    shares = work * values / max(1.0, values.sum())
    opening = _CALLS_WORK + _MEMBER_WORK * windows.members + windows.sizes**2
    enough = (1 + TUNING.least_annealing) * opening
    annealing = np.maximum(shares, enough) - opening
    seeds = random.integers(2**63, size=len(shares))
    chosen = np.flatnonzero(random.random(len(shares)) * enough < shares).tolist()

    def improve(i: int) -> None:
        if budget.expired():
            return
        window = windows.open(i)
        start = decompose(window.graph, window.blocks)
        assert start is not None  # a window is too small for that
        bags = unrooted(start)
        anneal(bags, window.adjacent, window.graph.weights, heat, annealing[i], seeds[i], budget)
        windows.replace(i, window, rooted_blocks(bags, window.graph.n, window.rim))

    budget.map(improve, sorted(chosen, key=lambda i: -annealing[i]))
    return windows.blocks


class _Search:
    """A vertex of no weight costs nothing if it goes last, so the search is on the others."""

    def __init__(self, component: Component, seed: int) -> None:
        self._component, self._random = component, np.random.default_rng(seed)
        graph = component.graph
        self._weighty = np.flatnonzero(graph.weights).astype(np.int32)
        if len(self._weighty) < graph.n:
            graph = induced(graph, self._weighty, np.zeros(graph.n, np.int32))
        self._graph, self._size = graph, graph.n + graph.m + rates.CALL_SIZE
        self._best: Decomposition | None = None

    def run(self, budget: Budget) -> None:
        if self._graph.m == 0:
            self._offer(np.arange(self._graph.n, dtype=np.int32))
            return
        self._try_orders(budget)
        if not budget.expired():
            self._keep(decompose(self._graph, self._component.bags[self._weighty]))
        if self._best:
            self._cool(self._best, self._keeping(budget, rates.PRICED_SIZE))

    def _try_orders(self, budget: Budget) -> None:
        """Orders of every kind, and then as many again of the kind that did best."""
        kinds, seconds = self._kinds(budget), TUNING.orders_share * budget.seconds()
        affordable = budget.cores * seconds * rates.ORDERED_SIZE / self._size
        count = min(TUNING.most_orders, int(affordable))
        first = kinds * max(1, count // (2 * len(kinds)))
        winner = self._best_kind(first, budget)
        self._best_kind([winner] * (count - len(first)), budget)

    def _kinds(self, budget: Budget) -> list[Order]:
        """The kinds of order that suit the graph. A short budget may reach the first alone."""
        graph, degrees = self._graph, np.diff(self._graph.indptr)
        cuts: list[Order] = [by_cuts] if budget.seconds() * rates.CUT_SIZE > self._size else []
        if degrees.max() > TUNING.hub_degree * degrees.mean():
            return [by_degree, *cuts]
        if graph.n >= TUNING.fewest_for_contours and len(components(graph)[0]) == 2:
            return [by_contours, *cuts, by_degree]
        return [*cuts, by_degree]

    def _best_kind(self, kinds: list[Order], budget: Budget) -> Order:
        """Make and offer an order for each entry, and return the kind of the best."""
        ordering = self._keeping(budget, rates.FINISHED_SIZE)

        def attempt(plan: tuple[Order, int]) -> tuple[Ints | None, Decomposition | None]:
            kind, seed = plan
            if ordering.expired():
                return None, None
            order = kind(self._graph, np.random.default_rng(seed), ordering)
            if budget.expired():
                return None, None
            # Time was kept for this, and without it the order is lost, so only Ctrl-C stops it.
            blocks = cut(self._graph, order, budget.extended())
            return blocks, None if budget.expired() else decompose(self._graph, blocks)

        winner: Order = by_degree
        seeds = self._random.integers(2**63, size=len(kinds)).tolist()
        results = budget.each(attempt, zip(kinds, seeds, strict=True))
        for kind, (blocks, tree) in zip(kinds, results, strict=True):
            if self._keep(tree):
                winner = kind
            elif tree is None and blocks is not None and not budget.stop.is_set():
                self._offer(blocks)  # there was no time to list their bags, or no room
        return winner

    def _cool(self, tree: Decomposition, budget: Budget) -> None:
        """Rounds of falling heat, and a last one with none."""
        graph, random = self._graph, self._random
        speed = budget.cores * rates.ANNEALING_WORK  # work in a second. It follows the clock.
        affordable = budget.seconds() * speed / (TUNING.round_work * self._size)
        rounds = int(np.clip(affordable, 1, TUNING.most_rounds))
        # Half a round is kept in hand, so that the last one ends in time.
        for done, part in zip(
            range(1, rounds + 1), budget.split([1] * rounds + [0.5]), strict=False
        ):
            if self._component.proved or budget.expired():
                return
            seconds = part.seconds()
            heat = TUNING.hot + (TUNING.cold - TUNING.hot) * done / rounds if done < rounds else 0.0
            blocks = annealed(graph, tree, heat, seconds * speed, random, budget)
            if not budget.expired():
                tree = decompose(graph, blocks) or tree
            if affordable >= 1 and not budget.expired():
                tree = self._recut(tree, budget)
            self._keep(tree)
            part.count(seconds)
            if part.spent() > 0:
                speed *= np.clip(seconds / part.spent(), 0.25, 2) ** 0.7

    def _recut(self, tree: Decomposition, budget: Budget) -> Decomposition:
        """Order each block by least degree, and cut that order afresh, unless that is worse."""
        graph = self._graph
        order = least_degree(graph, budget, tree.blocks, self._random.random(graph.n))
        blocks = cut(graph, order, budget)
        new = None if budget.expired() else decompose(graph, blocks)
        return new if new and new.value <= tree.value else tree

    def _keep(self, tree: Decomposition | None) -> bool:
        """Remember and offer the tree if it is the best so far, and say whether it is."""
        if tree is None or (self._best and self._best.value <= tree.value):
            return False
        self._best = tree
        if tree.value < self._component.value:
            self._offer(tree.blocks)
        return True

    def _offer(self, blocks: Ints) -> None:
        whole = np.full(self._component.graph.n, len(blocks), np.int32)
        whole[self._weighty] = renumbered(blocks)
        self._component.offer(whole)

    def _keeping(self, budget: Budget, rate: float) -> Budget:
        """The budget less the time for a step at this rate, but never less than half."""
        return budget.keeping(min(self._size / rate, budget.seconds() / 2))
