"""Inputs that invite a wrong reading. Each is read rightly, or is refused."""

import datetime as dt
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import geopandas as gpd
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from libpysal.weights import W
from scipy import sparse

import forest_complexity as fc
from forest_complexity import bounds, dependency

pytestmark = pytest.mark.filterwarnings("ignore:the .* is vacuous")

REFUSED = object()


def _or_refused(call):
    """The input is truly ambiguous, so an InputError is right too."""
    try:
        return call()
    except fc.InputError:
        return REFUSED


def _read(name, data):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(data)
        return fc.read_graph(path)


def _size(graph):
    return graph if graph is REFUSED else (len(graph), graph.number_of_edges())


def _pairs(edges):
    return {frozenset(map(str, edge)) for edge in edges}


def _correlations(b):
    a = np.linalg.inv(np.eye(len(b)) - b)
    deviations = np.sqrt(np.diag(a @ a.T))
    return np.abs(a @ a.T / deviations / deviations[:, None])


def _refusal(call):
    """The words of the InputError that the call must raise."""
    with pytest.raises(fc.InputError) as caught:
        call()
    return str(caught.value)


def _command(*words):
    return subprocess.run(
        [sys.executable, "-m", "forest_complexity", *map(str, words)],
        capture_output=True,
        encoding="utf-8",
    )


