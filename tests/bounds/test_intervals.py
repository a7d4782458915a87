"""Intervals for a mean and a quantile: their values, their input and their coverage."""

import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import forest_complexity as fc
from forest_complexity import bounds, dependency

pytestmark = pytest.mark.filterwarnings("ignore:the interval is vacuous")

ABC = nx.path_graph("abc")


def test_a_mean_is_the_estimate_and_the_two_sided_deviation():
    values = np.linspace(-2, 4, 1000)
    interval = bounds.mean_interval(values, nx.cycle_graph(1000), -2, 8, delta=0.01)
    t = 10 * math.sqrt(math.log(200) / 1000)
    assert (interval.low, interval.estimate, interval.high) == pytest.approx((1 - t, 1, 1 + t))
    assert interval.bound.theorem == "sums"
    assert interval.record()["deviation"] == pytest.approx(t)
    assert repr(interval) == "Interval(estimate=1, low=0.272104, high=1.7279, delta=0.01)"
    assert bounds.mean_interval([True] * 99, nx.empty_graph(99), 0, 1).high == 1
    assert bounds.mean_interval([2, 2, 2], ABC, 2, 2).low == 2
    with pytest.warns(UserWarning, match="whole range"):
        assert "low=0, high=1" in repr(bounds.mean_interval([0, 1, 1], ABC, 0, 1))


def test_a_record_is_vacuous_when_the_interval_is():
    """Half the range either side of the middle is enough for that."""
    values = [0, 1] * 6
    for n, vacuous in [(12, True), (120, False)]:
        sample, graph = values * (n // 12), nx.path_graph(n)
        assert bounds.mean_interval(sample, graph, 0, 1).record()["vacuous"] is vacuous
        assert bounds.quantile_interval(sample, graph, 0.5).record()["vacuous"] is vacuous


@pytest.mark.parametrize(
    ("low", "shown"),
    [
        (1e6, "1000000.5, low=1000000.307, high=1000000.693,"),
        (-1, "-0.5, low=-0.692065, high=-0.307935,"),
    ],
)
def test_printed_ends_are_rounded_outwards_and_show_the_width(low, shown):
    interval = bounds.mean_interval([low, low + 1] * 50, nx.cycle_graph(100), low, low + 1)
    assert shown in repr(interval)


@pytest.mark.parametrize(
    ("q", "ends"), [(0.5, (458, 543)), (0.01, (-math.inf, 53)), (0.99, (948, math.inf))]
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
        (pd.Series([0, 0, 1]), "'a' is missing"),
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
