"""The kernels of connectivity: disjoint paths from a vertex to others whose level is known."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._kernels.arrays import Graph, Ints
from .._kernels.jit import kernel

SLICE = 10**7  # visits between looks at the clock. A fan that needs more keeps the paths it has.

# The rows of the table that a fan works in. Each has an entry for every vertex.
_OWNER = 0  # the last fan that had a path through the vertex
_BEFORE = 1  # the vertex before it on that path
_SEEN = 2  # the last search that entered it
_FROM = 3  # the vertex that this search came from
_ENTRY = 4  # the vertex whose entering let the search go on from this one
_QUEUE = 5
_END = 6  # of each path of the last fan
# The counters. `_NEAR` and `_FAR` are the places in the two orders in which vertices are tried.
VISITS, _SEARCHES, _NEAR, _FAR, _NEAR_LEAD, _STACKED = range(6)


class State(NamedTuple):
    level: Ints  # 0 until it is known
    ceiling: Ints  # the level to try for: no higher one is likely
    support: Ints  # neighbours whose level reaches the vertex's ceiling
    stack: Ints  # vertices with a new level, whose neighbours have yet to hear of it
    table: NDArray[np.int64]
    counters: NDArray[np.int64]


def new_state(graph: Graph) -> State:
    level, support, stack = np.zeros((3, graph.n), np.int32)
    table, counters = np.zeros((7, graph.n), np.int64), np.zeros(6, np.int64)
    return State(level, np.diff(graph.indptr), support, stack, table, counters)


def plant(graph: Graph, state: State, core: list[int]) -> None:
    """Give the core its level, from which the others' will `spread`."""
    state.level[core], state.stack[: len(core)] = len(core), core
    state.ceiling[:] = np.minimum(np.diff(graph.indptr), len(core))
    state.counters[_STACKED], state.counters[_NEAR_LEAD] = len(core), -16 * graph.m


def fan_paths(graph: Graph, state: State, source: int, most: int) -> list[list[int]]:
    """The paths of a `fan`, each without its source."""
    paths = [[end] for end in state.table[_END, : fan(graph, state, source, most)].tolist()]
    for path in paths:
        while (before := state.table.item(_BEFORE, path[-1])) != source:
            path.append(before)
    return [path[::-1] for path in paths]


@kernel
def spread(graph: Graph, state: State, near: Ints, far: Ints, until: int) -> bool:
    """Find levels until the visits reach ``until``, and say whether every vertex has one.

    Next to known levels most fans are short. On a ring one path of each would go all the way round,
    so a share of the work goes to vertices in random order, which cut the ring into short arcs.
    """
    level, ceiling, support, stack, _, counters = state
    while counters[VISITS] < until:
        if counters[_STACKED]:
            counters[_STACKED] -= 1
            v = stack[counters[_STACKED]]
            counters[VISITS] += graph.indptr[v + 1] - graph.indptr[v]
            for e in range(graph.indptr[v], graph.indptr[v + 1]):
                u = graph.indices[e]
                if level[u] == 0 and level[v] >= ceiling[u]:
                    support[u] += 1
                    if support[u] >= ceiling[u]:  # a fan of single edges
                        level[u], stack[counters[_STACKED]] = ceiling[u], u
                        counters[_STACKED] += 1
            continue
        if max(counters[_NEAR], counters[_FAR]) == len(level):
            return True
        nearby, before = counters[_NEAR_LEAD] < 0, counters[VISITS]
        v = near[counters[_NEAR]] if nearby else far[counters[_FAR]]
        counters[_NEAR if nearby else _FAR] += 1
        if level[v] == 0:
            level[v] = fan(graph, state, np.int64(v).item(), np.int64(ceiling[v]).item())
            stack[0], counters[_STACKED] = v, 1
            counters[_NEAR_LEAD] += (counters[VISITS] - before) * (1 if nearby else -3)
    return False


@kernel
def fan(graph: Graph, state: State, source: int, most: int) -> int:
    """Count up to ``most`` disjoint paths from the source to vertices of level ``most`` or more.

    Each is an augmenting path of a flow in which every vertex carries one unit. A search that
    enters a vertex on a path must go back along that path.
    """
    table, counters = state.table, state.counters
    number, until = counters[_SEARCHES] + 1, counters[VISITS] + SLICE
    for paths in range(most):
        if counters[VISITS] > until:
            return paths
        counters[_SEARCHES] += 1
        search = counters[_SEARCHES]
        table[_SEEN, source], table[_QUEUE, 0] = search, source
        head, tail, end, visits = 0, 1, -1, 0
        while head < tail and end < 0:
            v = table[_QUEUE, head]
            head += 1
            last = graph.indptr[v + 1]
            # The extra turn takes a vertex off its path.
            for e in range(graph.indptr[v], last + (table[_OWNER, v] == number)):
                u = graph.indices[e] if e < last else v
                visits += 1
                if table[_SEEN, u] == search:
                    continue
                table[_SEEN, u], table[_FROM, u] = search, v
                taken = table[_OWNER, u] == number
                if not taken and state.level[u] >= most:
                    end = u
                    break
                onward = table[_BEFORE, u] if taken else u
                if onward != source:
                    table[_ENTRY, onward], table[_QUEUE, tail] = u, onward
                    tail += 1
        counters[VISITS] += visits
        if end < 0:
            # All that the search reached lies behind the same small cut.
            for i in range(tail):
                state.ceiling[table[_QUEUE, i]] = min(state.ceiling[table[_QUEUE, i]], paths)
            return paths
        table[_END, paths] = end
        while end >= 0:
            v = table[_FROM, end]
            table[_OWNER, end], table[_BEFORE, end] = (0 if v == end else number), v
            end = -1 if v == source else table[_ENTRY, v]
    return most
