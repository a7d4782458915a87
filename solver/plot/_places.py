"""The places that the user gives for the vertices: points, or polygons to fill."""

from typing import Any, NamedTuple

import numpy as np

from forest_complexity._data import align, door
from forest_complexity._data.errors import InputError, show
from forest_complexity._data.graph import LabelledGraph

from ._graph_layout import Points, layout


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
        wanted = align.places(graph.labels, rows.index)  # a map may show more than the graph
        if (wanted >= 0).all():
            return values[wanted]
    return values[align.order_of(graph, rows, "pos")]


def _attribute(graph: LabelledGraph, label: Any, name: str) -> Any:
    try:
        return (graph.attributes or {})[label][name]
    except KeyError:
        raise InputError(f"pos: vertex {show(label)} has no attribute {show(name)}") from None
