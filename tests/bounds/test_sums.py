"""The bound for sums: its values, its weights and their checker."""

import itertools

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linprog, minimize
from scipy.sparse import csr_array

import forest_complexity as fc
from forest_complexity import bounds, dependency
from forest_complexity._input.read import as_labelled
from forest_complexity.bounds._witnesses import checkers, holder


def edge_sources(graph):
    return dependency.shared_sources(
        {v: [frozenset(e) for e in graph.edges(v)] for v in graph}, sources=True
    )


@pytest.mark.parametrize(
    ("given", "c", "janson", "sums", "digits"),
    [
        (nx.lollipop_graph(10, 990), 1, 10_000, 2080, 12),
        (nx.star_graph(5), [10, 1, 1, 1, 1, 1], 210, 149.721359550, 10),
        (edge_sources(nx.cycle_graph(5)), 1, 12.5, 10, 12),
        (edge_sources(nx.cycle_graph(5)), [1, 2, 3, 4, 5], 137.5, 108.441556864, 7),
        (nx.disjoint_union(nx.cycle_graph(5), nx.complete_graph(4)), 1, 36, 12.5 + 16, 12),
        (dependency.shared_sources([[], [], [1], [1]], sources=True), [3, 1, 1, 2], 30, 19, 7),
        (nx.path_graph(3), [1e-200, 1, 1e-30], 2, 1, 9),
        (edge_sources(nx.path_graph(3)), [1e-200, 1, 1e-30], 2, 1, 9),
        (edge_sources(nx.path_graph(3)), [1, 0, 2], 5, 5, 12),
        (edge_sources(nx.path_graph(3)), 0, 0, 0, 12),
    ],
)
def test_reference_values(given, c, janson, sums, digits):
    assert bounds.janson(given, c).denominator == pytest.approx(janson)
    assert bounds.sums(given, c).denominator == pytest.approx(sums, rel=10.0**-digits)


def random_case(seed):
    rng = np.random.default_rng(seed)
    graph = nx.gnp_random_graph(9, rng.uniform(0.1, 0.7), seed)
    return graph, rng.lognormal(0, seed % 3, 9)


@pytest.mark.parametrize("seed", range(15))
def test_some_random_independent_set_has_the_weights(seed):
    graph, c = random_case(seed)
    bound = bounds.sums(graph, c)
    w = np.array([bound.certificate.weights[v] for v in graph])
    sets = list(nx.find_cliques(nx.complement(graph)))
    cover = np.array([[v in members for members in sets] for v in graph], float)
    assert linprog(np.ones(len(sets)), -cover, -w).fun <= 1 + 1e-7
    assert bound.denominator == pytest.approx((c * c / w).sum())
    assert bound.denominator <= bounds.janson(graph, c).denominator
    assert bound.denominator <= bounds.elimination(graph, c).denominator * (1 + 1e-12)


@pytest.mark.parametrize("seed", range(8))
def test_finners_weights_fit_and_are_the_best(seed):
    rng = np.random.default_rng(seed)
    reads, c = rng.random((8, 6)) < 0.35, rng.uniform(0.5, 3, 8)
    model = dependency.shared_sources([np.flatnonzero(x).tolist() for x in reads], sources=True)
    bound = bounds.sums(model, c)
    w = np.array(list(bound.certificate.weights.values()))
    assert (w @ reads <= 1 + 1e-12).all()
    assert w.max() <= 1
    best = minimize(
        lambda w: (c * c / w).sum() / (c @ c),
        np.full(8, 0.1),
        bounds=[(1e-3, 1)] * 8,
        constraints={"type": "ineq", "fun": lambda w: 1 - w @ reads},
        tol=1e-10,
    )
    assert bound.denominator == pytest.approx(best.fun * (c @ c), rel=1e-5)
    assert bound.denominator <= bounds.sums(model.graph, c).denominator * (1 + 1e-5)


def test_discs_are_never_above_their_graph():
    points = np.random.default_rng(0).uniform(0, 30, (300, 2))
    model = dependency.discs(points, 1, sources=True)
    assert bounds.sums(model, 1).denominator <= bounds.sums(model.graph, 1).denominator


