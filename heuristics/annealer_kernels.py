"""The kernels of the annealer for Λ: random moves on the tree of bags, and their prices.

Two bags are *adjacent* if they are the same or one is the other's parent. The ends of every edge
must lie in adjacent bags, so a move starts with one vertex and takes others along until they do:

- A *pull* takes the vertex to an adjacent bag, perhaps a new leaf. Each neighbour that is left too
  far away follows by a step.
- A *sidestep* takes it to a sibling or the grandparent. It is two pulls, through the parent.
- A *carry* takes it to a sibling, with all that is joined to it below the parent. That splits or
  merges subtrees.

A move has three phases. `_propose` changes ``bag_of`` alone, and logs each change. The log is also
its queue of vertices whose neighbours are still to be looked at. Most moves grow too long and are
given up here. For the others, `_apply` brings the bags' sums up to date from the log, which prices
the move. Last, the move is kept or the log is played backwards.

Each bag keeps its weight, and the number and total weight of its children, so moving a vertex
changes λ by a few terms. λ's last term is the cost of an empty child under the lightest bag.

Indices are cast to ``np.uint64`` in the inner loops, which spares numba's test for negative ones.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from forest_complexity._kernels.arrays import Floats, Graph, Ints, random_below, random_bits
from forest_complexity._kernels.jit import kernel, step

BAG = np.dtype(
    [
        ("load", np.float64),  # the weight of its vertices
        ("children_load", np.float64),
        ("size", np.int32),  # the number of its vertices
        ("children", np.int32),  # the number of those that are not empty
        ("parent", np.int32),
        ("recent_child", np.int32),  # stands in for a random child. It may be a child no longer.
    ]
)
LOG_ENTRY = np.dtype([("vertex", np.uint32), ("source", np.uint32), ("target", np.uint32)])
SCALARS = np.dtype(
    [
        ("best_value", np.float64),  # λ of `best_bag_of`
        ("random", np.uint64),  # the state of `random_bits`
        ("spare_count", np.int64),  # the height of the stack `spare_bags`
        ("log_length", np.int64),
        ("work", np.int64),  # in the unit of `rates.ANNEALING_WORK`
        ("next_vertex", np.int64),  # where a sweep was broken off, or 0
    ]
)
NO_BAG = 0  # an empty bag that is the parent of the root, and of every spare bag
LONGEST_MOVE = 4096  # vertices
SLICE = 4_000_000  # work between looks at the clock

# A move's type is a number of 5 bits. Those below these are pulls to a bag that exists, and the
# one above them is a sidestep.
_PULL_TO_NEW_LEAF, _CARRY = 29, 30
_LIMIT_RANGE = 2**22  # of the random number that sets a move's limit
_LEAST_LIMIT = 4  # vertices
_CARRY_FACTOR = 4  # a carry's limit over a pull's
_VISIT_WORK = 4  # for each moved vertex, beside 1 for each neighbour
_TRY_WORK, _LOG_WORK = 10, 3  # for each move that is tried, and for each step that is priced
_HOPELESS = 16  # a rise of so many times the heat is never taken
_DEGREE_PER_LIMIT = 8  # a follower's degree may be so many times the move's limit


class State(NamedTuple):
    """All that the annealer's kernels read and write."""

    graph: Graph
    bag_of: Ints  # by vertex
    best_bag_of: Ints  # the best `bag_of` that a sweep has left
    bags: np.ndarray  # a `BAG` for each bag number
    spare_bags: Ints  # a stack of the bag numbers that are not in use
    log: np.ndarray  # a `LOG_ENTRY` for each step of the present move
    heat: Floats  # by vertex: the rise in λ that a temperature of 1 stands for
    hanging: Ints  # by vertex: the size of the part that it hangs in by a cut vertex, up to a cap
    scalars: Any  # one `SCALARS` record, as a named tuple's own numbers cannot change


@kernel
def cool(state: State, work: int, hot: float, cold: float) -> int:
    """Sweep over the vertices until so much work is done, and return how much was.

    A sweep is finished unless that would take another slice. Then the next call goes on with it.
    """
    scalars = state.scalars
    scalars.work = 0
    while scalars.next_vertex or _tidy(state) < work:
        temperature = hot * (cold / hot) ** (scalars.work / work)
        for v in range(scalars.next_vertex, len(state.bag_of)):
            if scalars.work > work + SLICE:
                scalars.next_vertex = v
                return scalars.work
            _try_move(state, v, temperature * state.heat[v])
        scalars.next_vertex = 0
    return scalars.work


