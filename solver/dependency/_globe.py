"""Points and shapes that have a coordinate reference system (CRS), which is one of pyproj's."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError, show
from .._model.door import Labels
from . import _pairs as pairs
from ._pairs import Floats
from ._shapes import Discs, Which, repaired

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
