"""Finding the pairs that a builder joins, without looking at all pairs."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import KDTree

from .._errors import InputError
from .._model.graph import LabelledGraph, adjacency, collector_paused

Floats = NDArray[np.float64]
Pairs = tuple[NDArray[np.integer], NDArray[np.integer]]

# Given some consecutive variables, returns pairs (place among them, any variable). Each edge must
# be found from at least one of its ends.
Finder = Callable[[slice], Pairs]

_MOST = 30_000_000  # so many edges take several gigabytes in networkx
_MOST_READS = 50_000_000  # pairs of a source and a reader: a bound on so many takes gigabytes
_PAIRS_AT_ONCE = 1_000_000
_MOST_KINDS = 20  # of boxes: each pair of kinds costs a tree

# Rounding must not part two regions that touch: an extra edge is safe, and a lost one is not.
ROUNDING = 8 * np.finfo(np.float64).eps


class TooLarge(InputError):
    """A graph would pass a limit on its size."""


def require_room(count: int, what: str = "edges", most: int | None = None) -> None:
    most = _MOST if most is None else most
    if count > most:
        raise TooLarge(f"the graph would have over {most:,} {what}, the most a builder makes")


@collector_paused()
def collect(vertices: LabelledGraph, find: Finder, most: int | None = None) -> LabelledGraph:
    """These vertices, with the edges that are found in place of their own."""
    found, links = [np.empty((2, 0), np.int32)], 0
    for ends in _batches(vertices.n, find):
        pairs = np.array(ends, np.int32)
        found.append(pairs[:, pairs[0] != pairs[1]])
        links += found[-1].shape[1]
        require_room(links // 2, most=most)
    graph = LabelledGraph.from_links(vertices.labels, *np.concatenate(found, axis=1))
    require_room(graph.m, most=most)
    return replace(vertices, tails=graph.tails, heads=graph.heads)


def within(n: int, m: int) -> Finder:
    m = max(0, min(m, n - 1))
    require_room(m * n - m * (m + 1) // 2)

    def find(batch: slice) -> Pairs:
        others = np.arange(*batch.indices(n))[:, None] + np.arange(1, m + 1)
        return np.nonzero(others < n)[0], others[others < n]

    return find


def until(expired: Callable[[], bool], find: Finder) -> Finder:
    """The same, but it raises `TimeoutError` once the time is up."""

    def find_in_time(batch: slice) -> Pairs:
        if expired():
            raise TimeoutError
        return find(batch)

    return find_in_time


def reads(n: int, sources: int, find: Finder) -> Any:
    """The Boolean matrix of sources by variables, where ``find`` gives each variable's sources."""
    found, count = [np.empty((2, 0), np.int32)], 0
    for places, read in _batches(n, find):
        found.append(np.array([read, places], np.int32))
        count += len(read)
        require_reads(count)
    rows, columns = np.concatenate(found, axis=1)
    return sparse.csr_array((np.ones(count, bool), (rows, columns)), shape=(sources, n))


def require_reads(count: int) -> None:
    if count > _MOST_READS:
        raise InputError(
            f"the variables would read over {_MOST_READS:,} sources in all, counted with repeats, "
            "the most a builder lists"
        )


