"""Simulated annealing on the tree of bags.

Each bag keeps its weight, and the number and total weight of its children, so moving a vertex
changes λ by a sum of three terms. A move is made vertex by vertex, logged, and undone if refused.

λ's last term is the cost of an empty child under the lightest bag. That child is moved once a sweep.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from forest_complexity._core.arrays import Floats, Graph, Ints
from forest_complexity._core.jit import kernel, step
from forest_complexity._core.tree import Tree

# `recent` is the child that was last visited, which stands in for a random one.
_BAG = np.dtype(
    [(name, np.float64) for name in ("load", "below")]
    + [(name, np.int32) for name in ("size", "children", "parent", "recent")]
)
_COUNTERS = np.dtype(
    [("value", np.float64), ("least", np.float64), ("random", np.uint64)]
    + [(name, np.int64) for name in ("spare", "moved", "work", "pinned")]
)
_MOST_MOVED = 1024


class State(NamedTuple):
    """Bag 0 is an empty one above the root. ``best`` is the best ``place`` that a sweep left."""

    graph: Graph
    place: Ints
    best: Ints
    bags: np.ndarray
    spare: Ints
    log: Ints  # pairs of a vertex and the bag that it left
    heat: Floats
    counters: Any


def state_of(graph: Graph, tree: Tree, seed: int, pinned: bool) -> State:
    """A state to anneal. If ``pinned``, nothing enters or leaves the root."""
    count = len(tree.parent) + 1
    bags = np.zeros(min(graph.n, 2 * count + graph.n // 8) + 16, _BAG)
    bags["load"][1:count], bags["parent"][1:count] = tree.load, tree.parent + 1
    bags["size"][1:count] = np.bincount(tree.bags)
    counters = np.zeros(1, _COUNTERS)[0]
    counters["least"], counters["random"], counters["pinned"] = np.inf, seed | 1, pinned
    place, spare = tree.bags + 1, np.zeros(len(bags), np.int32)
    log = np.zeros(4 * _MOST_MOVED, np.int32)
    return State(graph, place, place.copy(), bags, spare, log, _heat(graph, tree), counters)


def _heat(graph: Graph, tree: Tree) -> Floats:
    """Each vertex's scale of temperature: what a typical vertex of its bag costs."""
    import os
    pair = tree.load + np.append(tree.load, 0)[tree.parent]
    a = float(os.environ.get("LOCAL", 0.5))
    local = (2 * pair * graph.weights.mean())[tree.bags]
    return local**a * (tree.value / graph.n) ** (1 - a)


@step
def _random(counters: Any) -> int:
    """31 random bits, by xorshift*."""
    x = counters.random
    x ^= x >> np.uint64(12)
    x ^= x << np.uint64(25)
    x ^= x >> np.uint64(27)
    counters.random = x
    return np.int64((x * np.uint64(0x2545F4914F6CDD1D)) >> np.uint64(33))  # type: ignore[return-value]


@step
def _neighbour(state: State, v: int) -> int:
    start = state.graph.indptr[v]
    degree = state.graph.indptr[v + 1] - start
    return state.graph.indices[np.uint64(start + ((_random(state.counters) * degree) >> 31))]


@step
def _resize(state: State, number: int, weight: float, count: int) -> None:
    """Add to a bag. An empty bag has no edge to its parent."""
    bag = state.bags[np.uint64(number)]
    parent = state.bags[np.uint64(bag.parent)]
    pair = bag.load + parent.load
    change = weight * (2 * (pair + bag.below) + weight + bag.children * (2 * bag.load + weight))
    if bag.size == 0:
        change += pair * pair
        parent.children += 1
    bag.load += weight
    bag.size += count
    parent.below += weight
    if bag.size == 0:
        change -= parent.load * parent.load
        parent.children -= 1
    state.counters.value += change


@step
def _transfer(state: State, v: int, target: int) -> None:
    weight = state.graph.weights[np.uint64(v)]
    _resize(state, state.place[np.uint64(v)], -weight, -1)
    _resize(state, target, weight, 1)
    state.place[np.uint64(v)] = target


@step
def _move(state: State, v: int, target: int) -> None:
    moved = np.uint64(2 * state.counters.moved)
    state.log[moved], state.log[moved + np.uint64(1)] = v, state.place[np.uint64(v)]
    state.counters.moved += 1
    _transfer(state, v, target)


@step
def _child_of(state: State, number: int, fresh: bool) -> int:
    """A child of the bag, new if asked or if it has none. 0 if no bag is spare."""
    bag, counters = state.bags[number], state.counters
    recent = state.bags[bag.recent]
    if not fresh and recent.parent == number and recent.size > 0:
        return bag.recent
    if counters.spare == 0:
        return 0
    counters.spare -= 1
    bag.recent = state.spare[counters.spare]
    state.bags[bag.recent].parent = number
    return bag.recent