@step
def _try_move(state: State, v: int, heat: float) -> None:
    scalars = state.scalars
    spare, scalars.log_length = scalars.spare_count, 0
    scalars.work += _TRY_WORK
    if _propose(state, v):
        rise = _apply(state, 1)
        # A single bag is a trap: its first child would cost as much again.
        if state.bags[state.bag_of[v]].size < len(state.bag_of) and (
            rise <= 0
            or (rise < _HOPELESS * heat and random_bits(scalars) < 2.0**31 * math.exp(-rise / heat))
        ):
            return
        _apply(state, -1)
    for i in range(scalars.log_length - 1, -1, -1):
        entry = state.log[np.uint64(i)]
        state.bag_of[entry.vertex] = entry.source
    while scalars.spare_count < spare:
        state.bags[state.spare_bags[scalars.spare_count]].parent = NO_BAG
        scalars.spare_count += 1


@step
def _apply(state: State, sign: int) -> float:
    """Bring the bags up to date with the log, or back. Returns the rise in λ."""
    rise = 0.0
    state.scalars.work += _LOG_WORK * state.scalars.log_length
    for i in range(state.scalars.log_length):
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
    rise = weight * (
        2 * (pair + bag.children_load) + weight + bag.children * (2 * bag.load + weight)
    )
    if bag.size == 0:
        rise += pair * pair
        parent.children += 1
    bag.load += weight
    bag.size += count
    parent.children_load += weight
    if bag.size == 0:
        rise -= parent.load * parent.load
        parent.children -= 1
    return rise


@step
def _tidy(state: State) -> int:
    """Make empty bags spare, price the tree afresh and keep it if it is best. Returns the work."""
    bags, scalars = state.bags, state.scalars
    for number in range(len(bags)):
        bags[number].children, bags[number].children_load = 0, 0.0
    scalars.spare_count, value, lightest = 0, 0.0, state.bag_of[0]
    for number in range(len(bags) - 1, 0, -1):
        bag, parent = bags[number], bags[bags[number].parent]
        if bag.size == 0:
            state.spare_bags[scalars.spare_count], bag.parent = number, NO_BAG
            scalars.spare_count += 1
            continue
        if parent.size == 0:
            # The root has no edge above it. Counting one child too few takes that edge's cost off.
            bag.parent = NO_BAG
            bag.children -= 1
        else:
            parent.children += 1
            parent.children_load += bag.load
            value += (bag.load + parent.load) ** 2
        if bag.load < bags[lightest].load:
            lightest = number
    bags[lightest].children += 1
    value += bags[lightest].load ** 2
    if value < scalars.best_value:
        scalars.best_value = value
        for v in range(len(state.bag_of)):
            state.best_bag_of[v] = state.bag_of[v]
    return scalars.work


