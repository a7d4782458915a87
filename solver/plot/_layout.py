"""Where to draw the vertices and the bags, and a colour for each. Points are complex numbers."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from .._errors import InputError, show
from .._model import door, matching
from .._model.graph import LabelledGraph, adjacency, downward
from .._model.weights import attribute_values

Points = NDArray[np.complex128]

_WORK = 5 * 10**7  # vertices × pivots × rounds, which takes about a second


class Places(NamedTuple):
    points: Points
    polygons: Any = None  # shapely's, one for each vertex
    aspect: float = 1.0  # the length of a unit of y over that of a unit of x


def places(graph: LabelledGraph, pos: Any) -> Places:
    """The user's coordinates, or else the graph's own, or else a layout."""
    if pos is not None:
        return _given(graph, pos)
    for attribute in ("pos", ("x", "y")):
        try:
            return _given(graph, attribute)
        except InputError:
            continue
    return Places(layout(graph))


def _given(graph: LabelledGraph, pos: Any) -> Places:
    try:
        rows = list(_in_vertex_order(graph, pos))
        xy = np.array([_point(row) for row in rows], np.float64)
    except InputError:
        raise
    except (TypeError, ValueError):
        xy = np.empty(0)
    if xy.shape != (graph.n, 2):
        raise InputError(
            f"pos must give two numbers or a geometry for each of the {graph.n} vertices"
        )
    finite = np.isfinite(xy).all(axis=1)
    if not finite.all():
        lost = graph.labels[int(finite.argmin())]
        raise InputError(f"pos: vertex {show(lost)} is at no finite place")
    filled = all(getattr(row, "geom_type", None) in ("Polygon", "MultiPolygon") for row in rows)
    degrees = getattr(getattr(pos, "crs", None), "is_geographic", False)
    return Places(
        xy @ np.array([1, 1j]),
        np.fromiter(rows, object) if filled else None,
        1 / np.cos(np.radians(np.clip(xy[:, 1].mean(), -80, 80))) if degrees else 1.0,
    )


def _point(place: Any) -> Any:
    if place is None or getattr(place, "is_empty", False):
        return np.nan, np.nan
    return place.centroid.coords[0][:2] if hasattr(place, "geom_type") else place


def _in_vertex_order(graph: LabelledGraph, pos: Any) -> Any:
    if isinstance(pos, str):
        return attribute_values(graph, pos, "pos")
    if isinstance(pos, tuple) and pos and all(isinstance(name, str) for name in pos):
        return zip(*(attribute_values(graph, name, "pos") for name in pos), strict=True)
    rows = door.rows(getattr(pos, "geometry", pos), "pos")
    values = rows.values
    if rows.index is not None and len(set(rows.index)) == len(rows) > graph.n:
        wanted = matching.places(graph.labels, rows.index)  # a map may show more than the graph
        if (wanted >= 0).all():
            return values[wanted]
    return values[matching.order_of(graph, rows, "pos")]


# A layout for a graph that has no coordinates.


def layout(graph: LabelledGraph) -> Points:
    links, component = adjacency(graph.n, graph.tails, graph.heads), graph.components()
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


# Where to draw the bags: each tree hangs from its centroid, and the trees stand in rows.


class Hanging(NamedTuple):
    points: Points  # a level is one unit high, and the largest bag one unit wide
    depth: NDArray[np.int64]
    across: NDArray[np.float64]  # from 0 to 1, if all trees stood in one row


def hang(edges: NDArray[Any], counts: NDArray[Any], diameters: NDArray[np.float64]) -> Hanging:
    """``counts`` has the number of vertices in each bag."""
    tree = connected_components(adjacency(len(counts), *edges.T), directed=False)[1]
    across, depth = _side_by_side(*_rooted(edges, _centroids(edges, counts, tree)), diameters)
    members = np.split(np.argsort(tree, kind="stable"), np.cumsum(np.bincount(tree))[:-1])
    members.sort(key=lambda bags: -depth[bags].max())
    points = across - 1j * depth
    points[np.concatenate(members)] = np.concatenate(shelve([points[bags] for bags in members]))
    return Hanging(points, depth, across / (across.max() + across.min()))


def _side_by_side(
    order: list[int], parent: list[int], diameters: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """A subtree is as wide as its bags need, and its top bag is in the middle."""
    size = len(order)
    width, below = [*diameters.tolist(), 0.0], [0.0] * (size + 1)
    for bag in reversed(order):
        width[bag] = max(width[bag], below[bag])
        below[parent[bag]] += width[bag]
    across, depth, free = [0.0] * size, [0] * size + [-1], [0.0] * (size + 1)
    for bag in order:
        across[bag] = free[parent[bag]] + width[bag] / 2
        free[parent[bag]] += width[bag]
        free[bag] = across[bag] - below[bag] / 2
        depth[bag] = depth[parent[bag]] + 1
    return np.array(across), np.array(depth[:size])


def _centroids(edges: NDArray[Any], counts: NDArray[Any], tree: NDArray[Any]) -> NDArray[np.intp]:
    """In each tree, the lowest bag that has more than half of the vertices in and below it."""
    order, parent = _rooted(edges, np.unique(tree, return_index=True)[1])
    held = [*(counts + 1e-6).tolist(), 0.0]  # so that no tree weighs nothing
    for bag in reversed(order):
        held[parent[bag]] += held[bag]
    under = np.array(held[:-1])
    heavy = under > np.bincount(tree, counts + 1e-6)[tree] / 2
    best = np.lexsort((np.where(heavy, under, np.inf), tree))
    return best[np.unique(tree[best], return_index=True)[1]]


def _rooted(edges: NDArray[Any], roots: NDArray[Any]) -> tuple[list[int], list[int]]:
    order, parent = downward(len(edges) + len(roots), edges[:, 0], edges[:, 1], roots)
    return order.tolist(), parent.tolist()


# A colour for each bag.

Colours = NDArray[np.float64]

_FEW = 20  # bags, which can each have a colour of their own
DISTINCT = 0.3  # the distance in RGB at which two colours are told apart at a glance


def bag_colours(hanging: Hanging, touching: NDArray[Any]) -> Colours:
    """``touching`` has a row for each pair of bags that must look different."""
    from matplotlib import colormaps

    colours = _by_place(hanging)
    spare = np.concatenate([colormaps[x](np.arange(20))[:, :3] for x in ("tab20", "tab20b")])
    links = adjacency(len(colours), *touching.T)
    alike = np.linalg.norm(colours[touching[:, 0]] - colours[touching[:, 1]], axis=1) < DISTINCT
    for bag in np.unique(touching[alike].max(axis=1)).tolist():
        near = colours[links.indices[links.indptr[bag] : links.indptr[bag + 1]]]
        if _distances(colours[[bag]], near)[0] < DISTINCT:
            room = _distances(spare, near)
            if len(colours) <= _FEW:
                room[_distances(spare, colours) == 0] = 0
            colours[bag] = spare[room.argmax()]
    return colours


def _distances(colours: Colours, others: Colours) -> Colours:
    """From each colour to the nearest of the others."""
    return np.asarray(np.linalg.norm(colours[:, None] - others, axis=2).min(axis=1))


def _by_place(hanging: Hanging) -> Colours:
    """Few bags get a colour each. Among many, a subtree shares a hue and its levels alternate."""
    from matplotlib import colormaps
    from matplotlib.colors import hsv_to_rgb

    _, depth, across = hanging
    if len(depth) <= _FEW:
        palette = colormaps["tab20"](np.r_[0:20:2, 1:20:2])[:, :3]
        return palette[np.lexsort((across, depth)).argsort()]
    hue = (0.55 + 0.9 * across + 0.3 * depth / max(depth.max(), 8)) % 1
    level = depth % 3
    saturation, brightness = np.array([(0.85, 0.58), (0.7, 0.88), (0.36, 0.97)])[level].T
    return hsv_to_rgb(np.column_stack([hue, saturation, brightness]))
