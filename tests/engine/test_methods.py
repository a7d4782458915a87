"""What holds for every method."""

import networkx as nx
import pytest
from brute_force import brute_force, by_subsets, connected_case, random_case

import forest_complexity as fc
from forest_complexity._engine.options import METHODS

# The two models take far longer, and have these cases in their own tests.
QUICK = [name for name in METHODS if name not in ("cpsat", "milp")]
PROVING = ["auto", "search"]


@pytest.mark.parametrize("seed", range(48))
def test_against_brute_force(seed):
    graph, weights = random_case(seed)
    optimum = brute_force(graph, weights)
    assert fc.lower_bound(graph, weights) <= optimum
    for method in QUICK:
        result = fc.solve(graph, method, weights)
        assert fc.check(graph, tuple(result.certificate), weights) == result.value
        assert result.lower_bound <= optimum <= result.value * (1 + 1e-12)
        assert result.optimal or method not in PROVING
        if result.optimal:
            assert result.value == pytest.approx(float(optimum), rel=1e-9)


def test_many_tiny_components_are_enumerated_together():
    cases = [connected_case(seed, 3, 9) for seed in range(220)]
    graph = nx.disjoint_union_all(part for part, _ in cases)
    optima, weights = 0, []
    for part, own in cases:
        own = own or [1] * len(part)
        optima += by_subsets(part, own)
        weights += own
    result = fc.solve(graph, weights=weights)
    assert (result.value, result.lower_bound) == (optima, optima)
    assert result.lower_bound_argument.startswith("enumeration")


@pytest.mark.parametrize("method", METHODS)
def test_graphs_without_edges(method):
    for n in (0, 1, 3):
        result = fc.solve(nx.empty_graph(n), method)
        assert (result.value, result.lower_bound, result.optimal, result.gap) == (n, n, True, 0)
        assert len(result.certificate.phi) == n


@pytest.mark.parametrize("method", QUICK)
def test_zero_weights_everywhere(method):
    result = fc.solve(nx.grid_2d_graph(5, 5), method, [0] * 25)
    assert (result.value, result.optimal) == (0, True)


@pytest.mark.parametrize("method", [name for name in QUICK if name != "search"])
def test_mostly_zero_and_wide_weights_on_a_larger_graph(method):
    graph = nx.grid_2d_graph(12, 12)
    weights = [(0, 0, 0, 1, 10**9)[i * i % 5] for i in range(144)]
    result = fc.solve(graph, method, weights)
    assert result.lower_bound <= fc.check(graph, result.certificate) == result.value


@pytest.mark.parametrize("method", [name for name in QUICK if name != "layering"])
def test_never_worse_than_one_bag(method):
    assert fc.solve(nx.disjoint_union(nx.complete_graph(6), nx.cycle_graph(4)), method).value == 52


@pytest.mark.parametrize("method", QUICK)
def test_never_worse_than_initial(method):
    graph = nx.karate_club_graph()
    assert fc.solve(graph, method, initial=fc.solve(graph)).value == 542


@pytest.mark.parametrize("method", QUICK)
def test_no_time_still_gives_a_certificate(method):
    graph = nx.disjoint_union(nx.grid_2d_graph(9, 9), nx.petersen_graph())
    result = fc.solve(graph, method, time_limit=0)
    assert result.lower_bound <= fc.check(graph, result.certificate) < 81**2


@pytest.mark.parametrize("method", ["auto", "dissection", "local"])
@pytest.mark.parametrize("name", ["delaunay:70", "preferential:300:2", "geometric:400:4"])
def test_the_answer_does_not_depend_on_workers(method, name):
    graph = fc.instances.load(name)
    one, three = (fc.solve(graph, method, seed=5, workers=workers) for workers in (1, 3))
    assert (one.certificate.phi, one.lower_bound) == (three.certificate.phi, three.lower_bound)


@pytest.mark.parametrize(
    ("graph", "weights", "optimum"),
    [
        (nx.cycle_graph(4), None, 16),
        (nx.cycle_graph(7), None, 42),
        (nx.grid_2d_graph(6, 6), None, 571),
        (nx.hypercube_graph(4), None, 247),
        (nx.dodecahedral_graph(), None, 325),
        (nx.florentine_families_graph(), None, 124),
        (nx.karate_club_graph(), None, 542),
        (nx.wheel_graph(16), None, 190),
        (nx.complete_bipartite_graph(3, 12), None, 150),
        (nx.complete_bipartite_graph(25, 20), None, 2025),
        (nx.ladder_graph(20), None, 307),
        (nx.star_graph(5), [10, 1, 1, 1, 1, 1], 225),
        (nx.cycle_graph(6), [1, 2, 3, 4, 5, 6], 378),
    ],
)
@pytest.mark.parametrize("method", PROVING)
def test_known_optima(method, graph, weights, optimum):
    result = fc.solve(graph, method, weights)
    assert (result.value, result.lower_bound, result.optimal) == (optimum, optimum, True)
