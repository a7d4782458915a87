"""Whatever holds the ids, the times or the coordinates, the builders give one graph."""

import datetime as dt
import itertools
import subprocess
import sys
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import forest_complexity as fc
from forest_complexity._input.read import as_labelled
from forest_complexity._model.weights import vertex_weights
from forest_complexity.dependency import discs, groups, regions, shared_sources, windows


class Tensor:
    """As in torch, its items are equal by value but hashed by identity."""

    def __init__(self, values):
        self._values = np.asarray(values)

    def __array__(self, dtype=None, copy=None):
        return self._values

    def __iter__(self):
        return map(Tensor, self._values)

    def __eq__(self, other):
        return self._values == np.asarray(other)

    __hash__ = object.__hash__


def edges(graph):
    return sorted(tuple(sorted(edge)) for edge in graph.edges)


def band(n, reach):
    return [(i, j) for i, j in itertools.combinations(range(n), 2) if j - i <= reach]


def tables(frame):
    plain = frame.reset_index(drop=True)
    polars = pl.from_pandas(plain)
    yield from (frame.to_numpy(), Tensor(frame), frame.to_records(index=False))
    yield from (plain, plain.convert_dtypes(), plain.convert_dtypes(dtype_backend="pyarrow"))
    yield from (plain.astype(object), plain.astype("category"), plain.set_axis([0] * len(plain)))
    yield from (polars, polars.lazy(), polars.to_arrow(), pa.RecordBatch.from_pandas(plain))
    yield pd.MultiIndex.from_frame(plain)


@pytest.mark.parametrize("seed", range(4))
def test_one_table_gives_one_graph(seed):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.integers(0, 12, (40, 2)), columns=["x", "y"])
    gaps = np.abs(table.to_numpy()[:, None] - table.to_numpy())
    counts = random.poisson(0.2, (40, 9))
    cases = [
        (groups, table, (gaps == 0).any(axis=2)),
        (lambda x: discs(x, 0.25), table / 10, (gaps**2).sum(axis=2) <= 25),
        (regions, table.join((table + 2).add_suffix("2")) / 10, (gaps <= 2).all(axis=2)),
        (shared_sources, pd.DataFrame(counts).rename(columns=str), counts @ counts.T > 0),
    ]
    for build, frame, joined in cases:
        order = random.permutation(40)
        right = list(map(tuple, np.argwhere(np.triu(joined[order][:, order], 1))))
        for given in tables(frame.iloc[order]):
            assert edges(build(given)) == right, given
        assert edges(build(frame.iloc[order])) == edges(build(frame))
        if build is groups:
            assert edges(build(*frame.iloc[order].to_numpy().T.tolist())) == right
        elif build is not shared_sources:
            for shift, kind in itertools.product([0, -0.55, 700.3], ["f2", "f4", "f8"]):
                moved = (frame.iloc[order] + shift).to_numpy().astype(kind)
                assert set(edges(build(moved))) >= set(right)
                assert kind == "f2" or edges(build(moved)) == edges(build(moved.tolist())) == right


@pytest.mark.parametrize(
    "ids",
    [
        Tensor([5, 6, 5]),
        list(Tensor([5, 6, 5])),
        [2**70, 2**70 + 1, 2**70],
        pd.Series([2**62, 2**62 + 1, 2**62], dtype="Int64"),
        pd.DataFrame({"a": [2**62, 2**62 + 1, 2**62], "b": [0.5, 1.5, 2.5]}),
        pl.Series([2**100, 2**100 + 1, 2**100], dtype=pl.Int128),
        pl.Series(["a", "b", "a"], dtype=pl.Categorical),
        pa.chunked_array([pa.array(x).dictionary_encode() for x in (["a"], ["b", "a"])]),
        list(pa.array(["a", "b", "a"])),
        pd.Categorical(["a", "b", "a"], ["b", "c", "a"]),
        pd.Index(["a", "b", "a"]),
        pd.PeriodIndex(["2020-01", "2020-02", "2020-01"], freq="M"),
        [np.datetime64("2020-01-01T00", "ns"), dt.datetime(2020, 1, 2), pd.Timestamp(2020, 1, 1)],
        [pd.Timestamp(0, tz="UTC"), pd.Timestamp(1, tz="UTC"), pd.Timestamp(0, tz="Asia/Tokyo")],
        [7, 8.5, Decimal(7)],
        ["007", "7", "007"],
        np.ma.array([1, 2, 1]),
    ],
    ids=lambda x: type(x).__name__,
)
def test_ids_are_compared_by_value(ids):
    assert edges(groups(ids)) == [(0, 2)]


