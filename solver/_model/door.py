"""The one door for users' data: rows come out as NumPy arrays, and single numbers are validated.

No code behind the door knows of pandas, polars, Arrow or tensors. Throughout, ``name`` is the
argument that errors speak of.
"""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import datetime, timezone
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError, show
from .graph import is_label

Labels = Sequence[Hashable]

_PLAIN = {int, float, str, bool}


@dataclass(frozen=True, eq=False)
class Rows:
    """Data with one row for each variable. A missing entry is None, NaN or NaT.

    Attributes
    ----------
    parts
        An array for each column of a frame, or else one array of any dimension. The entries of a
        list stay Python objects, as one NumPy type for all would round large ids.
    index
        The labels of the rows, if they have any. They may repeat. See `is_default` too.
    names
        The names of a frame's columns, or None if it is no frame.
    keyed
        Whether the labels are a mapping's keys, whose order means nothing.
    zones
        For a column or frame, the time zone of each part or its name, or None. An array of NumPy's
        times with a zone is in UTC.
    """

    parts: list[NDArray[Any]]
    index: Labels | None = None
    names: Labels | None = None
    keyed: bool = False
    zones: Sequence[Any] = ()

    def __len__(self) -> int:
        return len(self.parts[0])

    @property
    def values(self) -> NDArray[Any]:
        """All of it in one array, with no entry changed."""
        if self.names is None:
            return self.parts[0]
        alike = len({part.dtype for part in self.parts}) == 1
        return np.column_stack(self.parts if alike else [_as_objects(x) for x in self.parts])

    @property
    def columns(self) -> list[NDArray[Any]]:
        return [x for part in self.parts for x in (part.T if part.ndim == 2 else [part])]


def rows(data: Any, name: str) -> Rows:
    """Convert a sequence, mapping, array, tensor, column or frame."""
    if isinstance(data, Rows):
        return data
    if isinstance(data, Mapping):
        return Rows([objects(data.values())], plain_list(data), keyed=True)
    if hasattr(data, "__dask_graph__"):
        data = data.compute()
    if (frame := _narwhals(data, name)) is not None:
        return _from_narwhals(frame, data, name)
    if hasattr(data, "items"):  # a labelled column that Narwhals does not know
        pairs = list(data.items())
        return Rows([objects(x for _, x in pairs)], plain_list(label for label, _ in pairs))
    if hasattr(data, "__array__") and (values := _array(data, name)).ndim:
        if fields := values.dtype.names:
            return Rows([_unmasked(values[field]) for field in fields], names=fields)
        return Rows([_unmasked(values)])
    if isinstance(data, str | bytes | set | frozenset) or not np.iterable(data):
        raise InputError(f"{name} must be a sequence, a mapping or a column, not {show(data)}")
    return Rows([objects(data)])


def entries(data: Any, name: str) -> list[Any]:
    """The entries as Python values, for labels. Times keep their zone, and a row is a tuple."""
    if isinstance(data, str | Mapping | Set) and not isinstance(data, set | frozenset):
        return plain_list(data)
    if hasattr(data, "to_list"):
        return plain_list(data.to_list())
    values = rows(data, name).values
    return list(map(tuple, map(plain_list, values))) if values.ndim > 1 else plain_list(values)


def index_of(data: Any) -> Labels | None:
    """The row labels of a column or frame of pandas, or of a library that copies it."""
    return axis_labels(data.index) if hasattr(data, "iloc") else None


def axis_labels(axis: Any) -> Labels:
    """The labels in a pandas index, as a ``range`` if they are those that it gives by default."""
    if hasattr(axis, "step") and (axis.start, axis.step, axis.name) == (0, 1, None):
        return range(len(axis))
    return plain_list(axis.tolist())


def is_default(labels: Labels | None) -> bool:
    """Whether these only count rows or columns from 0, and nobody chose them as labels."""
    return isinstance(labels, range) and labels == range(len(labels))


def plain(value: Any) -> Any:
    """One entry as a Python value, which is compared and hashed by what it holds."""
    if type(value) in _PLAIN:
        return value
    if type(value) is tuple:
        return tuple(map(plain, value))
    if isinstance(value, np.datetime64 | np.timedelta64):
        return _plain_time(value)
    if isinstance(value, np.generic):
        return value.item()
    if type(value) is datetime and value.fold and (offset := value.utcoffset()) is not None:
        # Python takes the repeat of an hour, when a clock is put back, to equal its first passing.
        return value.replace(tzinfo=timezone(offset), fold=0)
    if hasattr(value, "as_py"):  # Arrow's scalars
        return plain(value.as_py())
    if hasattr(value, "__array__") and not len(getattr(value, "shape", ())):
        array = _unmasked(_array(value, "an entry"))
        return value if array.ndim else plain(array[()])
    return value


