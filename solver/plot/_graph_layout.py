"""Where to draw the vertices of a graph that has no coordinates. Points are complex numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from forest_complexity._data.graph import LabelledGraph

Points = NDArray[np.complex128]

_WORK = 5 * 10**7  # vertices × pivots × rounds, which takes about a second


def adjacency(n: int, tails: NDArray[Any], heads: NDArray[Any]) -> csr_array:
    ends = np.append(tails, heads).astype(np.int32), np.append(heads, tails).astype(np.int32)
    return csr_array((np.ones(2 * len(tails)), ends), shape=(n, n))


def layout(graph: LabelledGraph) -> Points:
    links = adjacency(graph.n, graph.tails, graph.heads)
    component = connected_components(links, directed=False)[1]
    sizes = np.bincount(component)
    order = np.lexsort((component, -sizes[component]))
    links = links[order][:, order]
    ends = np.cumsum(np.sort(sizes)[::-1]).tolist()
    work = _WORK / graph.n
    parts = [
        _spread(links[a:b, a:b], work) if b - a > 3 else _polygon(b - a)
        for a, b in zip([0, *ends], ends, strict=False)
    ]
    points = np.empty(graph.n, np.complex128)
    points[order] = np.concatenate(shelve(parts))
    return points


def _polygon(n: int) -> Points:
    return np.array([0.55 * 1j ** (4 * k / n) for k in range(n)])


def _spread(links: csr_array, work: float) -> Points:
    """Scale by the distances to some pivots, then relax the stress of those and of the edges."""
    n = links.shape[0]
    pivots, distance = _pivots(links, n if n <= 200 else int(np.clip(work / 50, 12, 100)))
    squares = distance**2 - (distance**2).mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    x, y = (squares @ np.linalg.eigh(squares.T @ squares)[1][:, :-3:-1]).T
    points = x + 1j * y
    points *= distance.sum() / np.abs(points[:, None] - points[pivots]).sum()
    points += np.random.default_rng(0).normal(0, 0.05, (n, 2)) @ np.array([1, 1j])  # parts twins
    # A far pivot stands for the many vertices around it.
    pull = np.clip(distance**2 / 4, 1, n / len(pivots)) / np.maximum(distance, 1) ** 2
    pull[distance <= 1] = 0
    total = pull.sum(axis=1) + np.diff(links.indptr)
    tails = np.repeat(np.arange(n), np.diff(links.indptr))
    for _ in range(int(min(work / len(pivots), n, 100))):
        far = pull * _at_distance(points[:, None], points[pivots], distance)
        near = _at_distance(points[tails], points[links.indices], 1.0)
        points = (far.sum(axis=1) + np.add.reduceat(near, links.indptr[:-1])) / total
    return points


def _at_distance(points: Points, others: Points, distance: Any) -> Points:
    apart = points - others
    return others + apart * (distance / (np.abs(apart) + 1e-9))


def _pivots(links: csr_array, count: int) -> tuple[list[int], NDArray[np.float64]]:
    """Each is the vertex farthest from those before it."""
    if count == links.shape[0]:
        return list(range(count)), dijkstra(links, unweighted=True)
    pivots, columns, nearest = [], [], np.full(links.shape[0], np.inf)
    for _ in range(count):
        pivots.append(int(nearest.argmax()))
        columns.append(dijkstra(links, indices=pivots[-1:], unweighted=True)[0])
        nearest = np.minimum(nearest, columns[-1])
    return pivots, np.column_stack(columns)


def shelve(parts: list[Points]) -> list[Points]:
    """Put the components in rows, from the top left of a rough square."""
    gap = 1 + 0.02 * np.ptp(parts[0].real)
    boxes = np.array([(np.ptp(part.real), np.ptp(part.imag)) for part in parts]) + gap
    room = max(boxes[:, 0].max(), np.sqrt(1.2 * boxes.prod(axis=1).sum()))
    placed, x, top, bottom = [], 0.0, 0.0, 0.0
    for part, (width, height) in zip(parts, boxes.tolist(), strict=True):
        if x + width > room:
            x, top = 0.0, bottom
        placed.append(part + complex(x - part.real.min(), top - part.imag.max()))
        x, bottom = x + width, min(bottom, top - height)
    return placed
