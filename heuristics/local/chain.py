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
_HOT_SPREAD = 1.5
# Little changes below the first temperature, so the last share of a chain goes on to the second.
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
    random, annealer = np.random.default_rng(chain.seed), Annealer(graph, pinned)
    overhead = ROUND_WORK + _REBUILD_WORK * (graph.n + graph.m)
    rounds = max(1, int(chain.work / (_ROUND_RATIO * overhead)))
    work = max(chain.work / rounds - overhead, chain.work / rounds / 2)
    if budget.expired():
        return bags
    allowed, done = budget.remaining(), 0.0
    while done < 1 - 1e-9:
        root = 0 if pinned else int(random.integers(graph.n))
        tree = rooted_tree(graph, bags, root)
        if done and len(tree.load) > 1:
            bags = bags_from(graph, tree.depth[tree.bags])
            root = 0 if pinned else _in_heaviest(graph, bags)
            tree = rooted_tree(graph, bags, root)
        elif not pinned:
            tree = rooted_tree(graph, bags, _in_heaviest(graph, bags))
        last = min(1, done + 1 / rounds)
        temperatures = _temperature(chain, done), _temperature(chain, last)
        bags = annealer.cool(tree, work, temperatures, int(random.integers(2**63)), budget)
        if budget.expired():
            break
        done = last
        if budget.timed and done < 1 - 1.5 / rounds:
            done = min(max(done, 1 - budget.remaining() / allowed), 1 - 1 / rounds)
    return annealer.best()


def _temperature(chain: Chain, done: float) -> float:
    """The temperature once this share of the chain is done."""
    logarithms = np.log([chain.hot, min(_COLD, chain.hot / 4), _FROZEN])
    return float(np.exp(np.interp(done, [0, 1 - _FREEZING, 1], logarithms)))


def _in_heaviest(graph: Graph, bags: Ints) -> int:
    """Subtrees are carried between siblings, and a heavy root has the most of those below it."""
    return int((bags == np.bincount(bags, graph.weights).argmax()).argmax())
