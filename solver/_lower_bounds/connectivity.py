"""How firmly each vertex is tied to a graph's core. docs/appendix/lower-bounds.md has the proofs.

Each vertex gets a *level*, such that fewer than k vertices never part two others of level k or
more. The *core* is K vertices of the top level K, checked pair by pair. Any other vertex has level
k if it has a *fan*: k paths that share only their start, and end at vertices of level k or more.
"""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from .._kernels.arrays import Graph, Ints, distances, group
from .._runtime import rates
from .._runtime.budget import Budget
from .fans import SLICE, VISITS, State, fan, fan_paths, new_state, plant, spread

_CALL = 2000  # what a call from Python costs, in visits


@dataclass(frozen=True)
class ConnectivityTuning:
    """`bench/lower_bounds.py sequences` measures the levels, but not their record."""

    # When so many vertices have failed to join the core, its level is lowered by this factor.
    misfits: int = 3
    lowering: float = 0.85
    long_path: int = 64  # vertices: a longer path in a proof file is taken for a way round a ring


TUNING = ConnectivityTuning()


def highest_level(graph: Graph) -> int:
    """The highest level that the degrees allow, and that enough vertices could have to gain."""
    enough = np.cumsum(np.bincount(np.diff(graph.indptr))[::-1])[::-1]
    return max(1, int(np.count_nonzero(enough >= 1.5 * np.arange(len(enough)))) - 1)


def levels(graph: Graph, budget: Budget) -> Ints:
    """A level for each vertex of a connected graph. It is 1 where the budget did not reach."""
    return _core_and_levels(graph, budget)[1]


def levels_record(graph: Graph, budget: Budget) -> list[Any]:
    """For a proof file: the core, the paths within it, and a fan for each vertex that is reached.

    Higher levels go first, and each spreads from the core, so most fans are short. On a ring they
    would all go round it, so a long one is followed by a vertex at random, which cuts the ring.
    """
    core, level = _core_and_levels(graph, budget.share(0.3))
    state, links = new_state(graph), []
    for u, v in combinations(core, 2):
        if v not in _around(graph, u):
            state.level[_around(graph, v)] = len(core)
            links.append(fan_paths(graph, state, u, len(core)))
            state.level[_around(graph, v)] = 0
    state.level[core] = len(core)
    fans, listed = [], set(core)
    nearest = np.argsort(distances(graph, core[0]), kind="stable")
    for k in range(len(core), 1, -1):
        waiting = nearest[level[nearest] == k]
        scattered = np.random.default_rng(budget.seed).permutation(waiting).tolist()
        stack = waiting[::-1].tolist()
        while stack and not budget.expired():
            if (v := stack.pop()) not in listed:
                paths = fan_paths(graph, state, v, k)
                state.level[v] = len(paths)
                listed.add(v)
                fans.append([v, paths])
                if max(map(len, paths), default=0) > TUNING.long_path and scattered:
                    stack.append(scattered.pop())
    return ["levels", core, links, fans]


def _core_and_levels(graph: Graph, budget: Budget) -> tuple[list[int], Ints]:
    state, visits = new_state(graph), budget.cap(budget.effort * rates.ROUTING_VISITS)
    core = _core(graph, state, budget.share(0.5), visits / 2)
    plant(graph, state, core)
    if len(core) > 1 and not budget.expired():
        near = group(distances(graph, core[0]), graph.n)[1]
        far = np.random.default_rng(budget.seed).permutation(graph.n).astype(np.int32)
        while state.counters[VISITS] < visits and not budget.expired():
            until = int(min(visits, state.counters[VISITS] + SLICE)) + 1
            if spread(graph, state, near, far, until):
                break
    return core, np.maximum(state.level, 1)


def _core(graph: Graph, state: State, budget: Budget, visits: float) -> list[int]:
    """K vertices, any two of which are adjacent or joined by K disjoint paths."""
    degree, level = np.diff(graph.indptr), highest_level(graph)
    # The next to try has the most neighbours in the core, and then the highest degree.
    appeal = degree / graph.n
    core: list[int] = []
    misfits = 0
    while len(core) < level:
        if core and (state.counters[VISITS] > visits or budget.expired()):
            break
        state.counters[VISITS] += graph.n + _CALL
        v = int(np.argmax(np.where(degree >= level, appeal, -1)))
        if appeal[v] < 0 or degree[v] < level:
            level -= 1
            continue
        paths = _fewest_paths(graph, state, v, core, level, budget)
        if paths < level:
            misfits += 1
            if misfits % TUNING.misfits == 0 or paths >= TUNING.lowering * level:
                level = max(paths, int(TUNING.lowering * level))
                continue
        else:
            core.append(v)
            appeal[_around(graph, v)] += 1
        appeal[v] = -math.inf
    return core[: max(1, level)]


def _fewest_paths(
    graph: Graph, state: State, v: int, core: list[int], most: int, budget: Budget
) -> int:
    """So many disjoint paths join v to a vertex of the core: ``most`` only if to all of them."""
    adjacent = set(_around(graph, v).tolist())
    for u in core:
        if u not in adjacent:
            state.level[_around(graph, u)] = most
            paths = 0 if budget.expired() else fan(graph, state, v, most)
            state.level[_around(graph, u)] = 0
            state.counters[VISITS] += _CALL
            if paths < most:
                return paths
    return most


def _around(graph: Graph, v: int) -> Ints:
    return graph.indices[graph.indptr[v] : graph.indptr[v + 1]]
