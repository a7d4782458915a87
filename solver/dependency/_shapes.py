"""The parts of space that variables read: discs, boxes or shapely geometries.

Every test here may say that two things meet when they do not, and never the reverse.
"""

from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError, show
from .._model import door
from .._model.door import LARGEST, Labels
from . import _pairs as pairs
from ._pairs import ROUNDING, Floats

Which = NDArray[np.integer]


class Shapes(Protocol):
    """One closed shape for each variable. Row i of `lower` and `upper` is a box round shape i."""

    lower: Floats
    upper: Floats

    def finder(self) -> pairs.Finder:
        """Finds the pairs of shapes that meet."""

    def meet(self, which: Which, lower: Floats, upper: Floats) -> NDArray[np.bool_]:
        """Whether each of these shapes meets its own closed box, given that its frame does."""


class Discs:
    def __init__(self, centres: Floats, radii: Floats) -> None:
        self._centres = centres
        # The error of a norm grows with the dimension.
        margin = ROUNDING * (centres.shape[1] * radii + np.abs(centres).max(axis=1, initial=0))
        self._reach = radii + margin
        self.lower = centres - self._reach[:, None]
        self.upper = centres + self._reach[:, None]

    def finder(self) -> pairs.Finder:
        meet = partial(pairs.balls_meet, self._centres, self._reach)
        return pairs.near(self._centres, self._reach, meet)

    def meet(self, which: Which, lower: Floats, upper: Floats) -> NDArray[np.bool_]:
        centres = self._centres[which]
        gap = centres - np.clip(centres, lower, upper)
        return np.hypot.reduce(gap, axis=1, initial=0.0) <= self._reach[which]


class Boxes:
    def __init__(self, lower: Floats, upper: Floats) -> None:
        self.lower, self.upper = lower, upper

    def finder(self) -> pairs.Finder:
        return pairs.meeting_boxes(self.lower, self.upper)

    def meet(self, which: Which, lower: Floats, upper: Floats) -> NDArray[np.bool_]:
        return np.ones(len(which), bool)


class Geometries:
    """Each shape is all that lies within ``margin`` of the parts that it owns, one at least.

    As in shapely, heights are ignored. Shapes that meet in space also meet in the plane.
    """

    def __init__(self, parts: NDArray[Any], owners: Which, margin: float) -> None:
        import shapely

        order = np.argsort(owners, kind="stable")
        self._parts, self._owners, self._margin = parts[order], owners[order], margin
        self._starts = np.r_[0, np.cumsum(np.bincount(owners))]
        lower, upper = np.hsplit(shapely.bounds(self._parts), 2)
        self.lower = np.minimum.reduceat(lower, self._starts[:-1]) - margin
        self.upper = np.maximum.reduceat(upper, self._starts[:-1]) + margin

    def finder(self) -> pairs.Finder:
        """Each pair is tested from its more detailed part, whose sides are indexed once."""
        import shapely

        parts, gap = shapely.force_2d(self._parts), 2 * self._margin  # copies, to be prepared
        shapely.prepare(parts)
        tree = shapely.STRtree(parts)
        frames = shapely.bounds(parts) + gap * np.array([-1, -1, 1, 1])
        rank = np.argsort(np.argsort(shapely.get_num_coordinates(parts)))

        def find(batch: slice) -> pairs.Pairs:
            first, last, _ = batch.indices(len(self.lower))
            start, stop = self._starts[[first, last]]
            i, j = tree.query(shapely.box(*frames[start:stop].T))
            i += start
            wanted = (rank[i] > rank[j]) & (self._owners[i] != self._owners[j])
            i, j = i[wanted], j[wanted]
            met = shapely.dwithin(parts[i], parts[j], gap)
            return self._owners[i[met]] - first, self._owners[j[met]]

        return find

    def meet(self, which: Which, lower: Floats, upper: Floats) -> NDArray[np.bool_]:
        import shapely

        lower, upper = lower - self._margin, upper + self._margin
        # A shape inside its box meets it. A flat box is no valid polygon, so it is taken to meet.
        inside = ((lower <= self.lower[which]) & (self.upper[which] <= upper)).all(axis=1)
        met = np.asarray(inside | (lower >= upper).any(axis=1))
        rest = np.flatnonzero(~met)
        boxes = shapely.box(*lower[rest].T, *upper[rest].T)
        firsts, counts = self._starts[which[rest]], np.diff(self._starts)[which[rest]]
        rows = np.repeat(np.arange(len(rest)), counts)
        parts = np.arange(len(rows)) + (firsts + counts - np.cumsum(counts))[rows]
        met[rest[rows[shapely.intersects(boxes[rows], self._parts[parts])]]] = True
        return met


