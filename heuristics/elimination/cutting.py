"""Cutting an order of the vertices into blocks.

Reveal the vertices one by one. A vertex's parent in the *elimination tree* is the first of its rim
to be revealed. A block that is a connected piece of that tree has the rim of its top vertex, so the
best such blocks come from dynamic programming on the weight of the block that is still open.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from forest_complexity._kernels.arrays import Floats, Graph, Ints, find
from forest_complexity._kernels.jit import kernel, step
from forest_complexity._runtime.budget import Budget

_SLICE_SIZE = 100_000  # vertices and edges between looks at the clock
_MOST_CHOICES = 512  # kept for one vertex
_FEWEST_CHOICES = 4  # there is always room for so many
_MOST_PAIRED = 8  # of each side, where the choices of two subtrees are combined
_SPARE_ROOM = 6_000_000  # choices in all, beyond the fewest


class _Choices(NamedTuple):
    """Ways to cut the subtrees under a vertex. Choice 0 is that of a vertex with none.

    Vertex v has the choices from ``first[v]`` to ``last[v]``, by rising open weight. The last is
    the best if the block closes at v, and the others may do better if it grows.
    """

    open: Floats  # the weight that joins the vertex's block
    cost: Floats  # of the blocks that are closed
    before: Ints  # the vertex's choice without its latest child
    joined: Ints  # that child's choice if it joins the block, or else −1
    first: Ints
    last: Ints


def cut(graph: Graph, order: Ints, budget: Budget) -> Ints:
    """The position of each vertex's block. If the budget ends, each vertex is a block by itself."""
    n = graph.n
    length = max(1, _SLICE_SIZE * n // (n + graph.m))

    def slices(vertices: Ints) -> Iterator[Ints]:
        for start in range(0, len(vertices), length):
            if not budget.expired():
                yield vertices[start : start + length]

    rank, leader = np.empty(n, np.int32), np.zeros(n, np.int32)
    rank[order] = np.arange(n, dtype=np.int32)
    parent, latest = np.full((2, n), -1, np.int32)
    for some in slices(order):
        _grow_tree(graph, some, rank, parent, leader)
    rims = np.zeros((n, 2), np.int64)
    for some in slices(_postorder(order, parent)):
        _find_rims(graph, some, rank, parent, leader, latest, rims)
    if budget.expired():
        return rank
    _chain_twins(order, parent, rims[:, 1].copy())
    room = _FEWEST_CHOICES * n + min(_MOST_CHOICES * n, _SPARE_ROOM) + 2 * _MOST_CHOICES
    choices = _Choices(
        *map(np.zeros, [room] * 4, [float, float, np.int32, np.int32]), *np.zeros((2, n), np.int32)
    )
    bag, used = graph.weights + rims[:, 0], 1
    for some in slices(order[:-1]):
        used = _join(some, rank, parent, graph.weights, bag, choices, used)
    return rank if budget.expired() else rank[_tops(order, parent, choices)]


@kernel
def _grow_tree(graph: Graph, order: Ints, rank: Ints, parent: Ints, leader: Ints) -> None:
    for v in order:
        leader[v] = v
        for e in range(graph.indptr[v], graph.indptr[v + 1]):
            if rank[graph.indices[e]] < rank[v]:
                top = find(leader, graph.indices[e])
                if top != v:
                    parent[top] = leader[top] = v


@kernel
def _postorder(order: Ints, parent: Ints) -> Ints:
    n = len(order)
    size, end, result = np.full(n, 1, np.int32), np.zeros(n + 1, np.int32), np.zeros(n, np.int32)
    for v in order:
        if parent[v] >= 0:
            size[parent[v]] += size[v]
    end[-1] = n
    for i in range(n - 1, -1, -1):
        v = order[i]
        end[v] = end[parent[v]] - 1
        end[parent[v]] -= size[v]
        result[end[v]] = v
    return result


@kernel
def _find_rims(
    graph: Graph,
    postorder: Ints,
    rank: Ints,
    parent: Ints,
    leader: Ints,
    latest: Ints,
    rims: NDArray[np.int64],
) -> None:
    """The weight and a hash of each vertex's rim, after Gilbert, Ng and Peyton.

    u is in the rims on the paths from its earlier neighbours up to u. So it is added at each of
    them, and taken off where two paths meet and at u itself. Then subtrees are summed.
    ``latest[u]`` is the last of those neighbours so far.
    """
    for v in postorder:
        leader[v] = v
        if latest[v] >= 0:
            _count(rims, v, graph, v, -1)
        for e in range(graph.indptr[v], graph.indptr[v + 1]):
            u = graph.indices[e]
            if rank[u] > rank[v]:
                _count(rims, v, graph, u, 1)
                if latest[u] >= 0:
                    _count(rims, find(leader, latest[u]), graph, u, -1)
                latest[u] = v
        if parent[v] >= 0:
            leader[v] = leader[parent[v]] = parent[v]
            rims[parent[v], 0] += rims[v, 0]
            rims[parent[v], 1] += rims[v, 1]


@step
def _count(rims: NDArray[np.int64], v: int, graph: Graph, u: int, sign: int) -> None:
    mixed = (u + 1) * 2654435761 & 0x7FFFFFFF
    mixed = (mixed ^ mixed >> 15) * 2246822519
    rims[v, 0] += sign * int(graph.weights[u])
    rims[v, 1] += sign * (mixed >> 22)


@kernel
def _chain_twins(order: Ints, parent: Ints, hashes: NDArray[np.int64]) -> None:
    """Hang each vertex under the next with the same rim, so that siblings can share a block.

    Roots have the same empty rim, so this leaves one tree.
    """
    latest = np.full(2 * len(order), -1, np.int32)
    for v in order:
        slot = hashes[v] % len(latest)
        while latest[slot] >= 0 and (
            hashes[latest[slot]] != hashes[v] or parent[latest[slot]] != parent[v]
        ):
            slot = (slot + 1) % len(latest)
        if latest[slot] >= 0:
            parent[latest[slot]] = v
        latest[slot] = v


@kernel
def _join(
    order: Ints,
    rank: Ints,
    parent: Ints,
    weights: Floats,
    bag: Floats,
    choices: _Choices,
    used: int,
) -> int:
    """Combine each vertex's choices with its parent's, and return how many are now in use.

    ``bag`` is the weight of a vertex with its rim.
    """
    n, first, last = len(rank), choices.first, choices.last
    for v in order:
        p = parent[v]
        own, childs = last[p] - first[p] + 1, last[v] - first[v] + 1
        own_kept = min(own, _MOST_PAIRED)
        childs_kept = childs if own == 1 else min(childs, _MOST_PAIRED)
        closed, end = _closed(choices, last[v], bag[v]), used
        for j in range(own_kept):
            a = first[p] + _spread(j, own_kept, own)
            _insert(choices, used, end, choices.open[a], choices.cost[a] + closed, a, -1)
            end += 1
            for k in range(childs_kept):
                b = first[v] + _spread(k, childs_kept, childs)
                weight = choices.open[a] + choices.open[b] + weights[v]
                _insert(choices, used, end, weight, choices.cost[a] + choices.cost[b], a, b)
                end += 1
        spare = len(choices.open) - used - _FEWEST_CHOICES * (n - rank[v]) - 2 * _MOST_CHOICES
        most = min(_MOST_CHOICES, _FEWEST_CHOICES + max(0, spare) // 8)
        first[p] = used
        used += _prune(choices, used, end, bag[p], most)
        last[p] = used - 1
    return used


@kernel
def _tops(order: Ints, parent: Ints, choices: _Choices) -> Ints:
    """The top of each vertex's block."""
    n, last = len(order), choices.last
    top = np.full(n, order[n - 1], np.int32)
    for i in range(n - 2, -1, -1):  # `last` now follows the choices that were taken
        v, p = order[i], parent[order[i]]
        joined, last[p] = choices.joined[last[p]], choices.before[last[p]]
        top[v] = v
        if joined >= 0:
            top[v], last[v] = top[p], joined
    return top


@step
def _closed(choices: _Choices, choice: int, bag: float) -> float:
    return choices.cost[choice] + (choices.open[choice] + bag) ** 2


@step
def _spread(i: int, kept: int, count: int) -> int:
    """Number i of so many evenly spread among ``count``, with both ends."""
    return i if kept == count else i * (count - 1) // (kept - 1)


@step
def _copy(choices: _Choices, source: int, target: int) -> None:
    choices.open[target], choices.cost[target] = choices.open[source], choices.cost[source]
    choices.before[target], choices.joined[target] = choices.before[source], choices.joined[source]


@step
def _insert(
    choices: _Choices, start: int, end: int, weight: float, cost: float, before: int, joined: int
) -> None:
    while end > start and (choices.open[end - 1], choices.cost[end - 1]) > (weight, cost):
        _copy(choices, end - 1, end)
        end -= 1
    choices.open[end], choices.cost[end] = weight, cost
    choices.before[end], choices.joined[end] = before, joined


@step
def _prune(choices: _Choices, start: int, end: int, bag: float, most: int) -> int:
    """Drop a choice if a lighter one closes as cheaply, since the lighter also grows for less."""
    count = 1
    for choice in range(start + 1, end):
        if _closed(choices, choice, bag) < _closed(choices, start + count - 1, bag):
            _copy(choices, choice, start + count)
            count += 1
    if count > most:
        for i in range(most):
            _copy(choices, start + _spread(i, most, count), start + i)
    return min(count, most)
