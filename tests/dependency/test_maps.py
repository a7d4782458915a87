"""Points on the ground against pyproj's geodesics, and shapes that are imperfect or go round."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pyproj
import pytest
import shapely
from shapely import Point, Polygon, box

import forest_complexity as fc
from forest_complexity.dependency import _sources, discs, regions


def edges(graph):
    return {tuple(sorted(edge)) for edge in graph.edges}


def within(points, metres):
    i, j = np.triu_indices(len(points), 1)
    x, y = points.get_coordinates().to_numpy().T
    near = pyproj.Geod(ellps="WGS84").inv(x[i], y[i], x[j], y[j])[2] <= metres
    return set(zip(i[near].tolist(), j[near].tolist(), strict=True))


def assert_sources_cover_the_edges(model):
    readers = model._readers().toarray()
    assert all((readers[:, i] & readers[:, j]).any() for i, j in model.graph.edges)


@pytest.fixture(autouse=True)
def few_tiles(monkeypatch):
    monkeypatch.setattr(_sources, "_TILE_READS", 2000)


@pytest.mark.parametrize(
    ("crs", "unit", "middle", "spread", "radius"),
    [
        (4326, 1, (10, 60), (0.1, 0.1), 900),
        (4326, 1, (180, -17), (0.1, 0.1), 900),
        (4326, 1, (0, 89.9), (180, 0.1), 2000),
        (4326, 1, (0, 0), (180, 90), 900_000),
        (4807, 1, (2, 47), (0.1, 0.1), 900),  # in grads, from Paris
        (3857, 1, (-150, 65), (3, 3), 30_000),
        (3857, 1, (180, 52), (1, 1), 10_000),
        (2263, 0.3048006096, (-74, 40.7), (0.1, 0.1), 3000),  # in feet
        (3031, 1, (0, -89), (180, 1), 15_000),
    ],
)
def test_points_meet_by_distance_on_the_ground(crs, unit, middle, spread, radius):
    xy = middle + np.random.default_rng(0).uniform(-1, 1, (60, 2)) * spread
    points = gpd.GeoSeries.from_xy(*xy.T, crs=4326)
    model = discs(points.to_crs(crs).to_frame("shape").set_geometry("shape"), radius, sources=True)
    reach = 2 * radius * unit
    assert within(points, reach) and within(points, reach) <= edges(model.graph)
    assert edges(model.graph) <= within(points, reach * (1.05 if crs == 3031 else 1.005))
    assert_sources_cover_the_edges(model)


@pytest.mark.parametrize(("crs", "origin"), [(32633, (5e5, 5e6)), (5070, (0, 2e6)), (None, (0, 0))])
def test_a_grid_laid_out_on_a_map_keeps_its_ties(crs, origin):
    grid = gpd.GeoSeries.from_xy(*(origin + 100 * np.indices((5, 5)).reshape(2, -1).T).T, crs=crs)
    for given in (grid, grid.array, pd.DataFrame({"geometry": grid})):
        assert discs(given, 50).size() == 40
    assert discs(grid, 48).size() == 0


def test_a_column_that_left_geopandas_keeps_its_crs():
    points = gpd.GeoSeries.from_xy([10, 10.01, 10.03], [60] * 3, crs=4326)  # 558 m, then twice that
    assert edges(discs(pd.DataFrame({"geometry": points}), [500, 100, 900])) == {(0, 1)}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (box(175, 0, 180, 5), box(-180, 2, -175, 3)),
        (box(170, 0, 190, 5), box(-175, 2, -172, 3)),
        (box(350, 0, 360, 5), box(0, 2, 5, 3)),
        (box(-190, 0, -170, 5), Point(172, 1)),
        (Polygon([(177, 0), (-177, 0), (-177, 5), (177, 5)]), box(178, 1, 179, 2)),
        (shapely.LineString([(177, 1), (-177, 1)]), box(-179, 0, -178, 2)),
        (box(0, 80, 10, 90), box(100, 85, 110, 90)),
        (Polygon([(-120, 80), (0, 81), (120, 80)]), Point(30, 88)),
    ],
)
def test_shapes_meet_across_the_date_line_and_at_a_pole(one, other):
    shapes = gpd.GeoSeries([one, other, box(-180, -30, -170, -20)], crs=4326)
    model = regions(shapes, sources=True)
    assert edges(model.graph) == {(0, 1)} and not regions(list(shapes)).size()
    assert_sources_cover_the_edges(model)


@pytest.mark.parametrize(("crs", "seam"), [(3857, 180), (8857, 180), (3832, -30)])
def test_shapes_meet_across_the_edge_of_a_world_map(crs, seam):
    east = seam - 360 * (seam > 0) + 1e-9
    shapes = [box(seam - 5, 0, seam - 1e-9, 5), box(east, 2, east + 5, 3), box(60, 0, 65, 5)]
    model = regions(gpd.GeoSeries(shapes, crs=4326).to_crs(crs), sources=True)
    assert edges(model.graph) == {(0, 1)}
    assert_sources_cover_the_edges(model)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_polygons_that_touch_but_for_rounding(kind):
    x = (0.1 * np.arange(-15, 15)).astype(kind)
    model = regions(box(x - kind(0.05), 0, x + kind(0.05), 1), sources=True)
    assert edges(model.graph) == {(i, i + 1) for i in range(29)}
    assert_sources_cover_the_edges(model)


@pytest.mark.parametrize(
    ("shape", "inside"),
    [
        (Polygon([(0, 0), (4, 4), (4, 0), (0, 4)]), (3.5, 2)),
        (shapely.MultiPolygon([box(0, 0, 3, 3), box(1, 1, 4, 4)]), (2, 2)),
        (Polygon([(0, 3), (5, 3), (1, 0), (2.5, 5), (4, 0)]), (2.5, 2.3)),  # a star's middle
        (Polygon([(0, 0), (2, 0), (2, 2), (6, 2), (2, 2), (0, 2)]), (5, 2)),  # a spike
        (Polygon([(0, 0), (1, 1), (2, 2)]), (1, 1)),
        (shapely.LinearRing([(0, 0), (2, 2), (2, 0), (0, 2)]), (1, 1)),
        (shapely.LineString([(1, 1), (1, 1)]), (1, 1)),
        (shapely.GeometryCollection([Point(), shapely.MultiPoint([(1, 1), (7, 7)])]), (7, 7)),
    ],
)
def test_an_imperfect_shape_keeps_all_that_it_may_cover(shape, inside):
    assert edges(regions([shape, Point(inside), Point(3, 6)])) == {(0, 1)}


def test_a_hole_is_no_part_of_a_shape():
    assert not regions([box(0, 0, 4, 4) - box(1, 1, 3, 3), Point(2, 2)]).size()


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        (None, "geometry of 'b' is missing or empty"),
        (Point(), "geometry of 'b' is missing or empty"),
        (shapely.GeometryCollection([Polygon()]), "geometry of 'b' is missing or empty"),
        (Point(np.inf, 0), "'b' needs finite"),
    ],
)
def test_a_shape_with_nothing_in_it_is_refused_by_its_row(shape, message):
    shapes = gpd.GeoSeries([Point(0, 0), shape], index=["a", "b"], crs=4326)
    for call in (lambda: regions(shapes), lambda: discs(shapes, 1)):
        with pytest.raises(fc.InputError, match=message):
            call()


def test_a_latitude_beyond_the_pole_is_refused():
    with pytest.raises(fc.InputError, match="longitude come first"):
        discs(gpd.GeoSeries([Point(35, 139)], crs=4326), 1)


def test_an_empty_map():
    empty = gpd.GeoSeries([], crs=3857)
    assert len(discs(empty, 1)) == len(regions(empty)) == 0
