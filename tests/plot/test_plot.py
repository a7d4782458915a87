import sys
from concurrent.futures import ThreadPoolExecutor

import geopandas as gpd
import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import shapely

import forest_complexity as fc
from forest_complexity._cli import main
from forest_complexity._input.vertex_files import read_coordinates
from forest_complexity.instances import catalogue
from forest_complexity.plot._layout import DISTINCT

PATH = nx.path_graph("abc")
PLACES = {"c": (4, 5), "a": (0, 1), "b": (2, 3)}


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def draw(graph, **options):
    return fc.plot.partition(graph, fc.solve(graph, "tree-layering"), **options)


def dots(ax):
    return ax.collections[-1]


def apart(colour, other):
    return np.linalg.norm(colour - other) >= DISTINCT


def compared(**options):
    with ThreadPoolExecutor(1) as executor:
        graphs = ["karate", "gone.gr", nx.gnm_random_graph(40, 90, seed=1)]  # in no table
        return fc.compare(
            graphs, ["layering", "blocks"], reference=False, executor=executor, **options
        )


@pytest.mark.parametrize("name", ["karate", "delaunay:10000"])
def test_a_vertex_has_the_colour_of_its_bag(name):
    graph, certificate = fc.instances.load(name), fc.instances.certificate(name)
    left, right = fc.plot.partition(graph, certificate)
    colours = dots(right).get_facecolors()
    assert (dots(left).get_facecolors() == colours[[certificate.phi[v] for v in graph]]).all()
    assert all(apart(colours[a], colours[b]) for a, b in certificate.forest.edges)
    assert len(np.unique(dots(right).get_offsets(), axis=0)) == len(certificate.forest)
    assert sum(len(lines.get_segments()) for lines in left.collections[:2]) == len(graph.edges)
    assert right.get_title().endswith(f"λ = {certificate.value}")


@pytest.mark.parametrize(
    "graph",
    [
        nx.empty_graph(1),
        nx.empty_graph(30),
        nx.star_graph(40),
        nx.complete_graph(5),
        nx.disjoint_union_all([nx.path_graph(2), nx.grid_2d_graph(15, 15), nx.path_graph(9)]),
    ],
)
def test_a_layout_puts_every_vertex_in_a_place_of_its_own(graph):
    places = np.asarray(dots(draw(graph)[0]).get_offsets())
    assert np.isfinite(places).all() and len(np.unique(places.round(3), axis=0)) == len(graph)


def test_empty_bags_and_zero_weights_are_drawn():
    forest = nx.Graph([(0, 1), (2, 3)])
    certificate = fc.Certificate(dict.fromkeys("abc", 0), forest, 0, dict.fromkeys("abc", 0))
    assert np.isfinite(dots(fc.plot.partition(PATH, certificate)[1]).get_offsets()).sum() == 8


def test_coordinates_come_in_every_form():
    graph = PATH.copy()
    for vertex, (x, y) in PLACES.items():
        graph.add_node(vertex, place=(x, y), x=x, y=y)
    expected = [[0, 1], [2, 3], [4, 5]]
    squares = gpd.GeoSeries(
        {v: shapely.box(x - 1, y - 1, x + 1, y + 1) for v, (x, y) in PLACES.items()}
    )
    tables = [pd.DataFrame(PLACES).T, squares.centroid, squares.centroid.to_frame("geometry")]
    for pos in [PLACES, np.array(expected), *tables, "place", ("x", "y"), None]:
        assert dots(draw(graph, pos=pos)[0]).get_offsets().tolist() == expected


