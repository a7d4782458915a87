"""Random moves on the tree of bags.

A move only changes ``place`` and logs what it changed. Most are given up half way, so the bags'
weights are left for the annealer to update once a move is finished.
"""

from typing import Any, NamedTuple

import numpy as np

from forest_complexity._core.arrays import Floats, Graph, Ints
from forest_complexity._core.jit import step

# `below` is the weight of a bag's children. `recent` is the child that was last visited, which
# stands in for a random one.
BAG = np.dtype(
    [(name, np.float64) for name in ("load", "below")]
    + [(name, np.int32) for name in ("size", "children", "parent", "recent")]
)
LOG_ENTRY = np.dtype([(name, np.uint32) for name in ("vertex", "source", "target")])
COUNTERS = np.dtype(
    [("least", np.float64), ("random", np.uint64)]
    + [(name, np.int64) for name in ("spare", "moved", "work", "pinned")]
)
MOST_MOVED = 4096
# Of 32 kinds of move, those before these step to an adjacent bag, and the last steps to a sibling.
_NEW_LEAF, _CARRY = 29, 30


class State(NamedTuple):
    """Bag 0 is an empty one above the root. If ``pinned``, nothing enters or leaves bag 1."""

    graph: Graph
    place: Ints
    best: Ints  # the best `place` that a sweep has left
    bags: np.ndarray
    spare: Ints  # a stack of the bags not in use
    log: np.ndarray
    heat: Floats  # each vertex's scale of temperature
    hanging: Ints  # the size of the small part that each vertex is in, if it hangs by one vertex
    counters: Any


@step
def random_bits(counters: Any) -> int:
    """31 random bits, from a linear congruential generator."""
    counters.random = counters.random * np.uint64(6364136223846793005) + np.uint64(1)
    return int(np.int64(counters.random >> np.uint64(33)))


@step
def _neighbour(state: State, v: int) -> int:
    start = state.graph.indptr[v]
    degree = state.graph.indptr[v + 1] - start
    return state.graph.indices[np.uint64(start + ((random_bits(state.counters) * degree) >> 31))]


@step
def _move(state: State, v: int, target: int) -> None:
    entry = state.log[np.uint64(state.counters.moved)]
    entry.vertex, entry.source, entry.target = v, state.place[np.uint64(v)], target
    state.place[np.uint64(v)] = target
    state.counters.moved += 1


@step
def _child_of(state: State, number: int, fresh: bool) -> int:
    """A child of the bag, new if asked or if it has none. 0 if no bag is spare."""
    bag, counters = state.bags[number], state.counters
    if fresh or state.bags[bag.recent].parent != number:
        if counters.spare == 0:
            return 0
        counters.spare -= 1
        bag.recent = state.spare[counters.spare]
        state.bags[bag.recent].parent = number
    return bag.recent


@step
def _affordable(state: State, v: int, most: int) -> bool:
    """Count the work of looking at a vertex's neighbours. Only long moves may look at a hub's."""
    degree = state.graph.indptr[v + 1] - state.graph.indptr[v]
    if degree > 16 * most and state.counters.moved > 1:
        return False
    state.counters.work += 4 + degree
    return True


@step
def _adjacent(state: State, a: int, b: int) -> bool:
    above_a, above_b = state.bags[np.uint64(a)].parent, state.bags[np.uint64(b)].parent
    return (a == b) | (above_a == b) | (above_b == a)


@step
def _pull(state: State, v: int, target: int, most: int) -> bool:
    """Move a vertex to an adjacent bag. Each neighbour that is left too far away follows a step.

    But what hangs from a vertex alone goes with it, into children of its new bag.
    """
    graph, counters = state.graph, state.counters
    done = counters.moved
    _move(state, v, target)
    while done < counters.moved:
        entry = state.log[np.uint64(done)]
        done += 1
        u, hung = entry.vertex, 0.0
        here = state.place[u]
        if not _affordable(state, u, most):
            return False
        for e in range(graph.indptr[u], graph.indptr[u + 1]):
            x = graph.indices[np.uint64(e)]
            there = state.place[np.uint64(x)]
            if _adjacent(state, here, there):
                continue
            if state.hanging[x] < state.hanging[u]:
                full = hung > state.bags[here].load
                onward = _child_of(state, here, full)
                hung = graph.weights[x] + (0.0 if full else hung)
            else:
                onward = entry.source if _adjacent(state, here, entry.source) else here
            if counters.moved >= most or there == counters.pinned or onward <= counters.pinned:
                return False
            _move(state, x, onward)
    return True


@step
def _carry(state: State, v: int, target: int, most: int) -> bool:
    """Move a vertex to a sibling of its bag, with all that is joined to it below their parent.

    This splits a subtree in two if the sibling is new, and merges subtrees if it is not.
    """
    graph, counters = state.graph, state.counters
    parent = state.bags[target].parent
    done = 0
    _move(state, v, target)
    while done < counters.moved:
        entry = state.log[done]
        done += 1
        u, left, here = entry.vertex, entry.source, entry.target
        if not _affordable(state, u, most):
            return False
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
def propose(state: State, v: int) -> bool:
    """Make a random move of the vertex. False if it was given up."""
    counters, here = state.counters, state.place[v]
    if here == counters.pinned:
        return False
    parent = state.bags[np.uint64(here)].parent
    state.bags[np.uint64(parent)].recent, sibling = here, state.bags[np.uint64(parent)].recent
    bits = random_bits(counters)
    kind, coin = bits >> 26, bits >> 25 & 1
    # The chance that a move may take k vertices falls as 1/k, so on average a move is short.
    most = min(MOST_MOVED, 1 + 2**22 // (1 + (bits & 2**22 - 1)))
    if kind < _NEW_LEAF:
        target = state.place[np.uint64(_neighbour(state, v))]
        if target == here:
            target = parent if coin else _child_of(state, here, False)
    elif kind == _NEW_LEAF:
        target = _child_of(state, here, True)
    else:
        if coin:
            sibling = state.place[_neighbour(state, _neighbour(state, v))]
        target = _beside(state, here, sibling)
        if target <= counters.pinned:
            return False
        if kind == _CARRY and state.bags[target].parent == parent:
            return _carry(state, v, target, min(MOST_MOVED, 4 * most))
        if parent == counters.pinned or not _pull(state, v, parent, most):
            return False
    return target > counters.pinned and _pull(state, v, target, most + 1)


@step
def _beside(state: State, here: int, other: int) -> int:
    """The other bag if it is next to this one's parent too, and otherwise a new sibling."""
    parent = state.bags[here].parent
    if parent == 0:
        return 0
    if other != here and (state.bags[other].parent == parent or other == state.bags[parent].parent):
        return other
    return _child_of(state, parent, True)
