"""Graphs whose Λ has a formula: recognising them from their edges, and their best partitions.

A *sequence* joins the vertices that are up to m apart in some order, and a *circle* does so round
a ring. A *fan* or a *wheel* is such a graph with m = 1 and a *hub* that is joined to all of it. A
ladder holds a circle with m = 1, and has the same Λ.

The order is only guessed here. A graph that holds a family's edges in that order has the family's Λ
or more, and `_holds` checks just that. The formulas are the checker's, and docs/appendix/proofs.md
proves them.
"""

from typing import Any, NamedTuple

import numpy as np

from .._kernels.arrays import Graph, Ints, distances, induced
from .._kernels.jit import interpretable, kernel, linear
from .._proofs import referee


class Member(NamedTuple):
    """A graph that has been recognised."""

    family: str
    lower: int  # on Λ with all weights 1
    bags: Ints  # of that value, unless the graph only resembles a ladder
    record: list[Any] | None = None  # for a proof file, if the checker needs one


class Line(NamedTuple):
    """An order in which vertices up to m apart are joined."""

    order: Ints
    m: int
    is_closed: bool  # whether it goes round


def recognise(graph: Graph) -> Member | None:
    """The family of a connected graph. Its degrees rule out nearly every other graph at once."""
    return _complete_bipartite(graph) or _sequence_or_circle(graph) or _fan_or_wheel(graph)


def _complete_bipartite(graph: Graph) -> Member | None:
    """The smaller side is one bag, so edges within that side change nothing."""
    degree = np.diff(graph.indptr)
    v = int(degree.argmin())
    a, b = int(degree[v]), graph.n - int(degree[v])
    if not 0 < a <= b or graph.m < a * b:
        return None
    in_larger = np.ones(graph.n, bool)
    in_larger[graph.indices[graph.indptr[v] : graph.indptr[v + 1]]] = False
    # No degree is under a, so a vertex with no neighbour on its own side has all of the other.
    if in_larger[graph.indices[np.repeat(in_larger, degree)]].any():
        return None
    star = referee.best_star(a, b, b)
    bags = _leaves(star, graph.n, np.flatnonzero(in_larger), gap=0)
    return Member("complete bipartite", star.value, bags)


