"""A bound takes only a declared model, and the line that a refusal shows gives a true bound."""

import itertools
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import forest_complexity as fc
from forest_complexity import bounds, dependency

PUPILS = pd.DataFrame({"pupil": np.arange(200), "school": np.arange(200) // 10})
CHAIN = 0.8 * sparse.eye_array(200, k=-1)
VALUES = np.arange(200) % 2
CALLS = [
    *(
        lambda model, call=call: call(model, 1)
        for call in [
            bounds.forest,
            bounds.elimination,
            bounds.tree,
            bounds.janson,
            bounds.sums,
            bounds.sources,
            bounds.rank,
            dependency.moving_average,
        ]
    ),
    lambda model: bounds.mean_interval(VALUES, model, 0, 1),
    lambda model: bounds.quantile_interval(VALUES, model, 0.5),
    lambda model: bounds.finite_class(model, 10, 0, 1),
    lambda model: bounds.kernel_class(model, lipschitz=1, norm=1, kappa=1, low=0, high=1),
    lambda model: bounds.stability(model, 0.1, 1),
    lambda model: bounds.stability(model, 0.1, 1, test=[0]),
    lambda model: bounds.uniform(model, 0, 1),
    lambda model: bounds.excess_risk(model, 0, 1, 0),
]


@pytest.mark.parametrize("call", CALLS)
def test_every_call_refuses_a_guess(call, tmp_path):
    PUPILS.to_csv(table := tmp_path / "pupils.csv", index=False)
    for model in (PUPILS, pl.from_pandas(PUPILS), table, fc.read_graph(table)):
        with pytest.raises(fc.InputError, match=r"groups\(table\[\['pupil', 'school.*columns="):
            call(model)
    for model in (PUPILS.to_dict("list"), PUPILS.assign(age=9), PUPILS.school, PUPILS.to_numpy()):
        with pytest.raises(fc.InputError, match=r"dependency\.groups"):
            call(model)
    sparse.save_npz(matrix := tmp_path / "chain.npz", CHAIN.tocsr())
    for model in (CHAIN, CHAIN.toarray(), pd.DataFrame(CHAIN.toarray()), matrix):
        with pytest.raises(fc.InputError, match=r"matrix != 0.*gaussian.*influences"):
            call(model)


@pytest.mark.parametrize("orient", ["dict", "index"])
def test_a_frame_as_nested_dicts_is_no_graph(orient):
    for table in (PUPILS, PUPILS[["school"]], PUPILS.set_axis([0, 1], axis=1)):
        with pytest.raises(fc.InputError, match=r"dependency\.groups.*networkx\.Graph"):
            bounds.sums(table.to_dict(orient), 1)


def test_nested_dicts_of_neighbours_are_a_graph():
    path = nx.path_graph(3)
    for table in (nx.to_dict_of_dicts(path), nx.to_dict_of_dicts(path, edge_data=1), {1: path[1]}):
        assert bounds.tree(table, 1).denominator == 9


def test_the_line_in_a_refusal_declares_the_graph(tmp_path):
    table = pd.DataFrame({"left": [1, 2, 3, 4, 5], "right": [2, 3, 4, 5, 6]}).add_prefix("x")
    series = table.assign(weight=1).set_index(["xleft", "xright"]).weight
    matrix = 0.5 * sparse.eye_array(6, k=-1, format="csr")
    sparse.save_npz(path := tmp_path / "matrix.npz", matrix)
    names = {"read_graph": fc.read_graph, "series": series, "matrix": matrix, "path": path}
    for model, line in [
        (table, "read_graph(table, columns='xleft,xright')"),
        (table.set_axis(["a,b", "c"], axis=1), "read_graph(table, columns=['a,b', 'c'])"),
        (series, "series.rename_axis(['source', 'target'])"),
        (matrix, "matrix != 0"),
        (path, "read_graph(path)"),
    ]:
        with pytest.raises(fc.InputError) as refusal:
            bounds.tree(model, 1)
        assert line in str(refusal.value)
        assert bounds.tree(eval(line, names | {"table": model}), 1).denominator == 21
    assert bounds.tree({0: [1, 1], 1: [2, 2]}, 1).denominator == 9


def coverage(draw, model, truth=0.5, high=1, runs=100):
    rng = np.random.default_rng(0)
    intervals = (bounds.mean_interval(draw(rng), model, 0, high) for _ in range(runs))
    return np.mean([x.low <= truth <= x.high for x in intervals])


def two_states(rng, n=10_000, flip=0.02):
    return (rng.integers(2) + np.cumsum(rng.random(n) < flip)) % 2


def test_schools_cover_once_they_are_declared():
    def draw(rng):
        return rng.integers(2, size=20)[PUPILS.school]

    assert coverage(draw, dependency.groups(PUPILS["school"], sources=True)) >= 0.95


def test_a_chain_covers_once_it_is_declared():
    chain = dependency.influences(0.96 * sparse.eye_array(10_000, k=-1))
    assert coverage(two_states, chain) >= 0.95
    assert coverage(two_states, dependency.m_dependent(10_000, 1), runs=10) < 0.8


def test_values_on_vertices_out_of_order_cover_by_label():
    school = np.arange(200) % 20
    graph = nx.Graph(
        itertools.chain(*(nx.complete_graph(range(k, 200, 20)).edges for k in range(20)))
    )
    with pytest.raises(fc.InputError, match="zip"):
        bounds.mean_interval(VALUES, graph, 0, 1)
    assert coverage(lambda rng: dict(enumerate(rng.integers(2, size=20)[school])), graph) >= 0.95


def test_influences_give_the_interval_of_their_tail():
    model = dependency.influences(CHAIN)
    tail = bounds.influence(CHAIN, 1 / 200)
    for same in (bounds.influence(model, 1 / 200), bounds.sums(model, 1 / 200)):
        assert same.denominator == tail.denominator
    finite = bounds.finite_class(model, 10, 0, 2)
    assert finite.denominator == pytest.approx(4 * tail.denominator)
    assert "cannot occur" in finite.hypotheses[0]
    interval = pickle.loads(pickle.dumps(bounds.mean_interval(3 * VALUES - 1, model, -1, 2)))
    t = 3 * tail.deviation(0.05, 2)
    assert (interval.low, interval.high) == pytest.approx((0.5 - t, 0.5 + t))
    assert interval.p_value(interval.low - 1e-6) < 0.05 < interval.p_value(interval.low + 1e-6)
    assert interval.p_value(0.5) == 1
    assert "deviation" not in interval.record()
    median = bounds.quantile_interval(range(1, 201), model, 0.5, alternative="less")
    assert median.high == np.ceil(200 * (0.5 + tail.deviation(0.05)))


@pytest.mark.filterwarnings("ignore:the interval is vacuous")
@pytest.mark.parametrize("weights", [None, "balanced", [3, 0, 1, 1, 2, 1, 1, 2]])
def test_each_end_against_the_exact_law_of_a_chain(weights):
    """At δ = 0.4 an end does miss, but no more often than that."""
    bits, flip = np.array(list(itertools.product([0, 1], repeat=8))), 0.4
    chances = np.where(np.diff(bits), flip, 1 - flip).prod(axis=1) / 2
    model = dependency.influences(np.diag([1 - 2 * flip] * 7, -1))
    options = {"delta": 0.4, "weights": weights, "alternative": "greater"}
    values = bits + np.linspace(0, 0.1, 8)  # the median is anywhere from 0.1 to 1
    means = [bounds.mean_interval(x, model, 0, 1, **options).low > 0.5 for x in bits]
    medians = [bounds.quantile_interval(x, model, 0.5, **options).low > 0.5 for x in values]
    assert 0.02 < chances @ means <= 0.4
    assert 0.02 < chances @ medians <= 0.4


def test_balanced_weights_avoid_a_variable_that_moves_many():
    matrix = np.zeros((100, 100))
    matrix[1:50, 0] = 0.5
    plain, balanced = (
        bounds.finite_class(dependency.influences(matrix), 2, 0, 1, weights=weights)
        for weights in (None, "balanced")
    )
    assert plain.effective_sample_size < 14 and balanced.effective_sample_size > 50


def test_equations_bound_a_mean_in_any_unit_and_nothing_that_jumps():
    """X_i = 0.8·X_(i−1) + ε_i with ε_i in [0, unit/5], so that X_i lies in [0, unit]."""
    for unit in (1, 0.01, 100):
        model = dependency.influences(CHAIN, noise=unit / 5)
        t = bounds.influence(CHAIN, 1 / 200, noise=unit / 5).deviation(0.05, 2)
        assert bounds.sums(model, 1 / 200).deviation(0.05, 2) == t
        interval = bounds.mean_interval(unit * VALUES, model, 0, unit)
        assert interval.high == pytest.approx(unit / 2 + t)
    still = bounds.mean_interval(VALUES, dependency.influences(CHAIN, noise=0), 0, 1)
    assert still.low == pytest.approx(0.5) and still.p_value(0.49) == 0 < still.p_value(0.5)
    for call in (
        lambda: bounds.quantile_interval(VALUES, model, 0.5),
        lambda: bounds.finite_class(model, 10, 0, 1),
        lambda: bounds.influence(model, 1, noise=1),
    ):
        with pytest.raises(fc.InputError, match="noise="):
            call()


def test_influences_are_checked_when_they_are_declared():
    with pytest.raises(fc.InputError, match="do not die out"):
        dependency.influences([[0.9, 0.1], [0.1, 0.9]])  # a chain's transitions
    model = dependency.influences(np.diag([0.5], -1), {"b": 2, "a": 0}, labels=["a", "b"])
    assert bounds.influence(model, {"b": 1, "a": 0}).denominator == pytest.approx(4)


def test_pairs_from_one_sample_are_no_groups():
    rng = np.random.default_rng(0)
    i, j = np.triu_indices(100, 1)
    some = rng.choice(len(i), 2000, replace=False)
    names = np.array(list("abcdef"))
    for columns in [
        (i, j),
        (i[some], j[some]),
        names[np.array(np.triu_indices(6, 1))],
        zip(*itertools.permutations(range(5), 2), strict=True),
        zip(*itertools.combinations(range(7), 3), strict=True),
    ]:
        with pytest.raises(fc.InputError, match=r"shared_sources\(zip\(i, j\)\)"):
            dependency.groups(*columns)
    pairs = dependency.shared_sources(zip(i, j, strict=True), sources=True)
    assert bounds.sums(pairs, 1 / len(i)).effective_sample_size == pytest.approx(50)
    school = np.arange(1000) // 10
    for columns in [
        (i, [f"b{x}" for x in j]),
        np.divmod(np.arange(900), 30),
        (school, school + 1),
        (school, (school + 1) % 100),
    ]:
        assert len(dependency.groups(*columns, sources=True)) == len(columns[0])


def test_a_range_from_the_data_is_refused():
    values, graph = np.random.default_rng(0).random(50), nx.empty_graph(50)
    for low, high in [(values.min(), 1), (0, values.max())]:
        with pytest.raises(fc.InputError, match="comes from the data"):
            bounds.mean_interval(values, graph, low, high)
    assert bounds.mean_interval(np.linspace(0, 1, 50), graph, 0, 1).high < 0.7
    assert bounds.mean_interval((np.arange(50) == 0) / 0.3, graph, 0, 1 / 0.3).high < 1


def test_inverse_probability_values_cover_with_a_fixed_range():
    propensity = np.linspace(0.05, 0.5, 200)

    def draw(rng):
        return (rng.random(200) < propensity) * (rng.random(200) < 0.9) / propensity

    model = dependency.groups(range(200), sources=True)
    assert coverage(draw, model, 0.9, 1 / propensity) >= 0.95


def test_a_larger_autoregression_can_give_a_smaller_denominator():
    """A thousand variables share one cause, and each has a cause of its own with the weight b."""

    def denominator(b, n=1000):
        rows, columns = np.tile(np.arange(n), 2), np.r_[np.full(n, 2 * n), n + np.arange(n)]
        entries = np.repeat([1.0, b], n), (rows, columns)
        model = dependency.autoregression(sparse.coo_array(entries, shape=(2 * n + 1,) * 2))
        return bounds.sums(model, 1).denominator

    assert denominator(0) > 30 * denominator(10)