@pytest.mark.parametrize("side", [4, 12])
def test_polygons_are_filled_and_differ_where_they_touch(side):
    cells = list(nx.grid_2d_graph(side, side))
    frame = gpd.GeoDataFrame(geometry=[shapely.box(x, y, x + 1, y + 1) for x, y in cells])
    graph = nx.empty_graph(len(cells))  # so that only the map says which bags touch
    result = fc.solve(graph, "tree-layering")
    left, right = fc.plot.partition(graph, result, pos=frame[::-1])
    fills, bags = left.collections[0], [result.certificate.phi[v] for v in graph]
    colours = fills.get_facecolors()
    assert (colours == dots(right).get_facecolors()[bags]).all()
    assert [tuple(path.get_extents().min) for path in fills.get_paths()] == cells
    pairs = frame.sindex.query(frame.geometry, "touches").T
    assert len(pairs) and all(apart(colours[a], colours[b]) for a, b in pairs)


def test_a_hole_stays_open_and_every_part_is_filled():
    shell, hole = shapely.box(0, 0, 9, 9), shapely.box(3, 3, 6, 6)
    ring = shapely.Polygon(shell.exterior, [hole.exterior])  # both run the same way
    left, _ = draw(nx.empty_graph(1), pos=[shapely.MultiPolygon([ring, shapely.box(10, 0, 12, 9)])])
    left.figure.canvas.draw()
    pixels = np.asarray(left.figure.canvas.buffer_rgba())[::-1]
    probes = left.transData.transform([(1, 4), (4, 4), (11, 4)]).astype(int)
    assert [bool((pixels[y, x] == 255).all()) for x, y in probes] == [False, True, False]


@pytest.mark.parametrize(
    ("pos", "message"),
    [
        ({"a": (0, 0), "c": (1, 1)}, "'b' is missing"),
        (PLACES | {"b": (np.nan, 0)}, "'b' is at no finite place"),
        (np.zeros((3, 3)), "two numbers"),
        (7, "must be a sequence"),
        (gpd.GeoSeries(shapely.points(np.eye(3))), "only counts its rows"),
        (pd.DataFrame(np.zeros((4, 2)), list("abca")), "repeated"),
        (PLACES | {"b": shapely.Polygon()}, "'b' is at no finite place"),
        ("place", "no attribute 'place'"),
    ],
)
def test_bad_coordinates_are_refused(pos, message):
    with pytest.raises(fc.InputError, match=message):
        draw(PATH, pos=pos)


def test_coordinates_files(tmp_path):
    path, graph = tmp_path / "xy.csv", catalogue.labelled("path:2")
    for text in ["1 2.5 3\n0 0 1\n", "id,x,y\r\n0, 0,1\r\n1,2.5,3", '\ufeff"0";0;1\n1;2,5;3\n']:
        path.write_bytes(text.encode())
        assert read_coordinates(path, graph) == [[0, 1], [2.5, 3]]
    for last, message in [
        ("", "vertex 1"),
        ("0 1 1", "twice"),
        ("7 1 1", "'7'"),
        ("1 x", "line 2"),
    ]:
        path.write_text(f"0 0 1\n{last}\n")
        with pytest.raises(fc.InputError, match=message):
            read_coordinates(path, graph)


def test_a_certificate_for_another_graph_is_not_drawn():
    with pytest.raises(fc.InvalidCertificate):
        fc.plot.partition(nx.cycle_graph(9), fc.solve(nx.path_graph(9), "layering"))


def test_history_ends_at_the_result():
    result, ax = fc.solve(nx.karate_club_graph(), "tree-layering"), plt.subplots()[1]
    assert fc.plot.history(result, ax=ax) is ax
    ends = [tuple(line.get_xydata()[-1]) for line in ax.lines]
    assert ends == [(result.seconds, result.value), (result.seconds, result.lower_bound)]


def test_methods_tells_optima_from_best_known_values():
    ax = fc.plot.methods(compared())
    proved, known, means = (marks.get_offsets()[:, 0] for marks in ax.collections)
    assert proved[0] == pytest.approx(916 / 542) and known.min() == 1 and len(means) == 2
    assert [label.get_text() for label in ax.get_yticklabels()] == ["layering", "blocks"]