def _batches(n: int, find: Finder) -> Iterator[Pairs]:
    """Work in batches, so that a slip such as a radius in the wrong unit is refused in time."""
    start, size = 0, 16
    while start < n:
        places, others = find(slice(start, start + size))
        yield places + start, others
        start += size
        size = max(1, min(2 * size, 2048, size * _PAIRS_AT_ONCE // (len(others) + 1)))


def window(n: int, width: int) -> Finder:
    """Variable i reads the sources numbered i to i + width − 1."""
    require_reads(n * width)

    def find(batch: slice) -> Pairs:
        firsts = np.arange(*batch.indices(n))
        read = firsts[:, None] + np.arange(width)
        return np.repeat(np.arange(len(firsts)), width), read.ravel()

    return find


def sharing(incidence: Any) -> Finder:
    users = sparse.csr_array(incidence.T)
    crowd = int(np.diff(users.indptr).max(initial=0))
    require_room(crowd * (crowd - 1) // 2)
    return lambda batch: (incidence[batch] @ users).nonzero()


def reaching(graph: LabelledGraph, steps: int) -> Finder:
    stay = sparse.eye_array(graph.n, dtype=bool, format="csr")
    step = stay + adjacency(graph.n, graph.tails, graph.heads)

    def find(batch: slice) -> Any:
        reached = stay[batch]
        for _ in range(steps):
            before, reached = reached.nnz, reached @ step
            if reached.nnz == before:
                break
        return reached.nonzero()

    return find


def balls_meet(centres: Floats, radii: Floats, i: Any, j: Any) -> NDArray[np.bool_]:
    return np.linalg.norm(centres[i] - centres[j], axis=1) <= radii[i] + radii[j]


def near(centres: Floats, radii: Floats, meet: Callable[[Any, Any], Any]) -> Finder:
    """The pairs that ``meet``, which only those may whose balls do.

    Of two balls that meet, the larger has the other's centre within twice its own radius.
    """
    tree = KDTree(centres)

    def find(batch: slice) -> Pairs:
        places, others = _around(tree, centres[batch], 2.000001 * radii[batch], 2)
        own, other = radii[batch][places], radii[others]
        larger = (own > other) | ((own == other) & (places + batch.start < others))
        places, others = places[larger], others[larger]
        met = meet(places + batch.start, others)
        return places[met], others[met]

    return find


def meeting_boxes(lower: Floats, upper: Floats) -> Finder:
    """Boxes are sorted into kinds of like size and shape, and each pair of kinds has a k-d tree.

    Its axes are scaled so that boxes of those kinds can only meet if their centres are within 1 on
    every axis. One scale for all would give a tall box every short one in its row as a candidate.
    """
    centres, sides = (lower + upper) / 2, np.maximum(upper - lower, 1e-150)
    kinds = _kinds(sides)
    members = [np.flatnonzero(kinds == kind) for kind in range(kinds.max(initial=-1) + 1)]
    error = ROUNDING * np.abs(centres).max(axis=0, initial=0)
    reach = [sides[boxes].max(axis=0) * 0.500001 + error for boxes in members]

    trees = {
        (a, b): KDTree(centres[members[b]] / (reach[a] + reach[b]))
        for a in range(len(members))
        for b in range(a + 1)
    }

    def find(batch: slice) -> Pairs:
        found = []
        for a in np.unique(kinds[batch]).tolist():
            own = np.flatnonzero(kinds[batch] == a) + batch.start
            for b in range(a + 1):
                scaled = centres[own] / (reach[a] + reach[b])
                places, others = _around(trees[a, b], scaled, 1, np.inf)
                pair = np.array([own[places], members[b][others]])
                found.append(pair[:, pair[0] < pair[1]] if a == b else pair)
        i, j = np.concatenate(found, axis=1)
        met = ((lower[i] <= upper[j]) & (lower[j] <= upper[i])).all(axis=1)
        return i[met] - batch.start, j[met]

    return find


def _around(tree: KDTree, points: Floats, radius: Any, norm: float) -> Pairs:
    """Each point's place, with each of the tree's points that is within the radius."""
    found = tree.query_ball_point(points, radius, p=norm, return_sorted=False)
    places = np.repeat(np.arange(len(found)), list(map(len, found)))
    return places, np.fromiter(chain.from_iterable(found), np.int64, len(places))


def _kinds(sides: Floats) -> NDArray[np.integer]:
    """A number for each box, the rarest kind first. Within a kind each side varies by a factor."""
    levels = (np.log2(sides.max(axis=0, initial=1e-150)) - np.log2(sides)).astype(np.int64)
    counts = np.empty(_MOST_KINDS + 1, np.intp)
    while len(counts) > _MOST_KINDS:
        levels //= 2  # so the factor is 4, then 16, then 256
        kinds = np.zeros(len(sides), np.int64)
        for axis in levels.T:
            _, kinds, counts = np.unique(
                kinds << 10 | axis, return_inverse=True, return_counts=True
            )
    return np.argsort(np.argsort(counts))[kinds]
