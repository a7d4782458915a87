"""Units, zones, clock changes and reference systems lose no edge, whichever library holds them."""

import datetime as dt
import itertools
from collections import namedtuple
from zoneinfo import ZoneInfo

import geopandas as gpd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import forest_complexity as fc
from forest_complexity.dependency import discs, groups, regions

DAY, HOUR = dt.timedelta(days=1), dt.timedelta(hours=1)


def edges(graph):
    place = {v: i for i, v in enumerate(graph)}
    return sorted(tuple(sorted((place[u], place[v]))) for u, v in graph.edges)


def band(n, reach):
    return [(i, j) for i, j in itertools.combinations(range(n), 2) if j - i <= reach]


def frames(frame):
    table = pa.Table.from_pandas(frame)
    yield from (frame, frame.astype(object), table, pl.from_pandas(frame))
    yield from (pl.from_pandas(frame).lazy(), table.to_pandas(types_mapper=pd.ArrowDtype))
    yield list(frame.itertuples(index=False))


def columns(times):
    series = pd.Series(times)
    yield from (times, series, series.tolist(), list(times.to_pydatetime()), series.to_frame())
    yield from (pl.Series(series), pa.array(series), series.astype("category"))
    yield pa.array(series).to_pandas(types_mapper=pd.ArrowDtype)


@pytest.mark.parametrize("unit", ["D", "s", "ms", "us"])
@pytest.mark.parametrize("far", ["2300-01-01", "9000-12-31", "9999-12-31"])
def test_a_far_end_beside_nanoseconds(unit, far):
    starts = np.array(["1950-01-01", "2020-01-01", "2021-06-01", "2021-06-03"], "M8[ns]")
    ends = np.array([far, "2021-06-01", "2021-06-02", far], f"M8[{unit}]")
    for given in (
        *frames(pd.DataFrame({"start": starts, "end": ends})),
        list(zip(starts, ends, strict=True)),
        list(zip(starts, ends.tolist(), strict=True)),
        np.rec.fromarrays([starts, ends]),
        pl.DataFrame({"start": starts, "end": ends.astype("M8[D]")}),
    ):
        assert edges(regions(given)) == [(0, 1), (0, 2), (0, 3), (1, 2)], given


def test_units_that_differ_within_a_column():
    far, near = np.datetime64("9999-12-31"), np.datetime64("2020-01-01", "ns")
    for points in ([near, far, near + 1, far - 2], [pd.Timestamp(near), far.item(), near, far]):
        assert edges(discs(points, DAY)) == [(0, 2), (1, 3)]
    ages = [np.timedelta64(1, "ns"), np.timedelta64(400_000, "D"), np.timedelta64(0, "s")]
    assert edges(discs(np.arange("2000", "2030", 10, "M8[Y]"), ages)) == [(0, 1), (1, 2)]
    assert edges(discs([near, far], dt.timedelta.max)) == [(0, 1)]
    assert edges(discs(pd.DatetimeIndex([pd.Timestamp.min, pd.Timestamp.max]), DAY)) == []
    assert edges(discs([pd.Period("9999-12-30"), pd.Period("9999-12-31")], DAY)) == [(0, 1)]


def test_the_last_day_in_a_zone():
    zone = ZoneInfo("America/Chicago")
    first, now, last = (
        x.replace(tzinfo=zone) for x in (dt.datetime.min, dt.datetime(2020, 1, 1), dt.datetime.max)
    )
    assert edges(regions([(now, last), (first, now - DAY), (now + DAY, last)])) == [(0, 2)]
    assert edges(discs([first, now, last, last - DAY], DAY)) == [(2, 3)]


@pytest.mark.parametrize("end", ["start", "end"])
def test_a_zone_at_one_end_of_a_box(end):
    starts = pd.to_datetime(["2024-05-01 06:00", "2024-05-01 20:00"])
    spells = pd.DataFrame({"start": starts, "end": starts + 15 * HOUR})
    zoned = spells.apply(lambda times: times.dt.tz_localize("Asia/Tokyo"))
    for given in frames(spells.assign(**{end: zoned[end]})):
        with pytest.raises(fc.InputError, match="some have none"):
            regions(given)
    for given in frames(zoned.assign(**{end: zoned[end].dt.tz_convert("America/Lima")})):
        assert edges(regions(given)) == [(0, 1)]


@pytest.mark.parametrize(
    ("zone", "start"),
    [
        ("America/Chicago", "2021-11-01"),
        ("Europe/Rome", "2021-03-22"),
        ("Australia/Lord_Howe", "2021-03-29"),
        ("+05:00", "2021-11-01"),
    ],
)
def test_calendar_days_whatever_else_was_read(zone, start):
    days = pd.date_range(start, periods=12, tz=zone)
    days = days.append(days[:1] - 20.4 * DAY)
    for given in (*columns(days), pl.Series(days).reshape((-1, 1))):
        for radius, reach in [(pd.DateOffset(days=1), 2), (DAY / 2, 1), (pd.offsets.Day(2), 4)]:
            assert edges(discs(given, radius)) == band(12, reach), given


