"""Intervals for a mean and a quantile: their values, their input and their coverage."""

import math
import pickle
import re
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import forest_complexity as fc
from forest_complexity import bounds, dependency

pytestmark = pytest.mark.filterwarnings("ignore:the interval is vacuous")

ABC = nx.path_graph("abc")


INDEX = np.arange(1000)
SAW, CYCLE = INDEX % 10 / 20, nx.cycle_graph(1000)


@pytest.mark.parametrize(
    ("values", "model", "weights", "ends"),
    [
        (SAW, CYCLE, None, (0.203122, 0.246081)),
        (INDEX % 2, CYCLE, None, (0.436966, 0.563034)),
        (0 * INDEX, CYCLE, None, (0, 0.00970190)),
        (SAW, nx.empty_graph(1000), INDEX + 1, (0.207939, 0.242955)),
        (INDEX % 7 == 0, dependency.groups(INDEX // 10), None, (0.126324, 0.189275)),
        (INDEX % 7 == 0, dependency.groups(INDEX // 10, sources=True), None, (0.126324, 0.189275)),
        (SAW, dependency.gaussian(0.9**INDEX), None, (0.158336, 0.310044)),
    ],
)
def test_reference_values(values, model, weights, ends):
    interval = bounds.mean_interval(values, model, 0, 1, weights=weights)
    assert (interval.low, interval.high) == pytest.approx(ends, abs=6e-7)
    assert interval.estimate == pytest.approx(np.average(values, weights=weights))
    moved = bounds.mean_interval(3 * values - 5, model, -5, -2, weights=weights)
    assert (moved.low, moved.high) == pytest.approx([3 * end - 5 for end in ends], abs=2e-6)
    assert "Interval(" in str(interval) and str(interval).count("\nIt assumes that") == 1


def test_reference_p_value_and_quantile():
    interval = pickle.loads(pickle.dumps(bounds.mean_interval(SAW, CYCLE, 0, 1)))
    assert interval.p_value(0.25) == pytest.approx(0.00692947, abs=1e-8)
    quantile = bounds.quantile_interval(INDEX + 1, CYCLE, 0.95)
    assert (quantile.low, quantile.high) == (922, 975)


def test_reference_largest_stake():
    weights = np.where(INDEX < 900, 1, 2)
    interval = bounds.mean_interval([0.1] * 1000, nx.empty_graph(1000), 0, 1, weights=weights)
    assert (interval.low, interval.high) == pytest.approx((0.09855, 0.10884), abs=5e-6)
    assert interval._test.below._largest == pytest.approx(0.56122, abs=1e-5)


def test_reference_recipe_for_two_means():
    rng, model = np.random.default_rng(5), dependency.groups(np.arange(4000) // 2, sources=True)
    first, second = (1.0 * (rng.random(2000) < rate) for rate in (0.05, 0.03))
    half = bounds.mean_interval(np.r_[first, -second], model, -1, 1)
    assert 2 * half.estimate == pytest.approx(first.mean() - second.mean())
    assert 2 * (half.high - half.low) == pytest.approx(0.050, abs=5e-4)


def test_latex_rounds_outwards_and_shows_no_label():
    graph = nx.relabel_nodes(CYCLE, lambda v: rf"\input{{{v}}}_%$")
    text = bounds.mean_interval(SAW, graph, 0, 1, weights="balanced").latex()
    assert "encloses the mean with probability at least $1 - 0.05$" in text
    assert "all have one mean" in text and "input" not in text and text.isascii()
    assert "$[0.203122, 0.246081]$" in bounds.mean_interval(SAW, graph, 0, 1).latex()
    text = bounds.quantile_interval(1e7 * INDEX, graph, 0.001).latex()
    assert r"$[-\infty , 6 \times 10^{7}]$ encloses the $0.001$-quantile" in text


@pytest.mark.parametrize("alternative", ["two-sided", "less", "greater"])
@pytest.mark.parametrize("values", [SAW, 0 * SAW, 0 * SAW + 1], ids=["saw", "zeros", "ones"])
def test_a_p_value_is_small_just_outside_the_interval(alternative, values):
    interval = bounds.mean_interval(2 * values + 1, CYCLE, 1, 3, 0.1, alternative=alternative)
    near = [end + step for end in (interval.low, interval.high) for step in (-1e-8, 1e-8)]
    for m in [*np.linspace(1, 3, 21), *(x for x in near if 1 <= x <= 3)]:
        assert (interval.p_value(m) <= 0.1) == (not interval.low <= m <= interval.high)
    assert interval.p_value(0) == (alternative == "less")
    assert interval.p_value(4) == (alternative == "greater")


def test_one_end_gets_all_of_delta():
    for call, whole in [
        (partial(bounds.mean_interval, SAW, CYCLE, 0, 1), (0, 1)),
        (partial(bounds.quantile_interval, INDEX, CYCLE, 0.3), (-math.inf, math.inf)),
    ]:
        both, less, greater = call(0.1), call(alternative="less"), call(alternative="greater")
        assert (greater.low, less.high) == pytest.approx((both.low, both.high))
        assert (less.low, greater.high) == whole
        assert "alternative='less'" in repr(less) and less.record()["sides"] == 1


@pytest.mark.parametrize("seed", range(8))
def test_neither_interval_is_much_wider_than_the_fixed_one(seed):
    rng, graph = np.random.default_rng(seed), nx.gnm_random_graph(300, 60 * seed, seed)
    mean = bounds.mean_interval(rng.random(300) < rng.random(), graph, 0, 1, time_limit=0)
    t = bounds.sums(graph, 1 / 300, time_limit=0).deviation(0.05, 2)
    assert max(mean.high - mean.estimate, mean.estimate - mean.low) <= 1.09 * t
    q = rng.uniform(0.2, 0.8)
    ranks = bounds.quantile_interval(range(1, 301), graph, q, time_limit=0)
    assert math.floor(300 * (q - t)) < ranks.low < ranks.high <= math.ceil(300 * (q + t))


def test_a_weight_of_zero_deletes_and_a_range_acts_as_a_weight():
    rest = INDEX % 3 > 0
    short = bounds.mean_interval(SAW[rest], CYCLE.subgraph(INDEX[rest].tolist()), 0, 1)
    weighted = bounds.mean_interval(SAW, CYCLE, 0, 1, weights=7.0 * rest)
    assert (weighted.low, weighted.high) == pytest.approx((short.low, short.high))
    assert (weighted.weights[0], weighted.weights[1]) == (0, 1 / 666)
    sizes = 1.0 + INDEX % 4
    ranged = bounds.mean_interval(SAW * sizes + INDEX, CYCLE, INDEX, sizes + INDEX)
    weighted = bounds.mean_interval(SAW, CYCLE, 0, 1, weights=sizes)
    ends = [2.5 * end + 499.5 for end in (weighted.low, weighted.high)]
    assert (ranged.low, ranged.high) == pytest.approx(ends, abs=1e-9)


def test_a_weighted_quantile_is_that_of_repeated_values():
    copies = 1 + INDEX[:300] % 3
    owners = np.repeat(INDEX[:300], copies)
    repeated = bounds.quantile_interval(owners, dependency.groups(owners, sources=True), 0.4)
    weighted = bounds.quantile_interval(INDEX[:300], nx.empty_graph(300), 0.4, weights=copies)
    assert (weighted.low, weighted.high) == (repeated.low, repeated.high)
    assert weighted.estimate == np.quantile(owners, 0.4, method="inverted_cdf")


def test_weights_and_ranges_are_matched_by_label():
    values, high = pd.Series({"c": 9, "a": -1, "b": 1}), pd.Series({"b": 1, "c": 9, "a": 0})
    interval = bounds.mean_interval(values, ABC, -1, high, weights={"b": 0, "a": 3, "c": 1})
    assert (interval.estimate, interval.weights) == (1.5, {"a": 0.75, "b": 0, "c": 0.25})
    assert interval.high <= 2.25
    unlabelled = dependency.groups([1, 2, 3], sources=True)
    with pytest.raises(fc.InputError, match=r"^weights: .*to_numpy"):
        bounds.mean_interval([9, -1, 1], unlabelled, -1, 9, weights=pd.Series([1, 2, 3])[::-1])


def test_edge_cases_of_a_mean():
    known = bounds.mean_interval([2, 3, 4], ABC, [2, 3, 4], [2, 3, 4], weights=[1, 1, 1])
    assert (known.low, known.high, known.p_value(3), known.p_value(2.9)) == (3, 3, 1, 0)
    lopsided = bounds.mean_interval(SAW, CYCLE, 0, 1, weights=np.where(INDEX, 1, 1e-200))
    assert (lopsided.low, lopsided.high) == pytest.approx((0.2033, 0.2463), abs=5e-4)
    assert bounds.mean_interval([True] * 99, nx.empty_graph(99), 0, 1).high == 1
    assert bounds.mean_interval([2, 2, 2], ABC, 2, 2).low == 2
    with pytest.warns(UserWarning, match="whole range"):
        assert bounds.mean_interval([0, 1, 1], ABC, 0, 1).vacuous


def test_a_record_is_vacuous_when_the_interval_is():
    values = [0, 1]
    for n, vacuous in [(4, True), (120, False)]:
        sample, graph = values * (n // 2), nx.path_graph(n)
        assert bounds.mean_interval(sample, graph, 0, 1).record()["vacuous"] is vacuous
        assert bounds.quantile_interval(sample, graph, 0.5).record()["vacuous"] is vacuous


@pytest.mark.parametrize(("low", "digits"), [(1e6, 3), (-1, 6)])
def test_printed_ends_are_rounded_outwards_and_show_the_width(low, digits):
    interval = bounds.mean_interval([low, low + 1] * 50, nx.cycle_graph(100), low, low + 1)
    shown = re.search(r"low=(.*), high=(.*), ", repr(interval))
    assert 0 <= interval.low - float(shown[1]) < 10**-digits
    assert 0 <= float(shown[2]) - interval.high < 10**-digits


@pytest.mark.parametrize(
    ("q", "ends"), [(0.5, (458, 543)), (0.001, (-math.inf, 5)), (0.999, (996, math.inf))]
)
def test_a_quantile_runs_between_order_statistics(q, ends):
    values = np.random.default_rng(0).permutation(1000) + 1
    interval = bounds.quantile_interval(values, nx.empty_graph(1000), q)
    assert (interval.low, interval.high) == ends
    assert interval.estimate == np.quantile(values, q)


def test_a_filtered_frame_keeps_its_rows_apart():
    frame = pd.DataFrame({"user": np.arange(300) // 2, "score": np.arange(300)})[::3]
    model = dependency.groups(frame.user, sources=True)
    assert bounds.mean_interval(frame.score[::-1], model, 0, 300).estimate == frame.score.mean()
    with pytest.raises(fc.InputError, match="vertex 3 is missing"):
        bounds.mean_interval(frame.score.where(frame.score != 3), model, 0, 300)


def test_values_are_matched_by_label():
    values = {"c": 9, "a": -1, "b": 1}
    for given in (values, pd.Series(values), pd.Series(values, dtype="Int64"), iter([-1, 1, 9])):
        assert bounds.mean_interval(given, ABC, -1, 9).estimate == 3
    with pytest.raises(fc.InputError, match=r"vertex 'c' has 9\.0, outside"):
        bounds.mean_interval(pd.Series(values), ABC, -1, 8)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([0, None, 1], "'b' is missing"),
        (np.array([0, 1, np.nan]), "'c' is missing"),
        (list(np.array([0, 1, np.nan], np.float32)), "'c' is missing"),
        (np.ma.array([0, 1, 1], mask=[1, 0, 0]), "'a' is missing"),
        (pd.Series({"c": pd.NA, "a": 0, "b": 0}, dtype="Int64"), "'c' is missing"),
        ({"a": 0, "c": 1}, "'b' is missing"),
        ({"a": 0, "b": 0, "c": 1, "d": 1}, "'d' is not a vertex"),
        (pd.Series([0, 0, 0, 1], list("abcb")), "'b' is repeated"),
        (pd.Series([0, 0, 1]), "only counts its rows"),
        (pd.Series([0, 0, 1], list("xbc")), "'a' is missing"),
        ([0, "1", 1], "'b' has no usable"),
        ([0, math.inf, 1], "'b' has no usable"),
        ([0, 10**400, 1], "'b' has no usable"),
        ([0, 1], "2 entries"),
        (np.zeros((3, 1)), "one dimension"),
        (pd.DataFrame({"x": [0, 0, 0]}), "must be a sequence"),
        ({0, 0.5, 1}, "must be a sequence"),
    ],
)
def test_a_bad_value_is_named(values, message):
    with pytest.raises(fc.InputError, match=message):
        bounds.mean_interval(values, ABC, 0, 1)
    with pytest.raises(fc.InputError, match=message):
        bounds.quantile_interval(values, ABC, 0.5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bounds.quantile_interval([1, 2, 3], ABC, 50), "^q "),
        (lambda: bounds.quantile_interval([1, 2, 3], ABC, 0.5, 0), "^delta"),
        (lambda: bounds.mean_interval([1, 2, 3], ABC, 3, 1), "^high"),
        (lambda: bounds.mean_interval([1, 2, 3], ABC, [0, 5, 0], 4), "^high .* 'b'"),
        (lambda: bounds.mean_interval([1, 2, 3], ABC, 0, [3, 3, 2]), "'c' has 3.0, outside"),
        (lambda: bounds.mean_interval([1, 2, 3], ABC, 0, 3, weights=[1, -1, 1]), "'b' has the neg"),
        (lambda: bounds.mean_interval([1, 2, 3], ABC, 0, 3, weights=[0, 0, 0]), "all are 0"),
        (lambda: bounds.mean_interval([1, 2, 3], ABC, 0, 3, weights={"a": 1}), "'b' is missing"),
        (lambda: bounds.mean_interval([1, 2, 3], ABC, 0, 3, alternative="two"), "^alternative"),
        (lambda: bounds.quantile_interval([1, 2, 3], ABC, 0.5).p_value(2), "^p_value is for"),
        (lambda: bounds.mean_interval([], nx.Graph(), 0, 1), "^graph has no vertices"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(fc.InputError, match=message):
        call()


GROUPS, SIZE, TRIALS, DELTA = 40, 15, 60, 0.1
IDS = np.repeat(np.arange(GROUPS), SIZE)
CHANCES = np.linspace(0.3, 0.7, GROUPS)

# How to draw one value a group, which all its members copy; the mean and the median.
LAWS = {
    "uniform": (lambda rng: rng.random(GROUPS), 0.5, 0.5),
    "ties": (lambda rng: rng.integers(0, 9, GROUPS) / 8, 0.5, 0.5),
    "unequal": (lambda rng: CHANCES + rng.uniform(-0.3, 0.3, GROUPS), 0.5, 0.5),
    "unequal ties": (lambda rng: rng.binomial(1, CHANCES + 0.03), 0.53, 1),
}


def misses(law, given):
    (draw, mean, median), rng, counts = LAWS[law], np.random.default_rng(1), np.zeros(2)
    for _ in range(TRIALS):
        values = draw(rng)[IDS]
        first = bounds.mean_interval(values, given, 0, 1, DELTA)
        second = bounds.quantile_interval(values, given, 0.5, DELTA)
        counts += not first.low <= mean <= first.high, not second.low <= median <= second.high
    return counts / TRIALS


@pytest.mark.parametrize("law", LAWS)
def test_both_intervals_cover(law):
    given = dependency.groups(IDS, sources=True)
    assert (
        misses(law, given if "ties" in law else nx.to_scipy_sparse_array(given.graph)).max()
        <= DELTA
    )


def test_intervals_that_ignore_the_edges_do_not_cover():
    assert misses("uniform", nx.empty_graph(len(IDS))).min() > 1.5 * DELTA
