"""Dates and spans of time, as seconds.

They are first read as Python's integers of attoseconds, which is NumPy's finest unit. No type of
NumPy's holds both a nanosecond and the year 9999, and it converts between them without a warning.
"""

import math
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError, show
from .._model import door
from .._model.door import Labels
from ._pairs import Floats

_SECOND = 10**18  # attoseconds
_HOUR, _DAY = 3600, 86400  # seconds, as are the rest
_UNITS = {"Y": 366 * _DAY, "M": 31 * _DAY, "W": 7 * _DAY, "D": _DAY, "h": _HOUR, "m": 60}
_FRACTIONS = ["s", "ms", "us", "ns", "ps", "fs", "as"]
_LARGEST_CHANGE = 3 * _HOUR  # of a clock
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FIRST, _LAST = -6.2e10, 2.533e11  # from the epoch: the years that every zone can show
_SPAN = "a span of time, such as datetime.timedelta(days=3) or pandas.Timedelta(hours=1)"


class _Times(NamedTuple):
    kind: str  # "M" for dates, or "m" for spans
    counts: Any  # of attoseconds, from the epoch for dates: an integer, or an array of them
    unit: int  # they were given in multiples of this


def are_times(column: NDArray[Any]) -> bool:
    """Whether it holds dates or spans of time, of Python, NumPy or pandas."""
    if column.dtype != object:
        return column.dtype.kind in "mM"
    return any(
        issubclass(kind, date | timedelta | np.datetime64 | np.timedelta64)
        or hasattr(kind, "start_time")
        or hasattr(kind, "nanos")
        for kind in set(map(type, column))
    )


def positions(columns: list[NDArray[Any]], zones: list[Any], labels: Labels, name: str) -> Floats:
    """A row for each column, in seconds from one origin. It is central, so few digits are lost.

    ``zones`` has the zone that each column as a whole carries, or None.
    """
    times = [_read(column, labels, name) for column in columns]
    if len({x.kind for x in times}) > 1:
        raise InputError(f"{name} has both dates and spans of time on one axis")
    if len({x is None for pair in zip(columns, zones, strict=True) for x in _zones(*pair)}) > 1:
        raise InputError(f"{name}: some times have a time zone and some have none")
    unit = math.gcd(*(x.unit for x in times))
    ticks = np.array([x.counts for x in times]) // unit
    origin = (ticks.min() + ticks.max()) // 2
    return np.asarray(ticks - origin, np.float64) * (unit / _SECOND)


def spans(column: NDArray[Any], labels: Labels, name: str) -> Floats:
    """In seconds. A month or a year counts as the longest, which only adds edges."""
    if not are_times(column) or (times := _read(column, labels, name)).kind != "m":
        raise InputError(f"the points are times, so {name} must be {_SPAN}")
    return np.asarray(times.counts / _SECOND, np.float64)


def calendar_reach(column: NDArray[Any], zone: Any, radii: Floats, labels: Labels) -> Floats:
    """How much further each time reaches on the clock of its zone: a row back, and a row forward.

    Two days on a clock that is put back are 49 hours, and a user who says two days may mean that.
    Discs that are narrower than a day are not measured in days, and gain nothing.
    """
    gains, zones = np.zeros((2, len(column))), _zones(column, zone)
    wide = np.flatnonzero(2 * radii >= _DAY).tolist()
    if zones[0] is None or not wide:
        return gains
    seconds = _read(column, labels, "points").counts / _SECOND
    for i in wide:
        offset, radius = _offset(zones[i], seconds[i]), float(radii[i])
        for row, way in enumerate((-1, 1)):
            # Is there a change up to a little beyond the end, and does the longer reach get to it?
            gain: float = _LARGEST_CHANGE
            for _ in range(2):
                if gain > 0:
                    gain = way * (offset - _offset(zones[i], seconds[i] + way * (radius + gain)))
            gains[row, i] = max(0, gain)
    return gains


def _zones(column: NDArray[Any], zone: Any) -> list[Any]:
    """The zone of each time."""
    if column.dtype == object:
        return [getattr(x, "tzinfo", None) for x in column]
    return [zone] * len(column)


def _offset(zone: tzinfo | str, seconds: float) -> float:
    """How far the zone's clock is ahead of UTC, so long after the epoch."""
    if isinstance(zone, str):  # Arrow and polars name a zone, or give an offset that never changes
        try:
            zone = UTC if ":" in zone else ZoneInfo(zone)
        except (KeyError, ValueError):
            raise InputError(f"points: the time zone {show(zone)} is unknown") from None
    time = _EPOCH + timedelta(seconds=min(max(seconds, _FIRST), _LAST))
    return (time.astimezone(zone).utcoffset() or timedelta()).total_seconds()


def _read(column: NDArray[Any], labels: Labels, name: str) -> _Times:
    missing = list(map(door.is_missing, column)) if column.dtype == object else np.isnat(column)
    if np.any(missing):
        raise InputError(f"{name}: the time of {show(labels[int(np.argmax(missing))])} is missing")
    if column.dtype != object:
        return _of_numpy(column, name)
    times: list[_Times] = []
    for given, label in zip(column, labels, strict=True):
        if (time := _one_time(given, name)) is None or (times and time.kind != times[0].kind):
            cause = f"has {show(given)}, but all must be dates, or all spans of a fixed length"
            raise InputError(f"{name}: {show(label)} {cause}")
        times.append(time)
    kinds, counts, units = zip(*times, strict=True)
    return _Times(kinds[0], door.objects(counts), math.gcd(*units))


def _of_numpy(times: Any, name: str) -> _Times:
    """From an array, or from one time."""
    kind, (code, _) = times.dtype.kind, np.datetime_data(times.dtype)
    if code == "generic":
        raise InputError(f"{name} has no unit; give {_SPAN}")
    if kind == "M" and code in ("Y", "M"):
        times = times.astype("M8[s]")
    ticks, unit = times.astype(np.int64), _unit(times.dtype)
    return _Times(kind, (ticks.astype(object) if ticks.ndim else int(ticks)) * unit, unit)


@cache
def _unit(dtype: np.dtype[Any]) -> int:
    code, count = np.datetime_data(dtype)
    if code in _UNITS:
        return count * _UNITS[code] * _SECOND
    return int(count * _SECOND // 1000 ** _FRACTIONS.index(code))


def _one_time(x: Any, name: str) -> _Times | None:
    x = getattr(x, "start_time", x)  # a period stands at its start
    if hasattr(x, "to_numpy"):  # pandas keeps its nanoseconds, and gives UTC
        x = x.to_numpy()
    if isinstance(x, np.datetime64 | np.timedelta64):
        return _of_numpy(x, name)
    if isinstance(x, datetime):
        return _of_python("M", (x if x.tzinfo else x.replace(tzinfo=UTC)) - _EPOCH)
    if isinstance(x, date):
        return _of_numpy(np.datetime64(x), name)
    if isinstance(x, timedelta):
        return _of_python("m", x)
    try:  # an offset of pandas, which has no fixed length if it counts months or working days
        span = x.n * timedelta(**x.kwds) if x.kwds else np.timedelta64(x.nanos, "ns")
    except (AttributeError, TypeError, ValueError):
        return None
    return _one_time(span, name)


def _of_python(kind: str, span: timedelta) -> _Times:
    unit = _SECOND // 10**6
    return _Times(kind, span // timedelta(microseconds=1) * unit, unit)
