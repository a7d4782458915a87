"""The builders, against a look at all pairs."""

import itertools
import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import shapely
from scipy import sparse

import forest_complexity as fc
from forest_complexity import dependency
from forest_complexity.dependency import _pairs


def assert_joins(graph, labels, joined):
    labels = list(labels)
    assert list(graph) == labels
    pairs = itertools.combinations(range(len(labels)), 2)
    expected = {frozenset((labels[i], labels[j])) for i, j in pairs if joined(i, j)}
    assert set(map(frozenset, graph.edges)) == expected


@pytest.mark.parametrize(("n", "reach"), [(0, 1), (1, 3), (9, 0), (60, 2), (5, 10**18)])
def test_sequences(n, reach):
    assert_joins(dependency.m_dependent(n, reach), range(n), lambda i, j: j - i <= reach)
    names = [f"house {i}" for i in range(n)]
    assert_joins(dependency.windows(n, reach, labels=names), names, lambda i, j: j - i <= 2 * reach)


def test_shared_sources():
    rng = np.random.default_rng(0)
    matrix = rng.random((70, 40)) < 0.04
    sets = [set(np.flatnonzero(row)) for row in matrix]
    for given in (sets, iter(sets), matrix, sparse.coo_matrix(matrix * -0.5), pd.Series(sets)):
        assert_joins(dependency.shared_sources(given), range(70), lambda i, j: sets[i] & sets[j])
    assert dependency.shared_sources([range(256), range(256), []]).has_edge(0, 1)
    graph = dependency.shared_sources({("a", 1): ["x"], 2: ["x", 1], "c": ["y"]})
    assert fc.solve(graph).certificate.phi.keys() == {("a", 1), 2, "c"}
    assert list(graph.edges) == [(("a", 1), 2)]


@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_discs(dimension):
    rng = np.random.default_rng(dimension)
    points, radii = rng.random((90, dimension)), rng.exponential(0.3, 90) ** 3

    def apart(i, j):
        return math.dist(points[i], points[j])

    assert_joins(dependency.discs(points, 0.05), range(90), lambda i, j: apart(i, j) <= 0.1)
    assert_joins(
        dependency.discs(points, radii), range(90), lambda i, j: apart(i, j) <= radii[i] + radii[j]
    )


@pytest.mark.parametrize("origin", [0, 5e6])
def test_rounding_does_not_part_what_touches(origin):
    left = origin + 0.1 * np.arange(50)
    assert_joins(dependency.discs(left, 0.05), range(50), lambda i, j: j - i == 1)
    boxes = np.column_stack([left, left + 0.1])
    assert_joins(dependency.regions(boxes), range(50), lambda i, j: j - i == 1)


def test_discs_keep_labels():
    table = pd.DataFrame({"x": [0, 3, 9], "y": [0, 4, 0]}, index=["a", "b", "c"])
    shapes = pd.Series(shapely.points(table.to_numpy()), index=table.index)
    for points in (table, shapes, dict(zip("abc", table.to_numpy(), strict=True))):
        graph = dependency.discs(points, {"c": 0, "a": 1, "b": 4})
        assert_joins(graph, "abc", lambda i, j: (i, j) == (0, 1))


def test_regions():
    rng = np.random.default_rng(0)
    lower = rng.integers(0, 30, (90, 2))
    boxes = np.hstack([lower, lower + rng.integers(1, 4, (90, 2)) ** [3, 1]])
    shapes = shapely.box(*boxes.T)
    for given in (boxes, boxes.reshape(-1, 2, 2).tolist(), shapes, list(shapes)):
        assert_joins(
            dependency.regions(given), range(90), lambda i, j: shapes[i].intersects(shapes[j])
        )
    corners = {"low": [(0, 0), (2, 0), (0, 2)], "high": [(2, 2), (2, 1), (1, 2)]}
    triangles = {name: shapely.Polygon(points) for name, points in corners.items()}
    assert_joins(dependency.regions(triangles), corners, lambda i, j: False)


