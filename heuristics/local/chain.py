"""One run of the local search, from a start to cold bags."""

from typing import NamedTuple, Self

import numpy as np

from forest_complexity._core.arrays import Graph, Ints
from forest_complexity._core.budget import Budget
from forest_complexity._core.pricing import rooted_tree
from forest_complexity.heuristics.heights import bags_from

from .anneal import Annealer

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
