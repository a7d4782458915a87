"""The heuristics for Γ together: many orders, and then a race of the best under local search."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from forest_complexity._kernels import clock
from forest_complexity._kernels.arrays import Floats, Graph, Ints, components, induced, renumbered
from forest_complexity._runtime import rates
from forest_complexity._runtime.budget import Budget
from forest_complexity._runtime.component import Component

from ..dissection.separators import contours, multilevel, stages
from .annealer import anneal, rooted_blocks, unrooted
from .cutting import cut
from .decomposition import MOST_VERTICES, Decomposition, Shape, Windows, decompose, tidied
from .greedy import least_degree, least_fill, matrix_of

# Orders of the vertices to start from. Each takes a graph, random numbers and a budget.

Order = Callable[[Graph, np.random.Generator, Budget], Ints]

_MOST_SHUFFLED = 50_000  # vertices: above this, random ties cost too many misses of the cache
_EVEN, _UNEVEN = (0.515, 0.6), (0.65, 0.85)  # ranges of the larger side's share


def by_degree(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    n = graph.n
    tie = None if n > _MOST_SHUFFLED or random.random() < 0.3 else random.random(n)
    return least_degree(graph, budget, tie=tie)


def by_fill(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    bias = random.lognormal(0, random.choice([0.01, 0.1, 0.3]), graph.n)
    return least_fill(matrix_of(graph), graph.weights, bias, random.choice([0.1, 0.5, 2.0]))


def by_uneven_cuts(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    """Uneven sides allow shorter separators, which suits meshes."""
    cutter = multilevel(graph, random, budget, random.uniform(*_UNEVEN))
    return least_degree(graph, budget, stage=stages(graph, cutter, budget))


def by_even_cuts(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    """Even sides split a dense core, where uneven ones only peel it."""
    cutter = multilevel(graph, random, budget, random.uniform(*_EVEN))
    return least_degree(graph, budget, stage=stages(graph, cutter, budget))


def by_contours(graph: Graph, random: np.random.Generator, budget: Budget) -> Ints:
    """Dissect a connected graph along contours of distance, and finish by least degree.

    On a lattice these are the diagonals, which are the shortest and which multilevel cuts miss.
    """
    cutter = contours(graph, random, budget)
    largest_uncut = math.sqrt(graph.n) * random.uniform(0.5, 2)
    return least_degree(graph, budget, stage=stages(graph, cutter, budget, largest_uncut))


# The steps of a round of local search, each for several decompositions side by side.

_ANNEALED = Shape(vertices=300, span=4.0, bags=MOST_VERTICES)
_REBUILT_BAGS = [12, 30, 60]
_REBUILT_HEATS = (0.2, 0.1, 0.0)
# What a window costs in the annealer's work: the calls from Python, and each member of its bags.
_OPENING_WORK, _REBUILDING_WORK, _MEMBER_WORK = 6e4, 2e5, 100
_LEAST_ANNEALING = 2  # times the cost of opening the window


class _Job(NamedTuple):
    windows: Windows
    number: int
    work: float
    seed: int


def improved(
    graph: Graph,
    trees: list[Decomposition],
    heat: float | None,
    work: float,
    random: np.random.Generator,
    budget: Budget,
) -> list[Decomposition]:
    """Anneal each window at this heat. With no heat given, build it afresh and keep the better.

    Annealing moves separators a vertex at a time, and rebuilding changes how they are nested.
    """
    if budget.expired():
        return trees
    shape, opening = _ANNEALED, _OPENING_WORK
    if heat is None:
        shape, opening = Shape(MOST_VERTICES, 1.0, random.choice(_REBUILT_BAGS)), _REBUILDING_WORK
    cuts = [Windows(graph, tree, shape, random) for tree in trees]
    jobs = [job for windows in cuts for job in _jobs(windows, work / len(cuts), opening, random)]
    jobs.sort(key=lambda job: -job.work)
    budget.map(lambda job: None if budget.expired() else _improve(job, heat, budget), jobs)
    if budget.expired():
        return trees
    new = budget.map(lambda windows: tidied(graph, windows.blocks), cuts)
    return [changed or tree for changed, tree in zip(new, trees, strict=True)]


def recut(
    graph: Graph, trees: list[Decomposition], random: np.random.Generator, budget: Budget
) -> list[Decomposition]:
    """Order each block by least degree, and cut that order afresh. No tree comes back worse."""

    def attempt(plan: tuple[Decomposition, Floats]) -> Decomposition:
        tree, tie = plan
        blocks = cut(graph, least_degree(graph, budget, tree.blocks, tie), budget)
        new = None if budget.expired() else tidied(graph, blocks)
        return new if new and new.value <= tree.value else tree

    return budget.map(attempt, zip(trees, random.random((len(trees), graph.n)), strict=True))


def _jobs(windows: Windows, work: float, opening: float, random: np.random.Generator) -> list[_Job]:
    """Share the work by value. A window whose share is too small for it draws lots for enough."""
    values = windows.values * (windows.sizes <= MOST_VERTICES)
    shares = work * values / max(1.0, values.sum())
    overhead = opening + _MEMBER_WORK * windows.members + windows.sizes**2
    enough = (1 + _LEAST_ANNEALING) * overhead
    chosen = np.flatnonzero(random.random(len(shares)) * enough < shares)
    annealing = np.maximum(shares, enough) - overhead
    return [_Job(windows, i, annealing[i], int(random.integers(2**63))) for i in chosen.tolist()]


def _improve(job: _Job, heat: float | None, budget: Budget) -> None:
    window, random = job.windows.open(job.number), np.random.default_rng(job.seed)
    graph, blocks = window.graph, window.blocks
    if heat is None:
        blocks = cut(graph, by_fill(graph, random, budget), budget)
    start = decompose(graph, blocks)
    assert start is not None  # a window is too small for that
    tree, heats = unrooted(start), _REBUILT_HEATS if heat is None else (heat,)
    for each in heats:
        seed = int(random.integers(2**63))
        anneal(tree, window.adjacent, graph.weights, each, job.work / len(heats), seed, budget)
    if heat is not None or tree.value <= job.windows.values[job.number]:
        job.windows.replace(job.number, window, rooted_blocks(tree, graph.n, window.rim))


# The heuristics for Γ together: many orders, and then a race of the best under local search.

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

    def _kinds(self, budget: Budget) -> list[Order]:
        """The kinds of order that suit the graph. A short budget may reach the first alone."""
        graph, degrees = self._graph, np.diff(self._graph.indptr)
        kinds: list[Order] = [by_degree]
        dissections = budget.seconds() * rates.CUT_SIZE / self._size
        if dissections > 1:
            kinds.insert(0, by_uneven_cuts)
        if degrees.max() > _HUB_SPREAD * degrees.mean():
            kinds.reverse()
        elif graph.n >= _FEWEST_FOR_CONTOURS and len(components(graph)[0]) == 2:
            kinds.insert(0, by_contours)
        kinds += [by_fill] * (graph.n <= MOST_VERTICES)
        return kinds + [by_even_cuts] * (dissections * _ORDERS_SHARE > 1)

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

    def _ordered(self, kinds: list[Order], budget: Budget) -> list[tuple[Order, Decomposition]]:
        ordering = _less(budget, self._size / rates.FINISHED_SIZE)

        def attempt(plan: tuple[Order, int]) -> Decomposition | None:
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
            current = improved(graph, current, heat, work - rebuilding, random, budget)
            if affordable >= 1 and not budget.expired():
                current = recut(graph, current, random, budget)
            current = improved(graph, current, None, rebuilding, random, budget)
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
