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


# Points and shapes that have a coordinate reference system (CRS), which is one of pyproj's.

# A map whose distances are at most this much too short counts as true, besides the ground.
_TRUE_TO = 1.05
# In metres: the error of arithmetic on the whole globe, and that of undoing a projection.
_GLOBE_ERROR, _MAP_ERROR = 1e-7, 5e-3


def is_on_globe(crs: Any) -> bool:
    """A site's own grid has a CRS too, but no place on the globe."""
    return bool(getattr(crs, "is_geographic", False) or getattr(crs, "is_projected", False))


class GroundDiscs(Discs):
    """Discs on the ground, with radii in metres or in the unit of their map.

    Two meet if the straight line through the globe between their centres is short enough. It is
    never longer than the way along the ground, so it can only add edges. They also meet if they do
    on a map that is nearly true there, so that a grid laid out on it keeps its ties.
    """

    def __init__(self, xy: Floats, radii: Floats, margin: float, crs: Any, labels: Labels) -> None:
        degrees = _degrees(xy, crs)
        if (bad := ~(np.abs(degrees[:, 1]) <= 90 + 1e-9)).any():
            row = int(bad.argmax())
            raise InputError(
                f"points: {show(labels[row])} at {show(xy[row].tolist())} is not on the globe; is "
                "the CRS right, and does the longitude come first?"
            )
        unit = crs.axis_info[0].unit_conversion_factor  # in metres, or in radians
        if crs.is_projected:
            self._map, self._map_radii = xy, radii + margin
            self._ground_radii = self._map_radii * unit + _MAP_ERROR
            self._widest = self._ground_radii * _TRUE_TO
        else:
            self._map, self._map_radii = xy, np.full(len(xy), -np.inf)
            error = margin * unit * crs.ellipsoid.semi_major_metre + _GLOBE_ERROR
            self._widest = self._ground_radii = radii + error
        self._space = _in_space(degrees, crs.ellipsoid)
        super().__init__(_flattened(self._space), self._widest)

    def finder(self) -> pairs.Finder:
        def meet(i: Which, j: Which) -> NDArray[np.bool_]:
            on_ground = pairs.balls_meet(self._space, self._ground_radii, i, j)
            on_map = pairs.balls_meet(self._map, self._map_radii, i, j)
            return on_ground | (on_map & pairs.balls_meet(self._space, self._widest, i, j))

        return pairs.near(self._space, self._widest, meet)


def with_seam(
    parts: NDArray[Any], owners: Which, margin: float, crs: Any
) -> tuple[NDArray[Any], Which, float]:
    """Add parts, so that shapes meet in the plane if they do at the date line or at a pole."""
    import shapely

    if crs.is_geographic:
        turn = round(2 * np.pi / crs.axis_info[0].unit_conversion_factor, 6)
        return *_wrapped(parts, owners, turn, margin, keep=True), margin
    left, bottom, right, top = shapely.total_bounds(parts)
    unit = crs.axis_info[0].unit_conversion_factor
    radius = crs.ellipsoid.semi_major_metre / unit
    if max(right - left, top - bottom) < radius:  # too small to reach both edges of a world map
        return parts, owners, margin
    # A second map, by longitude and latitude, is laid above the first and clear of it.
    margin, turn = margin + _MAP_ERROR / unit, 2 * np.pi * radius
    flat = shapely.transform(parts, lambda xy: _degrees(xy, crs) * turn / 360)
    known = np.isfinite(shapely.length(flat)) & np.isfinite(shapely.bounds(flat)).all(axis=1)
    more, theirs = _wrapped(flat[known], owners[known], turn, margin, keep=False)
    more = _moved(more, 0, top + turn)
    return np.concatenate([parts, more]), np.concatenate([owners, theirs]), margin


