"""The kernels of the check of the cycles: adding up their shares, and pricing them.

The price follows "The price of a cycle" in docs/appendix/proofs.md, which defines *gap*,
*face*, f and g, and numbers the rows and cases that the comments here name. The code that chooses
the shares has a faster price of its own, and shares nothing with this one.

In the price a vertex is its position on the cycle. All numbers are whole, and nothing is rounded.
Several cycles of one length are priced together, and the last index of every table, c, says which.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._kernels.arrays import Graph, Ints
from .._kernels.jit import kernel, step

Table = NDArray[np.int64]

# The tables have a last row and column of zeros, which stand for a vertex that is not there.
_NOBODY = -1


@kernel
def spend(
    graph: Graph, cycles: Ints, shares: Ints, whole: int, spent: Ints, on_cycle: NDArray[np.bool_]
) -> bool:
    """Add the shares to ``spent``, and mark the vertices in ``on_cycle``.

    Return whether all are simple cycles of the graph, and no pair has given more than the whole.
    """
    count, length = cycles.shape
    for c in range(count):
        for i in range(length):
            u, following, adjacent = cycles[c, i], cycles[c, (i + 1) % length], False
            if not 0 <= u < len(on_cycle):
                return False
            for e in range(graph.indptr[u], graph.indptr[u + 1]):
                adjacent |= graph.indices[e] == following
            on_cycle[u] = True
            for j in range(i + 1):
                v, share = cycles[c, j], shares[c, i * (i + 1) // 2 + j]
                pair = max(u, v) * (max(u, v) + 1) // 2 + min(u, v)
                if not adjacent or (j < i and u == v) or not 0 <= share <= whole - spent[pair]:
                    return False
                spent[pair] += share
    return True


class _Tables(NamedTuple):
    once: Table  # [u, v]: what the pair earns for m = 1
    twice: Table  # [u, v]: what it earns in one bag for m = 2, with its satellites
    arc: Table  # [first, last]: what the pairs of an arc earn in one bag for m = 1, with satellites
    gap: Table  # [q, r]: f of the gap strictly between q and r, or 0 if there is none
    reach: Table  # [r]: the least cost of a face of the arc in hand, as far as its inner vertex r
    hop: Table  # the least cost as far as r, without r's own charges, from another inner vertex
    f: Table  # of the arc in hand
    g: Table


def prices(cycles: Ints, shares: Ints, weights: Table, satellites: Table) -> Table:
    """The price of each row of ``cycles``, times the share that is the whole of a pair."""
    count, length = cycles.shape
    once, twice, arc, gap = np.zeros((4, length + 1, length + 1, count), np.int64)
    hop, f, g, best = np.zeros((4, count), np.int64)
    t = _Tables(once, twice, arc, gap, np.zeros((length, count), np.int64), hop, f, g)
    _fill_earnings(t, cycles, shares, weights, satellites)
    _cheapest_cases(t, best)
    return np.asarray(best)


@kernel
def _fill_earnings(t: _Tables, cycles: Ints, shares: Ints, weights: Table, held: Table) -> None:
    """``held`` is the weight of each vertex's satellites."""
    count, length = cycles.shape
    for u in range(length):
        for v in range(u + 1):
            for c in range(count):
                a, b, share = cycles[c, u], cycles[c, v], shares[c, u * (u + 1) // 2 + v]
                own, lent = share * weights[a] * weights[b], 0
                if u != v:  # λ counts such a pair in both orders
                    own *= 2
                    lent = 2 * share * (held[a] * weights[b] + weights[a] * held[b])
                t.once[u, v, c] = t.once[v, u, c] = own
                t.twice[u, v, c] = t.twice[v, u, c] = 2 * own + lent


@kernel
def _cheapest_cases(t: _Tables, best: Table) -> None:
    """The least of the three cases. An arc comes after all the arcs inside it."""
    length, count = len(t.once) - 1, len(best)
    _fill_arcs(t, length)
    for u in range(length):  # case 1
        for v in range(u + 1):
            for c in range(count):
                best[c] += t.once[u, v, c]
    for i in range(length - 1, -1, -1):
        for j in range(i, length):
            _cheapest_faces(t, length, i, j)
            if i > 0:
                for c in range(count):
                    t.gap[i - 1, j + 1, c] = t.f[c]
            if i == j:  # the root is a cut of the cycle, so it has two vertices or more
                continue
            if i > 0:  # case 2
                for place in range(j + 2, length + i - 1):
                    for c in range(count):
                        t.g[c] += _pairs(t, i, j, place % length, _NOBODY, c)
                for c in range(count):
                    best[c] = min(best[c], t.g[c] + t.arc[(j + 1) % length, i - 1, c])
            else:  # case 3
                a, b = _ends(j, length)
                for c in range(count):
                    rest = t.gap[j, length, c] - _pairs(t, 0, j, a, b, c)
                    best[c] = min(best[c], t.g[c] + rest)


@step
def _fill_arcs(t: _Tables, length: int) -> None:
    """An arc has the pairs that lack its first vertex or its last, and the pair of those two."""
    for size in range(1, length + 1):
        for first in range(length):
            last = (first + size - 1) % length
            second, last_but_one = (first + 1) % length, (last - 1) % length
            for c in range(len(t.f)):
                total = t.twice[first, last, c] - t.once[first, last, c]
                if size > 1:
                    total += t.arc[second, last, c] + t.arc[first, last_but_one, c]
                if size > 2:
                    total -= t.arc[second, last_but_one, c]
                t.arc[first, last, c] = total


@step
def _cheapest_faces(t: _Tables, length: int, i: int, j: int) -> None:
    """Set f and g for the arc i..j. A face with a gap is a path from i to j."""
    count, outside = len(t.f), length - (j - i + 1)
    before = (i - 1) % length if outside > 0 else _NOBODY
    after = (j + 1) % length if outside > 1 else _NOBODY
    for c in range(count):  # the face with no gap: rows 2 and 1
        t.f[c] = t.arc[i, j, c]
    for v in range(i, j + 1):
        for c in range(count):
            t.f[c] += _pairs(t, before, after, v, _NOBODY, c)
    for c in range(count):
        # What the two ends of a face with a gap pay: rows 3 and 1. Every path starts with that.
        t.reach[i, c] = t.twice[i, i, c] + t.twice[i, j, c] + t.twice[j, j, c]
        t.reach[i, c] += _pairs(t, before, after, i, j, c)
        if j > i + 1:  # the face with no inner vertex
            t.f[c] = min(t.f[c], t.reach[i, c] + t.gap[i, j, c])
        t.g[c] = t.f[c]
    for r in range(i + 1, j):
        _cheapest_hop(t, i, j, r)
        (a, b), (y, z) = _ends(i, r), _ends(r, j)
        for c in range(count):
            own = t.twice[r, r, c] + t.twice[i, r, c] + t.twice[j, r, c]  # row 3
            own += _pairs(t, before, after, r, _NOBODY, c)  # row 1
            # Row 4. Row 1 of the first gap has its ends with i, and that of the last one with j.
            as_first = t.reach[i, c] + t.gap[i, r, c] + _pairs(t, j, _NOBODY, a, b, c)
            to_the_end = t.gap[r, j, c] + _pairs(t, i, _NOBODY, y, z, c)
            # Row 6, for the face i, r, j. If it lacks a gap, the second term is 0.
            within = t.once[i, i, c] + t.once[i, r, c] + _pairs(t, i, r, j, _NOBODY, c)
            within += t.once[r, r, c] + t.once[j, j, c]
            fork = min(within, _pairs(t, a, b, y, z, c))
            t.reach[r, c] = min(as_first, t.hop[c]) + own
            t.f[c] = min(t.f[c], min(as_first + fork, t.hop[c]) + own + to_the_end)
            t.g[c] = min(t.g[c], t.reach[r, c] + to_the_end)


@step
def _cheapest_hop(t: _Tables, i: int, j: int, r: int) -> None:
    """Set ``hop``, by trying each inner vertex q as the one before r."""
    for c in range(len(t.hop)):
        t.hop[c] = np.iinfo(np.int64).max
    for q in range(i + 1, r):
        a, b = _ends(q, r)
        second = i + 1 if q > i + 1 else _NOBODY
        last_but_one = j - 1 if r < j - 1 else _NOBODY
        for c in range(len(t.hop)):
            cost = t.reach[q, c] + t.gap[q, r, c] + t.twice[r, q, c]  # row 3
            cost += _pairs(t, i, j, a, b, c)  # row 4
            cost += t.once[second, r, c] + t.once[last_but_one, q, c]  # row 5
            t.hop[c] = min(t.hop[c], cost)


@step
def _ends(q: int, r: int) -> tuple[int, int]:
    """The ends of the gap strictly between q and r. It has two, one or none."""
    return q + 1 if r > q + 1 else _NOBODY, r - 1 if r > q + 2 else _NOBODY


@step
def _pairs(t: _Tables, u: int, v: int, a: int, b: int, c: int) -> int:
    """{u, v} × {a, b}, charged once."""
    return int(t.once[u, a, c] + t.once[u, b, c] + t.once[v, a, c] + t.once[v, b, c])
