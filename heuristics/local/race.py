"""Local search: a race between annealed dissections, with their subtrees solved afresh."""

import math
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from forest_complexity._kernels.arrays import Graph, Ints
from forest_complexity._kernels.pricing import Tree, rooted_tree
from forest_complexity._runtime import rates
from forest_complexity._runtime.budget import Budget
from forest_complexity._runtime.component import Component

from ..dissection.dissector import (
    Dissector,
    Kind,
    Start,
    dissect,
    dissection_work,
    offer_best,
    priced,
)
from ..heights import bags_from
from . import annealer as subtrees
from .annealer import Annealer

# One run of the local search, from a start to cold bags.

ROUND_WORK = 100_000  # what a round costs before it anneals anything
_REBUILD_WORK = 25  # and what it costs for each vertex and edge
_ROUND_RATIO = 4  # a round's work, over that cost
_HOT_SPREAD = 1.5  # the factor by which a first temperature may differ from the one asked for
# A chain cools to `_COLD`. Little changes below that, so the rest of the way down to `_FROZEN` gets
# only the share `_FREEZING` of the work.
_COLD, _FROZEN, _FREEZING = 0.35, 0.005, 0.1


class Chain(NamedTuple):
    work: float
    hot: float  # the first temperature, as a multiple of what a vertex costs
    seed: int

    @classmethod
    def near(cls, hot: float, work: float, random: np.random.Generator) -> Self:
        """A chain with a random seed, which starts at about this temperature."""
        return cls(work, hot * _HOT_SPREAD ** random.uniform(-1, 1), int(random.integers(2**63)))


def run_chain(graph: Graph, bags: Ints, chain: Chain, pinned: bool, budget: Budget) -> Ints:
    """Anneal in rounds. Between them the tree is rebuilt from its heights under a new root.

    That splits every subtree whose parts have come apart, which no move of a few vertices does.
    If ``pinned``, vertex 0 stays a bag by itself.
    """
    if budget.expired():
        return bags
    random, annealer = np.random.default_rng(chain.seed), Annealer(graph, pinned)
    overhead = ROUND_WORK + _REBUILD_WORK * (graph.n + graph.m)
    rounds = max(1, int(chain.work / (_ROUND_RATIO * overhead)))
    work = max(chain.work / rounds - overhead, chain.work / rounds / 2)
    allowed, turn = budget.remaining(), 0
    while turn < rounds:
        if turn:
            tree = rooted_tree(graph, bags, 0 if pinned else int(random.integers(graph.n)))
            if budget.expired():
                break
            bags = bags_from(graph, tree.depth[tree.bags]) if len(tree.load) > 1 else bags
            if budget.expired():
                break
        tree = rooted_tree(graph, bags, 0 if pinned else _in_heaviest(graph, bags))
        temperatures = _temperature(chain, turn / rounds), _temperature(chain, (turn + 1) / rounds)
        bags = annealer.cool(tree, work, temperatures, int(random.integers(2**63)), budget)
        if budget.expired():
            break
        turn += 1
        if budget.timed:  # skip rounds to keep up with the clock, and so end cold all the same
            turn = max(turn, min(rounds - 1, int(rounds * (1 - budget.remaining() / allowed))))
    return annealer.best()


def _temperature(chain: Chain, done: float) -> float:
    """The temperature once this share of the chain is done."""
    logarithms = np.log([chain.hot, min(_COLD, chain.hot / 4), _FROZEN])
    return float(np.exp(np.interp(done, [0, 1 - _FREEZING, 1], logarithms)))


def _in_heaviest(graph: Graph, bags: Ints) -> int:
    """Subtrees are carried between siblings, and a heavy root has the most of those below it."""
    return int((bags == np.bincount(bags, graph.weights).argmax()).argmax())


# Passes over a partition that solve its *windows*, which are sets of sibling subtrees, afresh.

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


# Local search: a race between annealed dissections, with their subtrees solved afresh.
#
# Every batch of chains is planned and seeded before it runs, and read in order, so the answer does
# not depend on how many threads share the batch. A *pace* is work for each vertex and edge.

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