@step
def _propose(state: State, v: int) -> bool:
    """Make a random move that starts with the vertex. False if it was given up."""
    scalars, here = state.scalars, state.bag_of[v]
    parent = state.bags[np.uint64(here)].parent
    sibling = state.bags[np.uint64(parent)].recent_child
    state.bags[np.uint64(parent)].recent_child = here
    bits = random_bits(scalars)
    move_type, coin = bits >> 26, bits >> 25 & 1
    # The limit is the most vertices that the move may take. The chance that it reaches k falls as
    # 1/k, so on average a move is short.
    limit = min(LONGEST_MOVE, 1 + _LEAST_LIMIT * _LIMIT_RANGE // (1 + (bits & _LIMIT_RANGE - 1)))
    if move_type < _PULL_TO_NEW_LEAF:
        target = state.bag_of[np.uint64(_random_neighbour(state, v))]
        if target == here:
            target = parent if coin else _child(state, here, False)
    elif move_type == _PULL_TO_NEW_LEAF:
        target = _child(state, here, True)
    else:
        if coin:
            sibling = state.bag_of[_random_neighbour(state, _random_neighbour(state, v))]
        target = _across_parent(state, here, sibling)
        if target == NO_BAG:
            return False
        if move_type == _CARRY and state.bags[target].parent == parent:
            return _carry(state, v, target, min(LONGEST_MOVE, _CARRY_FACTOR * limit))
        if not _pull(state, v, parent, limit):
            return False
    return target != NO_BAG and _pull(state, v, target, limit + 1)


@step
def _pull(state: State, v: int, target: int, limit: int) -> bool:
    """Move a vertex to an adjacent bag. Each neighbour that is left too far away follows a step.

    But a small part that hangs from a moved vertex goes with it, into children of its new bag.
    """
    graph, scalars = state.graph, state.scalars
    head = scalars.log_length
    _place(state, v, target)
    while head < scalars.log_length:
        entry = state.log[np.uint64(head)]
        head += 1
        leader = entry.vertex
        here = state.bag_of[leader]
        if not _may_visit(state, leader, limit):
            return False
        hung_load = 0.0  # what the leader has put into the child that it is filling
        for e in range(graph.indptr[leader], graph.indptr[leader + 1]):
            follower = graph.indices[np.uint64(e)]
            there = state.bag_of[np.uint64(follower)]
            if _adjacent(state, here, there):
                continue
            if state.hanging[follower] < state.hanging[leader]:
                # Leaves cost least when each is about as heavy as its parent.
                full = hung_load > state.bags[here].load
                onward = _child(state, here, full)
                hung_load = graph.weights[follower] + (0.0 if full else hung_load)
            else:
                onward = entry.source if _adjacent(state, here, entry.source) else here
            if onward == NO_BAG or scalars.log_length >= limit:
                return False
            _place(state, follower, onward)
    return True


@step
def _carry(state: State, v: int, target: int, limit: int) -> bool:
    """Move a vertex to a sibling of its bag, with all that is joined to it below their parent.

    Every vertex keeps its depth. This splits a subtree in two if the sibling is new, and merges
    subtrees if it is not.
    """
    graph, scalars = state.graph, state.scalars
    shared_parent = state.bags[target].parent
    head = 0
    _place(state, v, target)
    while head < scalars.log_length:
        entry = state.log[head]
        head += 1
        leader, source, here = entry.vertex, entry.source, entry.target
        if not _may_visit(state, leader, limit):
            return False
        for e in range(graph.indptr[leader], graph.indptr[leader + 1]):
            follower = graph.indices[e]
            there = state.bag_of[follower]
            if there == source:
                onward = here
            elif state.bags[there].parent == source:
                onward = _child(state, here, False)
            elif there == state.bags[source].parent and there != shared_parent:
                onward = state.bags[here].parent
            else:
                continue
            if scalars.log_length >= limit or onward == NO_BAG:
                return False
            _place(state, follower, onward)
    return True


@step
def _place(state: State, v: int, target: int) -> None:
    entry = state.log[np.uint64(state.scalars.log_length)]
    entry.vertex, entry.source, entry.target = v, state.bag_of[np.uint64(v)], target
    state.bag_of[np.uint64(v)] = target
    state.scalars.log_length += 1


@step
def _may_visit(state: State, v: int, limit: int) -> bool:
    """Count the work of looking at a vertex's neighbours. Only long moves may drag a hub along."""
    degree = state.graph.indptr[v + 1] - state.graph.indptr[v]
    if degree > _DEGREE_PER_LIMIT * limit and state.scalars.log_length > 1:
        return False
    state.scalars.work += _VISIT_WORK + degree
    return True


@step
def _adjacent(state: State, a: int, b: int) -> bool:
    above_a, above_b = state.bags[np.uint64(a)].parent, state.bags[np.uint64(b)].parent
    return (a == b) | (above_a == b) | (above_b == a)


@step
def _child(state: State, number: int, new: bool) -> int:
    """A child of the bag: a new one if asked or if none is known. `NO_BAG` if none is spare."""
    bag, scalars = state.bags[number], state.scalars
    if new or state.bags[bag.recent_child].parent != number:
        if scalars.spare_count == 0:
            return NO_BAG
        scalars.spare_count -= 1
        bag.recent_child = state.spare_bags[scalars.spare_count]
        state.bags[bag.recent_child].parent = number
    return bag.recent_child


@step
def _across_parent(state: State, here: int, wanted: int) -> int:
    """The wanted bag if it is a sibling or the grandparent of this one, or else a new sibling."""
    parent = state.bags[here].parent
    if parent == NO_BAG:
        return NO_BAG
    grandparent = state.bags[parent].parent
    if wanted != here and (state.bags[wanted].parent == parent or wanted == grandparent):
        return wanted
    return _child(state, parent, True)


@step
def _random_neighbour(state: State, v: int) -> int:
    start = state.graph.indptr[v]
    degree = state.graph.indptr[v + 1] - start
    return state.graph.indices[np.uint64(start + random_below(state.scalars, degree))]