@pytest.mark.parametrize(
    "twins",
    [
        (7, "7"),
        (7.0, "7"),
        (7, "007"),
        ("7.0", "7"),
        (b"a", "a"),
        ("ann", "ann "),
        ("é", "e\u0301"),
        (2**60 + 1, float(2**60)),
        (dt.date(2020, 1, 1), dt.datetime(2020, 1, 1)),
        (pd.Timestamp(2020, 1, 1), "2020-01-01"),
        (uuid.UUID(int=5), str(uuid.UUID(int=5))),
    ],
)
def test_one_id_in_two_spellings_is_refused(twins):
    for call in (lambda: groups(twins), lambda: shared_sources([[x] for x in twins])):
        with pytest.raises(fc.InputError, match="has both"):
            call()


@pytest.mark.parametrize(
    "ids",
    [
        np.array([1, np.nan]),
        np.ma.array([1, 1], mask=[0, 1]),
        pd.Series([1, None], dtype="Int64"),
        pd.Categorical(["a", None]),
        pd.to_datetime(["2020-01-01", None]),
        pl.Series([1.0, float("nan")]),
        pa.array(["a", None]),
    ],
    ids=lambda x: type(x).__name__,
)
def test_a_missing_id_is_refused_by_its_row(ids):
    with pytest.raises(fc.InputError, match=r"^ids: 1 has .* missing"):
        groups(ids)


def test_sources_as_counts_and_as_lists():
    counts, lists = np.array([[1, 1, 256], [2, 0, 0], [0, 0, 3]]), [[0, 1, 2], [0, 0], [2, 2, 2]]
    rows = (
        np.repeat([0, 0, 0, 1, 2], [1, 1, 256, 2, 3]),
        np.repeat([0, 1, 2, 0, 2], [1, 1, 256, 2, 3]),
    )
    for given in [
        *(counts, counts / 7, (counts > 0).tolist(), sparse.csr_matrix(counts).todense()),
        sparse.coo_array((np.ones(263, np.uint8), rows)),
        pd.DataFrame(counts).astype(pd.SparseDtype(int, 0)),
        pd.crosstab(*rows),
        *(pl.Series(lists), pl.DataFrame({"a": lists}), pa.array(lists), list(map(Tensor, lists))),
        pd.DataFrame({"home": ["a", "a", "c"], "away": ["b", "d", "b"]}),
    ]:
        assert edges(shared_sources(given)) == [(0, 1), (0, 2)], given
    assert shared_sources([["the"] * 90 + [f"word{i}"] for i in range(100)]).size() == 4950


SITES = pd.DataFrame({"x": [30.0, 20, 10, 0], "r": [6, 6, 1, 1], "g": list("aabc")})


def weights_on(graph, weights):
    return vertex_weights(as_labelled(graph), weights).tolist()


def test_labelled_rows_meet_by_label_and_others_by_position():
    ordered, named = SITES.sort_values("x"), SITES.set_axis(list("pqrs"))
    assert edges(discs(SITES.x, ordered.r)) == edges(discs(ordered.x, ordered.r)) == [(0, 1)]
    assert edges(discs(named.x[::-1], named.r[::-1].to_numpy())) == [("p", "q")]
    assert edges(discs(SITES.x.to_numpy(), named.r)) == [(0, 1)]
    assert edges(discs(ordered.x, ordered.r, labels="wxyz")) == [("y", "z")]
    assert edges(groups(SITES.x, ordered.g, labels="wxyz")) == [("w", "x")]
    assert weights_on(windows(4, 1), named.r) == [6, 6, 1, 1]
    assert weights_on(windows(2, 1), {1: 5, 0: 4}) == [4, 5]


