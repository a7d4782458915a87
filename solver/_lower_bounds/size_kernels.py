"""The kernels of the size recursion: stars of flow, and the cheapest tree of bags.

A *terminal* is a vertex with a *mass*, which is its weight. Other vertices only carry flow. A
*star* is a tree from one terminal, its source, to terminals that have a mass of at least the
*reach* together, the source among them. Each gets the product of its mass and the source's.

The recursion knows only how heavy each bag must be. Its proof is under "The recursion" in
docs/appendix/lower-bounds.md. A *rate* is a cost for each unit of mass. Weights and masses are
taken a range at a time, and every step takes the worse end of a range.
"""

import math
from typing import NamedTuple

import numpy as np

from .._kernels.arrays import Floats, Graph, Ints
from .._kernels.jit import kernel, step

# The columns of the tally, which has a row for each vertex.
TRANSIT = 0  # the flow that passed through it, and neither began nor ended there
COVER = 1  # the mass of the sources whose stars held it
STARS = 2  # the stars from it
PRICE = 3  # the lengths of the paths to it, each times the mass of its source

# A terminal's *credit* is its cover, and this share of the reach for each star from it.
SOURCE_BONUS = 1 / 3
_VERTEX_VISITS = 6  # what a vertex of a star costs, where each of its edges costs 1
# Stars take shortest paths. A vertex's length depends on its load, in 64ths of a crowded one's.
_CROWDED = 64
_BUCKETS = 256  # a power of two, and above every length
_LENGTHS = np.minimum(1 + 30 * np.exp(7 * (np.arange(2 * _CROWDED) / _CROWDED - 1)), _BUCKETS - 1)

_ROUNDING = 1e-9  # relative, and far above the error of the sums that it covers
_COARSE = 1.2  # the ratio of the ranges of weights that no bag is forced to have
_PASSES = 3  # over each range of masses: all but the first use the last one's rates


class Plan(NamedTuple):
    mass: Floats
    reach: float
    ease: Floats  # the mean weight over the vertex's: a heavy vertex can carry more
    crowded: float  # a high load, for a vertex of the mean weight
    credit: float  # a terminal with less than this becomes a source
    visits: int


def sweep_visits(graph: Graph) -> int:
    """The work of one star to all vertices."""
    return _VERTEX_VISITS * graph.n + 2 * graph.m


@kernel
def send(graph: Graph, plan: Plan, sources: Ints, tally: Floats) -> int:
    """Add a star from each source that lacks credit, until the plan's visits are made.

    This is Dijkstra's search with a ring of buckets. Lengths are on the vertices, so the first
    path that finds a vertex is a shortest one.
    """
    n, mass = len(plan.mass), plan.mass
    # These are indexed by the order in which the star found its vertices: the vertex, its parent,
    # the next in its bucket, its distance, and the mass that is reached through it.
    found, parent, behind = np.zeros(n, np.int32), np.zeros(n, np.int32), np.zeros(n, np.int32)
    distance, onward = np.zeros(n, np.float64), np.zeros(n, np.float64)
    star_of, buckets = np.full(n, -1, np.int32), np.full(_BUCKETS, -1, np.int32)
    visits, scale = 0, _CROWDED / plan.crowded
    for source in sources:
        if visits >= plan.visits:
            break
        if tally[source, COVER] + SOURCE_BONUS * plan.reach * tally[source, STARS] >= plan.credit:
            continue
        found[0], star_of[source], buckets[0], behind[0] = source, source, 0, -1
        count, now, reached, length = 1, 0, mass[source], 0.0
        while reached < plan.reach:
            i = buckets[now & (_BUCKETS - 1)]
            if i < 0:
                now += 1
                continue
            buckets[now & (_BUCKETS - 1)] = behind[i]
            first, last = graph.indptr[found[i]], graph.indptr[found[i] + 1]
            visits += last - first
            for e in range(first, last):
                v = graph.indices[e]
                if star_of[v] != source:
                    load = min(tally[v, TRANSIT] * plan.ease[v] * scale, len(_LENGTHS) - 1)
                    delay = int(min(_LENGTHS[int(load)] * plan.ease[v], _BUCKETS - 1))
                    bucket = (now + max(1, delay)) & (_BUCKETS - 1)
                    star_of[v], found[count], parent[count], distance[count] = source, v, i, now
                    behind[count], buckets[bucket] = buckets[bucket], count
                    count += 1
                    reached += mass[v]
                    length += mass[v] * now
                    if reached >= plan.reach:
                        break
        for bucket in range(_BUCKETS):
            buckets[bucket] = -1
        for i in range(count - 1, 0, -1):
            v = found[i]
            tally[v, TRANSIT] += mass[source] * onward[i]
            tally[v, COVER] += mass[source]
            tally[v, PRICE] += mass[source] * distance[i]
            onward[parent[i]] += onward[i] + mass[v]
            onward[i] = 0
        tally[source, COVER] += mass[source]
        tally[source, PRICE] += mass[source] * length / reached
        tally[source, STARS] += 1
        visits += _VERTEX_VISITS * count + (now + _BUCKETS) // 8
    return visits


