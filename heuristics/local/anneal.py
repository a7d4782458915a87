"""Simulated annealing on the tree of bags.

Each bag keeps its weight, and the number and total weight of its children, so moving a vertex
changes λ by a few terms. λ's last term is the cost of an empty child under the lightest bag.
"""

import math

import numpy as np

from forest_complexity._core.arrays import Floats, Graph, Ints, renumbered
from forest_complexity._core.budget import Budget
from forest_complexity._core.cut_vertices import hanging_sizes
from forest_complexity._core.jit import kernel, step
from forest_complexity._core.pricing import Tree

from .moves import BAG, COUNTERS, LOG_ENTRY, MOST_MOVED, State, propose, random_bits

_SLICE = 4_000_000
_PENDANT = 16  # a part with fewer vertices follows the one vertex that it hangs from


def anneal(
    graph: Graph,
    tree: Tree,
    work: float,
    temperatures: tuple[float, float],
    seed: int,
    pinned: bool,
    budget: Budget,
) -> Ints:
    """Cool from the first temperature to the second, and return the best bags seen.

    If ``pinned``, nothing enters or leaves the root. The cooling keeps up with the clock too, so a
    run that the deadline would cut short ends cold all the same.
    """
    state = _state(graph, tree, seed, pinned)
    hot, cold = temperatures
    allowed, done = budget.remaining(), 0.0
    while done < 1 and not budget.expired():
        share = min(1 - done, _SLICE / work)
        first, last = (hot * (cold / hot) ** fraction for fraction in (done, done + share))
        done += max(share, _cool(state, math.ceil(share * work), first, last) / work)
        if budget.timed:
            done = max(done, 1 - budget.remaining() / allowed)
    return renumbered(state.best)


def _state(graph: Graph, tree: Tree, seed: int, pinned: bool) -> State:
    count = len(tree.parent) + 1
    bags = np.zeros(min(graph.n, 2 * count + graph.n // 8) + 16, BAG)
    bags["load"][1:count], bags["parent"][1:count] = tree.load, tree.parent + 1
    bags["size"][1:count] = np.bincount(tree.bags)
    counters = np.zeros(1, COUNTERS)[0]
    counters["least"], counters["random"], counters["pinned"] = np.inf, seed, pinned
    place, spare = tree.bags + 1, np.zeros(len(bags), np.int32)
    log = np.empty(MOST_MOVED + 2, LOG_ENTRY)
    core = 0 if pinned else int(np.diff(graph.indptr).argmax())
    hanging = np.minimum(hanging_sizes(graph, core), _PENDANT)
    heat = _heat(graph, tree)
    return State(graph, place, place.copy(), bags, spare, log, heat, hanging, counters)


def _heat(graph: Graph, tree: Tree) -> Floats:
    """Between what a vertex costs on average and what one costs where this vertex lies."""
    pair = tree.load + np.append(tree.load, 0)[tree.parent]
    local = 2 * pair * graph.weights.mean()
    return (local**0.7 * (tree.value / graph.n) ** 0.3)[tree.bags]


@kernel
def _cool(state: State, work: int, hot: float, cold: float) -> int:
    """Sweep over the vertices until so much work is done, and return how much was."""
    counters = state.counters
    counters.work = 0
    while _tidy(state) < work:
        temperature = hot * (cold / hot) ** (counters.work / work)
        for v in range(len(state.place)):
            _try_move(state, v, temperature * state.heat[v])
    return counters.work


@step
def _try_move(state: State, v: int, heat: float) -> None:
    counters = state.counters
    spare, counters.moved = counters.spare, 0
    counters.work += 10
    if propose(state, v):
        rise = _apply(state, 1)
        # A single bag is a trap: its first child would cost as much again.
        if state.bags[state.place[v]].size < len(state.place) and (
            rise <= 0
            or (rise < 16 * heat and random_bits(counters) < 2.0**31 * math.exp(-rise / heat))
        ):
            return
        _apply(state, -1)
    for i in range(counters.moved - 1, -1, -1):
        entry = state.log[np.uint64(i)]
        state.place[entry.vertex] = entry.source
    while counters.spare < spare:
        state.bags[state.spare[counters.spare]].parent = 0
        counters.spare += 1


@step
def _apply(state: State, sign: int) -> float:
    """Bring the bags up to date with the log, or back. Returns the rise in λ."""
    rise = 0.0
    state.counters.work += 3 * state.counters.moved
    for i in range(state.counters.moved):
        entry = state.log[np.uint64(i)]
        weight = sign * state.graph.weights[entry.vertex]
        rise += _resize(state, entry.source, -weight, -sign)
        rise += _resize(state, entry.target, weight, sign)
    return rise


@step
def _resize(state: State, number: int, weight: float, count: int) -> float:
    """Add to a bag, and return the rise in λ. An empty bag has no edge to its parent."""
    bag = state.bags[number]
    parent = state.bags[np.uint64(bag.parent)]
    pair = bag.load + parent.load
    rise = weight * (2 * (pair + bag.below) + weight + bag.children * (2 * bag.load + weight))
    if bag.size == 0:
        rise += pair * pair
        parent.children += 1
    bag.load += weight
    bag.size += count
    parent.below += weight
    if bag.size == 0:
        rise -= parent.load * parent.load
        parent.children -= 1
    return rise


@step
def _tidy(state: State) -> int:
    """Make empty bags spare, price the tree afresh and keep it if it is best. Returns the work."""
    bags, counters = state.bags, state.counters
    for number in range(len(bags)):
        bags[number].children, bags[number].below = 0, 0.0
    counters.spare, value, lightest = 0, 0.0, state.place[0]
    for number in range(len(bags) - 1, 0, -1):
        bag, parent = bags[number], bags[bags[number].parent]
        if bag.size == 0:
            state.spare[counters.spare], bag.parent = number, 0
            counters.spare += 1
            continue
        if parent.size == 0:
            # The root has no edge above it. Counting one child too few takes that edge's cost off.
            bag.parent = 0
            bag.children -= 1
        else:
            parent.children += 1
            parent.below += bag.load
            value += (bag.load + parent.load) ** 2
        if bag.load < bags[lightest].load and not counters.pinned:
            lightest = number
    bags[lightest].children += 1
    value += bags[lightest].load ** 2
    if value < counters.least:
        counters.least = value
        for v in range(len(state.place)):
            state.best[v] = state.place[v]
    return counters.work
