"""What users give the builders, as labels and arrays. ``name`` is the argument in errors."""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from forest_complexity._data.errors import InputError, show

Labels = Sequence[Hashable]


def labelled(data: Any, labels: Any, name: str) -> tuple[Labels, Any]:
    """The label of each row, and the rows. By default, labels are keys or a pandas index."""
    own: Labels
    rows: Any
    if isinstance(data, Mapping):
        own, rows = list(data), list(data.values())
    elif _is_pandas(data):
        own, rows = data.index.tolist(), data.to_numpy()
    elif sparse.issparse(data):
        rows = data
        own = range(rows.shape[0])
    elif isinstance(data, str | bytes | set | frozenset) or not np.iterable(data):
        raise InputError(f"{name} must be a sequence or a mapping, not {show(data)}")
    elif np.ma.is_masked(data):
        raise InputError(f"{name}: some entries are masked")
    else:
        rows = data if isinstance(data, np.ndarray) else list(data)
        own = range(len(rows))
    if labels is None:
        return _distinct(own, f"the index of {name}"), rows
    return checked_labels(labels, len(own)), rows


def _is_pandas(data: Any) -> bool:
    return hasattr(data, "iloc")


def checked_labels(labels: Any, n: int) -> Labels:
    if labels is None:
        return range(n)
    if isinstance(labels, set | frozenset) or not np.iterable(labels):
        raise InputError(f"labels must be a sequence, not {show(labels)}")
    labels = labels.tolist() if isinstance(labels, np.ndarray) else list(labels)
    if len(labels) != n:
        raise InputError(f"labels has {len(labels)} entries, but there are {n} variables")
    return _distinct(labels, "labels")


def _distinct(labels: Labels, name: str) -> Labels:
    """Two variables under one label would become one vertex."""
    seen = set()
    for label in () if isinstance(labels, range) else labels:
        if not _identifies(label):
            raise InputError(f"{name}: {show(label)} cannot be a label")
        if label in seen:
            raise InputError(f"{name}: the label {show(label)} is repeated")
        seen.add(label)
    return labels


def _identifies(value: Any) -> bool:
    """Whether it is hashable and is no kind of missing value."""
    try:
        hash(value)
        return value is not None and bool(value == value)
    except TypeError:  # pandas.NA has no truth value
        return False


def source_matrix(rows: Any, labels: Labels) -> tuple[Labels, Any]:
    """`incidence`, for rows that may be a matrix already."""
    table = isinstance(rows, np.ndarray) and rows.ndim == 2
    if sparse.issparse(rows) or (table and rows.dtype == bool):
        return range(rows.shape[1]), sparse.csr_array(rows != 0)
    if table and (
        rows.dtype.kind == "f" or (rows.dtype.kind in "iu" and np.isin(rows, (0, 1)).all())
    ):
        raise InputError(
            "sets is an ambiguous matrix: give `sets != 0` if it has a column for each source, "
            "or `sets.tolist()` if its entries name the sources"
        )
    return incidence(rows, labels, "sets")


def incidence(sets: Iterable[Any], labels: Labels, name: str) -> tuple[Labels, Any]:
    """The sources, and the Boolean matrix of variables by sources."""
    number: dict[Hashable, int] = {}
    columns, starts = [], [0]
    for label, sources in zip(labels, sets, strict=True):
        if isinstance(sources, str | bytes) or not np.iterable(sources):
            raise InputError(
                f"{name}: {show(label)} has {show(sources)}, not a collection of sources"
            )
        for source in sources:
            if not _identifies(source):
                raise InputError(
                    f"{name}: {show(label)} has {show(source)}, which identifies nothing"
                )
            columns.append(number.setdefault(source, len(number)))
        starts.append(len(columns))
    entries = np.ones(len(columns), bool), np.array(columns, np.int64), starts
    names = [x.item() if isinstance(x, np.generic) and x.dtype.kind in "iuU" else x for x in number]
    return names, sparse.csr_array(entries, shape=(len(labels), len(number)))