class Ranges(NamedTuple):
    """Consecutive ranges of whole numbers, both ends included. The first holds 0 alone."""

    low: Floats
    high: Floats


def mass_ranges(total: float, ratio: float) -> Ranges:
    """Masses up to the total. A range ends at half of it, which only the root exceeds."""
    return _ranges(_starts(1, total // 2, ratio) + _starts(total // 2 + 1, total, ratio), total)


def _starts(first: float, last: float, ratio: float) -> list[float]:
    starts = []
    while first <= last:
        starts.append(first)
        first = max(first + 1, math.floor(first * ratio))
    return starts


def _ranges(starts: list[float], last: float) -> Ranges:
    return Ranges(np.array([0.0, *starts]), np.array([*starts, last + 1.0]) - 1)


def least_cost(masses: Ranges, least: Floats, weight: float, ratio: float, cut: float) -> int:
    """A lower bound on λ less the tolls, in a graph of this weight. It may be negative.

    A bag weighs ``least[j, k]`` or more if the mass below it is in range j, and the most under one
    child in range k. No toll is above 4·``cut`` for each unit of weight, or four times the parent.
    """
    total = masses.high[-1]
    forced = min(weight, 1.5 * max(cut, least[:, masses.low <= total // 2].max()) // 1)
    bags = _ranges(_starts(1, forced, ratio) + _starts(forced + 1, weight, _COARSE), weight)
    low, high = bags.low[:, None], bags.high[:, None]
    # An edge from a parent p to a child w costs (p + w)² − 4·min(p, cut)·w beyond the tolls.
    apart = np.maximum(0, np.maximum(low - bags.high, bags.low - high))
    edges = np.maximum(
        apart**2 + 4 * np.maximum(0, low - cut) * bags.low,
        (low + bags.low) ** 2 - 4 * cut * bags.high,
    )
    count = len(masses.low)
    rates = np.full((count, len(bags.low)), np.inf)
    lightest = np.searchsorted(bags.high, least).astype(np.int32)
    rests = np.minimum(masses.high, np.maximum(0, masses.high[:, None] - masses.low))
    rests = np.searchsorted(masses.high, rests).astype(np.int32)
    _fill(masses, bags, _Rules(lightest, rests, edges.T.copy(), float(cut)), rates)
    # The root holds what is not below it, and its own tolls were not earned.
    rates[0] = 0
    below = np.maximum(masses.low[:, None], total - bags.high)
    costs = np.where(below <= masses.high[:, None], below * rates, np.inf).min(axis=0)
    # The rule *alone*: the terms of a root of weight p ≥ 2·cut cost p² more than the tolls of its
    # children, whatever those are. docs/appendix/lower-bounds.md has the proof.
    alone = np.where(bags.low >= 2 * cut, bags.low * (bags.low - 4 * cut), -np.inf)
    beyond = np.maximum(costs * (1 - _ROUNDING) - 4 * cut * bags.high, alone).min()
    return math.ceil(beyond - _ROUNDING * abs(beyond))


class _Rules(NamedTuple):
    lightest: Ints  # [j, k]: the first range of weights that such a bag may have
    rests: Ints  # [j, k]: the last range of masses that one of its other children may have
    edges: Floats  # [child's range, parent's range]: the least cost of the edge
    cut: float


@kernel
def _fill(masses: Ranges, bags: Ranges, rules: _Rules, rates: Floats) -> None:
    """Set ``rates[j, i]`` for a mass in range j below a bag whose weight is in range i."""
    count, width = rates.shape
    # [k, i]: the rate of one subtree with mass in range k, or in any up to k, under such a bag.
    subtree, smaller = np.full((count, width), np.inf), np.full((count, width), np.inf)
    settled = np.full((count, width), np.inf)  # the rates that need none of their own range
    half = 0
    for j in range(1, count):
        for k in range(1, half + 1):
            _branch(masses, rules, subtree, smaller, j, k, settled)
        for i in range(width):
            rates[j, i] = settled[j, i]
        if masses.low[j] > masses.high[-1] // 2:
            continue
        half = j
        for turn in range(_PASSES):
            _hang(masses, bags, rules, rates, j, j if turn else j - 1, subtree)
            for i in range(width):
                rates[j, i] = settled[j, i]
            _branch(masses, rules, subtree, smaller, j, j, rates)
            if turn == 0:
                _allow_chains(masses, bags, rules, smaller, j, rates)
        _hang(masses, bags, rules, rates, j, j, subtree)
        for i in range(width):
            smaller[j, i] = min(smaller[j - 1, i], subtree[j, i])


@step
def _hang(
    masses: Ranges, bags: Ranges, rules: _Rules, rates: Floats, k: int, last: int, subtree: Floats
) -> None:
    """The rates of a subtree in range k, if the mass below its top bag is in a range up to last."""
    for i in range(len(bags.low)):
        subtree[k, i] = np.inf
    for top in range(len(bags.low)):
        left = masses.low[k] - bags.high[top]  # the least mass that the top bag leaves
        below, j = (0.0 if left <= 0 else np.inf), last
        while below > 0 and j > 0 and masses.high[j] >= left:
            share = max(masses.low[j] / masses.high[k], left / masses.low[k])
            below = min(below, share * rates[j, top])
            j -= 1
        if below < np.inf:
            spread = 1 / masses.high[k]
            for i in range(len(bags.low)):
                subtree[k, i] = min(subtree[k, i], rules.edges[top, i] * spread + below)


@step
def _branch(
    masses: Ranges, rules: _Rules, subtree: Floats, smaller: Floats, j: int, k: int, rates: Floats
) -> None:
    """Lower the rates of range j to those of a bag whose largest child is in range k."""
    least, most = masses.low[k] / masses.high[j], min(1.0, masses.high[k] / masses.low[j])
    rest = rules.rests[j, k]
    for i in range(rules.lightest[j, k], rates.shape[1]):
        rate, other = subtree[k, i], smaller[rest, i]
        if rest and rate < np.inf:
            share = most if rate < other else least
            rate = share * rate + ((1 - share) * other if share < 1 else 0.0)
        rates[j, i] = min(rates[j, i], rate)


@step
def _allow_chains(
    masses: Ranges, bags: Ranges, rules: _Rules, smaller: Floats, j: int, rates: Floats
) -> None:
    """Make the rates of range j true of a bag that has others of that range below it, too.

    The lowest of them has one of the rates so far. The mass above it is in their bags or beside.
    """
    lowest = above = np.inf
    for i in range(len(bags.low)):
        lowest = min(lowest, rates[j, i])
    for i in range(rules.lightest[j, j], len(bags.low)):
        above = min(above, 4 * max(0.0, bags.low[i] - rules.cut), smaller[rules.rests[j, j], i])
    share = masses.low[j] / masses.high[j]
    if above < lowest < np.inf:
        lowest = share * lowest + (1 - share) * above
    for i in range(rules.lightest[j, j], len(bags.low)):
        rates[j, i] = lowest
