"""The fast price of a cycle, by which its shares are tuned. The check has its own.

A *price* is at most what the cycle's shares earn in any tree-partition of the cycle.
The vertices are 0 to L − 1 in order round the cycle. Root a partition's tree. A *gap* is a longest
arc i..j under one child. Both its ends lie in that child, whose vertices on the arc are the gap's
*face*. Smaller gaps lie between consecutive vertices of the face. Each function below charges some
pairs, and no pair is charged more often than λ counts it. docs/appendix/lower-bounds.md has the
proof.

Everything is in whole numbers, for `WIDTH` cycles of one length at once.
"""

from typing import NamedTuple

import numpy as np

from ..._kernels.arrays import Ints
from ..._kernels.jit import kernel, step
from .vectors import SIDE, WIDTH, Table, Vector, at, element, least, put, zeros

LONGEST = SIDE - 1
ONE = 2**18  # the share that is the whole of a pair
HEAVIEST = 2**15  # weight, of a vertex or its satellites: the products below then fit 63 bits


class Tables(NamedTuple):
    """What the pairs earn, and the costs of arcs. All are indexed by two vertices of the cycle."""

    near: Table  # what a pair earns from one term of λ
    twice: Table  # what it earns in a bag that has two neighbours
    below: Table  # the least cost of the gap strictly between the two, or 0 if there is none
    span: Table  # ``below`` plus ``twice``, transposed
    leaf: Table  # the cost of an arc as a face with no gap
    top: Table  # the least cost of an arc whose face is the root's
    rooted: Table  # the least cost of the cycle if the root's face runs from one to the other
    reach: Table  # two rows: see `faces`


def new_tables() -> Tables:
    """Each starts on a line of the processor's cache."""
    size = len(Tables._fields) * SIDE * SIDE * WIDTH
    room = np.empty(size + 16, np.int32)
    first = -room.ctypes.data // 4 % 16
    return Tables(*room[first : first + size].reshape(-1, SIDE, SIDE, WIDTH))


@step
def _mates(t: Tables, u: int, v: int) -> Vector:
    """What a pair earns in a bag that has one neighbour."""
    return at(t.twice, u, v) - at(t.near, u, v)


@step
def _ends(t: Tables, v: int, q: int, r: int) -> Vector:
    """v with each end of the gap strictly between q and r."""
    if r > q + 2:
        return at(t.near, v, q + 1) + at(t.near, v, r - 1)
    return at(t.near, v, q + 1) if r == q + 2 else zeros()


@step
def _rung(t: Tables, length: int, i: int, j: int, v: int) -> Vector:
    """v with each end of what the arc i..j leaves of the cycle."""
    before, after = i - 1 if i else length - 1, j + 1 if j < length - 1 else 0
    if j - i < length - 2:
        return at(t.near, before, v) + at(t.near, after, v)
    return at(t.near, before, v) if j - i == length - 2 else zeros()


@step
def corners(t: Tables, length: int, i: int, j: int) -> Vector:
    """What the ends of a face with a gap pay."""
    own = at(t.twice, i, i) + at(t.twice, i, j) + at(t.twice, j, j)
    return own + _rung(t, length, i, j, i) + _rung(t, length, i, j, j)


@step
def inner(t: Tables, length: int, i: int, j: int, r: int) -> Vector:
    """What any other vertex of that face pays."""
    return at(t.twice, r, r) + at(t.twice, i, r) + at(t.twice, j, r) + _rung(t, length, i, j, r)


@step
def first_hop(t: Tables, i: int, j: int, r: int) -> Vector:
    """From i to the face's next vertex, r."""
    return at(t.below, i, r) + _ends(t, j, i, r)


@step
def hop(t: Tables, i: int, j: int, q: int, r: int) -> Vector:
    """Between consecutive inner vertices of the face."""
    cost = at(t.below, q, r) + at(t.twice, r, q) + _ends(t, i, q, r) + _ends(t, j, q, r)
    if q > i + 1:
        cost += at(t.near, i + 1, r)
    if r < j - 1:
        cost += at(t.near, j - 1, q)
    return cost


@step
def last_hop(t: Tables, i: int, j: int, r: int) -> Vector:
    """From the face's last inner vertex, r, to j."""
    return at(t.below, r, j) + _ends(t, i, r, j)


@step
def forked(t: Tables, i: int, j: int, r: int) -> Vector:
    """The face i, r, j once more, as its bag has a third neighbour if its gaps are apart."""
    pairs = at(t.near, i, j) + at(t.near, i, r) + at(t.near, j, r)
    return pairs + at(t.near, i, i) + at(t.near, j, j) + at(t.near, r, r)


@step
def joined(t: Tables, i: int, j: int, r: int) -> Vector:
    """The ends of that face's two gaps with each other, as they share a bag otherwise."""
    cost = _ends(t, i + 1, r, j)
    return cost + _ends(t, r - 1, r, j) if r > i + 2 else cost