def plain_list(values: Iterable[Any]) -> list[Any]:
    quick = isinstance(values, np.ndarray) and values.dtype.kind not in "mM"
    items = values.tolist() if quick else list(values)  # type: ignore[attr-defined]
    return items if set(map(type, items)) <= _PLAIN else list(map(plain, items))


def objects(items: Iterable[Any]) -> NDArray[Any]:
    """An array of one dimension, even if the items are sequences."""
    return np.fromiter(items, object)


def is_missing(value: Any) -> bool:
    """Whether it is None, NaN, NaT or NA, or is a tuple that holds one."""
    if isinstance(value, tuple):
        return any(map(is_missing, value))
    try:
        return value is None or bool(value != value)
    except (TypeError, ArithmeticError):  # pandas.NA, and a signalling NaN
        return True
    except ValueError:  # an array
        return False


def identifies(value: Any) -> bool:
    """Whether it can be a label or an id: it is hashable, and is not missing."""
    return is_label(value) and not is_missing(value)


def is_collection(data: Any) -> bool:
    """Whether it is meant as several values, and not as one."""
    if isinstance(data := plain(data), str | bytes | np.generic):
        return False
    lazy = hasattr(data, "collect")
    return isinstance(data, Rows) or hasattr(data, "__array__") or lazy or np.iterable(data)


def stacked(values: NDArray[Any], name: str) -> NDArray[Any]:
    """Entries that are themselves rows, as one array with the type that NumPy finds for them."""
    if values.dtype != object:
        return values
    items = values.tolist()
    if not set(map(type, items)) <= {*_PLAIN, list, tuple, np.float64}:
        items = [_unmasked(_array(x, name)) if hasattr(x, "__array__") else x for x in items]
    try:
        return np.array(items)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be rows of numbers, all of one length") from None


def floats(values: NDArray[Any], name: str) -> NDArray[np.float64]:
    """A copy in float64, with NaN for what is missing. Times and complex numbers are refused."""
    values = stacked(values, name)
    try:
        if values.dtype == object:
            items = (np.nan if is_missing(x) else float(x) for x in plain_list(values.ravel()))
            return np.fromiter(items, np.float64).reshape(values.shape)
        if values.dtype.kind not in "cmM":
            return values.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{name} must be rows of numbers, all of one length")


def as_pandas(data: Any) -> Any:
    """A frame of any library as one of pandas, or None if it is no frame."""
    frame = _narwhals(data, "the table")
    try:
        return frame.to_pandas() if hasattr(frame, "columns") else None
    except ImportError:
        raise InputError("a frame is read as a graph through pandas and pyarrow") from None


def _narwhals(data: Any, name: str) -> Any:
    """The data as an eager frame or a series of Narwhals, or None if it is neither."""
    if type(data).__module__.partition(".")[0] in ("builtins", "numpy"):
        return None
    import narwhals as nw

    if hasattr(data, "iloc") and hasattr(data, "columns"):  # pandas lets column names repeat
        data = _numbered(data)
    elif nw.dependencies.is_pandas_index(data):
        data = (
            _numbered(data.to_frame(allow_duplicates=True))
            if data.nlevels > 1
            else data.to_series()
        )
    elif (arrow := nw.dependencies.get_pyarrow()) and isinstance(data, arrow.Array):
        data = arrow.chunked_array([data])
    elif arrow and isinstance(data, arrow.RecordBatch):
        data = arrow.table(data)
    try:
        frame = nw.from_native(data, allow_series=True, pass_through=True)
    except nw.exceptions.NarwhalsError as error:
        raise InputError(f"{name}: {' '.join(str(error).split())}") from None
    if isinstance(frame, nw.LazyFrame):
        return frame.collect()
    return frame if isinstance(frame, nw.DataFrame | nw.Series) else None


def _numbered(frame: Any) -> Any:
    return frame.set_axis(range(frame.shape[1]), axis=1)


def _from_narwhals(frame: Any, data: Any, name: str) -> Rows:
    import narwhals as nw

    is_frame = isinstance(frame, nw.DataFrame)
    columns = list(frame.iter_columns()) if is_frame else [frame]
    if not columns:
        raise InputError(f"{name} has no columns")
    native = data if nw.dependencies.is_pandas_index(data) else frame.to_native()
    names = None
    if is_frame:
        names = axis_labels(data.columns) if hasattr(data, "iloc") else plain_list(frame.columns)
    return Rows(
        [_column(column) for column in columns],
        index_of(native),
        names,
        zones=list(map(_zone, columns)),
    )


