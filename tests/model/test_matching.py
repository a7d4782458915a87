"""However rows, labels and vertices are ordered, a call gives the same answer or is refused."""

import io
import re
from contextlib import suppress

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from libpysal.weights import W

import forest_complexity as fc
from forest_complexity import bounds, dependency
from forest_complexity._input.read import as_labelled
from forest_complexity.plot._layout import places

pytestmark = pytest.mark.filterwarnings("ignore:the .* is vacuous")

# Each of 7 things has a place on a line, and depends on those within 2 of it.
N = 7
PLACES = np.array([0.0, 1, 2, 4, 6, 7.5, 8])
JOINED = (np.abs(PLACES[:, None] - PLACES) <= 2) & ~np.eye(N, dtype=bool)
LINKS = np.argwhere(np.triu(JOINED))
AMOUNTS = np.array([1, 2, 4, 8, 16, 32, 64])
BAGS = np.array([0, 0, 0, 1, 2, 3, 3])
SPREAD = np.tril(JOINED) * np.linspace(0.1, 0.4, N)
CORRELATION = 0.6 ** np.abs(PLACES[:, None] - PLACES)

NAMINGS = {
    "from 0": list(range(N)),
    "from 1": list(range(1, N + 1)),
    "text from 0": [str(k) for k in range(N)],
    "padded text from 1": [f"{k + 1:02}" for k in range(N)],
    "codes": [3, 8, 11, 12, 20, 41, 56],
    "words": ["ash", "bay", "box", "elm", "fir", "oak", "red oak"],
}
each_naming = pytest.mark.parametrize("naming", NAMINGS)


def taken(names, order):
    return [names[k] for k in order]


def graphs(names, random, folder):
    """The one graph in each holder, and whether its order of vertices is the user's own."""
    order = random.permutation(N)
    listed = taken(names, order)
    ends = [taken(names, random.permutation(link)) for link in random.permutation(LINKS)]
    graph = nx.empty_graph(listed)
    graph.add_edges_from(ends)
    table = pd.DataFrame(ends, columns=["source", "target"])
    yield graph, True
    yield nx.to_dict_of_lists(graph), True
    yield nx.to_pandas_adjacency(graph), True
    yield dependency.discs(PLACES[order], 1, labels=listed), True
    yield table, False
    yield fc.read_graph(table), False
    if isinstance(names[0], str):
        table.to_csv(path := folder / "edges.csv", index=False)
        yield path, False


def columns(values, names, own_order, random):
    """The values in each holder, and whether that holder must be taken."""
    order = random.permutation(N)
    series = pd.Series(values[order], taken(names, order)).rename_axis("id")
    yield series, True
    yield series.to_dict(), True
    # Without labels, users list values by number, or else in the order that they gave the vertices.
    by_number = names not in (NAMINGS["codes"], NAMINGS["words"])
    for bare in [values] * (by_number or own_order is None) + [values[own_order]] * bool(own_order):
        for holder in (np.array, pd.Series, pl.Series):
            yield holder(bare), False


def check_holders(call, right, model, values, names, own_order, random):
    for given, must in columns(values, names, own_order, random):
        with suppress(*() if must else (fc.InputError,)):
            assert call(model, given) == pytest.approx(right), (model, given)


def place_of(graph, pos, label):
    labelled = as_labelled(graph)
    return places(labelled, pos).points[list(labelled.labels).index(label)].real


def saved_and_checked(graph, weights, path):
    fc.solve(graph, weights=weights, workers=1).certificate.save(path)
    return fc.check(graph, path)


CALLS = {
    "solve": (AMOUNTS, lambda g, x: fc.solve(g, weights=x, workers=1).value),
    "eliminate": (AMOUNTS, lambda g, x: fc.eliminate(g, x, workers=1).value),
    "certify": (BAGS, lambda g, x: fc.certify(g, x).value),
    "initial": (BAGS, lambda g, x: fc.solve(g, initial=x, workers=1).value),
    "forest": (AMOUNTS, lambda g, x: bounds.forest(g, x, workers=1).denominator),
    "c of 0": (AMOUNTS - 1, lambda g, x: bounds.elimination(g, x, workers=1).denominator),
    "janson": (AMOUNTS, lambda g, x: bounds.janson(g, x).denominator),
    "test points": (BAGS == 0, lambda g, x: bounds.stability(g, 0.1, 1, test=x).denominator),
}


@each_naming
@pytest.mark.parametrize("name", CALLS)
def test_a_call_on_a_graph(name, naming, tmp_path):
    (values, call), names, random = CALLS[name], NAMINGS[naming], np.random.default_rng(len(name))
    right = call(JOINED, values)
    for graph, ordered in graphs(names, random, tmp_path):
        own = [names.index(x) for x in as_labelled(graph).labels] if ordered else None
        check_holders(call, right, graph, values, names, own, random)


