"""Bounds against the exact tails of small models, whose variables are made from fair bits."""

import itertools
import random

import networkx as nx
import numpy as np
import pytest

from forest_complexity import bounds, dependency

BITS = 10
OUTCOMES = np.array(list(itertools.product([0, 1], repeat=BITS)))


def random_model(seed):
    """Source sets, the variables (0 or 1) at every outcome, and c."""
    rng = random.Random(seed)
    sets = []
    while len(sets) < 10:
        sources = rng.sample(range(BITS), rng.choice([1, 1, 2, 3]))
        sets += [(sources, rng.choice([np.min, np.max, np.bitwise_xor.reduce]))] * rng.randint(1, 4)
    x = np.column_stack([rule(OUTCOMES[:, sources], axis=1) for sources, rule in sets])
    c = np.array([rng.choice([0, 1, 1, 2.5]) if seed % 2 else 1 for _ in sets])
    return [sources for sources, _ in sets], x, c


def statistics(x, c):
    """Each changes by at most c[i] with variable i."""
    yield "sum", x @ c
    yield "sum", -(x @ c)
    yield "lipschitz", abs((x - 0.5) @ c)
    yield "lipschitz", np.minimum(x @ c, (x ^ (np.arange(len(c)) % 2)) @ c)


def holds(bound, values):
    z = values - values.mean()
    return all((z >= t).mean() <= bound.tail(t) for t in np.unique(z))


def all_hold(seed, graph_of):
    sets, x, c = random_model(seed)
    rankings = {kind: bounds.rank(graph_of(sets), c, kind) for kind in ("sum", "lipschitz")}
    return all(holds(b, values) for kind, values in statistics(x, c) for b in rankings[kind])


@pytest.mark.parametrize("seed", range(30))
def test_every_true_tail_is_under_its_bound(seed):
    assert all_hold(seed, dependency.shared_sources)


@pytest.mark.parametrize("seed", range(12))
def test_every_true_tail_is_under_its_bound_by_sources(seed):
    assert all_hold(seed, lambda sets: dependency.shared_sources(sets, sources=True))


def test_the_new_bounds_are_among_those_tested():
    ranking = bounds.rank(dependency.shared_sources(random_model(1)[0], sources=True), 1, "sum")
    assert {"sums", "elimination", "sources"} <= {bound.theorem for bound in ranking}


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("sources", [False, True])
def test_the_true_supremum_is_under_the_bounds_for_a_class(seed, sources):
    """Points are fair signs. The loss of h in [−1, 1] is h·x, so the supremum is |mean x|."""
    sets = random_model(seed)[0]
    signs = np.column_stack([1 - 2 * (OUTCOMES[:, s].sum(axis=1) % 2) for s in sets])
    supremum = abs(signs.mean(axis=1))
    given = dependency.shared_sources(sets, sources=sources)
    kernel = bounds.kernel_class(given, lipschitz=1, norm=1, kappa=1, low=-1, high=1)
    for bound in (bounds.finite_class(given, 2, -1, 1), kernel):
        assert all((supremum >= t).mean() <= bound.tail(t) for t in np.unique(supremum))
    assert supremum.mean() <= kernel.offset / 2


def test_the_same_test_catches_a_bound_that_ignores_the_edges():
    caught = [not all_hold(seed, lambda sets: nx.empty_graph(len(sets))) for seed in range(30)]
    assert sum(caught) >= 20


def test_windows_are_under_the_m_dependent_bound():
    x = np.column_stack([OUTCOMES[:, i : i + 3].min(axis=1) for i in range(BITS - 2)])
    assert holds(bounds.m_dependent(BITS - 2, 2, 1), x.sum(axis=1))
    assert not holds(bounds.m_dependent(BITS - 2, 0, 1), x.sum(axis=1))


def test_pairwise_independence_is_not_enough():
    sets = [s for size in (1, 2, 3) for s in itertools.combinations(range(3), size)]
    zeros = sum(1 - OUTCOMES[:, s].sum(axis=1) % 2 for s in sets)
    assert bounds.mcdiarmid([1] * 7).tail(3.5) == pytest.approx(0.0302, abs=1e-4)
    assert (zeros == 7).mean() == 0.125
    assert all(holds(b, zeros) for b in bounds.rank(dependency.shared_sources(sets), 1, "sum"))