def _wrapped(
    parts: NDArray[Any], owners: Which, turn: float, margin: float, keep: bool
) -> tuple[NDArray[Any], Which]:
    """The same for longitude and latitude, in a unit of which ``turn`` go round the globe.

    A side that spans over half of the longitudes may be meant to go the short way, over the date
    line. That reading is added, and ``keep`` says whether the long way stays too.
    """
    import shapely

    west, _, east, _ = shapely.bounds(parts).T
    wide = np.flatnonzero(east - west > turn / 2)
    short_ways = {i: way for i in wide if (way := _short_way(parts[i], turn)) is not None}
    kept = keep | ~np.isin(np.arange(len(parts)), list(short_ways))
    parts = np.concatenate([parts[kept], np.array(list(short_ways.values()), object)])
    parts, owners = repaired(parts, np.concatenate([owners[kept], owners[list(short_ways)]]))
    west, south, east, north = shapely.bounds(parts).T
    copies = [(parts, owners)]
    for side, beyond, polar in [(1, east, north), (-1, -west, -south)]:
        over, at_pole = beyond >= turn / 2 - 2 * margin, polar >= turn / 4 - 2 * margin
        copies.append((_moved(parts[over], -side * turn, 0), owners[over]))
        copies.append((np.full(at_pole.sum(), shapely.Point(0, side * turn / 4)), owners[at_pole]))
    return np.concatenate([x for x, _ in copies]), np.concatenate([x for _, x in copies])


def _short_way(part: Any, turn: float) -> Any:
    """A line or polygon, less its holes, with no side of over half a turn. None if it has none."""
    import shapely

    x, y = shapely.get_coordinates(getattr(part, "exterior", part)).T
    turns = np.r_[0, np.cumsum(np.round(np.diff(x) / turn))]
    if not turns.any():
        return None
    outline = np.column_stack([x - turns * turn, y])
    if part.geom_type != "Polygon":
        return shapely.LineString(outline)
    if turns[-1]:  # the ring goes round a pole
        pole = np.copysign(turn / 4, y.mean())
        outline = np.vstack([outline, (outline[-1, 0], pole), (outline[0, 0], pole)])
    return shapely.Polygon(outline)


def _moved(parts: NDArray[Any], x: float, y: float) -> NDArray[Any]:
    import shapely

    return shapely.transform(parts, lambda xy: xy + np.array([x, y]))


def _degrees(xy: Floats, crs: Any) -> Floats:
    """Longitude and latitude on the CRS's own ellipsoid, so that no grid file is needed."""
    if crs.is_projected:
        from pyproj import Transformer
        from pyproj.exceptions import ProjError

        source, crs = crs, crs.geodetic_crs
        try:
            inverse = Transformer.from_crs(source, crs, always_xy=True)
        except ProjError:
            raise InputError(
                "the projection of the CRS has no inverse, so distances on the ground are unknown; "
                "give the data before it was projected, or .set_crs(None, allow_override=True) to "
                "measure on the map"
            ) from None
        xy = np.column_stack(inverse.transform(*xy.T.tolist()))
    return np.degrees(xy * crs.axis_info[0].unit_conversion_factor)


def _in_space(degrees: Floats, ellipsoid: Any) -> Floats:
    """Metres from the centre of the globe, on three axes."""
    longitude, latitude = np.radians(degrees).T
    a, b = ellipsoid.semi_major_metre, ellipsoid.semi_minor_metre
    out, up = a * np.cos(latitude), b * np.sin(latitude)
    scale = np.hypot(out, up)
    out, up = a * out / scale, b * up / scale
    return np.column_stack([out * np.cos(longitude), out * np.sin(longitude), up])


def _flattened(space: Floats) -> Floats:
    """Seen from above, if the points lie on one side of the globe, as tiles do better in a plane.

    This view lengthens no distance, so a disc on the ground stays inside the disc of its radius.
    """
    x, y, _ = middle = (space.min(axis=0) + space.max(axis=0)) / 2
    if (space @ middle).min() <= np.linalg.norm(middle) * np.linalg.norm(space[0]) / 2:
        return space
    longitude = np.arctan2(y, x)
    east = np.array([-np.sin(longitude), np.cos(longitude), 0])
    north = np.cross(middle / np.linalg.norm(middle), east)
    return space @ np.column_stack([east, north])
