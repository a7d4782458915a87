"""How firmly each vertex is tied to a graph's core. docs/appendix/lower-bounds.md proves it."""

import math
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._kernels.arrays import Graph, Ints, distances, group
from .._kernels.jit import kernel
from .._runtime import rates
from .._runtime.budget import Budget

# How firmly each vertex is tied to a graph's core. docs/appendix/lower-bounds.md has the proofs.
#
# Each vertex gets a *level*, such that fewer than k vertices never part two others of level k or
# more. The *core* is K vertices of the top level K, checked pair by pair. Any other vertex has
# level k if it has a *fan*: k paths that share only their start, and end at vertices of level k or
# more.

_SLICE = 10**7  # visits between looks at the clock. A fan that needs more keeps the paths it has.
_CALL = 2000  # what a call from Python costs, in visits
_MISFITS = 3  # so many vertices may fail to join the core before its level is lowered
_LOWERING = 0.85

# The rows of the table that a fan works in. Each has an entry for every vertex.
_OWNER = 0  # the last fan that had a path through the vertex
_BEFORE = 1  # the vertex before it on that path
_SEEN = 2  # the last search that entered it
_FROM = 3  # the vertex that this search came from
_ENTRY = 4  # the vertex whose entering let the search go on from this one
_QUEUE = 5
_END = 6  # of each path of the last fan
# The counters. `_NEAR` and `_FAR` are the places in the two orders in which vertices are tried.
_VISITS, _SEARCHES, _NEAR, _FAR, _NEAR_LEAD, _STACKED = range(6)


class _State(NamedTuple):
    level: Ints  # 0 until it is known
    ceiling: Ints  # the level to try for: no higher one is likely
    support: Ints  # neighbours whose level reaches the vertex's ceiling
    stack: Ints  # vertices with a new level, whose neighbours have yet to hear of it
    table: NDArray[np.int64]
    counters: NDArray[np.int64]


def highest_level(graph: Graph) -> int:
    """The highest level that the degrees allow, and that enough vertices could have to gain."""
    enough = np.cumsum(np.bincount(np.diff(graph.indptr))[::-1])[::-1]
    return max(1, int(np.count_nonzero(enough >= 1.5 * np.arange(len(enough)))) - 1)


def levels(graph: Graph, budget: Budget) -> Ints:
    """A level for each vertex of a connected graph. It is 1 where the budget did not reach."""
    return _core_and_levels(graph, budget)[1]


def _core_and_levels(graph: Graph, budget: Budget) -> tuple[list[int], Ints, _State]:
    n = graph.n
    visits = math.inf if budget.timed else budget.effort * rates.ROUTING_VISITS
    state = _State(
        np.zeros(n, np.int32),
        np.diff(graph.indptr),
        np.zeros(n, np.int32),
        np.zeros(n, np.int32),
        np.zeros((7, n), np.int64),
        np.zeros(6, np.int64),
    )
    core = _core(graph, state, budget.share(0.5), visits / 2)
    state.level[core], state.stack[: len(core)] = len(core), core
    state.ceiling[:] = np.minimum(np.diff(graph.indptr), len(core))
    state.counters[_STACKED], state.counters[_NEAR_LEAD] = len(core), -16 * graph.m
    if len(core) > 1 and not budget.expired():
        near = group(distances(graph, core[0]), n)[1]
        far = np.random.default_rng(budget.seed).permutation(n).astype(np.int32)
        while state.counters[_VISITS] < visits and not budget.expired():
            until = int(min(visits, state.counters[_VISITS] + _SLICE)) + 1
            if _spread(graph, state, near, far, until):
                break
    return core, np.maximum(state.level, 1), state


class PathFinder:
    """Finds the core and the levels, and then the paths that show them, one fan at a time."""

    def __init__(self, graph: Graph, budget: Budget) -> None:
        self._graph = graph
        self.core, self.levels, self._state = _core_and_levels(graph, budget)
        self._state.level[:] = 0

    def adjacent(self, u: int, v: int) -> bool:
        return v in _around(self._graph, u)

    def enter(self, vertices: list[int], level: int) -> None:
        """Later fans of up to so many paths may end at these vertices."""
        self._state.level[vertices] = level

    def link(self, u: int, v: int) -> list[list[int]]:
        """Paths between two vertices of the core, from u to the neighbours of v."""
        self.enter(_around(self._graph, v).tolist(), len(self.core))
        paths = self.fan(u, len(self.core))
        self.enter(_around(self._graph, v).tolist(), 0)
        return paths

    def fan(self, v: int, most: int) -> list[list[int]]:
        table = self._state.table
        paths = [[end] for end in table[_END, : _fan(self._graph, self._state, v, most)].tolist()]
        for path in paths:
            while (before := table.item(_BEFORE, path[-1])) != v:
                path.append(before)
        return [path[::-1] for path in paths]


