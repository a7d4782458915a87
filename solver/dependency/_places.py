"""Users' points, radii and regions, as shapes that allow for the rounding of their coordinates."""

from itertools import chain, zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError, show
from .._input.text import is_number
from .._model import door, matching
from .._model.door import LARGEST, Labels, Rows, non_negative
from .._model.graph import LabelledGraph
from .._model.weights import vertex_weights
from . import _shapes as geometry
from . import _times as times
from ._pairs import ROUNDING, Floats
from ._shapes import Boxes, Discs, Geometries, Shapes

_LAYOUT = "a box is its lower corner and then its upper one, as in (xmin, ymin, xmax, ymax)"


class _Column(NamedTuple):
    values: NDArray[Any]  # in the type that they were given in
    zone: Any = None  # as in `Rows.zones`


def from_points(points: Any, radius: Any, labels: Any) -> tuple[LabelledGraph, Shapes]:
    rows, crs = _located(points, "points")
    vertices = matching.vertices_for(rows, "points", labels)
    if door.is_collection(radius):
        given = door.rows(radius, "radius")
        radius = matching.aligned(vertices, given, "radius")
        vertices = matching.anchored(vertices, given)
    if geometry.are_geometries(rows.parts[0]):
        columns = list(map(_Column, geometry.centres(rows.values, vertices.labels).T))
    else:
        columns = _columns(rows, "points")
    if not vertices.n and times.are_times(door.objects([radius])):
        radius = 0
    if any(times.are_times(column.values) for column in columns):
        return vertices, _moments(columns, radius, vertices.labels)
    axes = [_axis([column], vertices.labels, "points") for column in columns]
    centres = np.column_stack([values[0] for values, _ in axes])
    radii = _radii(radius, vertices)
    margin = float(np.hypot.reduce([x for _, x in axes], initial=0))
    if geometry.is_on_globe(crs) and vertices.n:
        return vertices, geometry.GroundDiscs(centres[:, :2], radii, margin, crs, vertices.labels)
    return vertices, Discs(centres, radii + margin)


def from_regions(regions: Any, labels: Any) -> tuple[LabelledGraph, Shapes]:
    rows, crs = _located(regions, "regions")
    vertices = matching.vertices_for(rows, "regions", labels)
    if not geometry.are_geometries(rows.parts[0]):
        return vertices, _boxes(_columns(rows, "regions"), vertices.labels)
    parts, owners, coordinates = geometry.valid_parts(rows.values, vertices.labels)
    margin = _margin(coordinates)
    if geometry.is_on_globe(crs):
        parts, owners, margin = geometry.with_seam(parts, owners, margin, crs)
    return vertices, Geometries(parts, owners, margin)


def _located(data: Any, name: str) -> tuple[Rows, Any]:
    """The rows, or the geometry among them, and its coordinate reference system if it has one."""
    data = geometry.from_arrow(getattr(data, "geometry", data), name)
    holder = data.iloc[:, 0] if hasattr(data, "iloc") and data.shape[1:] == (1,) else data
    if getattr(getattr(holder, "dtype", None), "name", None) == "geometry":
        holder = getattr(holder, "array", holder)  # a column of pandas leaves the CRS to its array
    return door.rows(data, name), getattr(holder, "crs", None)


def _columns(rows: Rows, name: str) -> list[_Column]:
    """One for each coordinate."""
    if not len(rows):
        return list(map(_Column, np.empty((2, 0))))
    columns: list[_Column] = []
    for part, zone in zip_longest(rows.parts, rows.zones):
        if isinstance(next(part.flat, None), bytes):
            raise InputError(f"{name} holds bytes; if they are shapes, read them with GeoPandas")
        if part.dtype == object and all(hasattr(x, "closed_left") for x in part.flat):
            part = door.objects((x.left, x.right) for x in part.flat)  # intervals of pandas
        columns += [_Column(x, zone) for x in _table(part, name).reshape(len(rows), -1).T]
    if not columns:
        raise InputError(f"{name} has no coordinates")
    return columns


def _table(part: NDArray[Any], name: str) -> NDArray[Any]:
    """As `door.stacked`, but times keep their own units, as one unit for all may not hold them."""
    if part.dtype != object or not times.are_times(door.objects(_cells(part.flat[0]))):
        return door.stacked(part, name)
    cells = list(map(_cells, part.flat))
    if len(set(map(len, cells))) > 1:
        raise InputError(f"{name} must be rows of numbers or times, all of one length")
    return door.objects(chain.from_iterable(cells))