def test_columns_of_one_frame_work_with_a_repeated_index():
    panel = pd.concat([SITES, SITES]).sort_values("x", kind="stable")
    graph = groups(panel.g, panel.x)
    assert list(graph) == list(range(8)) and graph.size() == 8
    assert weights_on(graph.copy(), panel.r) == panel.r.tolist()
    held, plain = (fc.bounds.mean_interval(x, graph, 0, 6) for x in (panel.r, list(panel.r)))
    assert (held.low, held.high) == (plain.low, plain.high)
    with pytest.raises(fc.InputError, match="to_numpy"):
        weights_on(graph, panel.r[::-1])


DAYS = pd.Series(pd.date_range("2021-10-25", periods=12))
DAY = dt.timedelta(days=1)


@pytest.mark.parametrize(
    "days",
    [
        *(DAYS, DAYS.dt.date, DAYS.tolist(), pd.DatetimeIndex(DAYS), DAYS.to_frame()),
        *(DAYS.to_numpy().astype(f"M8[{unit}]") for unit in ("D", "s", "ns")),
        *(DAYS.dt.to_period("D"), DAYS - DAYS[3], DAYS.astype("category")),
        *(pl.Series(DAYS), pl.Series(DAYS).dt.date(), pa.array(DAYS.dt.date)),
        DAYS.astype("date32[pyarrow]"),
        *(DAYS.dt.tz_localize("Europe/Rome"), DAYS.dt.tz_localize("Europe/Rome").tolist()),
        pl.Series(DAYS).dt.replace_time_zone("Europe/Rome"),
    ],
    ids=lambda x: type(x).__name__,
)
def test_dates_take_a_span_of_time(days):
    spans = DAY, pd.Timedelta("1D"), np.timedelta64(24, "h"), pd.offsets.Day(), pa.scalar(DAY)
    for radius in (
        *spans,
        pd.DateOffset(days=1),
        [DAY] * 12,
        pl.Series([DAY] * 12),
        pd.Series([DAY] * 12),
    ):
        assert edges(discs(days, radius)) == band(12, 2)
    for radius in (1, [1] * 12, "1D", DAYS):
        with pytest.raises(fc.InputError, match="timedelta"):
            discs(days, radius)


def test_times_of_every_scale():
    hours = pd.date_range("2021-10-31", periods=6, freq="h", tz="Europe/Rome")  # 02:00 comes twice
    assert edges(discs(hours, DAY / 48)) == band(6, 1)
    assert len(discs(DAYS[:0], DAY)) == 0
    ticks = pd.date_range("2021-01-01", periods=6, freq="2ns")
    assert edges(discs(ticks.tolist(), pd.Timedelta(1))) == band(6, 1)
    months = np.arange("2020-01", "2021-01", dtype="M8[M]")
    assert edges(discs(months, np.timedelta64(1, "M"))) == band(12, 2)
    assert edges(discs([dt.date(1, 1, 1), dt.date(1, 1, 3), dt.date(9999, 1, 1)], DAY)) == [(0, 1)]


def test_spells_of_time_are_regions():
    spells = pd.DataFrame({"start": DAYS, "end": (DAYS + 2 * DAY).astype("M8[ns]")})
    intervals = pd.IntervalIndex.from_arrays(DAYS, DAYS + 2 * DAY)
    for given in (spells, intervals, pl.from_pandas(spells), list(spells.itertuples(index=False))):
        assert edges(regions(given)) == band(12, 2)
    places = spells.assign(west=np.arange(12), east=np.arange(12) + 1)
    assert edges(regions(places[["start", "west", "end", "east"]])) == band(12, 1)


