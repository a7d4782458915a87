"""Intervals for a ratio and for a risk: their values, their input and their exact coverage."""

import itertools
import math
import pickle
from functools import cache

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, special
from scipy.stats import binom

import forest_complexity as fc
from forest_complexity import bounds, dependency
from forest_complexity.bounds._evidence import Wealth, largest_risk

pytestmark = pytest.mark.filterwarnings("ignore:the interval is vacuous")

INDEX, CYCLE, ABC = np.arange(1000), nx.cycle_graph(1000), nx.path_graph("abc")
FLAGGED = INDEX % 5 == 0
RIGHT = FLAGGED & (INDEX % 25 != 0)
STEPS = 0.2 * sparse.eye_array(1000, k=-1)
MODELS = {
    "graph": CYCLE,
    "sources": dependency.groups(INDEX // 3, INDEX % 400, sources=True),
    "clusters": dependency.groups(np.sqrt(40 * INDEX).astype(int), sources=True),
    "field": dependency.gaussian(0.5**INDEX),
    "influences": dependency.influences(STEPS),
}


def ends(interval):
    return interval.low, interval.high


def test_reference_values():
    ratio = bounds.ratio_interval(RIGHT, FLAGGED, CYCLE)
    assert (ratio.estimate, *ends(ratio)) == pytest.approx((0.8, 0.64534, 0.90899), abs=5e-6)
    for points in CYCLE, 500:
        finite, mixed = (
            bounds.risk_interval(0.01, points, **x) for x in ({"size": 100}, {"kl": 10})
        )
        assert (*ends(finite), mixed.high) == pytest.approx((0, 0.038193, 0.060312), abs=5e-7)
    gap = bounds.finite_class(CYCLE, 100, 0, 1).deviation(0.05)
    assert 0.01 + gap == pytest.approx(0.097183, abs=5e-7)
    assert "class was fixed" in str(finite) and "prior was fixed" in str(mixed)


@pytest.mark.parametrize("alternative", ["two-sided", "less", "greater"])
@pytest.mark.parametrize("kind", MODELS)
def test_a_ratios_p_value_is_small_just_outside_the_interval(kind, alternative):
    found = bounds.ratio_interval(
        INDEX % 4 == 0, INDEX % 2 == 0, MODELS[kind], alternative=alternative
    )
    found = pickle.loads(pickle.dumps(found))
    assert (found.low == 0, found.high == 1) == (alternative == "less", alternative == "greater")
    near = [end + step for end in ends(found) for step in (-1e-8, 1e-8)]
    for m in [*np.linspace(0, 1, 21), *(x for x in near if 0 <= x <= 1)]:
        assert (found.p_value(m) <= 0.05) == (not found.low <= m <= found.high)


def test_a_ratio_under_influences_divides_the_deviation():
    t = bounds.influence(STEPS, 1 / 1000).deviation(0.05, 2)
    found = bounds.ratio_interval(INDEX % 4 == 0, INDEX % 2 == 0, MODELS["influences"])
    assert ends(found) == pytest.approx((0.5 - 2 * t, 0.5 + 2 * t))


@pytest.mark.parametrize("kind", MODELS)
def test_a_ratio_with_no_denominator_says_nothing(kind):
    with pytest.warns(UserWarning, match="whole range") as warned:
        found = bounds.ratio_interval(0 * INDEX, 0 * INDEX, MODELS[kind])
    assert math.isnan(found.estimate) and ends(found) == (0, 1) and found.p_value(0.5) == 1
    assert "nan" not in found.latex() and warned[0].filename == __file__


def test_a_ratio_matches_its_columns_and_weights():
    y, z = pd.Series({"c": 0.5, "a": 0, "b": 1}), {"b": 1, "c": 0.5, "a": 0.5}
    assert bounds.ratio_interval(y, z, ABC, weights={"b": 0, "a": 3, "c": 1}).estimate == 0.25
    copies = 1 + INDEX % 3
    owners = np.repeat(INDEX, copies)
    clusters = dependency.groups(owners, sources=True)
    repeated = bounds.ratio_interval(RIGHT[owners], FLAGGED[owners], clusters)
    weighted = bounds.ratio_interval(RIGHT, FLAGGED, nx.empty_graph(1000), weights=copies)
    assert ends(weighted) == pytest.approx(ends(repeated))
    balanced = bounds.ratio_interval(RIGHT[owners], FLAGGED[owners], clusters, weights="balanced")
    assert ends(balanced) == pytest.approx(
        ends(bounds.ratio_interval(RIGHT, FLAGGED, nx.empty_graph(1000)))
    )
    assert "one ratio of means" in balanced.assumption


def test_the_wealth_of_a_ratio_never_rises():
    rng = np.random.default_rng(0)
    for _ in range(20):
        z = rng.choice([0, 0, 0.3, 1], 30)
        y, a = z * rng.choice([0, 0.5, 1], 30), rng.dirichlet(np.full(30, 0.5))
        wealth = Wealth(y, a, rng.uniform(0.1, 1, 30), math.log(40), z)
        assert np.diff([wealth.log(m) for m in np.linspace(0.001, 0.999, 60)]).max() <= 1e-12


def test_exact_coverage_of_a_ratio():
    """Each of 24 clusters has three equal rows, so only two counts matter."""
    ids = np.repeat(np.arange(24), 3)
    right, flagged = np.triu_indices(25)

    def worst_miss(model):
        pairs = zip(right, flagged, strict=True)
        low, high = np.array(
            [ends(bounds.ratio_interval(ids < k, ids < m, model)) for k, m in pairs]
        ).T
        return max(
            binom.pmf(flagged, 24, p) * binom.pmf(right, flagged, t) @ ((t < low) | (t > high))
            for p in (0.05, 0.2, 0.5, 0.8, 1)
            for t in np.linspace(0, 1, 51)
        )

    assert 1e-3 < worst_miss(dependency.groups(ids, sources=True)) <= 0.05
    assert worst_miss(dependency.groups(range(72), sources=True)) > 0.05


def test_the_mean_wealth_of_a_ratio_with_unequal_laws_and_shares():
    """Five variables on a cycle each read two of five biased bits, through a table of their own."""
    rng, bits = np.random.default_rng(0), np.array(list(itertools.product([0, 1], repeat=5)))
    cells, w, found = 2 * bits + np.roll(bits, 1, axis=1), np.full(5, 0.5), []
    for _ in range(40):
        chances = np.where(bits, p := rng.uniform(0.1, 0.9, 5), 1 - p).prod(axis=1)
        corners = np.take_along_axis(rng.integers(3, size=(4, 5)), cells, 0)
        y, z, a = 1.0 * (corners == 2), 1.0 * (corners > 0), rng.dirichlet(np.full(5, 3))
        truth = (chances @ y @ a) / (chances @ z @ a)
        logs = [Wealth(top, a, w, 0.5, under).log(truth) for top, under in zip(y, z, strict=True)]
        found.append(chances @ np.exp(logs))
    assert 0.6 < max(found) <= 1


def sticky_chain(n, stay, law):
    """The exact chance of each count of the states 1 and 2, if a state stays or is drawn afresh."""
    counts = np.zeros((3, n + 1, n + 1))
    counts[0, 0, 0], counts[1, 1, 0], counts[2, 0, 1] = law
    for _ in range(n - 1):
        moved = stay * counts + (1 - stay) * np.multiply.outer(law, counts.sum(axis=0))
        counts = np.array([moved[0], np.roll(moved[1], 1, 0), np.roll(moved[2], 1, 1)])
    return counts.sum(axis=0)


def test_exact_coverage_on_a_chain():
    n, rows = 30, np.arange(30)
    model = dependency.influences(0.3 * sparse.eye_array(n, k=-1))
    chances, missed = sticky_chain(n, 0.3, [0.1, 0.45, 0.45]), 0
    for k, m in zip(*np.nonzero(chances), strict=True):
        found = bounds.ratio_interval(rows < k, rows < k + m, model)
        missed += chances[k, m] * (not found.low <= 0.5 <= found.high)
    assert 1e-3 < missed <= 0.05
    highs = np.array([bounds.risk_interval(k / n, model, size=3).high for k in range(n + 1)])
    assert 1e-4 < chances.sum(axis=1) @ (highs < 0.45) <= 0.05 / 3


@pytest.mark.parametrize("size", [1, 100])
def test_exact_coverage_of_a_finite_class(size):
    """The functions have one risk and independent losses, on 60 pairs of equal points."""
    counts = np.arange(61)

    def worst_miss(model):
        highs = np.array([bounds.risk_interval(k / 60, model, size).high for k in counts])
        risks = np.minimum(highs + 1e-9, 1)  # a miss is likeliest just past an end
        return max(1 - (1 - binom.pmf(counts, 60, r) @ (highs < r)) ** size for r in risks)

    assert 0.04 < worst_miss(dependency.groups(np.arange(120) // 2, sources=True)) <= 0.05
    assert worst_miss(120) > 0.1


def test_exact_coverage_of_pac_bayes():
    """Two functions on 40 pairs. A miss is an outcome at which any of these posteriors fails."""
    counts, prior = np.arange(41), np.array([0.5, 0.5])

    def miss(model, risks):
        @cache
        def high(error, kl):
            return bounds.risk_interval(error, model, kl=kl).high

        failed = np.zeros((41, 41), bool)
        for q in np.array([[1, 0], [0.5, 0.5], [0.25, 0.75], [0, 1]]):
            kl = special.rel_entr(q, prior).sum()
            errors = np.add.outer(q[0] * counts, q[1] * counts) / 40
            failed |= np.vectorize(high)(errors, kl) < q @ risks
        return binom.pmf(counts, 40, risks[0]) @ failed @ binom.pmf(counts, 40, risks[1])

    assert 1e-5 < miss(dependency.groups(np.arange(80) // 2, sources=True), [0.2, 0.5]) <= 0.05
    assert miss(320, [0.2, 0.5]) > 0.05


def test_exact_coverage_of_a_risk_with_unequal_clusters():
    sizes, level = np.array([1] * 20 + [4] * 10), math.log(20)
    model = dependency.groups(np.repeat(np.arange(30), sizes), sources=True)
    highs = np.array([bounds.risk_interval(k / 60, model, size=1).high for k in range(61)])
    assert highs[9] == pytest.approx(largest_risk(0.15, sizes / 60, np.ones(30), level), rel=1e-3)
    small, large = np.ogrid[:21, :11]
    for risk in np.linspace(0.15, 0.95, 17):
        chances = binom.pmf(small, 20, risk) * binom.pmf(large, 10, risk)
        assert 1e-4 < chances[highs[small + 4 * large] < risk].sum() <= 0.05


@pytest.mark.parametrize(
    "weights", [None, "balanced", INDEX % 3], ids=["equal", "balanced", "given"]
)
@pytest.mark.parametrize("kind", MODELS)
def test_a_risk_never_loses_to_the_gap_of_a_finite_class(kind, weights):
    gap = bounds.finite_class(MODELS[kind], 1000, 0, 1, weights=weights)
    for error in 0, 0.4, 1:
        found = bounds.risk_interval(error, MODELS[kind], size=1000, weights=weights)
        assert min(error + 1e-3, 1) <= found.high <= min(error + gap.deviation(0.05) + 1e-9, 1)
        assert found.weights == gap.weights
    assert ("interval's weights" in found.assumption) == (weights is not None)


def test_the_ends_of_a_risk():
    both = bounds.risk_interval(0.3, CYCLE, size=10, delta=0.1, alternative="two-sided")
    mirrored = bounds.risk_interval(0.7, CYCLE, size=10, alternative="greater")
    assert (mirrored.low, mirrored.high) == pytest.approx((1 - both.high, 1))
    for end in ends(both):
        divergence = special.rel_entr([0.3, 0.7], [end, 1 - end]).sum()
        assert 500 * divergence == pytest.approx(math.log(200))
    assert bounds.risk_interval(0, 10**6, size=2**5000).high == pytest.approx(0.003463, abs=1e-6)
    assert bounds.risk_interval(0, 10, kl=1e9).vacuous


EQUATIONS = dependency.influences(STEPS, noise=1)
IDS = pd.DataFrame({"pupil": [1, 2, 3], "school": [7, 7, 8]})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bounds.ratio_interval([0, 1, 0], [1, 0.5, 1], ABC), "'b' has 1.0 over 0.5"),
        (lambda: bounds.ratio_interval([0, 1, 0], [1, 1, 2], ABC), "'c' has 0.0 over 2.0"),
        (lambda: bounds.ratio_interval([-1, 1, 0], [1, 1, 1], ABC), "'a' has -1.0 over"),
        (lambda: bounds.ratio_interval([0, 1, 0], [1, None, 1], ABC), "^denominator.*'b' is miss"),
        (lambda: bounds.ratio_interval([0, 1], [1, 1, 1], ABC), "^numerator has 2 entries"),
        (lambda: bounds.ratio_interval([0, 1, 0], [1, 1, 1], IDS), "dependency.groups"),
        (lambda: bounds.ratio_interval(RIGHT, FLAGGED, EQUATIONS), "only Lipschitz"),
        (lambda: bounds.risk_interval(0.1, EQUATIONS, size=2), "only Lipschitz"),
        (lambda: bounds.risk_interval(0.1, IDS, size=2), "dependency.groups"),
        (lambda: bounds.risk_interval(0.1, ABC), "^give either"),
        (lambda: bounds.risk_interval(0.1, ABC, size=2, kl=1), "^give either"),
        (lambda: bounds.risk_interval(5, ABC, size=2), "^error"),
        (lambda: bounds.risk_interval([0, 1, 0], ABC, size=2), "^error"),
        (lambda: bounds.risk_interval(math.nan, ABC, size=2), "^error"),
        (lambda: bounds.risk_interval(0.1, ABC, size=0.05), "^size"),
        (lambda: bounds.risk_interval(0.1, ABC, kl=-1), "^kl"),
        (lambda: bounds.risk_interval(0.1, ABC, kl=1, delta=1), "^delta"),
        (lambda: bounds.risk_interval(0.1, 9, kl=1, weights="balanced"), "needs a graph"),
        (lambda: bounds.risk_interval(0, ABC, 2, weights="balanced", time_limit=1), "may vary"),
        (lambda: bounds.risk_interval(0.1, ABC, size=2).p_value(0.5), "^p_value is for"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(fc.InputError, match=message):
        call()