def _cells(entry: Any) -> list[Any]:
    """The values in a row, or the one value that it is."""
    if isinstance(entry, list | tuple):
        return list(entry)
    is_row = hasattr(entry, "__array__") and door.is_collection(entry)
    return door.entries(entry, "a row") if is_row else [entry]


def _axis(given: list[_Column], labels: Labels, name: str) -> tuple[Floats, float]:
    """Columns that lie along one axis as rows of finite numbers, and how far out they may be."""
    columns = [column.values for column in given]
    if any(map(times.are_times, columns)):
        if not all(map(times.are_times, columns)):
            raise InputError(f"{name} has both times and numbers on one axis; {_LAYOUT}")
        values = times.positions(columns, [column.zone for column in given], labels, name)
        return values, ROUNDING * np.abs(values).max(initial=0)
    values = np.array([_numbers(column, labels, name) for column in columns])
    if (bad := ~(np.abs(values) < LARGEST)).any():
        column, row = np.argwhere(bad)[0]
        cause = "one is missing" if np.isnan(x := values[column, row]) else f"it has {x:g}"
        raise InputError(f"{name}: {show(labels[row])} needs finite coordinates, but {cause}")
    return values, max(map(_margin, values, (column.dtype for column in columns)))


def _numbers(column: NDArray[Any], labels: Labels, name: str) -> Floats:
    for label, x in zip(labels, column, strict=True) if column.dtype.kind in "OSU" else ():
        if isinstance(x, str) and not is_number(x):
            raise InputError(
                f"{name} must be rows of numbers or times, but {show(label)} has the text "
                f"{show(str(x))}; leave that column out, or convert it, as with to_datetime"
            )
    return door.floats(column, name)


def _margin(values: Floats, given: np.dtype[Any] | None = None) -> float:
    """Arithmetic leaves on a small coordinate the error of the largest, as in a range through 0."""
    return _precision(values, given) * float(np.abs(values).max(initial=0))


def _precision(values: Floats, given: np.dtype[Any] | None) -> float:
    """The relative error of numbers that were given in this type."""
    if given is not None and given.kind == "f" and given.itemsize < 8:
        return float(np.finfo(given).eps)
    # Widened from float32, as shapely and lists do, they still fit it. So do halves and quarters,
    # which are exact.
    with np.errstate(over="ignore"):
        widened = (values.astype(np.float32) == values).all() and (values * 4 % 1).any()
    return float(np.finfo(np.float32).eps) if widened else float(ROUNDING)


def _radii(radius: Any, vertices: LabelledGraph) -> Floats:
    """From one number, or from an array in the order of the vertices."""
    several = door.is_collection(radius)
    if times.are_times(radius if several else door.objects([radius])):
        raise InputError("radius is a time, but the points are numbers; give both in one kind")
    if several:
        rows = matching.in_order(vertices, radius)
        radii = vertex_weights(vertices, rows, "radius").astype(np.float64)
    else:
        radii = np.full(vertices.n, non_negative(radius, "radius"))
    given = radius.dtype if isinstance(radius, np.ndarray | np.generic) else None
    return radii * (1 + _precision(radii, given))


def _moments(columns: list[_Column], radius: Any, labels: Labels) -> Discs:
    if len(columns) > 1:
        raise InputError(
            "points has times beside other columns, and no one radius measures both; give boxes "
            "to regions, or the times alone"
        )
    (seconds,), margin = _axis(columns, labels, "points")
    if not door.is_collection(radius):
        radius = door.objects([radius if isinstance(radius, np.generic) else door.plain(radius)])
    radii = times.spans(radius, labels[: len(radius)], "radius")
    if (radii < 0).any():
        raise InputError(f"radius: {show(labels[int(radii.argmin())])} has a negative span of time")
    radii = np.broadcast_to(radii, len(labels))
    back, forward = times.calendar_reach(columns[0].values, columns[0].zone, radii, labels)
    centres = seconds + (forward - back) / 2
    return Discs(centres[:, None], radii + (forward + back) / 2 + margin)


def _boxes(columns: list[_Column], labels: Labels) -> Boxes:
    if len(columns) % 2:
        raise InputError(f"regions has {len(columns)} numbers a row, but {_LAYOUT}")
    half = len(columns) // 2
    axes = [_axis(columns[k::half], labels, "regions") for k in range(half)]
    lower, upper = np.stack([values for values, _ in axes], axis=2)
    if (inverted := (lower > upper).any(axis=1)).any():
        label = labels[int(inverted.argmax())]
        raise InputError(f"regions: {show(label)} is inside out; {_LAYOUT}")
    margins = np.array([margin for _, margin in axes])
    return Boxes(lower - margins, upper + margins)
