"""Tuning the shares by multiplicative weights. It affects only the quality of the lower bound.

Each cycle has a *claim* on each of its pairs, and its share is that claim over the pair's total.
A step prices the cycle, and raises its claims on the pairs of its cheapest partition.
"""

import numpy as np
from numpy.typing import NDArray

from ..._kernels.arrays import Ints
from ..._kernels.jit import kernel, step
from .price import (
    ONE,
    Tables,
    corners,
    faces,
    first_hop,
    forked,
    hop,
    inner,
    joined,
    last_hop,
    price,
)
from .vectors import WIDTH, at, element

Claims = NDArray[np.float32]

_OWN = 0.25  # of the rate, for a vertex with itself: every partition has that pair


@step
def pair_number(u: int, v: int) -> int:
    high = max(u, v)
    return high * (high + 1) // 2 + min(u, v)


@kernel
def add_claims(cycles: Ints, claims: Claims, totals: Claims) -> None:
    for c in range(len(cycles)):
        pair = 0
        for i in range(cycles.shape[1]):
            for j in range(i + 1):
                totals[pair_number(cycles[c, i], cycles[c, j])] += claims[c, pair]
                pair += 1


@kernel
def divide(cycles: Ints, claims: Claims, totals: Claims, shares: Ints) -> None:
    """Round the shares down. The 1 that each gives up is more than it adds to its total's error."""
    for c in range(len(cycles)):
        pair = 0
        for i in range(cycles.shape[1]):
            for j in range(i + 1):
                part = claims[c, pair] / totals[pair_number(cycles[c, i], cycles[c, j])]
                shares[c, pair] = max(0, min(ONE, int(part * ONE)) - 1)
                pair += 1


@step
def _root(t: Tables, length: int, c: int, cost: int) -> tuple[int, int]:
    """The ends of the cheapest partition's root face, or (0, 0) if it has two bags."""
    for i in range(length):
        for j in range(i + 1, length):
            if element(at(t.rooted, i, j), c) == cost:
                return i, j
    return 0, 0


@step
def _face(t: Tables, length: int, c: int, i: int, j: int, cost: int, root: bool, face: Ints) -> int:
    """Write the inner vertices of a face with a gap that has this cost, last first. Count them."""
    cost -= element(corners(t, length, i, j), c)
    if element(at(t.below, i, j), c) == cost:
        return 0
    for r in range(i + 1, j):
        three = element(first_hop(t, i, j, r) + inner(t, length, i, j, r) + last_hop(t, i, j, r), c)
        if three <= cost and i + 1 < r < j - 1 and not root:
            three += min(element(forked(t, i, j, r), c), element(joined(t, i, j, r), c))
        if three == cost:
            face[0] = r
            return 1
    faces(t, length, i, j)
    for last in range(i + 2, j):
        r, count = last, 0
        left = cost - element(inner(t, length, i, j, r) + last_hop(t, i, j, r), c)
        for q in range(last - 1, i, -1):
            reach = element(at(t.reach, 0, q), c)
            if reach + element(hop(t, i, j, q, r), c) == left:
                face[count + 1], r, count = q, q, count + 1
                left = reach - element(inner(t, length, i, j, q), c)
        if count:
            face[0] = last
            return count + 1
    return 0


@step
def _note(uses: Ints, count: int, u: int, v: int, times: int) -> int:
    uses[count, 0], uses[count, 1], uses[count, 2] = max(u, v), min(u, v), times
    return count + 1


@step
def _trace(t: Tables, length: int, c: int, cost: int, room: Ints, uses: Ints) -> int:
    """List the pairs of cycle c's cheapest partition, with how often λ counts each."""
    i, j = _root(t, length, c, cost)
    if not j:
        return 0
    # The faces, in the order in which they are found. Face f is members[starts[f]:starts[f + 1]].
    members, starts, lows, highs, parents = room[0], room[1], room[2], room[3], room[4]
    lows[0], highs[0], parents[0], starts[0] = i, j, -1, 0
    found, count, f = 1, 0, 0
    if j - i < length - 1:
        lows[1], highs[1], parents[1], found = j + 1, length + i - 1, 0, 2
    while f < found:
        i, j, first = lows[f], highs[f], starts[f]
        last, children = first, 0
        if f == 1 and lows[0]:
            is_leaf = True
        else:
            cost = element(at(t.below, i - 1, j + 1) if f else at(t.top, i, j), c)
            is_leaf = element(at(t.leaf, i, j), c) == cost
        if is_leaf:
            for place in range(i, j + 1):
                members[last], last = place if place < length else place - length, last + 1
        else:
            last += 2 + _face(t, length, c, i, j, cost, f == 0, members[first + 1 :])
            members[first], members[last - 1] = j, i
            for k in range(first + 1, last):
                if members[k] + 1 < members[k - 1]:
                    lows[found], highs[found] = members[k] + 1, members[k - 1] - 1
                    parents[found], found, children = f, found + 1, children + 1
        starts[f + 1], degree = last, 1 if is_leaf else 2
        if f and children == 2 and last - first == 3:
            r = members[first + 1]
            if element(forked(t, i, j, r), c) <= element(joined(t, i, j, r), c):
                degree = 3
            else:
                for u in range(i + 1, r, max(1, r - i - 2)):
                    for v in range(r + 1, j, max(1, j - r - 2)):
                        count = _note(uses, count, u, v, 1)
        for k in range(first, last):
            for other in range(first, k + 1):
                count = _note(uses, count, members[k], members[other], degree)
            if f:
                for other in range(starts[parents[f]], starts[parents[f] + 1]):
                    count = _note(uses, count, members[k], members[other], 1)
        f += 1
    return count


@kernel
def tune(
    t: Tables,
    cycles: Ints,
    claims: Claims,
    totals: Claims,
    weights: Ints,
    satellites: Ints,
    rate: float,
) -> None:
    """One step for each of these cycles.

    Threads may share ``totals``. One may then lose another's change, which the next count restores.
    """
    length, pairs = cycles.shape[1], claims.shape[1]
    shares, uses = np.zeros((WIDTH, pairs), np.int32), np.zeros((2 * pairs, 3), np.int32)
    room, prices = np.zeros((5, length + 2), np.int32), np.zeros((WIDTH, 2), np.int32)
    for first in range(0, len(cycles), WIDTH):
        some = slice(first, first + WIDTH)
        divide(cycles[some], claims[some], totals, shares)
        price(t, cycles[some], shares, weights, satellites, prices)
        for c in range(first, min(first + WIDTH, len(cycles))):
            for k in range(_trace(t, length, c - first, prices[c - first, 0], room, uses)):
                u, v = uses[k, 0], uses[k, 1]
                more = claims[c, pair_number(u, v)] * uses[k, 2] * rate * (_OWN if u == v else 1)
                claims[c, pair_number(u, v)] += more
                totals[pair_number(cycles[c, u], cycles[c, v])] += more


@kernel
def coarsen(cycles: Ints, shares: Ints, fine: int, coarse: int, carried: Ints) -> None:
    """Turn shares of ``fine`` into shares of ``coarse``. A pair's remainder goes to its next cycle.

    A pair begins with less than ``fine`` carried, so its new shares add up to ``coarse`` at most.
    """
    count, length = cycles.shape
    for c in range(count):
        for i in range(length):
            for j in range(i + 1):
                u, v = max(cycles[c, i], cycles[c, j]), min(cycles[c, i], cycles[c, j])
                pair, place = u * (u + 1) // 2 + v, i * (i + 1) // 2 + j
                amount = shares[c, place] * coarse + carried[pair]
                shares[c, place], carried[pair] = amount // fine, amount % fine
