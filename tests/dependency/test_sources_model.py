"""`Sources`: who reads what, and above all that the parts of space miss no reader."""

from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import shapely

import forest_complexity as fc
from forest_complexity import dependency
from forest_complexity.dependency import _pairs, _sources

RANDOM = np.random.default_rng(0)
POINTS = RANDOM.random((30, 2))
BUILDS = {
    "shared_sources": ({"a": [1, 2, 2], "b": [2], "c": [], "d": ["x"]},),
    "windows": (12, 2),
    "discs": (POINTS, 0.1),
    "regions": (np.hstack([POINTS, POINTS + 0.2]),),
    "moving_average": (nx.karate_club_graph(), 1),
    "groups": (RANDOM.integers(9, size=30), RANDOM.integers(9, size=30)),
}


def who_reads(model):
    names, readers = model._sources()
    labels = model._variables.labels
    rows = zip(names, readers.toarray(), strict=True)
    return {name: {labels[v] for v in row.nonzero()[0]} for name, row in rows}


@pytest.mark.parametrize("name", BUILDS)
def test_the_graph_is_the_builders_and_its_edges_share_a_source(name):
    build = getattr(dependency, name)
    model, graph = build(*BUILDS[name], sources=True), build(*BUILDS[name])
    assert nx.utils.graphs_equal(model.graph, graph) and model.graph is model.graph
    assert list(model._variables.labels) == list(graph) and len(model) == len(graph)
    readers = model._readers().toarray()
    assert readers.any(axis=0).all() and readers.any(axis=1).all()
    sharing = readers.T @ readers
    joined = nx.to_numpy_array(graph, weight=None).astype(bool) | np.eye(len(graph), dtype=bool)
    assert (sharing >= joined).all() and (name in ("discs", "regions") or (sharing == joined).all())


def test_sources_keep_their_names():
    assert who_reads(dependency.windows(2, 1, labels="ab", sources=True)) == {
        -1: {"a"},
        0: {"a", "b"},
        1: {"a", "b"},
        2: {"b"},
    }
    table = pd.DataFrame({"user": [7, 7], "item": [7, 8]}, index=["p", "q"])
    assert who_reads(dependency.groups(table, sources=True)) == {
        (0, 7): {"p", "q"},
        (1, 7): {"p"},
        (1, 8): {"q"},
    }
    path = dependency.moving_average(nx.path_graph("abc"), 1, sources=True)
    assert who_reads(path) == {"a": {"a", "b"}, "b": {"a", "b", "c"}, "c": {"b", "c"}}
    matrix = dependency.shared_sources(np.array([[True, False], [True, False]]), sources=True)
    assert who_reads(matrix) == {0: {0, 1}, 1: set()}


def test_dense_sharing_builds_no_graph():
    model = dependency.groups(np.arange(20_000) % 2, sources=True)
    assert not model._is_small() and model._readers().shape == (2, 20_000)
    with pytest.raises(fc.InputError, match="30,000,000 edges"):
        _ = model.graph


def test_a_graph_is_small_by_its_edges_and_not_by_the_clock(monkeypatch):
    model = dependency.discs(POINTS, 1, sources=True)
    assert not model._is_small(lambda: True) and model._is_small()
    monkeypatch.setattr(_sources, "_SMALL", 434)
    model = dependency.discs(POINTS, 1, sources=True)
    assert not model._is_small() and len(model.graph.edges) == 435


def test_later_edits_do_not_reach_the_model():
    points = np.array([[0.0, 0], [1, 0]])
    model = dependency.discs(points, 1, sources=True)
    points[1] = 100
    model.graph.clear_edges()
    assert model._labelled_graph.m == 1


def test_bad_requests_are_refused(monkeypatch):
    with pytest.raises(TypeError, match="a builder makes"):
        dependency.Sources()
    with pytest.raises(fc.InputError, match="True or False"):
        dependency.groups([1, 2], sources=["a", "b"])
    with pytest.raises(fc.InputError, match="in all"):
        dependency.windows(10**6, 10**5, sources=True)
    monkeypatch.setattr(_pairs, "_MOST_READS", 1000)
    with pytest.raises(fc.InputError, match="over 1,000 sources"):
        dependency.moving_average(nx.star_graph(50), 2, sources=True)
    with pytest.raises(fc.InvalidCertificate, match="named sources"):
        dependency.windows(2, 1, sources=True)._sources(order=np.arange(2))


