"""Shapely's geometries, checked and repaired. Shapely is loaded already if a user holds one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from forest_complexity._data import door
from forest_complexity._data.door import Labels
from forest_complexity._data.errors import InputError, show
from forest_complexity._data.scalars import LARGEST

from ._pairs import Floats
from ._shapes import Which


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