@pytest.mark.parametrize("dimension", [1, 2, 3, 6])
def test_boxes_of_every_size_and_shape(dimension, monkeypatch):
    monkeypatch.setattr(_pairs, "_PAIRS_AT_ONCE", 50)
    rng = np.random.default_rng(dimension)
    lower = rng.integers(0, 2 + 200 // dimension**3, (80, dimension))
    upper = lower + rng.choice([0, 1, 3, 40, 10**6], lower.shape)
    graph = dependency.regions(np.hstack([lower, upper]))
    assert_joins(
        graph, range(80), lambda i, j: all(lower[i] <= upper[j]) and all(lower[j] <= upper[i])
    )


@pytest.mark.parametrize("radius", [0, 1, 2, 10**9])
def test_moving_average(radius):
    base = nx.relabel_nodes(nx.gnm_random_graph(60, 60, 0), str)
    base.nodes["0"]["area"] = 2
    steps = dict(nx.all_pairs_shortest_path_length(base))
    graph = dependency.moving_average(base, radius)
    assert_joins(graph, base, lambda i, j: steps[str(i)].get(str(j), math.inf) <= 2 * radius)
    assert graph.nodes["0"] == {"area": 2}


def test_groups():
    ids = np.random.default_rng(0).integers(0, 25, (50, 2))
    table = pd.DataFrame(ids, columns=["user", "item"], index=[f"row {i}" for i in range(50)])

    def share(i, j):
        return (ids[i] == ids[j]).any()

    assert_joins(dependency.groups(ids), range(50), share)
    assert_joins(dependency.groups(*ids.T.tolist()), range(50), share)
    assert_joins(dependency.groups(table), table.index, share)
    assert_joins(dependency.groups(table.user, table.item[::-1]), table.index, share)
    assert_joins(dependency.groups(ids[:, 0], table.item, labels=table.index), table.index, share)


def test_no_variables():
    for build in (dependency.shared_sources, dependency.regions, dependency.groups):
        assert len(build([])) == 0
    assert len(dependency.discs([], 1)) == len(dependency.moving_average(nx.Graph(), 1)) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dependency.windows(5, -1), "^half_width"),
        (lambda: dependency.m_dependent(5, 1.5), "^m "),
        (lambda: dependency.m_dependent(2, 1, labels="aa"), "'a' is repeated"),
        (lambda: dependency.m_dependent(3, 1, labels="ab"), "^labels has 2"),
        (lambda: dependency.m_dependent(10**6, 10**3), "edges, the most"),
        (lambda: dependency.m_dependent(10**12, 0), "vertices, the most"),
        (lambda: dependency.shared_sources(["ab", "bc"]), "not a collection"),
        (lambda: dependency.discs([(0, 0), (math.nan, 1)], 1), "^points: 1 needs finite"),
        (lambda: dependency.discs([(0, 0), (1,)], 1), "^points must be rows"),
        (lambda: dependency.discs([(0, 0)], -1), "^radius"),
        (lambda: dependency.discs([(0, 0)], [1, 2]), "^radius has 2"),
        (lambda: dependency.discs([shapely.box(0, 0, 1, 1)], 1), "is no point"),
        (lambda: dependency.regions([(0, 1, 2)]), "3 numbers a row"),
        (lambda: dependency.regions([(0, 5, 1, 2)]), "inside out"),
        (lambda: dependency.regions([shapely.Point(0, 0), None]), "geometry of 1"),
        *[(lambda x=x: dependency.groups([1, x]), "^ids: 1 has") for x in (None, math.nan, pd.NA)],
        (lambda: dependency.groups([1, 2], [1]), "2 rows"),
        (lambda: dependency.groups([[1, 2], [1, 3]]), "own argument"),
        (lambda: dependency.groups({"a": 1}, {"b": 1}), "'a' is missing"),
        (lambda: dependency.groups([1, 2], pd.Series([1, 2], index=[1, 0])), "different matches"),
        (lambda: dependency.groups([0] * 10**4), "edges, the most"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(fc.InputError, match=message):
        call()


def test_a_radius_in_the_wrong_unit_is_refused(monkeypatch):
    monkeypatch.setattr(_pairs, "_MOST", 1000)
    with pytest.raises(fc.InputError, match="over 1,000 edges"):
        dependency.discs(np.random.default_rng(0).random((500, 2)), 1000)
