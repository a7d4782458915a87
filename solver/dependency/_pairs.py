"""Finding the pairs that a builder joins, without looking at all pairs."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import KDTree

from forest_complexity._data.errors import InputError
from forest_complexity._data.graph import LabelledGraph

Floats = NDArray[np.float64]
Pairs = tuple[NDArray[np.integer], NDArray[np.integer]]

# Given some consecutive variables, returns pairs (place among them, any variable). Each edge must
# be found from at least one of its ends.
Finder = Callable[[slice], Pairs]

_MOST = 30_000_000  # so many edges take several gigabytes in networkx
_MOST_READS = 50_000_000  # pairs of a source and a reader: a bound on so many takes gigabytes
_PAIRS_AT_ONCE = 1_000_000

# Rounding must not part two regions that touch: an extra edge is safe, and a lost one is not.
ROUNDING = 8 * np.finfo(np.float64).eps


class TooLarge(InputError):
    """A graph would pass a limit on its size."""


def require_room(count: int, what: str = "edges", most: int | None = None) -> None:
    most = _MOST if most is None else most
    if count > most:
        raise TooLarge(f"the graph would have over {most:,} {what}, the most a builder makes")


def collect(labels: Any, find: Finder, most: int | None = None) -> LabelledGraph:
    found, links = [np.empty((2, 0), np.int32)], 0
    for ends in _batches(len(labels), find):
        pairs = np.array(ends, np.int32)
        found.append(pairs[:, pairs[0] != pairs[1]])
        links += found[-1].shape[1]
        require_room(links // 2, most=most)
    graph = LabelledGraph.from_links(labels, *np.concatenate(found, axis=1))
    require_room(graph.m, most=most)
    return graph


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
        return np.repeat(np.arange(len(firsts)), width), (
            firsts[:, None] + np.arange(width)
        ).ravel()

    return find


def sharing(incidence: Any) -> Finder:
    users = sparse.csr_array(incidence.T)
    crowd = int(np.diff(users.indptr).max(initial=0))
    require_room(crowd * (crowd - 1) // 2)
    return lambda batch: (incidence[batch] @ users).nonzero()


def reaching(graph: LabelledGraph, steps: int) -> Finder:
    stay = sparse.eye_array(graph.n, dtype=bool, format="csr")
    links = sparse.csr_array((np.ones(graph.m, bool), (graph.tails, graph.heads)), stay.shape)
    step = sparse.csr_array(stay + links + links.T)

    def find(batch: slice) -> Any:
        reached = stay[batch]
        for _ in range(steps):
            before, reached = reached.nnz, reached @ step
            if reached.nnz == before:
                break
        return reached.nonzero()

    return find


def meeting_discs(centres: Floats, radii: Floats) -> Finder:
    radii = radii + ROUNDING * (radii + np.abs(centres).max(axis=1))

    def meet(i: Any, j: Any) -> Any:
        return np.linalg.norm(centres[i] - centres[j], axis=1) <= radii[i] + radii[j]

    return _near(centres, radii, 2, meet)


def meeting_boxes(lower: Floats, upper: Floats) -> Finder:
    margin = ROUNDING * np.maximum(np.abs(lower), np.abs(upper))
    lower, upper = lower - margin, upper + margin
    # Scaled so that a typical box is a cube, long thin boxes find few false candidates.
    unit = np.median(upper - lower, axis=0) if len(lower) else 1
    unit = np.where(unit > 1e-100, unit, 1)
    radii = ((upper - lower + 2 * margin) / (2 * unit)).max(axis=1)

    def meet(i: Any, j: Any) -> Any:
        return ((lower[i] <= upper[j]) & (lower[j] <= upper[i])).all(axis=1)

    return _near((lower + upper) / (2 * unit), radii, np.inf, meet)


def meeting_geometries(shapes: Any) -> Finder:
    from shapely import STRtree

    tree = STRtree(shapes)
    return lambda batch: tuple(tree.query(shapes[batch], predicate="intersects"))


def _near(centres: Floats, radii: Floats, norm: float, meet: Callable[[Any, Any], Any]) -> Finder:
    """Of two balls that meet, the larger has the other's centre within twice its own radius."""
    tree = KDTree(centres)

    def find(batch: slice) -> Pairs:
        near = tree.query_ball_point(centres[batch], 2.000001 * radii[batch], p=norm)
        places = np.repeat(np.arange(len(near)), [len(others) for others in near])
        others = np.fromiter(chain.from_iterable(near), np.int64, len(places))
        met = meet(places + batch.start, others)
        return places[met], others[met]

    return find