@pytest.mark.parametrize("time_limit", [0, None])
def test_the_weights_of_discs_fit_at_every_point_of_space(time_limit):
    rng = np.random.default_rng(0)
    centres, points = rng.uniform(0, 6, (80, 2)), rng.uniform(-1, 7, (5000, 1, 2))
    model = dependency.discs(centres, 1, sources=True)
    weights = bounds.sums(model, rng.lognormal(size=80), time_limit=time_limit).certificate.weights
    loads = (np.square(points - centres).sum(axis=2) < 1) @ list(weights.values())
    assert 0.5 < loads.max() <= 1 + 1e-12


def test_with_no_time_it_is_still_under_janson_and_the_clocks():
    graph = nx.barabasi_albert_graph(300, 3, 1)
    bound = bounds.sums(graph, 1, time_limit=0)
    assert bound.denominator <= bounds.janson(graph, 1, time_limit=0).denominator
    assert bounds.sums(graph, 1).denominator < bound.denominator <= 300 + 2 * len(graph.edges)


@pytest.mark.parametrize(
    ("starts", "ends", "horizons", "message"),
    [
        ([0, 1, 1], [1, 2, 2], [2, 2, 2], "neighbours 1 and 2"),
        ([0, 1, 0], [1, 2, 1], [1, 2, 2], "neighbours 0 and 1"),
        ([0, 1, 0], [1, 3, 1], [2, 2, 2], "variable 1"),
        ([0, 1, -1], [1, 2, 1], [2, 2, 2], "variable 2"),
        ([0, 1, np.nan], [1, 2, 1], [2, 2, 2], "variable 2"),
    ],
)
def test_the_checker_refuses_intervals(starts, ends, horizons, message):
    with pytest.raises(fc.InvalidCertificate, match=message):
        checkers.from_intervals(as_labelled(nx.path_graph(3)), *np.array([starts, ends, horizons]))


@pytest.mark.parametrize(
    ("part", "whole", "message"),
    [([1, 1, 1], [2, 1.9, 1], "'b' reads a source"), ([1, 1, 2], [2, 2, 1], "'c' has a weight")],
)
def test_the_checker_refuses_loads(part, whole, message):
    with pytest.raises(fc.InvalidCertificate, match=message):
        checkers.from_loads(
            csr_array([[1.0, 1, 0]]), "abc", checkers.Ratios(*np.array([part, whole]))
        )


def test_no_bound_rests_on_unchecked_weights(monkeypatch):
    monkeypatch.setattr(holder, "_ends", lambda graph, order, lengths: lengths)
    monkeypatch.setattr(holder, "fitted", lambda readers, reads, part: checkers.Ratios(part, part))
    for given in (nx.path_graph(3), edge_sources(nx.path_graph(3))):
        with pytest.raises(fc.InvalidCertificate):
            bounds.sums(given, 1)


def test_dense_sharing_builds_no_graph(monkeypatch):
    users, items = zip(*itertools.product(range(8), range(4000)), strict=True)
    model, n = dependency.groups(users, items, sources=True), 32_000
    monkeypatch.setattr(dependency.Sources, "_labelled_graph", None)
    assert bounds.sums(model, 1).denominator == 4000 * n
    assert bounds.finite_class(model, 5, 0, 1).effective_sample_size == 8
    kernel = bounds.kernel_class(model, lipschitz=1, norm=1, kappa=1, low=0, high=1)
    assert kernel.effective_sample_size == pytest.approx(n / 4007)
    stable = bounds.stability(model, 1 / n, 1, time_limit=0)
    assert stable.numbers["Δ"] == 4006
    assert "counted through the sources" in str(stable)
    ranking = bounds.rank(model, 1, "sum", time_limit=0)
    assert {bound.theorem for bound in ranking} == {"sums", "sources", "m-dependent"}
    assert "not built" in ranking.excluded["elimination"]
    assert ranking[-1].numbers["m"] == 28_000