@step
def _pull(state: State, v: int, target: int, most: int) -> bool:
    """Move a vertex to an adjacent bag. Each neighbour that is left too far away follows a step."""
    graph, counters = state.graph, state.counters
    done = counters.moved
    _move(state, v, target)
    while done < counters.moved:
        u, left = np.uint64(state.log[2 * done]), state.log[2 * done + 1]
        done += 1
        here = state.place[u]
        above = state.bags[np.uint64(here)].parent
        counters.work += graph.indptr[u + np.uint64(1)] - graph.indptr[u]
        for e in range(graph.indptr[u], graph.indptr[u + np.uint64(1)]):
            x = graph.indices[np.uint64(e)]
            there = state.place[np.uint64(x)]
            if there != here and there != above and state.bags[np.uint64(there)].parent != here:
                if counters.moved >= most or (counters.pinned and there == 1):
                    return False
                _move(state, x, left)
    return True


@step
def _carry(state: State, v: int, target: int, most: int) -> bool:
    """Move a vertex to a sibling of its bag, with all that is joined to it below their parent."""
    graph, counters = state.graph, state.counters
    parent = state.bags[target].parent
    done = 0
    _move(state, v, target)
    while done < counters.moved:
        u, left = state.log[2 * done], state.log[2 * done + 1]
        done += 1
        here = state.place[u]
        counters.work += graph.indptr[u + 1] - graph.indptr[u]
        for e in range(graph.indptr[u], graph.indptr[u + 1]):
            x = graph.indices[e]
            there = state.place[x]
            if there == left:
                onward = here
            elif state.bags[there].parent == left:
                onward = _child_of(state, here, False)
            elif there == state.bags[left].parent and there != parent:
                onward = state.bags[here].parent
            else:
                continue
            if counters.moved >= most or onward == 0:
                return False
            _move(state, x, onward)
    return True


@step
def _propose(state: State, v: int) -> bool:
    """Make a random move of the vertex. False if it could not be finished."""
    counters, here = state.counters, state.place[np.uint64(v)]
    parent = state.bags[np.uint64(here)].parent
    state.bags[np.uint64(parent)].recent, sibling = here, state.bags[np.uint64(parent)].recent
    bits = _random(counters)
    kind = bits & 31
    # Long moves are rare, so that on average a move is short.
    most = min(_MOST_MOVED, 3 + (1 << 24) // (1 + (bits >> 9)))
    lowest = 2 if counters.pinned else 1
    if here < lowest:
        return False
    if kind < 26:
        target = state.place[np.uint64(_neighbour(state, v))]
        if target == here:
            target = parent if kind & 1 else _child_of(state, here, False)
        return target >= lowest and _pull(state, v, target, most)
    if kind < 28:
        target = _child_of(state, here, True)
        return target > 0 and _pull(state, v, target, most)
    if parent == 0:
        return False
    if bits & 32:
        sibling = state.place[_neighbour(state, _neighbour(state, v))]
    other = state.bags[sibling]
    if sibling == here or other.size == 0 or sibling < lowest:
        sibling = _child_of(state, parent, True)
    elif other.parent != parent and sibling != state.bags[parent].parent:
        return False
    if sibling == 0:
        return False
    if kind < 30 and state.bags[sibling].parent == parent:
        return _carry(state, v, sibling, most)
    return parent >= lowest and _pull(state, v, parent, most) and _pull(state, v, sibling, most + 1)


@kernel
def anneal(state: State, sweeps: int, hot: float, cold: float) -> None:
    """Propose so many moves for each vertex in turn, cooling from hot to cold."""
    _tidy(state)
    for sweep in range(sweeps):
        temperature = hot * (cold / hot) ** (sweep / sweeps)
        for v in range(len(state.place)):
            _try_move(state, v, temperature * state.heat[v])
        _tidy(state)


@step
def _try_move(state: State, v: int, heat: float) -> None:
    counters = state.counters
    value, spare, counters.moved = counters.value, counters.spare, 0
    # A single bag is a trap: its first child would cost as much again.
    finished = _propose(state, v) and state.bags[state.place[v]].size < len(state.place)
    counters.work += 4 + 4 * counters.moved
    rise = counters.value - value
    if finished and (
        rise <= 0 or (rise < 16 * heat and _random(counters) < 2.0**31 * math.exp(-rise / heat))
    ):
        return
    for i in range(counters.moved - 1, -1, -1):
        _transfer(state, state.log[2 * i], state.log[2 * i + 1])
    counters.value, counters.spare = value, spare


@step
def _tidy(state: State) -> None:
    """Make empty bags spare, count children and price the tree afresh, and keep it if best."""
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
    counters.value = value + bags[lightest].load ** 2
    if counters.value < counters.least:
        counters.least = counters.value
        for v in range(len(state.place)):
            state.best[v] = state.place[v]
