"""The least-fill order of a window: always reveal the vertex that joins the fewest new pairs."""

import numpy as np

from forest_complexity._core.arrays import Floats, Ints
from forest_complexity._core.jit import kernel, step

from .words import Words, lowest, ones, weigh

_COUNTED_WORDS = 6000  # fill is counted where a vertex's neighbours take less to rescore


@kernel
def least_fill(rows: Words, weights: Floats, bias: Floats, by_degree: float) -> Ints:
    """The order. ``rows`` is the graph's matrix, and is used up.

    A vertex's score is its fill plus ``by_degree`` for each neighbour, times its bias. It is
    renewed only when a neighbour is revealed.
    """
    n, width = rows.shape
    order, score = np.zeros(n, np.int32), np.full(n, -1.0)
    degree, load, clique = np.zeros(n, np.int64), np.zeros(n), np.zeros(n, np.int64)
    for v in range(n):
        order[v] = v
        for i in range(width):
            degree[v] += ones(rows[v, i])
            load[v] += weigh(weights, i, rows[v, i])
    for done in range(n):
        best = done
        for place in range(done, n):
            u = order[place]
            if score[u] < 0:
                pairs = _fill(rows, u, degree[u], clique[u]) + by_degree * degree[u]
                score[u] = pairs * bias[u] * (load[u] / max(1, degree[u])) ** 2
            if score[u] < score[order[best]]:
                best = place
        v = order[best]
        order[best], order[done] = order[done], v
        for i in range(width):
            word = rows[v, i]
            while word:
                bit = lowest(word)
                word ^= 1 << bit
                u = 64 * i + bit
                rows[u, i] |= 1 << bit
                # The two are neighbours, so u has no more to gain if v's others are a clique.
                for j in range(width if clique[v] < degree[v] else 0):
                    new = rows[v, j] & ~rows[u, j]
                    rows[u, j] |= new
                    degree[u] += ones(new)
                    load[u] += weigh(weights, j, new)
                rows[u, i] ^= 1 << bit
                rows[u, v >> 6] ^= 1 << (v & 63)
                degree[u] -= 1
                load[u] -= weights[v]
                score[u], clique[u] = -1.0, max(clique[u] - 1, degree[v] - 1)
    return order


@step
def _fill(rows: Words, v: int, degree: int, clique: int) -> float:
    """The pairs of v's neighbours with no edge, or at least those outside a known clique."""
    width = rows.shape[1]
    if degree * degree * width > _COUNTED_WORDS or clique == degree:
        return (degree * (degree - 1) - clique * (clique - 1)) / 2
    missing = -degree
    for i in range(width):
        word = rows[v, i]
        while word:
            bit = lowest(word)
            word ^= 1 << bit
            for j in range(width):
                missing += ones(rows[v, j] & ~rows[64 * i + bit, j])
    return missing / 2
