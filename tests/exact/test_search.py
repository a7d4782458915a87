"""The branch and bound by itself, with no heuristic or closed form to lean on."""

import random

import networkx as nx
import pytest
from brute_force import brute_force, by_subsets, connected_case
from components import component_of

import forest_complexity as fc
from forest_complexity._core.budget import Budget
from forest_complexity._core.pricing import price
from forest_complexity._exact.search.cuts import least_cuts
from forest_complexity._exact.search.prover import Prover
from forest_complexity._exact.search.rooted import RootedSearch


def assert_tight_from_every_root(graph, weights, optimum, memory=10**7):
    """With the goal just above Λ, any rule that prunes too much loses the optimum."""
    arrays = component_of(graph, weights).graph
    for root in range(len(graph)):
        search = RootedSearch(arrays, root, memory)
        search.aim(optimum)
        assert search.advance(10**9) == optimum
        search.aim(optimum + 1)
        assert search.advance(10**9) == optimum
        assert price(arrays, search.best_bags()) == optimum


def test_every_connected_graph_up_to_six_vertices():
    graphs = [g for g in nx.graph_atlas_g() if 2 <= len(g) <= 6 and nx.is_connected(g)]
    assert len(graphs) == 142
    for graph in graphs:
        assert brute_force(graph) == by_subsets(graph)
        assert_tight_from_every_root(graph, None, brute_force(graph))


@pytest.mark.parametrize("seed", range(90))
def test_seeded_graphs_with_zero_and_wide_weights(seed):
    graph, weights = connected_case(seed, 7, 11)
    assert_tight_from_every_root(graph, weights, by_subsets(graph, weights))


@pytest.mark.parametrize("seed", range(30))
def test_all_roots_agree_on_larger_graphs(seed):
    graph, weights = connected_case(seed, 14, 20)
    assert_tight_from_every_root(graph, weights, fc.solve(graph, "search", weights).value)


@pytest.mark.parametrize("seed", range(8))
def test_rounding_of_real_weights_never_passes_a_lower_bound_for_a_solution(seed):
    rng = random.Random(seed)
    for case in range(100):
        graph = nx.path_graph(6) if case % 2 else connected_case(rng.randrange(10**6), 4, 7)[0]
        weights = [rng.uniform(1, 2) for _ in graph]
        result = fc.solve(graph, "search", weights)
        assert result.optimal
        assert result.value == pytest.approx(by_subsets(graph, weights), rel=1e-9)


def test_a_table_of_a_few_entries_changes_no_answer():
    assert_tight_from_every_root(nx.grid_2d_graph(5, 5), None, 329, memory=1)


@pytest.mark.parametrize("seed", [1, 5, 6])
def test_agrees_with_cpsat(seed):
    graph, weights = connected_case(seed, 10, 11)
    assert fc.solve(graph, "search", weights).value == fc.solve(graph, "cpsat", weights).value


@pytest.mark.parametrize("seed", range(12))
def test_least_cuts(seed):
    graph, weights = connected_case(seed, 8, 25)
    arrays = component_of(graph, weights).graph
    split = nx.DiGraph([((u, "out"), (v, "in")) for u, v in graph.to_directed().edges])
    split.add_edges_from(((v, "in"), (v, "out"), {"capacity": arrays.weights[v]}) for v in graph)
    assert least_cuts(arrays, 0).tolist() == [
        0 if v == 0 or v in graph[0] else nx.maximum_flow_value(split, (0, "out"), (v, "in"))
        for v in graph
    ]


def test_a_paused_search_leaves_true_lower_bounds_and_goes_on():
    component = component_of(nx.grid_2d_graph(6, 6))
    prover, lowers = Prover(component, 10**7), set()
    while not component.proved:
        prover.run(Budget(), 500)
        lowers.add(component.lower)
    assert len(lowers) > 5
    assert max(lowers) == component.value == 571


def test_more_than_128_vertices():
    result = fc.solve(nx.ladder_graph(100), "search")
    assert (result.value, result.optimal, result.lower_bound_argument) == (1587, True, "search")


def test_too_many_vertices_are_refused():
    with pytest.raises(fc.InputError, match=r"256 vertices.*400: use the method auto"):
        fc.solve(nx.grid_2d_graph(20, 20), "search")
