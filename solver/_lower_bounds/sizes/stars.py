"""Sending stars of flow round the vertices that are crowded.

A *terminal* is a vertex with a *mass*, which is its weight. Other vertices only carry flow. A
*star* is a tree from one terminal, its source, to terminals that have a mass of at least the
*reach* together, the source among them. Each gets the product of its mass and the source's.
"""

from typing import NamedTuple

import numpy as np

from forest_complexity._core.arrays import Floats, Graph, Ints
from forest_complexity._core.jit import kernel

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