@pytest.mark.parametrize("zone", ["Europe/Rome", "dateutil/Europe/Rome"])
@pytest.mark.parametrize("start", ["2021-10-29", "2021-03-26"])
def test_hours_meet_on_the_clock_or_in_real_time_and_not_otherwise(zone, start):
    hours = pd.date_range(start, periods=100, freq="h", tz=zone)
    real, wall = (
        np.abs(np.subtract.outer(x, x))
        for x in (hours.tz_convert(None).values, hours.tz_localize(None).values)
    )
    near = np.triu(np.minimum(real, wall) <= np.timedelta64(2, "D"), 1)
    assert edges(discs(hours, DAY)) == list(map(tuple, np.argwhere(near)))
    assert edges(discs(hours, 2 * HOUR)) == band(100, 4)


def test_the_repeated_hour_as_labels_and_ids():
    hours = pd.date_range("2025-10-26", periods=6, freq="h", tz="Europe/Berlin")
    for given in columns(hours):
        if not isinstance(given, pd.DataFrame):
            graph = discs(given, HOUR / 2, labels=given)
            assert [x.timestamp() for x in graph] == [x.timestamp() for x in hours]
            assert edges(graph) == band(6, 1), given
        assert edges(groups(given)) == []
    for own in (hours.tolist(), list(hours.to_pydatetime())):
        ids = [*own, *(x.astimezone(dt.UTC) for x in own)]
        assert edges(groups(ids)) == [(i, i + 6) for i in range(6)]


def holders(shapes):
    frame = gpd.GeoDataFrame({"site": shapes, "depth": 1}, geometry="site")
    yield from (pd.DataFrame({"site": shapes}), pd.Series(shapes.array), shapes.array)
    for how in ({}, {"interleaved": False}, {"geometry_encoding": "WKB"}):
        how = {"geometry_encoding": "geoarrow"} | how
        table = pa.table(frame.to_arrow(**how))
        yield from (table, table.select(["site"]), table.to_batches()[0], frame.to_arrow(**how))
        yield from (shapes.to_arrow(**how), pl.from_arrow(table), pl.from_arrow(table).lazy())
        yield pl.from_arrow(table)["site"]


@pytest.mark.parametrize("crs", [3857, 4326])
def test_a_crs_that_only_a_column_carries(crs):
    points = gpd.GeoSeries(gpd.points_from_xy([10, 10.01, 10.03], [60] * 3), crs=4326)
    for given in holders(points.to_crs(crs)):
        assert edges(discs(given, 300)) == [(0, 1)], given
    for given in holders(points.to_crs(3857).buffer(600).to_crs(crs)):
        assert edges(regions(given)) == [(0, 1)], given
    both = gpd.GeoDataFrame({"home": points, "work": points}, geometry="home")
    with pytest.raises(fc.InputError, match="several columns"):
        discs(pa.table(both.to_arrow()), 300)


def test_a_projection_with_no_inverse():
    points = gpd.GeoSeries(gpd.points_from_xy([1, 1.001, 80], [1] * 3), crs=4326)
    points = points.to_crs("+proj=airy")
    for call in (lambda: discs(points, 300), lambda: regions(points.buffer(300))):
        with pytest.raises(fc.InputError, match="no inverse"):
            call()
    assert edges(discs(points.set_crs(None, allow_override=True), 300)) == [(0, 1)]


def test_a_tuple_is_one_id():
    ids = [("north", 1), ("north", np.int8(1)), ("north", 2), ("south", 1)]
    structs = [{"stratum": stratum, "unit": int(unit)} for stratum, unit in ids]
    for given in (
        *(ids, dict(enumerate(ids)), pd.Series(ids), np.fromiter(ids, object)),
        *(pd.DataFrame({"id": ids}), pd.Categorical(ids), pl.Series(structs), pa.array(structs)),
        list(map(namedtuple("Id", "stratum unit")._make, ids)),
    ):
        assert edges(groups(given)) == [(0, 1)], given
    assert edges(groups(ids, list("abcc"), sources=True).graph) == [(0, 1), (2, 3)]
    for given, cause in [
        (list(map(list, ids)), "its own argument"),
        (structs, "its own argument"),
        (list(pd.DataFrame(ids).itertuples()), "its own argument"),
        ([*ids, ("north", None)], "missing"),
        (pl.Series([None, *structs]), "missing"),
        ([*ids, ("north", "1")], "has both"),
        ([*ids, ("north ", 1)], "has both"),
    ]:
        with pytest.raises(fc.InputError, match=cause):
            groups(given)