def tile_of(point, cuts):
    tile = 0
    for k, (parted, axis, position) in enumerate(zip(*(x.tolist() for x in cuts), strict=True)):
        if parted == tile:
            tile = 2 * k + 1 + int(point[axis] >= position)
    return tile


def random_cuts(random, points):
    """Many lie just on a probe, and many miss their own tile."""
    uncut, rows = [0], []
    for k in range(60):
        axis = random.integers(points.shape[1])
        rows.append((uncut.pop(random.integers(len(uncut))), axis, random.choice(points[:, axis])))
        uncut += [2 * k + 1, 2 * k + 2]
    return _sources.Cuts(*map(np.array, zip(*rows, strict=True)))


def discs(random, dimension, origin):
    centres = origin + random.integers(0, 30, (12, dimension)) / 10
    radii = random.choice([0, 0.1, 0.5, 2.5], 12)
    ways = np.vstack([np.eye(dimension), -np.eye(dimension), random.normal(size=(6, dimension))])
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    probes = np.vstack([centres + share * radii[:, None] * x for x in ways for share in (1, 0.6)])

    def holds(i, point):
        gaps = (Fraction(x) - Fraction(y) for x, y in zip(point, centres[i], strict=True))
        return sum(gap * gap for gap in gaps) <= Fraction(radii[i]) ** 2

    return dependency.discs(centres, radii, sources=True), probes, holds


def boxes(random, dimension, origin):
    lower = origin + random.integers(0, 30, (12, dimension)) / 10
    upper = lower + random.choice([0, 0.1, 1, 3], lower.shape)
    probes = np.vstack([np.where(random.random(lower.shape) < 0.5, lower, upper) for _ in range(9)])
    model = dependency.regions(np.hstack([lower, upper]), sources=True)
    return model, probes, lambda i, x: ((lower[i] <= x) & (x <= upper[i])).all()


def geometries(random, dimension, origin):
    """In one dimension they all lie on a line, so that every tile is flat."""
    xy = origin + random.integers(0, 12, (12, 3, 2)) / 4 * [1, dimension > 1]
    shapes = [*shapely.convex_hull(shapely.multipoints(xy[:7])), shapely.Point(xy[7, 0])]
    shapes += [shapely.MultiPoint(xy[8]), shapely.convex_hull(shapely.MultiPoint(xy[9, :2]))]
    if dimension > 1:
        shapes += [shapely.Point(x).buffer(1) - shapely.Point(x).buffer(0.5) for x in xy[10:, 0]]
    grid = origin + np.mgrid[-4:16, -4:16].reshape(2, -1).T / 4
    model = dependency.regions(shapes, sources=True)
    return model, grid, lambda i, x: shapely.intersects_xy(shapes[i], *x)


@pytest.mark.parametrize("origin", [0, 5e6])
@pytest.mark.parametrize("dimension", [1, 2, 3])
@pytest.mark.parametrize("kind", [discs, boxes, geometries])
def test_whoever_holds_a_point_reads_the_source_that_it_is_in(kind, dimension, origin, monkeypatch):
    monkeypatch.setattr(_sources, "_TILE_READS", 500)
    random = np.random.default_rng(dimension)
    model, probes, holds = kind(random, dimension, origin)
    holders = [{i for i in range(len(model)) if holds(i, point)} for point in probes]
    assert sum(len(x) > 1 for x in holders) > 0

    def readers_of(listing):
        rows = zip(listing.names, listing.readers.toarray(), strict=True)
        return {name: set(row.nonzero()[0]) for name, row in rows}

    fine, listing = _sources.fine_tiles(model._shapes())
    assert readers_of(listing) == readers_of(model._sources(cuts=fine))
    for cuts in (fine, random_cuts(random, probes)):
        readers = readers_of(model._sources(cuts=cuts))
        for point, held in zip(probes, holders, strict=True):
            assert held <= readers.get(tile_of(point, cuts), set())
    order = random.permutation(len(model))
    readers = readers_of(model._sources(order=order))
    for held in filter(None, holders):
        assert held <= readers[next(i for i in order if i in held)]


def test_a_tile_is_not_read_from_the_corner_of_a_frame():
    cuts = _sources.Cuts(np.array([0, 2]), np.array([0, 1]), np.array([0.8, 0.8]))
    for model in (
        dependency.discs([(0, 0)], 1, sources=True),
        dependency.regions([shapely.Point(0, 0).buffer(1)], sources=True),
    ):
        assert sorted(model._sources(cuts=cuts).names) == [1, 3]
