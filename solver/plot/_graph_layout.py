"""Where to draw the vertices, as complex numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from forest_complexity._data.errors import InputError, show
from forest_complexity._data.graph import LabelledGraph

Points = NDArray[np.complex128]

_WORK = 5 * 10**7  # vertices × pivots × rounds, which takes about a second


def coordinates(graph: LabelledGraph, pos: Any) -> Points:
    """The user's coordinates, or else the graph's own, or else a layout."""
    if pos is not None:
        return _points(graph, pos)
    for attribute in ("pos", ("x", "y")):
        try:
            return _points(graph, attribute)
        except InputError:
            continue
    return _layout(graph)


def adjacency(n: int, tails: NDArray[Any], heads: NDArray[Any]) -> csr_array:
    ends = np.append(tails, heads).astype(np.int32), np.append(heads, tails).astype(np.int32)
    return csr_array((np.ones(2 * len(tails)), ends), shape=(n, n))


def _points(graph: LabelledGraph, pos: Any) -> Points:
    try:
        rows = [
            (point.x, point.y) if hasattr(point, "geom_type") else point
            for point in _in_vertex_order(graph, pos)
        ]
        xy = np.array(rows, np.float64)
    except InputError:
        raise
    except (TypeError, ValueError, AttributeError):
        xy = np.empty(0)
    if xy.shape != (graph.n, 2):
        raise InputError(f"pos must give two numbers for each of the {graph.n} vertices")
    finite = np.isfinite(xy).all(axis=1)
    if not finite.all():
        lost = graph.labels[int(finite.argmin())]
        raise InputError(f"pos: vertex {show(lost)} is at no finite place")
    return xy @ np.array([1, 1j])


def _in_vertex_order(graph: LabelledGraph, pos: Any) -> Any:
    if hasattr(pos, "itertuples"):  # a pandas frame, which is read by its index
        pos = {label: rest for label, *rest in pos.itertuples()}
    if isinstance(pos, str):
        return [_attribute(graph, label, pos) for label in graph.labels]
    if isinstance(pos, tuple) and pos and all(isinstance(name, str) for name in pos):
        return [[_attribute(graph, label, name) for name in pos] for label in graph.labels]
    if not hasattr(pos, "items"):
        return pos
    for label in graph.labels:
        if label not in pos:
            raise InputError(f"pos: vertex {show(label)} has no coordinates")
    return [pos[label] for label in graph.labels]


def _attribute(graph: LabelledGraph, label: Any, name: str) -> Any:
    try:
        return (graph.attributes or {})[label][name]
    except KeyError:
        raise InputError(f"pos: vertex {show(label)} has no attribute {show(name)}") from None


def _layout(graph: LabelledGraph) -> Points:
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