def _zone(column: Any) -> Any:
    """A zone of pandas need not have a name by which it can be found again."""
    name = getattr(getattr(column.dtype, "inner", column.dtype), "time_zone", None)
    return name and getattr(getattr(column.to_native(), "dtype", None), "tz", name)


def _column(column: Any) -> NDArray[Any]:
    """Only the types that NumPy holds exactly are left to the library to convert."""
    import narwhals as nw

    kind = column.dtype
    exact = kind.is_float() or (kind.is_integer() and kind not in (nw.Int128, nw.UInt128))
    exact = exact or kind in (nw.Boolean, nw.Datetime, nw.Date, nw.Duration, nw.List, nw.Array)
    return column.to_numpy() if exact and not column.null_count() else objects(column.to_list())


def _array(data: Any, name: str) -> NDArray[Any]:
    try:
        return data if np.ma.isMaskedArray(data) else np.asarray(data)
    except (TypeError, ValueError, RuntimeError) as error:  # as from a tensor on a GPU
        raise InputError(f"{name} cannot be made an array: {error}") from None


def _unmasked(values: NDArray[Any]) -> NDArray[Any]:
    if values.dtype.names or not np.ma.is_masked(values):
        return np.asarray(values)
    filled = _as_objects(np.asarray(values))
    filled[np.ma.getmaskarray(values)] = None
    return filled


def _as_objects(values: NDArray[Any]) -> NDArray[Any]:
    """Not ``astype``, which turns nanoseconds into bare numbers."""
    return objects(values.flat).reshape(values.shape)


def _plain_time(time: Any) -> Any:
    """A date or a span of Python's, unless only NumPy's can hold it."""
    finer = np.datetime_data(time.dtype)[0] in ("ns", "ps", "fs", "as")
    rounded = time.astype(f"{time.dtype.kind}8[us]") if finer else time
    item = rounded.item()
    return time if isinstance(item, int) or (item is not None and rounded != time) else item


# Single numbers as users give them, validated.

# A bound squares its inputs. Within these limits a square neither overflows nor becomes zero.
SMALLEST, LARGEST = 1e-140, 1e140


def is_number(value: object) -> bool:
    value = plain(value)
    # NumPy counts a span of time among its integers.
    return isinstance(value, Real | Decimal) and not isinstance(value, bool | np.timedelta64)


def as_float(value: Any) -> float:
    """The nearest float, except that only 0 becomes 0 and only an infinity becomes infinite."""
    value = plain(value)
    if isinstance(value, Decimal) and value.is_nan():
        return math.nan  # a signalling one refuses even to be compared
    sign = -1 if value < 0 else 1
    try:
        number = float(value)
    except OverflowError:
        number = sign * math.inf
    if number == value or not (number == 0 or math.isinf(number)):
        return number
    return math.nextafter(number, sign)


def real(value: Any, name: str) -> float:
    if not (is_number(value) and abs(as_float(value)) <= LARGEST):
        raise InputError(f"{name} must be a finite number of size ≤ {LARGEST:g}, not {show(value)}")
    return as_float(value)


def non_negative(value: Any, name: str) -> float:
    number = real(value, name)
    if number < 0:
        raise InputError(f"{name} must not be negative, and is {show(value)}")
    return number


def squarable(value: Any, name: str) -> float:
    """A number ≥ 0 that a denominator is proportional to the square of."""
    number = non_negative(value, name)
    if 0 < number < SMALLEST:
        raise InputError(f"{name} is below {SMALLEST:g}, too small to square; scale it up")
    return number


def positive(value: Any, name: str) -> float:
    if real(value, name) <= 0:
        raise InputError(f"{name} must be above 0, not {show(value)}")
    return squarable(value, name)


def whole(value: Any, name: str, least: int = 0) -> int:
    """A float such as 1e6 counts as whole."""
    value = plain(value)
    if not (
        is_number(value)
        and math.isfinite(as_float(value))
        and least <= value < 2**63
        and value % 1 == 0
    ):
        raise InputError(f"{name} must be a whole number from {least} to 2⁶³, not {show(value)}")
    return int(value)


def log_odds(delta: Any, sides: Any) -> float:
    """ln(sides/δ), after checking both."""
    delta, sides = plain(delta), plain(sides)
    if not (is_number(delta) and as_float(delta) > 0 and delta < 1 and float(delta) > 0):
        raise InputError(f"delta must be a number strictly between 0 and 1, not {show(delta)}")
    if not (is_number(sides) and as_float(sides) in (1, 2)):
        raise InputError(f"sides must be 1 or 2, not {show(sides)}")
    return math.log(sides) - math.log(delta)
