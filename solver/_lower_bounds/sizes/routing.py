"""Sending flow between terminals, with as little load on any small cut as may be.

A *terminal* is a vertex with a *mass*, which is its weight. Other vertices only carry flow. A
*star* is a tree from one terminal, its source, to terminals that have a mass of at least the
*reach* together, the source among them. Each gets the product of its mass and the source's.

Any stars at all give a true lower bound. Which are chosen here affects only how good it is.
"""

from typing import NamedTuple

import numpy as np

from forest_complexity._core import rates
from forest_complexity._core.arrays import Floats, Graph, Ints
from forest_complexity._core.jit import kernel

from ..meter import Meter

# The columns of the tally, which has a row for each vertex.
TRANSIT = 0  # the flow that passed through it, and neither began nor ended there
COVER = 1  # the mass of the sources whose stars held it
STARS = 2  # the stars from it
_PRICE = 3  # the lengths of the paths to it, each times the mass of its source

SLICE = 3 * 10**7  # visits between looks at the clock
_VERTEX_VISITS = 6  # what a vertex of a star costs, where each of its edges costs 1
_CALL_VISITS = 10_000
_WORTH_THREADS = 3 * 10**5  # visits
_UNTIMED_LANES = 2  # with no time limit, the answer must not depend on the workers
_GROWTH, _LEAST_STEP = 1.2, 4  # of the depth, between two looks at which vertices are crowded
_SHORT_OF_A_PASS = 0.7  # a first pass is finished if less than this share of it is left

# A terminal's *credit* is its cover, and this share of the reach for each star from it.
_SOURCE_BONUS = 1 / 3
_CROSSING = 0.4  # about so much of credit × reach must cross between two halves of a reach
# Stars take shortest paths. A vertex's length depends on its load, in 64ths of a crowded one's.
_CROWDED = 64
_BUCKETS = 256
_LENGTHS = np.minimum(1 + 30 * np.exp(7 * (np.arange(2 * _CROWDED) / _CROWDED - 1)), _BUCKETS - 1)


def sweep_visits(graph: Graph) -> int:
    """The work of one star to all vertices. It is also about that of one unit of depth."""
    return _VERTEX_VISITS * graph.n + 2 * graph.m


class _Plan(NamedTuple):
    mass: Floats
    reach: float
    ease: Floats  # the mean weight over the vertex's: a heavy vertex can carry more
    lengths: Floats
    crowded: float  # a high load, for a vertex of the mean weight
    credit: float  # a terminal with less than this becomes a source
    visits: int


class Routing:
    """Stars of one reach. Their sources are the terminals that they have served least so far."""

    def __init__(self, graph: Graph, mass: Floats, reach: float, terminals: Ints) -> None:
        """``terminals`` has the vertices with mass, in the order in which to try them."""
        self.graph, self.mass, self.reach, self._terminals = graph, mass, reach, terminals
        self.tally = np.zeros((graph.n, 4))
        self.depth = 0.0  # the least credit of any terminal, over their mean mass
        self.cut = 1  # about how many vertices it takes to part half of the reach from the rest

    def advance(self, quality: float, depth: float, meter: Meter, spare: float = 0) -> bool:
        """Add stars until the depth is ``quality`` times the cut, and say whether it got there.

        A cut shows only in many more stars than it has vertices. The routing also stops at the
        given depth, and when the meter has only ``spare`` seconds left.
        """
        graph, budget = self.graph, meter.budget
        ease = graph.weights.mean() / np.maximum(graph.weights, 0.1)
        unit, widest = self.mass.sum() / len(self._terminals), self.reach == self.mass.sum()
        while meter.left() > spare:
            _, cover, stars, _ = self.tally.take(self._terminals, axis=0).T
            credits = cover + _SOURCE_BONUS * self.reach * stars
            self.depth = float(credits.min()) / unit
            crowded = self._find_crowds(ease, self.depth * unit)
            enough = self.depth >= quality * (self.cut + 1)
            # Stars to all terminals give most when each has had as many, so a pass is finished.
            waiting = stars == stars.min() if widest else np.ones(len(stars), bool)
            begun = stars.min() > 0 or (enough and waiting.mean() < _SHORT_OF_A_PASS)
            if (enough or self.depth >= depth) and (waiting.all() or not begun):
                return enough
            aim = max(_GROWTH * self.depth, self.depth + _LEAST_STEP)
            lanes = budget.workers if budget.timed else _UNTIMED_LANES
            worth = int((aim - self.depth) * sweep_visits(graph) / _WORTH_THREADS)
            visits = int(min(SLICE, (meter.left() - spare) * rates.ROUTING_VISITS))
            plan = _Plan(self.mass, self.reach, ease, _LENGTHS, crowded, aim * unit, max(1, visits))
            due = np.flatnonzero(waiting & (credits < plan.credit))
            sources = self._terminals[due[np.argsort(stars[due].astype(np.int16), kind="stable")]]
            self._add(plan, sources, max(1, min(lanes, worth)), meter)
        return False

    def prices(self) -> Floats:
        """How dear each vertex was to reach."""
        return self.tally[:, _PRICE] / np.maximum(self.tally[:, COVER], 1)

    def _find_crowds(self, ease: Floats, credit: float) -> float:
        """Estimate `cut`, and return the median load of the vertices that would form it."""
        loads, mean = self.tally[:, TRANSIT] * ease, self.graph.weights.mean()
        count = min(len(loads), 8 * self.cut + 64)
        highest = np.sort(np.partition(loads, -count)[-count:])[::-1]
        carried = np.cumsum(highest + credit * mean)
        self.cut = 1 + int(np.searchsorted(carried, _CROSSING * credit * self.reach))
        return float(max(highest[self.cut // 2], self.reach * mean / 4))

    def _add(self, plan: _Plan, sources: Ints, lanes: int, meter: Meter) -> None:
        """Each lane takes a share of the sources, and does not see the others' stars."""

        def run_lane(lane: int) -> tuple[Floats, int]:
            tally = self.tally.copy()
            visits = _send(self.graph, plan, sources[lane::lanes].copy(), tally)
            if lane:
                tally -= self.tally
            return tally, visits

        tallies, visits = zip(*meter.budget.map(run_lane, range(lanes)), strict=True)
        self.tally = tallies[0]
        for added in tallies[1:]:
            self.tally += added
        overhead = _VERTEX_VISITS * self.graph.n + _CALL_VISITS
        meter.count((max(visits) + overhead) / rates.ROUTING_VISITS)


@kernel
def _send(graph: Graph, plan: _Plan, sources: Ints, tally: Floats) -> int:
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
        if tally[source, COVER] + _SOURCE_BONUS * plan.reach * tally[source, STARS] >= plan.credit:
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
                    load = min(tally[v, TRANSIT] * plan.ease[v] * scale, len(plan.lengths) - 1)
                    delay = int(min(plan.lengths[int(load)] * plan.ease[v], _BUCKETS - 1))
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
            tally[v, _PRICE] += mass[source] * distance[i]
            onward[parent[i]] += onward[i] + mass[v]
            onward[i] = 0
        tally[source, COVER] += mass[source]
        tally[source, _PRICE] += mass[source] * length / reached
        tally[source, STARS] += 1
        visits += _VERTEX_VISITS * count + (now + _BUCKETS) // 8
    return visits
