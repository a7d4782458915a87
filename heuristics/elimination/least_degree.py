"""The least-degree order: always reveal the vertex whose rim would be lightest.

A revealed component keeps its rim as a list, so the edges that it implies are never written out.
Each hidden vertex has only a lower bound on the weight of its rim, which is worked out in full
when the vertex comes to the top of the heap. So a hub is seldom looked at.

Adding 0 to a vertex widens it to 64 bits, so that numba compiles each step for one type alone.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from forest_complexity._kernels.arrays import Floats, Graph, Ints, find
from forest_complexity._kernels.jit import kernel, step
from forest_complexity._runtime.budget import Budget

_SLICE_WORK = 3_000_000  # list entries read between looks at the clock
_MOST_WORK = 3000  # for each vertex and edge
_HEAP_WORK = 40  # what a move in the heap costs, in such entries
_REVEALED, _USED, _LOOKS = range(3)


class _State(NamedTuple):
    """The graph's `indices` are a private copy, in which v's live entries stop at ``end[v]``."""

    end: Ints
    leader: Ints  # of a revealed vertex's component, or −1
    first: Ints  # a component's rim is ``pool[first[leader]:last[leader]]``
    last: Ints
    pool: Ints
    seen: NDArray[np.int64]  # the number of the latest look that met each vertex
    stage: Ints
    degree: Floats  # a lower bound on the weight of each hidden vertex's rim
    tie: Floats  # below 1, so that it only breaks ties
    stage_step: float  # more than any degree
    heap: Ints  # the hidden vertices, followed by the revealed ones, latest first
    key: Floats  # at each place in the heap: at most its vertex's `_key`
    place: Ints  # in the heap
    counters: NDArray[np.int64]


def least_degree(
    graph: Graph, budget: Budget, stage: Ints | None = None, tie: Floats | None = None
) -> Ints:
    """Earlier stages go first. When work or time runs out, the rest follow by their last bounds."""
    n, work = graph.n, _MOST_WORK * (graph.n + graph.m)
    stage = np.zeros(n, np.int32) if stage is None else stage
    tie = np.arange(n) / n if tie is None else tie
    around = np.append(0, np.cumsum(graph.weights.astype(np.int64)[graph.indices]))
    degree = np.diff(around[graph.indptr]).astype(float)
    graph = graph._replace(indices=graph.indices.copy())
    state = _State(
        graph.indptr[1:].copy(),
        np.full(n, -1, np.int32),
        np.zeros(n, np.int32),
        np.zeros(n, np.int32),
        np.empty(len(graph.indices) + 2 * n, np.int32),
        np.zeros(n, np.int64),
        stage,
        degree,
        tie,
        float(graph.weights.sum()) + 1,
        np.arange(n, dtype=np.int32),
        np.zeros(n),
        np.arange(n, dtype=np.int32),
        np.zeros(3, np.int64),
    )
    state.key[:] = stage * state.stage_step + degree + tie
    state.heap[:] = np.argsort(state.key, kind="stable")  # a sorted list is a heap
    state.key[:], state.place[state.heap] = state.key[state.heap], np.arange(n)
    while state.counters[_REVEALED] < n and work > 0 and not budget.expired():
        work -= _reveal_some(graph, state, min(work, _SLICE_WORK))
    hidden, revealed = np.split(state.heap, [n - state.counters[_REVEALED]])
    return np.concatenate([revealed[::-1], hidden[np.lexsort((degree[hidden], stage[hidden]))]])


@kernel
def _reveal_some(graph: Graph, state: _State, most: int) -> int:
    n, work, counters = len(state.heap), 0, state.counters
    while counters[_REVEALED] < n and work < most:
        hidden, v = n - counters[_REVEALED], state.heap[0] + 0
        work += _HEAP_WORK
        if counters[_USED] + n > len(state.pool):
            _pack(state, hidden)
        end, weight = 0, -1.0
        if _key(state, v) <= state.key[0]:
            end, weight, read = _look(graph, state, v)
            state.degree[v], work = weight, work + read
        _settle(state, v, _key(state, v), 0 * v, hidden)
        if weight >= 0 and state.heap[0] == v:
            work += _reveal(graph, state, v, end, weight)
    return work


@step
def _reveal(graph: Graph, state: _State, v: int, end: int, weight: float) -> int:
    """Reveal v, just looked at, and those of its rim that add nothing to it. Returns the work."""
    start, gone = state.counters[_USED], graph.weights[v]
    state.leader[v] = v
    for u in graph.indices[graph.indptr[v] : state.end[v]]:
        if state.leader[u] >= 0:
            state.leader[u] = v
    _leave_heap(state, v)
    kept = start
    for u in state.pool[start:end]:
        if state.stage[u] == state.stage[v] and _is_enclosed(graph, state, u + 0, v):
            state.leader[u] = v
            weight, gone = weight - graph.weights[u], gone + graph.weights[u]
            _leave_heap(state, u + 0)
        else:
            state.pool[kept] = u
            kept += 1
    state.first[v], state.last[v], state.counters[_USED] = start, kept, kept
    for u in state.pool[start:kept]:
        # u's rim loses only what was revealed, and takes in the rest of v's.
        state.degree[u] = max(state.degree[u] - gone, weight - graph.weights[u])
        key, place = _key(state, u + 0), state.place[u] + 0
        if key < state.key[place]:
            _settle(state, u + 0, key, place, place + 1)
    return _HEAP_WORK * (end - start) // 4


@step
def _is_enclosed(graph: Graph, state: _State, u: int, v: int) -> bool:
    """Whether all of u's entries lie in v's component or its rim. Those that do make way for v."""
    first, look, spare = graph.indptr[u], state.counters[_LOOKS], False
    while state.end[u] > first:
        other = graph.indices[state.end[u] - 1]
        if state.seen[find(state.leader, other) if state.leader[other] >= 0 else other] != look:
            break
        state.end[u] -= 1
        spare = True
    enclosed = state.end[u] == first
    if spare:
        graph.indices[state.end[u]] = v
        state.end[u] += 1
    return enclosed


@step
def _look(graph: Graph, state: _State, v: int) -> tuple[int, float, int]:
    """List v's rim after the pool's last. Returns its end, its weight and the entries read.

    v keeps one entry for each component next to it, and the neighbours that are in no such rim.
    """
    state.counters[_LOOKS] += 1
    look, end, weight = state.counters[_LOOKS], state.counters[_USED], 0.0
    state.seen[v] = look
    kept, read = graph.indptr[v], state.end[v] - graph.indptr[v]
    for e in range(graph.indptr[v], state.end[v]):
        if state.leader[graph.indices[e]] >= 0:
            part = find(state.leader, graph.indices[e])
            if state.seen[part] != look:
                state.seen[part] = look
                graph.indices[e] = graph.indices[kept]
                graph.indices[kept] = part
                kept += 1
                read += state.last[part] - state.first[part]
                for u in state.pool[state.first[part] : state.last[part]]:
                    if state.seen[u] != look:
                        state.seen[u], state.pool[end] = look, u
                        end, weight = end + 1, weight + graph.weights[u]
    for u in graph.indices[kept : state.end[v]]:
        if state.leader[u] < 0 and state.seen[u] != look:
            graph.indices[kept] = state.pool[end] = u
            kept, end, weight = kept + 1, end + 1, weight + graph.weights[u]
    state.end[v] = kept
    return end, weight, read


@step
def _pack(state: _State, hidden: int) -> None:
    """Close the gaps in the pool. Each entry that is left stands for an edge of its own."""
    used = 0
    for i in range(len(state.heap) - 1, hidden - 1, -1):
        v = state.heap[i]
        if state.leader[v] == v:
            rim, state.first[v] = state.pool[state.first[v] : state.last[v]], used
            for u in rim:
                state.pool[used] = u
                used += 1
            state.last[v] = used
    state.counters[_USED] = used


@step
def _key(state: _State, v: int) -> float:
    return state.stage[v] * state.stage_step + state.degree[v] + state.tie[v]


@step
def _leave_heap(state: _State, v: int) -> None:
    state.counters[_REVEALED] += 1
    hidden = len(state.heap) - state.counters[_REVEALED]
    if state.heap[hidden] != v:
        _settle(state, state.heap[hidden] + 0, state.key[hidden], state.place[v] + 0, hidden)
    state.heap[hidden] = v


@step
def _settle(state: _State, v: int, key: float, i: int, size: int) -> None:
    """Put v into the gap at place i, and move it up or down in a heap of this size."""
    heap, keys = state.heap, state.key
    while True:
        other = (i - 1) // 2
        if i == 0 or keys[other] <= key:
            other = 2 * i + 1
            other += other + 1 < size and keys[other + 1] < keys[other]
            if other >= size or keys[other] >= key:
                break
        heap[i], keys[i] = heap[other], keys[other]
        state.place[heap[i]], i = i, other
    heap[i], keys[i], state.place[v] = v, key, i