@pytest.mark.filterwarnings("error")
def test_tails_follow_the_bounds_and_labels_stay_text():
    bounds = {"_$\\bad{$": fc.bounds.mcdiarmid([1, 2]), "zero\x1b": fc.bounds.mcdiarmid([0])}
    ax = fc.plot.tails(bounds)
    ax.figure.canvas.draw()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_$\\bad{$", "zero\\x1b"]
    x, y = ax.lines[0].get_data()
    assert y == pytest.approx(np.exp(-2 * x**2 / 5)) and y[-1] == pytest.approx(1e-4)


def test_every_curve_of_a_model_reaches_the_floor():
    model = fc.dependency.windows(12, 1, sources=True)
    ranking = fc.bounds.rank(model, 1 / 12, statistic="sum")
    ax = fc.plot.tails([*ranking, fc.bounds.finite_class(model, 1000, 0, 1)])
    names = {text.get_text().split()[0] for text in ax.get_legend().get_texts()}
    assert {"sums", "sources", "elimination", "forest"} < names
    assert [line.get_ydata()[-1] for line in ax.lines] == pytest.approx([1e-4] * len(ax.lines))


def test_a_loose_curve_does_not_stretch_the_axis():
    def reach(*bounds):
        return fc.plot.tails(bounds).get_xlim()[1]

    tight, vacuous = fc.bounds.mcdiarmid(0.01, n=100), fc.bounds.m_dependent(100, 99, 0.01)
    assert reach(tight, vacuous) == reach(tight) < reach(vacuous) / 10
    assert reach(tight) < reach(tight, fc.bounds.mcdiarmid(1, n=100)) < 10 * reach(tight)
    assert reach(vacuous, fc.bounds.m_dependent(100, 99, 1)) < 4 * reach(vacuous)
    texts = fc.plot.tails([tight, vacuous]).get_legend().get_texts()
    assert [text.get_text() for text in texts] == ["McDiarmid", "m-dependent (vacuous)"]


def test_the_history_of_an_elimination_does_not_speak_of_lambda():
    texts = fc.plot.history(fc.eliminate(nx.cycle_graph(6))).get_legend().get_texts()
    assert [x.get_text() for x in texts] == ["D = 32, proved optimal", "lower bound on Γ = 32"]


@pytest.mark.parametrize("name", ["history", "methods", "tails"])
def test_the_wrong_kind_of_argument_is_named(name):
    with pytest.raises(fc.InputError, match=f"{name} needs"):
        getattr(fc.plot, name)(42)


def test_without_matplotlib_the_message_says_what_to_install(monkeypatch, capsys, tmp_path):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    assert main(["plot", "karate", "--output", str(tmp_path / "p.png")]) == 2
    assert "pip install matplotlib" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("kind", "suffix", "start"),
    [
        ("partition", "png", b"\x89PNG"),
        ("history", "svg", b"<?xml"),
        ("methods", "PDF", b"%PDF"),
        ("profile", "svg", b"<?xml"),
        ("tails", "svg", b"<?xml"),
    ],
)
def test_the_command_writes_each_kind(kind, suffix, start, tmp_path):
    results, output = tmp_path / "results.jsonl", tmp_path / f"picture.{suffix}"
    if kind in ("methods", "profile"):
        compared(results=results)
    graph = str(results) if results.exists() else "cycle:12"
    options = ["--kind", kind, "--method", "tree-layering", "--output", str(output)]
    assert main(["plot", graph, *options]) == 0
    assert output.read_bytes().startswith(start)
    assert (kind == "profile") == (b"within" in output.read_bytes())
    assert kind != "tails" or b"elimination" in output.read_bytes()


@pytest.mark.parametrize(
    "arguments",
    [["--output", "p.doc"], ["--output", "gone/p.png"], ["--output", "p.png", "--c", "1"]],
)
def test_the_command_refuses_bad_options_before_it_solves(arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["plot", "grid:9x9", "--method", "search", *arguments]) == 2
    assert not list(tmp_path.iterdir())
