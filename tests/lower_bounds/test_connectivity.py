"""Levels against networkx's cuts, and their lower bound against optima."""

import itertools
import random
import threading

import networkx as nx
import numpy as np
import pytest
from brute_force import by_subsets, connected_case
from components import component_of

from forest_complexity._lower_bounds import connectivity
from forest_complexity._lower_bounds.closed_forms import prove_connectivity
from forest_complexity._runtime.budget import Budget


def dense_case(seed, least, most):
    """A connected graph whose degrees vary widely."""
    rng = random.Random(seed)
    n = rng.randint(least, most)
    pull = [rng.uniform(0.2, 1) for _ in range(n)]
    graph = nx.path_graph(n)
    pairs = itertools.combinations(range(n), 2)
    graph.add_edges_from((u, v) for u, v in pairs if rng.random() < pull[u] * pull[v])
    return graph


def sequence(n, m, seed):
    """An m-dependent sequence, with its vertices in random order."""
    graph = nx.empty_graph(random.Random(seed).sample(range(n), n))
    graph.add_edges_from((v, v - k) for k in range(1, m + 1) for v in range(k, n))
    return graph


@pytest.mark.parametrize("seed", range(40))
def test_no_small_cut_parts_two_vertices_of_a_level(seed):
    graph = dense_case(seed, 5, 13) if seed % 2 else connected_case(seed, 5, 16)[0]
    level = connectivity.levels(component_of(graph).graph, Budget(seed=seed))
    assert np.count_nonzero(level == level.max()) >= level.max()
    for u, v in nx.non_edges(graph):
        assert nx.node_connectivity(graph, u, v) >= min(level[u], level[v])
    assert level.min() >= min(nx.node_connectivity(graph), 2 * len(graph) // 3)


@pytest.mark.parametrize("seed", range(40))
def test_connectivity_never_exceeds_the_optimum(seed):
    graph = dense_case(seed, 3, 9)
    weights = [random.Random(seed + v).choice([[1], [2, 3], [0, 1, 5]][seed % 3]) for v in graph]
    component = component_of(graph, weights)
    prove_connectivity(component, Budget())
    assert component.lower <= by_subsets(graph, weights)


@pytest.mark.parametrize(("n", "m"), [(1000, 10), (3000, 30), (300, 3)])
def test_a_sequence_has_its_connectivity_for_linear_work(n, m):
    component = component_of(sequence(n, m, seed=m))
    prove_connectivity(component, Budget(effort=n * m / 1e6))
    assert component.lower == 4 * m * n - 3 * m * m - m * m // 2


def test_a_ring_takes_less_than_quadratic_work():
    ring = component_of(nx.circulant_graph(5000, [1, 2])).graph
    assert connectivity.levels(ring, Budget(effort=0.1)).min() == 4


def test_leaves_do_not_hide_a_dense_core():
    graph = nx.random_regular_graph(10, 200, seed=1)
    graph.add_edges_from((v, 200 + v) for v in range(50))
    component = component_of(graph)
    prove_connectivity(component, Budget())
    assert component.lower >= 4 * (10 * 200 + 50) - 4 * 10**2


def test_a_dense_graph_keeps_its_budget(monkeypatch):
    graph = component_of(nx.gnp_random_graph(100, 0.6, seed=1)).graph
    stop, fans, fan = threading.Event(), [], connectivity.fan
    monkeypatch.setattr(connectivity, "fan", lambda *a: fans.append(stop.set()) or fan(*a))
    connectivity.levels(graph, Budget(stop=stop))
    assert len(fans) == 1