@each_naming
def test_values_meet_their_own_weights_and_ranges(naming, tmp_path):
    names, random = NAMINGS[naming], np.random.default_rng(1)
    by_label = dict(zip(names, AMOUNTS, strict=True))
    calls = [
        lambda g, x: bounds.mean_interval(x, g, 0, 64, weights=by_label).estimate,
        lambda g, x: bounds.mean_interval(by_label, g, 0, x, weights=x).estimate,
    ]
    for graph, ordered in graphs(names, random, tmp_path):
        own = [names.index(x) for x in as_labelled(graph).labels] if ordered else None
        for call in calls:
            check_holders(call, AMOUNTS @ AMOUNTS / 127, graph, AMOUNTS, names, own, random)
        points = np.column_stack([PLACES, PLACES])
        frame = pd.DataFrame(points, names).rename_axis("id").sample(frac=1, random_state=0)
        assert place_of(graph, frame, names[3]) == 4
        with suppress(fc.InputError):
            assert place_of(graph, points[own] if own else points, names[3]) == 4
        right = fc.solve(JOINED, weights=AMOUNTS, workers=1).value
        assert saved_and_checked(graph, by_label, tmp_path / "saved.json") == right


@each_naming
def test_a_call_on_a_model(naming):
    names, random = NAMINGS[naming], np.random.default_rng(2)
    order = random.permutation(N).tolist()
    listed, square = taken(names, order), np.ix_(order, order)
    for build, data, shuffled in [
        (dependency.gaussian, CORRELATION, CORRELATION[square]),
        (dependency.autoregression, SPREAD, SPREAD[square]),
        (dependency.influences, SPREAD, SPREAD[square]),
        (lambda x, **more: dependency.groups(x, sources=True, **more), BAGS, BAGS[order]),
    ]:
        right, model = bounds.sums(build(data), AMOUNTS).denominator, build(shuffled, labels=listed)
        call = lambda model, c: bounds.sums(model, c).denominator  # noqa: E731
        check_holders(call, right, model, AMOUNTS, names, order, random)
    right = bounds.sources(dependency.groups(BAGS, sources=True), AMOUNTS).denominator
    call = lambda model, c: bounds.sources(model, c).denominator  # noqa: E731
    check_holders(call, right, model, AMOUNTS, names, order, random)


@each_naming
def test_a_radius_and_a_scale(naming):
    names, random = NAMINGS[naming], np.random.default_rng(3)
    order = random.permutation(N).tolist()
    listed, radii = taken(names, order), AMOUNTS / 20

    def degrees(points, radius):
        graph = dependency.discs(points, radius)
        return [graph.degree(x) for x in names]

    def totals(matrix, scale):
        model = dependency.autoregression(matrix, scale)
        return pd.Series(model.correlate(1), model.labels)[names].tolist()

    right = [d for _, d in dependency.discs(PLACES, radii).degree]
    check_holders(degrees, right, pd.Series(PLACES[order], listed), radii, names, order, random)
    right = dependency.autoregression(SPREAD, radii).correlate(1)
    frame = pd.DataFrame(SPREAD, names, names).loc[listed, listed]
    check_holders(totals, right, frame, radii, names, order, random)


def frames(matrix, names, random):
    """The matrix in each holder, and whether that holder must be taken."""
    order, other = random.permutation(N), random.permutation(N)
    frame = pd.DataFrame(matrix, names, names).iloc[order, order]
    yield from ((frame, True), (frame.iloc[other], True), (frame.iloc[:, other], True))
    for shuffled in (frame, frame.iloc[other], frame.iloc[:, other]):
        yield pd.read_csv(io.StringIO(shuffled.to_csv()), index_col=0), True
    for read in (pd.read_csv, pl.read_csv):
        yield read(io.StringIO(frame.to_csv(index=False))), True
    yield frame.reset_index(drop=True), False
    yield frame.set_axis(range(N), axis=1), False
    if names == NAMINGS["from 0"]:
        yield from ((pd.DataFrame(matrix)[other], False), (pd.DataFrame(matrix).iloc[other], False))


def thing(label, names):
    """Which of the things a label names, as text or as a number."""
    return [str(x).lstrip("0") for x in names].index(str(label).lstrip("0"))


def links(graph, names):
    return sorted(sorted(thing(end, names) for end in edge) for edge in graph.edges)


@each_naming
@pytest.mark.parametrize("seed", range(4))
def test_the_rows_of_a_matrix_meet_its_columns(naming, seed):
    names, random = NAMINGS[naming], np.random.default_rng(seed)
    for frame, must in frames(JOINED.astype(int), names, random):
        with suppress(*() if must else (fc.InputError,)):
            assert links(fc.read_graph(frame), names) == LINKS.tolist(), frame
    for build, matrix in ((dependency.gaussian, CORRELATION), (dependency.autoregression, SPREAD)):
        right = build(matrix).correlate(1)
        for frame, must in frames(matrix, names, random):
            with suppress(*() if must else (fc.InputError,)):
                model = build(frame)
                assert model.correlate(1) == pytest.approx(
                    right[[thing(x, names) for x in model.labels]]
                )


