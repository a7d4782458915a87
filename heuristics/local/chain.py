"""One run of the local search, from a start to cold bags."""

from typing import NamedTuple

import numpy as np

from forest_complexity._core.arrays import Graph, Ints
from forest_complexity._core.budget import Budget
from forest_complexity._core.pricing import Tree, rooted_tree
from forest_complexity.heuristics.heights import bags_from

from .anneal import anneal

ROUND_WORK = 100_000  # what a round costs before it anneals anything
_ROUNDS = 6
_COLD, _FROZEN = 0.04, 0.002


class Chain(NamedTuple):
    work: float
    hot: float  # the first temperature, as a multiple of what a vertex costs
    seed: int


def run_chain(graph: Graph, bags: Ints, chain: Chain, pinned: bool, budget: Budget) -> Ints:
    """Anneal in rounds. Between them the tree is rebuilt from its heights under a new root.

    That splits every subtree whose parts have come apart, which no move of a few vertices does.
    If ``pinned``, vertex 0 stays a bag by itself.
    """
    random = np.random.default_rng(chain.seed)
    rounds = int(max(1, min(_ROUNDS, chain.work / (ROUND_WORK + 100 * (graph.n + graph.m)))))
    temperatures = np.geomspace(chain.hot, _COLD, rounds + 1).tolist()
    temperatures[-1] = _FROZEN if rounds > 2 else _COLD
    for done in range(rounds):
        if budget.expired():
            break
        root = 0 if pinned else int(random.integers(graph.n))
        tree = rooted_tree(graph, bags, root)
        if done and len(tree.load) > 1:
            tree = rooted_tree(graph, bags_from(graph, tree.depth[tree.bags]), root)
        bags = anneal(
            graph,
            tree if pinned else _from_heaviest(graph, tree),
            chain.work / rounds,
            (temperatures[done], temperatures[done + 1]),
            int(random.integers(2**63)),
            pinned,
            budget.share(1 / (rounds - done)),
        )
    return bags


def _from_heaviest(graph: Graph, tree: Tree) -> Tree:
    """Subtrees are carried between siblings, and a heavy bag has the most of those below it."""
    return rooted_tree(graph, tree.bags, int((tree.bags == tree.load.argmax()).argmax()))