def test_the_margin_comes_from_the_largest_coordinate_and_from_the_radius():
    assert edges(discs(np.linspace(-5, 5, 101), 0.05)) == band(101, 1)
    assert (
        edges(discs([0, 0.7], np.float32(0.35)))
        == edges(discs([0, 0.2], np.float16(0.1)))
        == [(0, 1)]
    )
    assert edges(discs([5e6, 5e6 + 1, 5e6 + 2.5], 0.5)) == [(0, 1)]
    assert edges(discs([0, 1 + 1e-12], 0.5)) == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: discs(SITES.sort_values("x").x.to_numpy(), SITES.sort_values("x").r), "to_dict"),
        (lambda: discs(SITES.x, SITES.r, labels=[3, 2, 1, 0]), "numbers in another order"),
        (lambda: discs(SITES.sort_values("x").x, SITES.r), "numbers in another order"),
        (lambda: discs(SITES.x, SITES.r.take([1, 0, 2, 3]), labels=[3, 2, 1, 0]), "different"),
        (lambda: discs(SITES.x, 1, labels=SITES.x[::-1]), "labels: its index and its order"),
        (
            lambda: groups([1, 2], pd.Series([1, 2], ["a", "b"]), pd.Series([1, 2], ["b", "a"])),
            "index",
        ),
        (lambda: shared_sources(np.array([[2, 0], [0, 3], [1, 4]])), "ambiguous"),
        (lambda: shared_sources(np.array([[2, 0, 0], [np.nan, 3, 1]])), "1 has a missing"),
        (lambda: shared_sources(pl.DataFrame({"id": ["a"], "x": [0], "y": [0]})), "labels="),
        (lambda: shared_sources([[("a", 7)], [("a", "7")]]), "has both"),
        (lambda: discs(DAYS.shift(1), DAY), "time of 0 is missing"),
        (lambda: discs(pl.Series([dt.date.min, None]), DAY), "time of 1 is missing"),
        (lambda: discs(DAYS, pd.NaT), "missing"),
        (lambda: discs(DAYS, -DAY), "negative"),
        (lambda: discs(DAYS, np.timedelta64(1)), "no unit"),
        (lambda: discs(DAYS, pd.offsets.MonthEnd()), "fixed length"),
        (lambda: discs([DAYS[0], DAYS[1].tz_localize("UTC")], DAY), "some have none"),
        (lambda: discs([DAYS[0], 5], DAY), "1 has 5"),
        (lambda: discs(DAYS.to_frame().assign(x=1.0), DAY), "beside other columns"),
        (lambda: discs(DAYS.astype(str), DAY), "'2021-10-25'.*to_datetime"),
        (lambda: discs([1, 2], DAY), "points are numbers"),
        (lambda: discs(np.ma.array([1.0, 2], mask=[0, 1]), 1), "1 needs finite"),
        (lambda: discs(pd.Series([1, None], dtype="Int64"), 1), "1 needs finite"),
        (lambda: regions(pl.Series([b"\1\1\0"])), "GeoPandas"),
        (lambda: discs([1j, 2], 1), "numbers"),
        (lambda: regions(pd.DataFrame({"start": DAYS, "end": 3})), "times and numbers"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(fc.InputError, match=message):
        call()


def test_a_graph_from_any_library():
    assert as_labelled(Tensor([[0, 1], [1, 0]])).m == 1
    links = {"source": ["a", "b"], "target": ["b", "c"]}
    for frame in (pl.DataFrame(links), pl.LazyFrame(links), pa.table(links)):
        assert edges(fc.read_graph(frame)) == [("a", "b"), ("b", "c")]


def test_plain_data_loads_no_optional_library():
    code = """
import sys, forest_complexity as fc
fc.bounds, fc.dependency.groups([1, 1]), fc.dependency.regions([(0, 1)])
optional = {"pandas", "polars", "pyarrow", "geopandas", "shapely", "pyproj", "libpysal"}
print(*optional & {*sys.modules})
"""
    assert subprocess.check_output([sys.executable, "-c", code]).split() == []
