"""Gaussian fields, influence matrices and test points that depend on the sample."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import logsumexp

import forest_complexity as fc
from forest_complexity import bounds, dependency
from forest_complexity.bounds._witnesses import variables
from forest_complexity.dependency import _fading

FIELD = dependency.gaussian(0.9 ** np.arange(1000))
PATH = nx.path_graph(1000)
BITS = np.array(list(itertools.product([0, 1], repeat=7)))


def test_reference_values():
    ring = dependency.autoregression(0.4 * nx.to_scipy_sparse_array(nx.cycle_graph(1000)))
    chain = bounds.influence(0.8 * sparse.eye_array(1000, k=-1), 1)
    tested = bounds.stability(PATH, 0.001, 1, test=range(900, 1000), time_limit=0)
    found = [bounds.sums(FIELD, 1), bounds.sums(ring, 1), chain]
    assert [x.denominator for x in found] == pytest.approx([18820.0, 5400.00, 24844.4], rel=2e-6)
    assert tested.offset == pytest.approx(0.00601556, abs=1e-8)
    assert chain.certificate[[0, -1]] == pytest.approx([5, 1])  # the first reaches all the others
    assert all(x.latex().isascii() for x in [*found, tested])


def test_a_field_gives_the_quadratic_form_and_may_lose_variables():
    rho = np.array([[1, -0.5, 0.2], [-0.5, 1, 0.3], [0.2, 0.3, 1]])
    model = dependency.gaussian(rho, labels="abc")
    assert bounds.sums(model, {"c": 2, "a": 1, "b": 0}).denominator == pytest.approx(5.8)
    finite = bounds.finite_class(model, 10, 0, 1)
    assert finite.effective_sample_size == pytest.approx(9 / 5)
    assert "Gaussian field" in finite.hypotheses[0]
    median = bounds.quantile_interval(range(1, 1001), FIELD, 0.5)
    assert (median.low, median.high) == (316, 685)
    assert "Gaussian field" in median.assumption


@pytest.mark.parametrize("model", [FIELD, dependency.influences(np.diag([0.5], -1))])
def test_every_other_call_refuses_a_model_with_no_graph(model):
    calls = [bounds.forest, bounds.elimination, bounds.tree, bounds.janson, bounds.sources]
    for call in [
        *(lambda call=call: call(model, 1) for call in [*calls, bounds.rank]),
        lambda: bounds.kernel_class(model, lipschitz=1, norm=1, kappa=1, low=0, high=1),
        lambda: bounds.stability(model, 0.1, 1),
        lambda: bounds.stability(model, 0.1, 1, test=[0]),
        lambda: bounds.uniform(model, 0, 1),
        lambda: bounds.excess_risk(model, 0, 1, 0),
        lambda: bounds.influence(FIELD, 1),
        lambda: fc.solve(model),
    ]:
        with pytest.raises(fc.InputError, match=r"sums.*finite_class.*mean_interval"):
            call()


def least_denominator(f, chances):
    """The least D with E exp(s(f − E f)) ≤ exp(s²D/8), over a grid of s."""
    s = np.outer([-1, 1], np.geomspace(1e-2, 5, 30)).ravel()
    return (8 * logsumexp(np.outer(s, f - chances @ f), b=chances, axis=1) / s**2).max()


@pytest.mark.parametrize("kind", ["chain", "field", "equations"])
@pytest.mark.parametrize("seed", range(3))
def test_influence_against_the_exact_law_of_seven_variables(kind, seed):
    """D must hold, and be so tight that 10% less would not."""
    rng = np.random.default_rng(seed)
    c, noise, values = rng.uniform(0, 2, 7) * [1, 1, 1, 0, 1, 1, 1], None, BITS
    if kind == "chain":
        flips = rng.uniform(0.35, 0.5, 6)
        matrix = np.diag(1 - 2 * flips, -1)
        chances = np.where(np.diff(BITS), flips, 1 - flips).prod(axis=1) / 2
    elif kind == "field":
        couplings = np.triu(rng.uniform(0, 0.01, (7, 7)), 1)
        matrix, spins = np.tanh(couplings + couplings.T), 2 * BITS - 1
        chances = np.exp(((spins @ couplings) * spins).sum(axis=1))
    else:
        matrix, noise, chances = rng.uniform(0, 0.2, (7, 7)), rng.uniform(1, 2, 7), np.ones(128)
        values = np.linalg.solve(np.eye(7) - matrix, (BITS * noise).T).T
    denominator = bounds.influence(matrix, c, noise=noise).denominator
    assert 0.9 < least_denominator(values @ c, chances / chances.sum()) / denominator <= 1


def test_influence_goes_by_label_and_passes_through_a_variable_with_no_effect():
    frame = pd.DataFrame(np.diag([0.5, 0.5], -1), list("abc"), list("abc"))
    bound = bounds.influence(frame, {"c": 4, "a": 0, "b": 0})
    assert bound.certificate == pytest.approx([1, 2, 4])
    assert (bound.ceiling, bounds.influence(frame, 0).denominator) == (4, 0)
    assert bounds.influence(frame, [0, 0, 4], noise=10).ceiling == pytest.approx(70)


def test_no_bound_rests_on_an_unchecked_solve(monkeypatch):
    monkeypatch.setattr(_fading, "propagated", lambda matrix, c: c)
    with pytest.raises(fc.InvalidCertificate):
        bounds.influence(np.diag([0.5], -1), 1)


def test_dependent_test_points(monkeypatch):
    model, test = dependency.windows(12, 1, sources=True), np.arange(12) >= 9
    c = np.where(test, 2 / 3, 4 / 5 + 2 / 9)  # β = 1/5, at the least size 9 − 5
    offset = 2 / 5 * (39 / 9 + 3 / 3)

    def beta(i):
        return 1 / (i + 1)

    for given, call in [(model, bounds.sources), (model.graph, bounds.elimination)]:
        for named in (test, {9, 10, 11}, pd.Series([11, 9, 10]), pd.Series(test), iter(test)):
            bound = bounds.stability(given, beta, 2, test=named)
            assert bound.denominator == pytest.approx(call(given, c).denominator)
            assert bound.offset == pytest.approx(offset)
    monkeypatch.setattr(variables, "_AFFORDABLE", 0)
    assert bounds.stability(model, 1 / 5, 2, test=test).offset > offset


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bounds.influence(np.ones((2, 2)), 1), "do not die out"),
        (lambda: bounds.influence([[0, -0.1], [0, 0]], 1), "-0.1 in row 0, column 1"),
        (lambda: bounds.influence(np.zeros((2, 3)), 1), "square"),
        (lambda: bounds.influence(np.zeros((2, 2)), [1, 1, 1]), "^c has 3"),
        (lambda: bounds.influence(np.zeros((2, 2)), 1, noise=[1, -1]), "^noise"),
        (lambda: bounds.influence(np.zeros((2, 2)), 1e-100, noise=1e-100), "too small"),
        (lambda: bounds.stability(PATH, 0.1, 1, test=[5, 1000]), "1000 is not a vertex"),
        (lambda: bounds.stability(PATH, 0.1, 1, test=[0] * 900 + [1] * 100), "must be Boolean"),
        (lambda: bounds.stability(PATH, 0.1, 1, test=[True]), "^test has 1"),
        (lambda: bounds.stability(PATH, 0.1, 1, test=[]), "at least one"),
        (lambda: bounds.stability(PATH, 0.1, 1, test=range(1000)), "at least one"),
        (lambda: bounds.stability(PATH, 0.1, 1, test=7), "must list"),
        (lambda: bounds.stability(PATH, 0.1, 1, test=[7], by_degree=True), "^by_degree"),
    ],
)
def test_errors_name_the_cause(call, message):
    with pytest.raises(fc.InputError, match=message):
        call()
