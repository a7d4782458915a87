"""Simulated annealing for Λ: one *chain* of random moves, from a start to cold bags.

A chain goes in rounds. Between them the tree is rebuilt from its heights under a new root. That
splits every subtree whose parts have come apart, which no move of a few vertices does.

A temperature is a multiple of what a vertex costs, so the same ones suit every graph. *Work* is in
the unit of `rates.ANNEALING_WORK`. The moves are in `annealer_kernels.py`.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from forest_complexity._kernels.arrays import Floats, Graph, Ints, hanging_sizes, renumbered
from forest_complexity._kernels.pricing import Tree, rooted_tree
from forest_complexity._runtime import rates
from forest_complexity._runtime.budget import Budget

from .annealer_kernels import BAG, LOG_ENTRY, LONGEST_MOVE, SCALARS, SLICE, State, cool
from .heights import bags_from

# The work of rebuilding the tree: the calls from Python, and each vertex and edge.
_CALLS_WORK, _REBUILDING_WORK = 100_000, 25


@dataclass(frozen=True)
class AnnealerTuning:
    """`bench/ablations.py forests` measures all but the temperatures."""

    # A round takes so many times as long as the rebuilding before it.
    round_length: float = 4
    # A chain cools to `cold`. Little changes below that, so the rest of the way down to `frozen`
    # gets only the share `freezing` of the time.
    cold: float = 0.35
    frozen: float = 0.005
    freezing: float = 0.1
    # A part with fewer vertices than this follows the one vertex that it hangs from.
    pendant: int = 16


TUNING = AnnealerTuning()


class Chain(NamedTuple):
    seconds: float
    hot: float  # the first temperature
    seed: int


def run_chain(graph: Graph, bags: Ints, chain: Chain, budget: Budget) -> Ints:
    """The best bags that the chain meets.

    Its temperature follows the time that it has spent, so it ends cold on a slow machine too.
    """
    if budget.expired() or chain.seconds == 0:
        return bags
    random, annealer = np.random.default_rng(chain.seed), Annealer(graph)
    total = chain.seconds * rates.ANNEALING_WORK
    rebuilding = _CALLS_WORK + _REBUILDING_WORK * (graph.n + graph.m)
    rounds = max(1, int(total / (TUNING.round_length * rebuilding)))
    work = max(total / rounds - rebuilding, total / rounds / 2)
    timer = budget.at_most(chain.seconds)
    while True:
        turn = min(rounds - 1, round(rounds * timer.spent() / chain.seconds))
        tree = rooted_tree(graph, bags, _in_heaviest(graph, bags))
        temperatures = _temperature(chain, turn / rounds), _temperature(chain, (turn + 1) / rounds)
        bags = annealer.cool(tree, work, temperatures, int(random.integers(2**63)), budget)
        timer.count(chain.seconds / rounds)
        if turn == rounds - 1 or budget.expired():
            return annealer.best()
        tree = rooted_tree(graph, bags, int(random.integers(graph.n)))
        if len(tree.load) > 1 and not budget.expired():
            bags = bags_from(graph, tree.depth[tree.bags])
        if budget.expired():
            return annealer.best()


def _temperature(chain: Chain, done: float) -> float:
    """The temperature once this share of the chain is done."""
    logarithms = np.log([chain.hot, min(TUNING.cold, chain.hot / 4), TUNING.frozen])
    return float(np.exp(np.interp(done, [0, 1 - TUNING.freezing, 1], logarithms)))


def _in_heaviest(graph: Graph, bags: Ints) -> int:
    """Subtrees are carried between siblings, and a heavy root has the most of those below it."""
    return int((bags == np.bincount(bags, graph.weights).argmax()).argmax())


class Annealer:
    """Anneals trees of one graph, and remembers the best bags that it has seen."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        hub = int(np.diff(graph.indptr).argmax())
        self._hanging = np.minimum(hanging_sizes(graph, hub), TUNING.pendant)
        self._best, self._best_value = np.zeros(graph.n, np.int32), np.inf

    def best(self) -> Ints:
        return renumbered(self._best)

    def cool(
        self, tree: Tree, work: float, temperatures: tuple[float, float], seed: int, budget: Budget
    ) -> Ints:
        """Cool from the first temperature to the second, and return the bags as they are then."""
        state = self._state(tree, seed)
        hot, cold = temperatures
        done = 0
        while done < work or state.scalars["next_vertex"]:
            until = min(max(work, done), done + SLICE)
            first, last = (hot * (cold / hot) ** min(1, w / work) for w in (done, until))
            done += cool(state, max(1, math.ceil(until - done)), first, last)
            if budget.expired():
                break
        self._best_value = state.scalars["best_value"]
        return renumbered(state.bag_of)

    def _state(self, tree: Tree, seed: int) -> State:
        """Each bag's number is one more than in the tree, to leave room for `NO_BAG`."""
        graph, count = self._graph, len(tree.parent) + 1
        bags = np.zeros(min(graph.n, 2 * count + graph.n // 8) + 16, BAG)
        bags["load"][1:count], bags["parent"][1:count] = tree.load, tree.parent + 1
        bags["size"][1:count] = np.bincount(tree.bags)
        scalars = np.zeros(1, SCALARS)[0]
        scalars["best_value"], scalars["random"] = self._best_value, seed
        spare, log = np.zeros(len(bags), np.int32), np.empty(LONGEST_MOVE + 2, LOG_ENTRY)
        heat = _heat(graph, tree)
        return State(
            graph, tree.bags + 1, self._best, bags, spare, log, heat, self._hanging, scalars
        )


def _heat(graph: Graph, tree: Tree) -> Floats:
    """What one more vertex would cost where each vertex lies."""
    pair = tree.load + tree.load[tree.parent]
    pair[0] = tree.load[0]
    return (pair * (2 * tree.load.sum() / graph.n))[tree.bags]