def _core(graph: Graph, state: _State, budget: Budget, visits: float) -> list[int]:
    """K vertices, any two of which are adjacent or joined by K disjoint paths."""
    degree, level = np.diff(graph.indptr), highest_level(graph)
    # The next to try has the most neighbours in the core, and then the highest degree.
    appeal = degree / graph.n
    core: list[int] = []
    misfits = 0
    while len(core) < level:
        if core and (state.counters[_VISITS] > visits or budget.expired()):
            break
        state.counters[_VISITS] += graph.n + _CALL
        v = int(np.argmax(np.where(degree >= level, appeal, -1)))
        if appeal[v] < 0 or degree[v] < level:
            level -= 1
            continue
        paths = _fewest_paths(graph, state, v, core, level, budget)
        if paths < level:
            misfits += 1
            if misfits % _MISFITS == 0 or paths >= _LOWERING * level:
                level = max(paths, int(_LOWERING * level))
                continue
        else:
            core.append(v)
            appeal[_around(graph, v)] += 1
        appeal[v] = -math.inf
    return core[: max(1, level)]


def _fewest_paths(
    graph: Graph, state: _State, v: int, core: list[int], most: int, budget: Budget
) -> int:
    """So many disjoint paths join v to a vertex of the core: ``most`` only if to all of them."""
    adjacent = set(_around(graph, v).tolist())
    for u in core:
        if u not in adjacent:
            state.level[_around(graph, u)] = most
            paths = 0 if budget.expired() else _fan(graph, state, v, most)
            state.level[_around(graph, u)] = 0
            state.counters[_VISITS] += _CALL
            if paths < most:
                return paths
    return most


def _around(graph: Graph, v: int) -> Ints:
    return graph.indices[graph.indptr[v] : graph.indptr[v + 1]]


@kernel
def _spread(graph: Graph, state: _State, near: Ints, far: Ints, until: int) -> bool:
    """Find levels until the visits reach ``until``, and say whether every vertex has one.

    Next to known levels most fans are short. On a ring one path of each would go all the way round,
    so a share of the work goes to vertices in random order, which cut the ring into short arcs.
    """
    level, ceiling, support, stack, _, counters = state
    while counters[_VISITS] < until:
        if counters[_STACKED]:
            counters[_STACKED] -= 1
            v = stack[counters[_STACKED]]
            counters[_VISITS] += graph.indptr[v + 1] - graph.indptr[v]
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
        nearby, before = counters[_NEAR_LEAD] < 0, counters[_VISITS]
        v = near[counters[_NEAR]] if nearby else far[counters[_FAR]]
        counters[_NEAR if nearby else _FAR] += 1
        if level[v] == 0:
            level[v] = _fan(graph, state, np.int64(v).item(), np.int64(ceiling[v]).item())
            stack[0], counters[_STACKED] = v, 1
            counters[_NEAR_LEAD] += (counters[_VISITS] - before) * (1 if nearby else -3)
    return False


@kernel
def _fan(graph: Graph, state: _State, source: int, most: int) -> int:
    """Count up to ``most`` disjoint paths from the source to vertices of level ``most`` or more.

    Each is an augmenting path of a flow in which every vertex carries one unit. A search that
    enters a vertex on a path must go back along that path.
    """
    table, counters = state.table, state.counters
    fan, until = counters[_SEARCHES] + 1, counters[_VISITS] + _SLICE
    for paths in range(most):
        if counters[_VISITS] > until:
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
            for e in range(graph.indptr[v], last + (table[_OWNER, v] == fan)):
                u = graph.indices[e] if e < last else v
                visits += 1
                if table[_SEEN, u] == search:
                    continue
                table[_SEEN, u], table[_FROM, u] = search, v
                taken = table[_OWNER, u] == fan
                if not taken and state.level[u] >= most:
                    end = u
                    break
                onward = table[_BEFORE, u] if taken else u
                if onward != source:
                    table[_ENTRY, onward], table[_QUEUE, tail] = u, onward
                    tail += 1
        counters[_VISITS] += visits
        if end < 0:
            # All that the search reached lies behind the same small cut.
            for i in range(tail):
                state.ceiling[table[_QUEUE, i]] = min(state.ceiling[table[_QUEUE, i]], paths)
            return paths
        table[_END, paths] = end
        while end >= 0:
            v = table[_FROM, end]
            table[_OWNER, end], table[_BEFORE, end] = (0 if v == end else fan), v
            end = -1 if v == source else table[_ENTRY, v]
    return most


# The paths behind the levels of `connectivity.py`, for a proof file.

_LONG_PATH = 64  # vertices


def levels_record(graph: Graph, budget: Budget) -> list[Any]:
    """The core, the paths between its vertices, and a fan for each vertex that the budget reaches.

    Higher levels go first, and each spreads from the core, so most fans are short. On a ring they
    would all go round it, so a long one is followed by a vertex at random, which cuts the ring.
    """
    finder = PathFinder(graph, budget.share(0.3))
    core, level = finder.core, finder.levels
    links = [finder.link(u, v) for u, v in combinations(core, 2) if not finder.adjacent(u, v)]
    finder.enter(core, len(core))
    fans, listed = [], set(core)
    nearest = np.argsort(distances(graph, core[0]), kind="stable")
    for k in range(len(core), 1, -1):
        waiting = nearest[level[nearest] == k]
        scattered = np.random.default_rng(budget.seed).permutation(waiting).tolist()
        stack = waiting[::-1].tolist()
        while stack and not budget.expired():
            if (v := stack.pop()) not in listed:
                paths = finder.fan(v, k)
                finder.enter([v], len(paths))
                listed.add(v)
                fans.append([v, paths])
                if max(map(len, paths), default=0) > _LONG_PATH and scattered:
                    stack.append(scattered.pop())
    return ["levels", core, links, fans]
