"""``weights="balanced"``: the weights are valid, and their sum is near the largest."""

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linprog

import forest_complexity as fc
from forest_complexity import bounds, dependency
from forest_complexity.bounds._witnesses import variables

BALL = {"lipschitz": 1, "norm": 1, "kappa": 1, "low": 0, "high": 1}


def holder_weights(bound):
    return np.array(list(bound.weights.values())) * bound.effective_sample_size


@pytest.mark.parametrize("seed", range(6))
def test_on_a_graph_they_come_from_a_largest_independent_set(seed):
    graph = nx.gnp_random_graph(24, 0.05 + 0.07 * seed, seed)
    w = holder_weights(bounds.kernel_class(graph, weights="balanced", **BALL))
    sets = np.array([[v in x for v in graph] for x in nx.find_cliques(nx.complement(graph))], float)
    assert linprog(np.ones(len(sets)), -sets.T, -w).fun <= 1 + 1e-6
    assert w.sum() == pytest.approx(sets.sum(axis=1).max(), rel=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_on_sources_they_fit_and_nearly_solve_the_linear_programme(seed, monkeypatch):
    ids = np.random.default_rng(seed).geometric(0.1, (2 + seed % 2, 200))
    model = dependency.groups(*ids, sources=True)
    readers = model._readers().astype(float)
    w = holder_weights(bounds.finite_class(model, 2, 0, 1, weights="balanced"))
    assert (readers @ w).max() <= 1 + 1e-9
    assert w.sum() >= -0.99 * linprog(-np.ones(200), readers, np.ones(readers.shape[0])).fun
    monkeypatch.setattr(variables, "_AFFORDABLE", 0)  # clocks, with no graph
    kernel = bounds.kernel_class(model, weights="balanced", **BALL)
    assert (readers @ holder_weights(kernel)).max() <= 1 + 1e-9
    assert kernel.effective_sample_size > bounds.kernel_class(model, **BALL).effective_sample_size


def test_each_cluster_counts_once_and_keeps_all_its_members():
    ids = np.repeat(np.arange(40), 1 + np.arange(40) % 9)
    values = np.random.default_rng(0).random(len(ids))
    means = np.bincount(ids, values) / np.bincount(ids)
    plain = bounds.mean_interval(means, nx.empty_graph(40), 0, 1)
    for sources in (False, True):
        model = dependency.groups(ids, sources=sources)
        interval = bounds.mean_interval(values, model, 0, 1, weights="balanced")
        assert (interval.low, interval.high) == pytest.approx((plain.low, plain.high))
        assert list(interval.weights.values()) == pytest.approx(1 / 40 / np.bincount(ids)[ids])
        assert "all have one mean" in str(interval) and "one mean" in interval.bound.hypotheses[-1]
        median = bounds.quantile_interval(values, model, 0.5, weights="balanced")
        assert median.bound.effective_sample_size == pytest.approx(40)


def test_a_field_and_discs_gain_too():
    rho = np.array([[1, 0.9, 0], [0.9, 1, 0], [0, 0, 1]])
    field = bounds.finite_class(dependency.gaussian(rho), 2, 0, 1, weights="balanced")
    assert field.effective_sample_size == pytest.approx(1 + 2 / 1.9)
    discs = dependency.discs([0, 0.1, 0.2, 1.9, 3.7, 9], 1, sources=True)
    bound = bounds.finite_class(discs, 2, 0, 1, weights="balanced")
    assert bound.effective_sample_size == pytest.approx(3, rel=2e-3)


def test_given_weights_serve_a_class():
    bound = bounds.kernel_class(nx.empty_graph("ab"), weights={"b": 3, "a": 1}, **BALL)
    assert (bound.effective_sample_size, bound.weights) == (1.6, {"a": 0.25, "b": 0.75})
    assert "given weights" in bound.quantity
    with pytest.raises(fc.InputError, match=r"^weights= needs a graph"):
        bounds.finite_class(9, 2, 0, 1, weights="balanced")