def test_columns_of_ids_as_a_graph():
    """These are 20 schools. Read as 1,000 edges, the interval covers 60% of the time."""
    pupils = pd.DataFrame({"pupil": np.arange(1000), "school": np.arange(1000) // 50})
    said = _refusal(lambda: bounds.mean_interval(np.arange(1000) % 2, pupils, 0, 1))
    assert "groups" in said and "columns" in said, said


def test_a_table_of_data_given_to_bound():
    """The command takes two columns of a data table as ends only if it is told to."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "pupils.csv")).write_text(
            "pupil,school\n" + "".join(f"{i},{i // 50}\n" for i in range(200))
        )
        guessed, told = (
            _command("bound", path, "--c", "1/n", "--statistic", "sum", *more)
            for more in ([], ["--columns", "pupil,school"])
        )
    assert (guessed.returncode, told.returncode) == (2, 0) and "--columns" in guessed.stderr, (
        guessed.stdout[:200]
    )


def test_influences_as_a_graph():
    """This is a Markov chain. Read as a path, the interval covers 44% of the time."""
    chain = 0.96 * sparse.eye_array(1000, k=-1)
    assert "influences" in _refusal(lambda: bounds.mean_interval(np.arange(1000) % 2, chain, 0, 1))
    assert "influences" in _refusal(lambda: bounds.stability(chain, 0.001, 1))


def test_influences_as_a_model():
    """Declared, the same matrix gives an interval no wider than `bounds.influence` allows."""
    chain = 0.8 * sparse.eye_array(10_000, k=-1)
    interval = bounds.mean_interval(np.arange(10_000) % 2, dependency.influences(chain), 0, 1)
    assert 0.06 < interval.high - 0.5 < 0.0681, interval.high


def test_an_array_on_vertices_out_of_order():
    """values[i] may belong to vertex i, or to the i-th vertex listed."""
    graph = nx.Graph([(0, 3), (1, 4), (2, 5)])
    values = np.array([0, 0, 1, 0, 0, 1])
    _refusal(lambda: bounds.mean_interval(values, graph, 0, 1))
    _refusal(lambda: fc.solve(graph, weights=values + 1))
    assert fc.solve(graph, weights=dict(enumerate(values + 1))).value == 24
    assert fc.solve(graph, weights=[2] * 6).value == 48


def test_an_array_on_an_edge_list():
    """Nobody knows the order in which a file first names its vertices."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "edges.csv")).write_text("source,target\nelm,oak\nash,yew\n")
        _refusal(lambda: bounds.mean_interval([0, 1, 1, 0], path, 0, 1))
        assert (
            bounds.mean_interval({"ash": 0, "elm": 1, "oak": 1, "yew": 0}, path, 0, 1).estimate
            == 0.5
        )


def test_ids_that_are_pairs():
    """A survey numbers its units within each stratum. These are 3 clusters."""
    ids = [("north", 1), ("north", 1), ("north", 2), ("south", 1)]
    assert list(dependency.groups(ids).edges) == [(0, 1)]


def test_matrix_frame_with_shuffled_numbers():
    """A polars frame has no row labels, so its rows are in the order of its columns.

    This is a path of 12 vertices, whose names 0 to 11 are sorted as text. It has 11 edges, as it
    does when the same table is read from a CSV file.
    """
    names = sorted(map(str, range(12)))
    frame = pl.DataFrame(nx.to_numpy_array(nx.path_graph(12)), schema=names, orient="row")
    graph = fc.read_graph(frame)
    assert _pairs(graph.edges) == _pairs(pairwise(names)), _size(graph)


def test_autoregression_frame_with_shuffled_numbers():
    """The names of a polars frame's columns do not change its matrix. The sum is 83.63."""
    b = 0.9 * np.eye(12, k=-1)
    frame = pl.DataFrame(b, schema=[str(11 - i) for i in range(12)], orient="row")
    total = dependency.autoregression(frame).correlate(1).sum()
    assert np.isclose(total, _correlations(b).sum()), total


def test_labels_that_reorder_spatial_weights():
    """libpysal sorts its ids. Given the same ids in another order, match by id, or refuse.

    Only "oak" and "yew" are neighbours, so each has a correlation of 0.8 with the other.
    """
    neighbours = {"yew": ["oak"], "oak": ["yew"], "ash": [], "elm": []}
    weights, c = W(neighbours, silence_warnings=True), {"yew": 1, "oak": 1, "ash": 0, "elm": 0}

    def denominator():
        model = dependency.autoregression(weights, coefficient=0.5, labels=list(neighbours))
        return bounds.sums(model, pd.Series(c)).denominator

    found = _or_refused(denominator)
    assert found is REFUSED or np.isclose(found, 3.6), found


def test_lags_with_gaps_in_their_index():
    """A Series of correlations that is indexed by the lags 0, 1, 2, 5, 6, 7 has none for 3 and 4.

    It must be refused, and not read as the lags 0 to 5.
    """
    lags = np.array([0, 1, 2, 5, 6, 7])
    model = _or_refused(lambda: dependency.gaussian(pd.Series(0.9**lags, index=lags)))
    assert model is REFUSED, model.correlate(1).sum()


def test_mixed_encodings_with_a_capital_accent():
    """UTF-8 rows and then a Windows-1252 row. The manual says that two such spellings are refused.

    One "Á" anywhere turns that guard off. The file is refused, or has 4 vertices and 4 edges.
    """
    data = "source,target\nÁvila,León\nLeón,Soria\nSoria,Ávila\n".encode()
    graph = _or_refused(lambda: _read("a.csv", data + "Ávila,Lugo\n".encode("cp1252")))
    assert _size(graph) in (REFUSED, (4, 4)), _size(graph)


def test_legacy_encoding_merges_names():
    """Names in code page 866 may be garbled, but these five stay five, or the file is refused."""
    names = ["Орлов", "Орлова", "Котов", "Котова", "Шпак"]
    rows = "".join(f"{u},{v}\n" for u, v in zip(names, names[1:] + names[:1], strict=True))
    graph = _or_refused(lambda: _read("a.csv", f"source,target\n{rows}".encode("cp866")))
    assert _size(graph) in (REFUSED, (5, 5)), _size(graph)


def test_legacy_encoding_splits_names():
    """A byte inside a Shift JIS letter is no space. This is a path of 4, or it is refused."""
    data = "水戸 東京\n東京 高山\n高山 水原\n".encode("cp932")
    graph = _or_refused(lambda: _read("a.adjlist", data))
    assert _size(graph) in (REFUSED, (4, 3)), _size(graph)


def test_ascii_rows_added_to_utf16():
    """Plain rows after UTF-16 ones are refused as damage, or read in full."""
    graph = _or_refused(lambda: _read("a.adjlist", "1 2\n2 3\n".encode("utf-16") + b"4 5\n5 6\n"))
    assert _size(graph) in (REFUSED, (6, 4)), _size(graph)


def test_calendar_day_across_a_clock_change():
    """Midnights two days apart meet for a radius of one calendar day: 57 pairs among 30 days.

    A far reading at another hour of the day cannot take any of those edges away.
    """
    days = pd.date_range("2021-10-25", periods=30, tz="America/Chicago")
    days = days.append(pd.DatetimeIndex(["2021-10-01 09:30"], tz="America/Chicago"))
    edges = dependency.discs(days, pd.DateOffset(days=1)).number_of_edges()
    assert edges == 57, edges


def test_far_end_date_beside_nanoseconds():
    """A spell from 1950 to the year 9000 meets one in 2020, whatever the units of the columns."""
    starts = np.array(["1950-01-01", "2020-01-01"], "M8[ns]")
    ends = np.array(["9000-12-31", "2021-06-01"], "M8[s]")
    graph = dependency.regions(pd.DataFrame({"start": starts, "end": ends}))
    assert list(graph.edges) == [(0, 1)], list(graph.edges)


def test_box_with_a_zone_at_one_end():
    """Starts with no zone and ends with one are refused, or else are joined.

    On the wall clock the first spell ends at 21:00, after the second starts at 20:00.
    """
    starts = pd.to_datetime(["2024-05-01 06:00", "2024-05-01 20:00"])
    ends = pd.to_datetime(["2024-05-01 21:00", "2024-05-02 08:00"]).tz_localize("Asia/Tokyo")
    graph = _or_refused(lambda: dependency.regions(pd.DataFrame({"start": starts, "end": ends})))
    assert _size(graph) in (REFUSED, (2, 1)), _size(graph)


def test_repeated_hour_as_labels():
    """02:00 summer time and 02:00 winter time are two labels in polars, as they are in pandas."""
    hours = pl.Series(pd.date_range("2025-10-26", periods=6, freq="h", tz="Europe/Berlin"))
    graph = dependency.discs(hours, dt.timedelta(minutes=30), labels=hours)
    assert _size(graph) == (6, 5), _size(graph)


def test_crs_of_a_column_in_a_table():
    """The table states Web Mercator. Its first two points are 558 m apart on the ground."""
    points = gpd.GeoSeries(gpd.points_from_xy([10, 10.01, 10.03], [60] * 3), crs=4326).to_crs(3857)
    table = pa.table(gpd.GeoDataFrame(geometry=points).to_arrow(geometry_encoding="geoarrow"))
    edges = list(dependency.discs(table, 300).edges)
    assert edges == [(0, 1)], edges


def test_projection_with_no_inverse():
    """Such points cannot be put on the globe. They are joined on the map, or refused."""
    points = gpd.GeoSeries(gpd.points_from_xy([1, 1.001], [1, 1]), crs=4326).to_crs("+proj=airy")
    assert _size(_or_refused(lambda: dependency.discs(points, 300))) in (REFUSED, (2, 1))
