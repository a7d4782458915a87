"""The places that the user gives for the vertices: points, or the polygons of a map."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError, show
from .._model import door, matching
from .._model.graph import LabelledGraph
from ._layout import Colours, Points, layout

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Maps: which polygons touch, and filling them.

_HAIRLINE = 1e-4  # a gap of this share of the map's width cannot be seen
_MOST_AS_VECTORS = 200_000  # more corners than this go into a PDF or SVG as a bitmap


def touching_bags(polygons: Any, bags: NDArray[Any]) -> NDArray[Any]:
    """The pairs of bags that touch on the map. The graph need not join them."""
    import shapely

    width = np.ptp(shapely.total_bounds(polygons).reshape(2, 2), axis=0).max()
    near = shapely.STRtree(polygons).query(polygons, "dwithin", distance=_HAIRLINE * width)
    pairs = bags[near.T]
    return np.unique(pairs[pairs[:, 0] < pairs[:, 1]], axis=0)


def fill(ax: "Axes", polygons: Any, colours: Colours) -> None:
    import shapely
    from matplotlib.collections import PathCollection
    from matplotlib.path import Path

    # In normal form a hole runs against its shell, which is how matplotlib knows to leave it open.
    paths = [
        Path.make_compound_path(
            *(
                Path(shapely.get_coordinates(ring), closed=True)
                for ring in shapely.get_rings(shapely.get_parts(polygon))
            )
        )
        for polygon in shapely.normalize(polygons)
    ]
    border = min(0.6, 6 / np.sqrt(len(paths)))
    patches = PathCollection(paths, facecolors=colours, edgecolors="white", linewidths=border)
    patches.set_rasterized(shapely.get_num_coordinates(polygons).sum() > _MOST_AS_VECTORS)
    ax.add_collection(patches)
    ax.autoscale_view()


# The places that the user gives for the vertices: points, or polygons to fill.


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
        return [_attribute(graph, label, pos) for label in graph.labels]
    if isinstance(pos, tuple) and pos and all(isinstance(name, str) for name in pos):
        return [[_attribute(graph, label, name) for name in pos] for label in graph.labels]
    rows = door.rows(getattr(pos, "geometry", pos), "pos")
    values = rows.values
    if rows.index is not None and len(set(rows.index)) == len(rows) > graph.n:
        wanted = matching.places(graph.labels, rows.index)  # a map may show more than the graph
        if (wanted >= 0).all():
            return values[wanted]
    return values[matching.order_of(graph, rows, "pos")]


def _attribute(graph: LabelledGraph, label: Any, name: str) -> Any:
    try:
        return (graph.attributes or {})[label][name]
    except KeyError:
        raise InputError(f"pos: vertex {show(label)} has no attribute {show(name)}") from None