def _sequence_or_circle(graph: Graph) -> Member | None:
    if (line := _line(graph)) is None:
        return None
    n, (order, m, is_closed) = graph.n, line
    shape = family = "circle" if is_closed else "sequence"
    if is_closed and m == 1:
        family = "cycle" if graph.m == n else "ladder"
    record = ["order", shape, m, order.tolist()]

    width = m
    if is_closed:  # folded flat, a circle has no edge longer than 2m
        width, order = 2 * m, np.column_stack([order, order[::-1]]).ravel()[:n]
    value, bags = referee.chain(n, width), np.zeros(n, np.int32)
    if value < n * n:
        first_bag = (width + n % width + 1) // 3
        bags[order] = np.minimum((np.arange(n) + width - first_bag) // width, n // width)
        bags -= bags.min()
    return Member(family, value, bags, record)


def _fan_or_wheel(graph: Graph) -> Member | None:
    n, degree = graph.n, np.diff(graph.indptr)
    hub = int(degree.argmax())
    if degree[hub] < n - 1 or graph.m not in (2 * n - 3, 2 * n - 2):
        return None
    rim = np.delete(np.arange(n, dtype=np.int32), hub)
    if (line := _line(induced(graph, rim, np.zeros(n, np.int32)))) is None:
        return None
    family, order = "wheel" if line.is_closed else "fan", rim[line.order]
    star = referee.wheel_or_fan(n, line.is_closed)
    record = ["order", family, line.m, [hub, *order.tolist()]]
    return Member(family, star.value, _leaves(star, n, order, gap=1), record)


def _leaves(star: referee.Star, n: int, order: np.ndarray, gap: int) -> Ints:
    """Cut the star's leaves from the order, ``gap`` vertices apart. All else is its centre."""
    shared = n - star.centre - star.lightest
    sizes = [star.lightest] if star.lightest else []
    sizes += [(shared + i) // star.others for i in range(star.others)]
    bags, start = np.zeros(n, np.int32), 0
    for leaf, size in enumerate(sizes, 1):
        bags[order[start : start + size]] = leaf
        start += size + gap
    return bags


# Finding the order


def _line(graph: Graph) -> Line | None:
    """The checked order of a sequence, a circle or a ladder."""
    n, degree = graph.n, np.diff(graph.indptr)
    start, least, most = int(degree.argmin()), int(degree.min()), int(degree.max())
    if not 0 < most <= 2 * least:
        return None
    if least == most and least % 2 == 0:
        line = Line(_walk(graph, start), least // 2, is_closed=True)
    elif graph.m == _pairs_within(n, least):
        line = Line(_walk(graph, start), least, is_closed=False)
    elif (least, most, 2 * graph.m) == (2, 3, 3 * n - 4):
        line = Line(_round_a_ladder(graph, start), 1, is_closed=True)
    else:
        return None
    return line if _holds(graph, line) else None


def _holds(graph: Graph, line: Line) -> bool:
    """Whether all vertices up to m apart are joined. No edge repeats, so a count shows that."""
    n, (order, m, is_closed) = graph.n, line
    if not np.array_equal(np.sort(order), np.arange(n)):
        return False
    position, (tails, heads) = np.argsort(order), graph.edges()
    apart = np.abs(position[tails] - position[heads])
    if is_closed:
        return int((np.minimum(apart, n - apart) <= m).sum()) == n * m
    return int((apart <= m).sum()) == _pairs_within(n, m)


def _pairs_within(n: int, m: int) -> int:
    """The edges of a sequence, for m < n."""
    return n * m - m * (m + 1) // 2


def _round_a_ladder(graph: Graph, corner: int) -> Ints:
    """Up the corner's rail and down the other. A vertex is nearer to the foot of its own rail."""
    beside = graph.indices[graph.indptr[corner] : graph.indptr[corner + 1]]
    other_corner = int(beside[np.diff(graph.indptr)[beside].argmin()])
    up, down = distances(graph, corner), distances(graph, other_corner)
    return np.argsort(np.where(up < down, up, graph.n - down)).astype(np.int32)


@interpretable(linear)
@kernel
def _walk(graph: Graph, start: int) -> Ints:
    """Go on from each vertex to the new neighbour whose own neighbours differ least from its.

    In a sequence or a circle that is the next vertex, or its twin. Only a circle of 2m + 2 vertices
    has other ties, and there the next is the one that has been beside the walk longest. Each step
    gains at most two neighbours, so the time is linear, and a walk that gains more is given up.
    """
    indptr, indices, n = graph.indptr, graph.indices, len(graph.weights)
    order, is_new = np.zeros(n, np.int32), np.full(n, True)
    # A vertex has been beside the walk from the first of these steps to the second.
    since, until = np.zeros(n, np.int32), np.full(n, -2, np.int32)
    shared = np.zeros(n, np.int32)  # the neighbours that a vertex has in common with v
    v = before = start
    for i in range(n):
        order[i], is_new[v], gained = v, False, 0
        for u in indices[indptr[v] : indptr[v + 1]]:
            if until[u] < i - 1:
                since[u], gained = i, gained + 1
                for e in range(indptr[u], indptr[u + 1]):
                    shared[indices[e]] += 1
            until[u] = i
        for u in indices[indptr[before] : indptr[before + 1]]:
            if until[u] < i:
                for e in range(indptr[u], indptr[u + 1]):
                    shared[indices[e]] -= 1
        before, least = v, (np.int64(n), np.int64(n))
        for u in indices[indptr[before] : indptr[before + 1]]:
            rank = (np.int64(indptr[u + 1] - indptr[u] - 2 * shared[u]), np.int64(since[u]))
            if is_new[u] and rank < least:
                v, least = u, rank
        if v == before or (i > 0 and gained > 2):
            return order[: i + 1]
    return order
