"""The steps of a multilevel cut, which `cuts.py` drives. Each works on all regions of a level.

Both refinements follow Fiduccia and Mattheyses. A *pass* makes the move of the highest gain again
and again, even at a loss, and then goes back to the best state that it met. Weights are whole
numbers and all randomness is handed in as integers, so every machine gives the same answer.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from forest_complexity._kernels.arrays import Floats, Ints
from forest_complexity._kernels.jit import kernel, step

SEPARATOR = 2  # the side of a vertex that is on neither side 0 nor side 1

_SHUFFLED_RUN = 512  # vertices are visited in nearly their own order, which spares the cache
_MOST_PASSES = 12
_JITTER = 2.0**-36  # times 31 random bits: up to 3% on an edge's rating, which breaks ties
# The moves that a pass makes beyond its best state. They grow with the length of the cut.
_LEAST_PATIENCE, _MOST_PATIENCE = 15, 600
_OVERWEIGHT_PRICE = 2.0**32  # above the cost of any cut

Heap = NDArray[np.int64]


class Level(NamedTuple):
    """A graph whose region r has the vertices from ``starts[r]`` to before ``starts[r + 1]``.

    No edge joins two regions. An edge's *strength* is the number of edges that it stands for.
    """

    indptr: Ints
    indices: Ints
    strengths: Ints
    weights: Floats
    starts: Ints


@kernel
def coarsened(level: Level, heaviest: Floats, noise: Ints) -> tuple[Level, Ints]:
    """The next level, and each vertex's cell in it. A cell is not grown beyond ``heaviest[r]``.

    A vertex that is still alone joins the neighbour with the strongest edge for its cell's weight.
    """
    indptr, indices, strengths, weights, starts = level
    n = len(weights)
    order, cell = np.empty(n, np.int32), np.empty(n, np.int32)
    # A cell is a list that starts at its leader, who also keeps its weight in `load`.
    leader, follower, load = np.empty(n, np.int32), np.empty(n, np.int32), np.empty(n, np.float64)
    for v in range(n):
        order[v], leader[v], follower[v], load[v] = v, v, -1, weights[v]
    new_starts, count = np.empty(len(starts), np.int32), 0
    for r in range(len(heaviest)):
        for i in range(starts[r], starts[r + 1]):
            j = i + noise[i] % min(_SHUFFLED_RUN, starts[r + 1] - i)
            v, order[j] = order[j], order[i]
            if follower[v] >= 0:  # another has joined it
                continue
            host, best = -1, 0.0
            for e in range(indptr[v], indptr[v + 1]):
                u = leader[indices[e]]
                rating = strengths[e] / load[u] * (1 + (noise[u] ^ noise[v]) * _JITTER)
                if rating > best and load[u] + weights[v] <= heaviest[r]:
                    host, best = u, rating
            if host >= 0:
                leader[v], follower[v], follower[host] = host, follower[host], v
                load[host] += weights[v]
        new_starts[r] = count
        for v in range(starts[r], starts[r + 1]):
            if leader[v] == v:
                cell[v] = count
                count += 1
    new_starts[len(heaviest)] = count
    for v in range(n):
        cell[v] = cell[leader[v]]

    new_indptr, new_weights = np.empty(count + 1, np.int32), np.empty(count, np.float64)
    new_indices, new_strengths = np.empty(len(indices), np.int32), np.empty(len(indices), np.int32)
    edge_to = np.full(count, -1, np.int32)  # the latest edge that leads to each cell
    new_indptr[0] = size = 0
    for first in range(n):
        if leader[first] != first:
            continue
        v, own, begin = first, cell[first], size
        while v >= 0:
            for e in range(indptr[v], indptr[v + 1]):
                other = cell[indices[e]]
                if edge_to[other] >= begin:
                    new_strengths[edge_to[other]] += strengths[e]
                elif other != own:
                    edge_to[other], new_indices[size] = size, other
                    new_strengths[size] = strengths[e]
                    size += 1
            v = follower[v]
        new_indptr[own + 1], new_weights[own] = size, load[first]
    return Level(
        new_indptr, new_indices[:size], new_strengths[:size], new_weights, new_starts
    ), cell


@kernel
def refine_edge_cuts(room: Floats, level: Level, side: Ints) -> Floats:
    """Lighten the edges between sides 0 and 1, and return each region's score.

    Side s of region r should weigh at most ``room[r, s]``. Each move leaves the fuller side, so a
    side that starts as one vertex grows greedily.
    """
    indptr, indices, strengths, weights, starts = level
    n = len(weights)
    gain, moved = np.empty(n, np.int32), np.empty(n, np.int32)
    moved_in = np.full(n, -1, np.int32)  # the last pass that moved each vertex
    inner_gain = np.empty(n, np.int32)  # the gain of a vertex with no neighbour across the cut
    pushed = np.empty(n + len(indices) + 1, np.int32)
    heaps = np.empty(len(pushed), np.int64), np.empty(len(pushed), np.int64)
    scores, load = np.empty(len(room), np.float64), np.empty(2, np.float64)
    for r in range(len(room)):
        first, end = starts[r], starts[r + 1]
        load[0] = load[1] = cut = 0.0
        for v in range(first, end):
            across = total = 0
            for e in range(indptr[v], indptr[v + 1]):
                across += strengths[e] * (side[indices[e]] != side[v])
                total += strengths[e]
            gain[v], inner_gain[v] = 2 * across - total, -total
            load[side[v]] += weights[v]
            cut += across / 2
        best = _score(cut, load[0] - room[r, 0], load[1] - room[r, 1])
        for turn in range(_MOST_PASSES):
            heaps[0][0] = heaps[1][0] = pushed[0] = 0
            for v in range(first, end):
                if gain[v] > inner_gain[v]:
                    _push(heaps[side[v]], pushed, gain[v], v)
            patience = min(_LEAST_PATIENCE + pushed[0] // 2, _MOST_PATIENCE)
            count = kept = 0
            spare, kept_cut = first, cut
            while count - kept < patience:
                source = 1 if load[1] - room[r, 1] > load[0] - room[r, 0] else 0
                if heaps[source][0]:
                    v, promised = _pop(heaps[source], pushed)
                elif spare < end and load[source] > room[r, source]:  # it is not connected
                    v, promised = spare, gain[spare]
                    spare += 1
                else:
                    break
                if moved_in[v] == turn or side[v] != source or gain[v] != promised:
                    continue
                cut -= gain[v]
                _flip(level, side, gain, load, v)
                moved[count], moved_in[v] = v, turn
                count += 1
                for e in range(indptr[v], indptr[v + 1]):
                    u = indices[e]
                    if moved_in[u] != turn and gain[u] > inner_gain[u]:
                        _push(heaps[side[u]], pushed, gain[u], u)
                score = _score(cut, load[0] - room[r, 0], load[1] - room[r, 1])
                if score < best:
                    best, kept, kept_cut = score, count, cut
            for i in range(kept, count):
                _flip(level, side, gain, load, moved[i])
            cut = kept_cut
            if not kept:
                break
        scores[r] = best
    return scores


@kernel
def refine_separators(room: Floats, level: Level, side: Ints) -> Floats:
    """Lighten the vertices that lie between sides 0 and 1, and return each region's score.

    A move gives a vertex of the separator to one side, and its neighbours on the other side take
    its place. All moves of a pass go to the same side, so gains only rise.
    """
    indptr, indices, _, weights, starts = level
    n = len(weights)
    gain, changed = np.empty(n, np.float64), np.empty(2 * n, np.int32)
    pushed = np.empty(n + len(indices) + 1, np.int32)
    heap = np.empty(len(pushed), np.int64)
    scores, load = np.empty(len(room), np.float64), np.empty(3, np.float64)
    for r in range(len(room)):
        load[0] = load[1] = load[SEPARATOR] = 0
        for v in range(starts[r], starts[r + 1]):
            load[side[v]] += weights[v]
        best = _score(load[SEPARATOR], load[0] - room[r, 0], load[1] - room[r, 1])
        to, failures = 0 if load[0] < load[1] else 1, 0
        for _ in range(_MOST_PASSES):
            heap[0] = pushed[0] = 0
            for v in range(starts[r], starts[r + 1]):
                if side[v] == SEPARATOR:
                    gain[v] = weights[v]
                    for e in range(indptr[v], indptr[v + 1]):
                        gain[v] -= weights[indices[e]] * (side[indices[e]] == 1 - to)
                    _push(heap, pushed, int(gain[v]), v)
            patience = min(_LEAST_PATIENCE + 3 * pushed[0], _MOST_PATIENCE)
            count = kept = in_vain = 0
            while heap[0] and in_vain < patience:
                v = _pop(heap, pushed)[0]
                if side[v] != SEPARATOR or load[to] + weights[v] > room[r, to]:
                    continue
                _put(weights, side, load, v, to)
                changed[count] = v
                count += 1
                for e in range(indptr[v], indptr[v + 1]):
                    u = indices[e]
                    if side[u] != 1 - to:
                        continue
                    _put(weights, side, load, u, SEPARATOR)
                    changed[count], gain[u] = u, weights[u]
                    count += 1
                    for f in range(indptr[u], indptr[u + 1]):
                        x = indices[f]
                        if side[x] == 1 - to:
                            gain[u] -= weights[x]
                        elif side[x] == SEPARATOR:
                            gain[x] += weights[u]
                            _push(heap, pushed, int(gain[x]), x)
                    _push(heap, pushed, int(gain[u]), u)
                in_vain += 1
                score = _score(load[SEPARATOR], load[0] - room[r, 0], load[1] - room[r, 1])
                if score < best:
                    best, kept, in_vain = score, count, 0
            for i in range(count - 1, kept - 1, -1):
                v = changed[i]
                _put(weights, side, load, v, SEPARATOR if side[v] == to else 1 - to)
            to, failures = 1 - to, 0 if kept else failures + 1
            if failures == 2:
                break
        scores[r] = best
    return scores


@step
def _score(cut: float, excess: float, other_excess: float) -> float:
    """Sides that fit their room come first, then a light cut, and then even sides."""
    worst = max(excess, other_excess)
    return cut + (worst * _OVERWEIGHT_PRICE if worst > 0 else worst / _OVERWEIGHT_PRICE)


@step
def _put(weights: Floats, side: Ints, load: Floats, v: int, to: int) -> None:
    load[side[v]] -= weights[v]
    load[to] += weights[v]
    side[v] = to


@step
def _flip(level: Level, side: Ints, gain: Ints, load: Floats, v: int) -> None:
    _put(level.weights, side, load, v, 1 - side[v])
    gain[v] = -gain[v]
    for e in range(level.indptr[v], level.indptr[v + 1]):
        u = level.indices[e]
        gain[u] += level.strengths[e] * (-2 if side[u] == side[v] else 2)


@step
def _push(heap: Heap, pushed: Ints, gain: int, v: int) -> None:
    """Entry 0 of each array is its length. A key is a gain and then a place in ``pushed``.

    So the latest vertex wins a tie, which keeps the moves close together.
    """
    pushed[0] += 1
    heap[0] += 1
    pushed[pushed[0]] = v
    key, i = (int(gain) << 32) + int(pushed[0]), heap[0]
    while i > 1 and heap[i >> 1] < key:
        heap[i] = heap[i >> 1]
        i >>= 1
    heap[i] = key


@step
def _pop(heap: Heap, pushed: Ints) -> tuple[int, int]:
    """The best vertex, and the gain that it had when it was pushed."""
    top, last, size = heap[1], heap[heap[0]], heap[0] - 1
    heap[0], i = size, 1
    while 2 * i <= size:
        child = 2 * i + (2 * i < size and heap[2 * i + 1] > heap[2 * i])
        if heap[child] < last:
            break
        heap[i], i = heap[child], child
    heap[i] = last
    return pushed[top & 0xFFFFFFFF], top >> 32