def group_columns(tables: Sequence[Any], labels: Any) -> tuple[Labels, list[Any]]:
    """The labels of the first table, and every column in their order."""
    first, rows = labelled(tables[0], labels, "ids")
    columns = _columns(tables[0], rows)
    for table in tables[1:]:
        own, rows = labelled(table, None if labels is None else first, "ids")
        if len(own) != len(first):
            raise InputError(f"ids: one column has {len(first)} rows, and another has {len(own)}")
        if not _has_labels(table) or list(own) == list(first):
            columns += _columns(table, rows)
        elif _has_labels(tables[0]):
            columns += [_reordered(column, own, first) for column in _columns(table, rows)]
        else:
            raise InputError(
                "ids: only a later column has labels; give labels= to match by position"
            )
    if not columns:
        raise InputError("ids has no columns")
    return first, columns


def _has_labels(table: Any) -> bool:
    return isinstance(table, Mapping) or _is_pandas(table)


def _columns(table: Any, rows: Any) -> list[Any]:
    if _is_pandas(table) and table.ndim == 2:  # one array for all would round large ids to floats
        return [column.tolist() for _, column in table.items()]
    if isinstance(rows, np.ndarray) and rows.ndim == 2:
        return list(rows.T)
    if sparse.issparse(rows) or any(
        isinstance(row, tuple | list | Set | np.ndarray) for row in rows
    ):
        raise InputError("ids: an entry holds several values; give each column as its own argument")
    return [rows]


def _reordered(column: Any, own: Labels, wanted: Labels) -> list[Any]:
    value = dict(zip(own, column, strict=True))
    for label in wanted:
        if label not in value:
            raise InputError(f"ids: the row {show(label)} is in one column but not in another")
    return [value[label] for label in wanted]


def coordinates(rows: Any, labels: Labels, name: str) -> NDArray[np.float64]:
    """One row of finite numbers for each label."""
    try:
        values = np.asarray(rows, np.float64).reshape(len(labels), -1 if len(labels) else 2)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be rows of numbers, all of one length") from None
    bad = ~(np.abs(values) < 1e140).all(axis=1) | (values.shape[1] == 0)
    if bad.any():
        row = int(bad.argmax())
        raise InputError(
            f"{name}: {show(labels[row])} needs finite coordinates, "
            f"not {show(values[row].tolist())}"
        )
    return values


def are_geometries(rows: Any) -> bool:
    return any(hasattr(row, "geom_type") for row in rows)


def geometries(rows: Any, labels: Labels, name: str) -> Any:
    """An array of shapely geometries. Whether invalid ones meet is not defined."""
    import shapely

    shapes = np.fromiter(rows, object, len(labels))
    good = shapely.is_geometry(shapes)
    good[good] = shapely.is_valid(shapes[good]) & ~shapely.is_empty(shapes[good])
    if not good.all():
        label = labels[int(good.argmin())]
        raise InputError(f"{name}: the geometry of {show(label)} is missing, empty or invalid")
    return shapes


def centres(rows: Any, labels: Labels) -> NDArray[np.float64]:
    """The coordinates of points, which may be shapely's."""
    if not are_geometries(rows):
        return coordinates(rows, labels, "points")
    import shapely

    shapes = geometries(rows, labels, "points")
    other = shapely.get_type_id(shapes) != shapely.GeometryType.POINT
    if other.any():
        raise InputError(f"points: {show(labels[int(other.argmax())])} is no point; use regions")
    solid = bool(shapely.has_z(shapes).all())
    return coordinates(shapely.get_coordinates(shapes, include_z=solid), labels, "points")


def corners(rows: Any, labels: Labels) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The lower and the upper corner of each box."""
    layout = "a box is its lower corner and then its upper one, as in (xmin, ymin, xmax, ymax)"
    values = coordinates(rows, labels, "regions")
    if values.shape[1] % 2:
        raise InputError(f"regions has {values.shape[1]} numbers a row, but {layout}")
    lower, upper = np.hsplit(values, 2)
    inverted = (lower > upper).any(axis=1)
    if inverted.any():
        raise InputError(f"regions: {show(labels[int(inverted.argmax())])} is inside out; {layout}")
    return lower, upper
