"""Gaussian fields and the checked series, against dense linear algebra."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import forest_complexity as fc
from forest_complexity import dependency
from forest_complexity.dependency import _fading

RING = nx.to_scipy_sparse_array(nx.cycle_graph(1000))


def correlations(spread, scale=1):
    root = np.linalg.inv(np.eye(len(spread)) - spread) * scale
    root /= np.linalg.norm(root, axis=1, keepdims=True)
    return root @ root.T


def assert_just_above(found, truth, slack=1e-6):
    assert (found >= truth).all() and (found <= truth * (1 + slack)).all()


def random_spread(seed, radius, n=30):
    random = np.random.default_rng(seed)
    spread = random.random((n, n)) * (random.random((n, n)) < 0.12)
    return spread * radius / np.abs(np.linalg.eigvals(spread)).max(), random


def test_the_denominators_of_a_series_and_of_a_ring():
    assert dependency.gaussian(0.9 ** np.arange(1000)).correlate(1).sum() == pytest.approx(18820)
    assert dependency.autoregression(0.4 * RING).correlate(1).sum() == pytest.approx(5400)


def test_one_correlation_in_every_holder():
    lags, c = (-0.7) ** np.arange(9), np.arange(9.0)
    matrix = lags[np.abs(np.subtract.outer(*[np.arange(9)] * 2))]
    frames = pd.DataFrame(matrix), pl.DataFrame(matrix)
    for given in (
        lags,
        pd.Series(lags),
        matrix,
        matrix.tolist(),
        sparse.coo_matrix(matrix),
        *frames,
    ):
        model = pickle.loads(pickle.dumps(dependency.gaussian(given)))
        assert_just_above(model.correlate(c), np.abs(matrix) @ c)


def test_the_columns_of_a_frame_are_matched_to_its_rows():
    frame = pd.DataFrame([[1, 0.5, 0], [0.5, 1, 0.1], [0, 0.1, 1]], list("abc"), list("abc"))
    model = dependency.gaussian(frame[["c", "a", "b"]])
    assert model.labels == list("abc")
    assert model.correlate(pd.Series({"c": 0, "b": 0, "a": 2})) == pytest.approx([2, 1, 0])


@pytest.mark.parametrize("radius", [0.3, 0.9, 0.999])
@pytest.mark.parametrize("seed", range(3))
def test_an_autoregression_bounds_its_correlations(seed, radius, monkeypatch):
    spread, random = random_spread(seed, radius)
    scale, c = random.uniform(0.2, 3, 30), random.random(30) * (random.random(30) < 0.8) + 1e-3
    truth = correlations(spread, scale) @ c
    for given in (spread, sparse.csc_matrix(spread)):
        assert_just_above(dependency.autoregression(given, scale).correlate(c), truth)
    monkeypatch.setattr(_fading, "DENSE_SIZE", 0)
    monkeypatch.setattr(np.linalg, "inv", None)
    cut = dependency.autoregression(sparse.csr_array(spread), scale).correlate(c)
    assert_just_above(cut, truth, 1e-3 if radius < 0.95 else np.inf)
    monkeypatch.setattr(_fading, "_MOST_ENTRIES", 300)
    assert (dependency.autoregression(sparse.csr_array(spread), scale).correlate(c) >= truth).all()


def test_spatial_weights_keep_their_labels_and_their_transformation():
    import libpysal

    neighbours = {"d": ["a"], "a": ["d", "c", "b"], "c": ["a", "b"], "b": ["a", "c"], "e": []}
    order = list(neighbours)
    spread = np.array([[(j in x) / max(len(x), 1) for j in order] for x in neighbours.values()])
    c = dict(zip(order, range(1, 6), strict=True))
    truth = dict(zip(order, correlations(0.8 * spread) @ np.arange(1, 6), strict=True))
    weights = libpysal.weights.W(neighbours, id_order=order, silence_warnings=True)
    weights.transform = "r"
    graph = libpysal.graph.Graph.from_dicts(neighbours).transform("r")
    for given in (weights, weights.to_WSP(), graph):
        model = dependency.autoregression(given, coefficient=0.8)
        assert dict(zip(model.labels, model.correlate(c), strict=True)) == pytest.approx(truth)


@pytest.mark.parametrize("radius", [0.5, 0.9999])
@pytest.mark.parametrize("holder", [np.asarray, sparse.csr_array])
def test_the_series_is_bounded_closely(holder, radius):
    spread, random = random_spread(5, radius)
    c = random.random(30) + 1e-12
    u = _fading.propagated(holder(spread), c)
    assert (u >= c + spread @ u).all()
    assert_just_above(u, np.linalg.solve(np.eye(30) - spread, c))


def test_a_long_chain_that_never_forgets_still_has_a_sum():
    u = _fading.propagated(sparse.eye_array(5000, k=1, format="csr"), np.ones(5000))
    assert_just_above(u, np.arange(5000, 0, -1))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dependency.gaussian([[1, 1.2], [1.2, 1]]), "1.2 in row 0, column 1"),
        (lambda: dependency.gaussian([[1, 0.5], [0.2, 1]]), "not symmetric"),
        (lambda: dependency.gaussian(sparse.csr_array([[1, 0], [0.2, 1]])), "not symmetric"),
        (lambda: dependency.gaussian([[4, 1], [1, 4]]), "diagonal"),
        (lambda: dependency.gaussian([[1, np.nan], [np.nan, 1]]), "finite"),
        (lambda: dependency.gaussian([0.9, 0.8]), "lag 0"),
        (lambda: dependency.gaussian([1, 0.5, -2]), "at lag 2"),
        (lambda: dependency.gaussian(np.ones((2, 3))), "square"),
        (lambda: dependency.gaussian(np.eye(2), "abc"), "labels has 3"),
        (
            lambda: dependency.gaussian(pd.DataFrame(np.eye(2), ["a", "b"], ["a", "c"])),
            "'b' has no",
        ),
        (lambda: dependency.autoregression([[0, -0.5], [0, 0]]), "negative"),
        (lambda: dependency.autoregression(RING / 2), "diverges"),
        (lambda: dependency.autoregression(RING), "diverges"),
        (
            lambda: dependency.autoregression(nx.adjacency_matrix(nx.cycle_graph(5000)) / 2),
            "diverg",
        ),
        (lambda: dependency.autoregression(np.zeros((2, 2)), [1, 0]), "scale must be above 0"),
        (lambda: fc.solve(dependency.gaussian([1, 0.5])), "bounds.mean_interval"),
        (lambda: dependency.moving_average(dependency.gaussian([1, 0.5]), 1), "bounds.sums"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(fc.InputError, match=message):
        call()