@each_naming
@pytest.mark.parametrize("corner", [None, "id"])
def test_row_names_in_a_column_and_in_a_file(naming, corner, tmp_path):
    names, random, path = NAMINGS[naming], np.random.default_rng(4), tmp_path / "matrix.csv"
    frame = pd.DataFrame(JOINED.astype(int), names, names).rename_axis(corner)
    frame = frame.iloc[random.permutation(N), random.permutation(N)]
    as_in_r = frame.rename(columns=lambda x: re.sub(r"^(?=\d)", "X", str(x)).replace(" ", "."))
    for table in (frame, as_in_r):
        table.to_csv(path)
        for given in (path, pd.read_csv(path), pl.read_csv(path)):
            assert links(fc.read_graph(given), names) == LINKS.tolist(), given


def test_row_numbers_in_a_file_do_not_move_its_rows(tmp_path):
    path = tmp_path / "matrix.csv"
    pd.DataFrame(JOINED.astype(int), columns=[3, 0, 6, 1, 5, 2, 4]).to_csv(path)
    for given in (path, pd.read_csv(path), pd.read_csv(path, index_col=0)):
        with suppress(fc.InputError):
            assert fc.read_graph(given).number_of_edges() == len(LINKS)


@each_naming
def test_labels_move_no_entry(naming):
    names = NAMINGS[naming]
    ids = pd.Series(BAGS, names).rename_axis("id")
    weights = W(dict(zip(names, ([x] for x in names[1:] + names[:1]), strict=True)), id_order=names)
    for labels in (names[::-1], pd.Series(names[::-1]), [str(x) for x in names[::-1]]):
        with pytest.raises(fc.InputError, match="leave out labels="):
            dependency.groups(ids, labels=labels)
        with pytest.raises(fc.InputError, match="leave out labels="):
            dependency.autoregression(weights, coefficient=0.5, labels=labels)
    renamed = dependency.groups(ids, labels=pd.Series(list("abcdefg"), names)[::-1])
    assert sorted(map("".join, renamed.edges)) == ["ab", "ac", "bc", "fg"]


def test_columns_without_labels_stay_side_by_side():
    assert list(dependency.groups([1, 2, 3], [5, 5, 6], labels=[2, 0, 1]).edges) == [(2, 0)]


def test_lags_are_matched_by_their_index():
    lags = pd.Series([1, 0.5, 0.1, 0.2])
    right = dependency.gaussian(lags.to_numpy()).correlate(1)
    for given in (lags, lags[[2, 0, 3, 1]], lags[::-1].to_dict()):
        assert dependency.gaussian(given).correlate(1) == pytest.approx(right)
    with pytest.raises(fc.InputError, match="lag 2 is missing"):
        dependency.gaussian(lags.drop(2))


@pytest.mark.parametrize("naming", list(NAMINGS)[:4])
def test_the_lines_in_a_refusal_mend_the_call(naming):
    names = NAMINGS[naming]
    graph = nx.path_graph(names[::-1])
    with pytest.raises(fc.InputError) as refusal:
        fc.solve(graph, weights=AMOUNTS)
    lines = re.search(r"Pass (.*) if its first .* or (.*) if it", str(refusal.value)).groups()
    by_number, by_order = (eval(x, {"weights": AMOUNTS, "graph": graph}) for x in lines)
    assert [by_number[x] for x in names] == [by_order[x] for x in graph] == AMOUNTS.tolist()


def test_an_array_is_taken_where_its_readings_agree():
    assert fc.certify(nx.path_graph([2, 1, 0]), [0, 1, 0]).value == 10
    in_order = pd.DataFrame({"source": [1, 2], "target": [2, 3]})
    assert fc.solve(in_order, weights=[1, 2, 3]).certificate.weights == {1: 1, 2: 2, 3: 3}
    assert fc.solve(in_order, weights=pd.Series([1, 2, 3])).certificate.weights[3] == 3


def test_a_frames_row_numbers_do_not_name_vertices():
    frame = pd.DataFrame({"id": ["yew", "oak", "ash"], "y": [1, 2, 3], "plot": [1, 1, 2]})
    sorted_ids = W({"yew": ["oak"], "oak": ["yew"], "ash": []}, silence_warnings=True)
    with pytest.raises(fc.InputError, match="only counts its rows"):
        fc.solve(sorted_ids, weights=frame.y)
    own = fc.solve(dependency.groups(frame["plot"], labels=frame.id), weights=frame.y)
    assert own.certificate.weights == {"yew": 1, "oak": 2, "ash": 3}


@pytest.mark.parametrize("graph", [JOINED, nx.path_graph(N), nx.path_graph(NAMINGS["words"])])
def test_missing_rows_are_named_as_the_cause(graph):
    column = pd.Series(AMOUNTS, list(as_labelled(graph).labels))
    for given in (column.iloc[1:], column.iloc[1:].to_dict(), AMOUNTS[1:], pd.Series(AMOUNTS[1:])):
        with pytest.raises(fc.InputError, match="rows are missing") as refusal:
            fc.solve(graph, weights=given)
        assert not re.search("position|to_numpy|zip", str(refusal.value))
