"""The theorems behind the intervals, by exact sums. Each check must fail for inflated weights."""

import itertools
import math
import runpy
from functools import reduce
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binom

from forest_complexity import bounds, dependency
from forest_complexity.bounds._evidence import ShareLimit, Wealth

LEVEL = math.log(40)


def holder_weights(model, c=1):
    return np.array(list(bounds.sums(model, c).certificate.weights.values()))


def mean_wealth(outcomes, chances, a, w):
    truth = chances @ outcomes @ a
    return chances @ np.exp([Wealth(x, a, w, LEVEL).log(truth) for x in outcomes])


@pytest.mark.parametrize("seed", range(4))
def test_no_climb_brings_the_mean_wealth_above_one(seed):
    """Six variables are tables of two or three of five biased bits, with unequal shares."""
    rng = np.random.default_rng(seed)
    reads = [rng.choice(5, 2 + i % 2, replace=False) for i in range(6)]
    a = rng.dirichlet(np.full(6, 5))
    w = holder_weights(dependency.shared_sources([x.tolist() for x in reads], sources=True), a)
    bits = np.array(list(itertools.product([0, 1], repeat=5)))
    chances = np.where(bits, p := rng.uniform(0.3, 0.7, 5), 1 - p).prod(axis=1)
    cells = np.column_stack([bits[:, x] @ 2 ** np.arange(len(x)) for x in reads])
    tables, most = rng.integers(2, size=(8, 6)).astype(float), 0
    for _ in range(50):
        trial = np.where(rng.random((8, 6)) < 0.08, 1 - tables, tables)
        if (wealth := mean_wealth(np.take_along_axis(trial, cells, 0), chances, a, w)) > most:
            tables, most = trial, wealth
    assert 0.2 < most <= 1


@pytest.mark.parametrize("p", [0.1, 0.5])
def test_the_mean_wealth_of_copies_is_near_one_and_passes_it_if_weights_are_inflated(p):
    ids, counts = np.repeat(np.arange(100), 2), np.arange(101)
    outcomes, a = (ids < counts[:, None]) * 1.0, np.full(200, 1 / 200)
    w, chances = holder_weights(dependency.groups(ids, sources=True)), binom.pmf(counts, 100, p)
    assert 0.4 < mean_wealth(outcomes, chances, a, w) <= 1
    assert mean_wealth(outcomes, chances, a, 1.1 * w) > 1


@pytest.mark.parametrize(("least", "most"), [(0.5, 0.5), (0.3, 0.7), (0.02, 0.2)])
def test_exact_misses_with_unequal_means(least, most):
    """Each of 40 coins has three copies, so only the number of heads matters."""
    means, ids = np.linspace(least, most, 40), np.repeat(np.arange(40), 3)
    chances, truth = reduce(np.convolve, ([1 - p, p] for p in means)), means.mean()
    model, a = dependency.groups(ids, sources=True), np.full(120, 1 / 120)
    outcomes, w = (ids < np.arange(41)[:, None]) * 1.0, holder_weights(model)

    def misses(w):
        lows = np.array([Wealth(x, a, w, LEVEL).lower_end() for x in outcomes])
        return chances @ (lows > truth), chances @ (outcomes @ a >= ShareLimit(a, w, LEVEL)(truth))

    assert min(misses(w)) > 1e-4 and max(misses(w)) <= 0.025
    assert min(misses(3 * w)) > 0.025
    found = [bounds.mean_interval(x, model, 0, 1) for x in outcomes]
    assert chances @ [x.low > truth for x in found] == misses(w)[0]
    assert chances @ [x.high < truth for x in found] <= 0.025
    medians = [bounds.quantile_interval(x, model, 1 - truth) for x in outcomes]
    assert chances @ [x.low > 0.5 for x in medians] == misses(w)[1]


def test_exact_misses_when_only_the_heavy_variables_fail():
    """Their shares make the largest stake fall below the cap."""
    a, w, counts = np.repeat([3, 1], [30, 170]) / 260, np.ones(200), np.arange(31)
    wealths = [Wealth(1.0 * (np.arange(200) >= k), a, w, LEVEL) for k in counts]
    highs = np.array([1 - wealth.lower_end() for wealth in wealths])
    misses = [binom.pmf(counts, 30, p) @ (highs < p * 90 / 260) for p in np.linspace(0, 1, 101)]
    assert wealths[0]._largest < 0.7 and 1e-4 < max(misses) <= 0.025


def test_reference_floors_and_the_width_on_ratings():
    floor = runpy.run_path(str(Path(__file__).parents[2] / "bench" / "floor.py"))["floor"]
    q = 0.05 ** (1 / 20)
    exact = 1 - q - (q - 0.05) / 19
    assert 0.0955 < floor(np.arange(20), lambda shift: 0.01 + shift) <= exact < 0.0965
    rng = np.random.default_rng(0)
    users, items = rng.integers(943, size=20_000), rng.integers(1682, size=20_000)
    crowds = 0.16 * np.bincount(users)[users] + 0.09 * np.bincount(items)[items] + 0.75
    nodes, masses = np.polynomial.hermite_e.hermegauss(4)

    def mean_at(shift):
        return expit(-2 + 0.6 * (nodes + shift[:, None])) @ masses / masses.sum()

    assert floor(users, mean_at, crowds / 20_000) == pytest.approx(0.0048, abs=5e-5)
    hidden = 0.4 * rng.normal(size=943)[users] + 0.3 * rng.normal(size=1682)[items]
    losses = expit(-2 + 0.6 * (hidden + math.sqrt(0.75) * rng.normal(size=20_000)))
    found = bounds.mean_interval(losses, dependency.groups(users, items, sources=True), 0, 1)
    assert found.high - found.low == pytest.approx(0.0179, abs=1e-4)


def test_holders_inequality_on_gaussian_triples():
    rng = np.random.default_rng(0)
    nodes, masses = np.polynomial.hermite_e.hermegauss(16)
    grid = np.array(list(itertools.product(nodes, repeat=3)))
    mass = np.prod(list(itertools.product(masses / masses.sum(), repeat=3)), axis=1)
    true, inflated = [], []
    for _ in range(300):
        mix = rng.normal(0.5, 0.7, (3, 3))
        mix /= np.linalg.norm(mix, axis=1, keepdims=True)
        c, field = rng.uniform(0.5, 2, 3), grid @ mix.T
        w = holder_weights(dependency.gaussian(mix @ mix.T), c)
        slope, bend, place = rng.uniform(0.1, 0.3, 3), *rng.normal(0, 0.15, (2, 3))
        y = np.exp(slope * field * c / w / 2 + bend * np.tanh(field - place))
        for ratios, power in [(true, w), (inflated, 1.1 * w)]:
            ratios.append(mass @ (y**power).prod(axis=1) / ((mass @ y) ** power).prod())
    assert 0.999 < max(true) <= 1 + 1e-9
    assert max(inflated) > 1.01