# Shapely's geometries, checked and repaired. Shapely is loaded already if a user holds one.


def are_geometries(values: NDArray[Any]) -> bool:
    kinds = set(map(type, values.flat)) if values.dtype == object else ()
    return any(hasattr(kind, "geom_type") for kind in kinds)


def from_arrow(data: Any, name: str) -> Any:
    """GeoArrow's geometry as an array of GeoPandas, with its CRS. Other data stays as it is.

    Its plain values are lists of numbers, which would pass for boxes or for points in a plane.
    """
    if type(data).__module__.startswith("geopandas.io"):  # what its ``to_arrow`` gives
        is_table = hasattr(data, "__arrow_c_stream__")
    else:
        is_lazy = type(data).__name__ == "LazyFrame"
        data = data.collect() if is_lazy else data
        is_table = hasattr(data, "schema")
        types = data.schema if is_table else getattr(data, "type", getattr(data, "dtype", None))
        if "geoarrow." not in str(types):
            return data
    try:
        import geopandas
        import pyarrow

        if not is_table and hasattr(data, "__arrow_c_array__"):
            return geopandas.GeoSeries.from_arrow(data).array
        if not is_table:
            data = data.to_frame() if hasattr(data, "to_frame") else {"geometry": data}
        frame = geopandas.GeoDataFrame.from_arrow(pyarrow.table(data))
    except (ImportError, TypeError, ValueError) as error:
        raise InputError(f"{name} is GeoArrow, which is read through GeoPandas: {error}") from None
    if (frame.dtypes == "geometry").sum() > 1:
        raise InputError(f"{name} has several columns of geometry; select one")
    return frame.geometry.array


def centres(values: NDArray[Any], labels: Labels) -> Floats:
    """The coordinates of points. A shapefile may wrap each in a multipoint."""
    import shapely

    shapes = _checked(values, labels, "points")
    if (other := shapely.get_num_coordinates(shapes) != 1).any():
        raise InputError(f"points: {show(labels[int(other.argmax())])} is no point; use regions")
    xyz = shapely.get_coordinates(shapes, include_z=True)
    return xyz[:, :2] if np.isnan(xyz[:, 2]).any() else xyz


def valid_parts(values: NDArray[Any], labels: Labels) -> tuple[NDArray[Any], Which, Floats]:
    """What `repaired` gives for a user's regions, and all their coordinates."""
    import shapely

    shapes = _checked(values, labels, "regions")
    coordinates, rows = shapely.get_coordinates(shapes, return_index=True)
    if (bad := ~(np.abs(coordinates) < LARGEST).all(axis=1)).any():
        raise InputError(f"regions: {show(labels[rows[bad.argmax()]])} needs finite coordinates")
    return *repaired(shapes, np.arange(len(shapes))), coordinates


def repaired(shapes: NDArray[Any], owners: Which) -> tuple[NDArray[Any], Which]:
    """Valid points, lines and polygons that cover the shapes, and the owner of each.

    Whether invalid shapes meet is not defined. Of Shapely's two repairs, one keeps every line and
    the other fills what a ring winds round twice, so both are kept.
    """
    import shapely

    parts, owners = _single(shapes, owners)
    rings = shapely.get_type_id(parts) == shapely.GeometryType.LINEARRING
    parts[rings] = door.objects(map(shapely.LineString, parts[rings]))  # these have no repair
    bad = ~shapely.is_valid(parts)
    if not bad.any():
        return parts, owners
    repairs = [shapely.make_valid(parts[bad], method=x) for x in ("linework", "structure")]
    return _single(np.concatenate([parts[~bad], *repairs]), np.r_[owners[~bad], *[owners[bad]] * 2])


def _single(shapes: NDArray[Any], owners: Which) -> tuple[NDArray[Any], Which]:
    """Islands far apart have a large frame together, which would defeat a spatial index."""
    import shapely

    while (several := shapely.get_type_id(shapes) >= shapely.GeometryType.MULTIPOINT).any():
        parts, rows = shapely.get_parts(shapes[several], return_index=True)
        shapes = np.concatenate([shapes[~several], parts])
        owners = np.concatenate([owners[~several], owners[several][rows]])
    kept = ~shapely.is_empty(shapes)
    return shapes[kept], owners[kept]


def _checked(values: NDArray[Any], labels: Labels, name: str) -> NDArray[Any]:
    import shapely

    if values.size != len(labels):
        raise InputError(f"{name} has geometry beside other columns; give that column alone")
    shapes = values.flatten()
    good = shapely.is_geometry(shapes)
    good[good] = shapely.get_num_coordinates(shapes[good]) > 0
    if not good.all():
        label = labels[int(good.argmin())]
        raise InputError(f"{name}: the geometry of {show(label)} is missing or empty")
    return shapes