@step
def faces(t: Tables, length: int, i: int, j: int) -> tuple[Vector, Vector]:
    """The least cost of the arc i..j over faces with a gap: under a parent, and at the root.

    A face is a path from i to j. ``reach[0, r]`` is the cheapest path as far as its inner vertex r,
    and ``reach[1, r]`` adds r's part of the next hop.
    """
    under = root = at(t.below, i, j)
    for r in range(i + 1, j):
        own, last = inner(t, length, i, j, r), last_hop(t, i, j, r)
        reach = first_hop(t, i, j, r)
        three = reach + own + last
        root = least(root, three)
        if i + 1 < r < j - 1:
            three += least(forked(t, i, j, r), joined(t, i, j, r))
        under = least(under, three)
        if r > i + 1:
            longer = at(t.reach, 0, i + 1) + hop(t, i, j, i + 1, r)
            # Most hops cost one part for q, one for r, and one that is the same in every face.
            wide = max(i + 2, r - 2) if r < j - 1 else i + 2
            if wide > i + 2:
                best = at(t.reach, 1, i + 2) + at(t.span, r, i + 2)
                for q in range(i + 3, wide):
                    best = least(best, at(t.reach, 1, q) + at(t.span, r, q))
                best += at(t.near, i, r - 1) + at(t.near, j, r - 1) + at(t.near, i + 1, r)
                longer = least(longer, best)
            for q in range(wide, r):
                longer = least(longer, at(t.reach, 0, q) + hop(t, i, j, q, r))
            reach, longer = least(reach, longer), longer + own + last
            under, root = least(under, longer), least(root, longer)
        put(t.reach, 0, r, reach + own)
        onward = at(t.near, i, r + 1) + at(t.near, j, r + 1) + at(t.near, j - 1, r)
        put(t.reach, 1, r, reach + own + onward)
    ends = corners(t, length, i, j)
    return under + ends, root + ends


@step
def _cheapest(t: Tables, length: int) -> Vector:
    """Fill in the tables of arcs, and return the prices."""
    best = everything = zeros()
    for u in range(length):
        put(t.below, u, u + 1, zeros())
        for v in range(u + 1):
            best += at(t.near, u, v)  # with one bag or two, every pair is in a term
            everything += _mates(t, u, v)
    for i in range(length - 1, -1, -1):
        inside, outside = zeros(), everything  # the pairs within the arc, and within the rest
        for j in range(i, length):
            rungs = around = zeros()
            for v in range(i, j + 1):
                inside += _mates(t, j, v)
                rungs += _rung(t, length, i, j, v)
            for place in range(j, length + i):
                v = place if place < length else place - length
                outside -= _mates(t, j, v)
                if j + 1 < place < length + i - 1:
                    around += at(t.near, i, v) + at(t.near, j, v)
            under = root = inside + rungs
            put(t.leaf, i, j, under)
            if j > i + 1:
                with_gaps = faces(t, length, i, j)
                under, root = least(under, with_gaps[0]), least(root, with_gaps[1])
            put(t.top, i, j, root)
            if i:  # Vertex 0 is in a leaf. The root is its neighbour, and the rest is one face.
                put(t.below, i - 1, j + 1, under)
                if j < length - 1:
                    put(t.span, j + 1, i - 1, under + at(t.twice, j + 1, i - 1))
                root += outside + around
            else:  # Vertex 0 is in the root, and the rest is a gap, which has charged i and j.
                root += at(t.below, j, length) - _ends(t, 0, j, length) - _ends(t, j, j, length)
            put(t.rooted, i, j, root)
            if j > i:
                best = least(best, root)
    return best


@step
def _load(t: Tables, c: int, cycle: Ints, shares: Ints, weights: Ints, satellites: Ints) -> int:
    """Put what the pairs earn in element c, divided by a power of two and rounded down.

    Return the power. It is so large that no sum of charges reaches 2³¹.
    """
    power = 0
    for storing in range(2):
        pair = most = 0
        for u in range(len(cycle)):
            weight, held = weights[cycle[u]], satellites[cycle[u]]
            for v in range(u + 1):
                share, other = shares[pair], weights[cycle[v]]
                near, extra = share * weight * other, 0
                if v < u:
                    near *= 2
                    extra = 2 * share * (held * other + weight * satellites[cycle[v]])
                if storing:
                    t.near[u, v, c] = near >> power
                    t.twice[u, v, c] = 2 * (near >> power) + (extra >> power)
                most, pair = max(most, 2 * near + extra), pair + 1
        while most >> power > 2**29 // pair:
            power += 1
    return power


@kernel
def price(
    t: Tables, cycles: Ints, shares: Ints, weights: Ints, satellites: Ints, prices: Ints
) -> None:
    """Price cycles of one length. ``prices[c]`` gets a number, and the power of two to multiply by.

    ``shares[c]`` is out of `ONE`, for the pairs (0, 0), (1, 0), (1, 1), (2, 0) and so on. A vertex
    also earns for its satellites, with each other vertex of its bag. The tables are left as they
    were for the last `WIDTH` cycles.
    """
    count, length = cycles.shape
    for first in range(0, count, WIDTH):
        last = min(count, first + WIDTH)
        for c in range(first, last):
            prices[c, 1] = _load(t, c - first, cycles[c], shares[c], weights, satellites)
        for u in range(length):
            for v in range(u):
                put(t.near, v, u, at(t.near, u, v))
                put(t.twice, v, u, at(t.twice, u, v))
        best = _cheapest(t, length)
        for c in range(first, last):
            prices[c, 0] = element(best, c - first)
