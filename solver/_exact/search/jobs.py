"""The jobs that a proof begins with. Together they cover the root bag of every solution."""

from collections.abc import Iterator

import numpy as np

from forest_complexity._core.arrays import Graph
from forest_complexity._core.open_proof import Job

from .shared import Shared
from .symmetry import Symmetry
from .vertex_sets import members

_MOST_SPLITS = 300  # of jobs, by symmetry


def first_jobs(shared: Shared, symmetry: Symmetry | None = None) -> list[Job]:
    """A job for each anchor: it is in the core, and no earlier anchor is.

    The earlier anchors form a connected set that starts where the graph is densest. It lies under
    one child, so later jobs are soon pruned.
    """
    order = _densest_first(shared.graph)
    jobs: list[Job] = []
    free, fringe = (1 << len(order)) - 1, 0
    while free:
        anchor = next(v for v in order if (free & fringe or free) >> v & 1)
        job, orbit = Job(1 << anchor, free & ~(1 << anchor), anchor), [anchor]
        if symmetry is None:
            jobs.append(job)
        else:
            jobs += _split(job, shared, symmetry)
            orbit = symmetry.orbit(anchor, [])
        for v in orbit:
            free, fringe = free & ~(1 << v), fringe | shared.around[v]
    return jobs


def _densest_first(graph: Graph) -> list[int]:
    crowd = graph.weights
    for _ in range(2):
        crowd = crowd + np.add.reduceat(crowd[graph.indices], graph.indptr[:-1])
    return list(np.argsort(-crowd, kind="stable").tolist())


def _split(first: Job, shared: Shared, symmetry: Symmetry) -> Iterator[Job]:
    """Either a vertex is in the core, or none is that a symmetry of the core so far maps it to."""
    waiting = [first]
    for splits, job in enumerate(waiting):
        core = members(job.core)
        # The search needs no help with twins: a core holds all of them or none.
        single_ones = [v for v in members(job.free) if shared.twins[v] == 1 << v]
        near = [v for v in single_ones if shared.around[v] & ~job.free]
        orbit = symmetry.largest_orbit(near, core) if splits < _MOST_SPLITS else []
        if len(orbit) < 2:
            yield job
            continue
        single = 1 << orbit[0]
        waiting.append(Job(job.core | single, job.free & ~single, job.anchor))
        waiting.append(Job(job.core, job.free & ~sum(1 << v for v in orbit), job.anchor))
