import networkx as nx
import numpy as np
import pytest
from elimination_by_hand import cost_of, elimination_component, least_cost, random_case

from forest_complexity._exact import revealed_sets
from forest_complexity._runtime.budget import Budget

NO_TREE = nx.Graph({0: [1, 5], 1: [6], 2: [6, 7], 3: [4, 6, 7], 5: [4, 6]})


def test_the_search_agrees_with_brute_force():
    for seed in range(80):
        graph, weights = random_case(seed, 2, 7)
        component = elimination_component(graph, weights)
        revealed_sets.run(component, Budget())
        assert component.value == component.lower == least_cost(graph, weights)


def test_tiny_components_are_solved_side_by_side():
    cases = [random_case(seed, 2, 7) for seed in range(100, 130)]
    union = nx.disjoint_union_all(graph for graph, _ in cases)
    arrays = elimination_component(union, [w for _, weights in cases for w in weights]).graph
    starts = np.cumsum([0] + [len(graph) for graph, _ in cases], dtype=np.int32)
    blocks, values = np.zeros(len(union), np.int32), np.array([sum(w) ** 2.0 for _, w in cases])
    revealed_sets.solve_tiny(arrays, starts, np.arange(len(cases), dtype=np.int32), blocks, values)
    for case, value, own in zip(cases, values, np.split(blocks, starts[1:-1]), strict=True):
        assert value == least_cost(*case) == cost_of(*case, own)


@pytest.mark.parametrize(
    ("graph", "weights", "value"),
    [
        (nx.path_graph(10), None, 36),
        (nx.cycle_graph(7), None, 41),
        (nx.grid_2d_graph(3, 3), None, 61),
        (nx.grid_2d_graph(4, 4), None, 150),
        (nx.petersen_graph(), None, 96),
        (nx.wheel_graph(14), None, 133),
        (nx.power(nx.path_graph(12), 4), None, 128),
        (nx.cycle_graph(6), range(1, 7), 344),
        (nx.star_graph(5), [10, 1, 1, 1, 1, 1], 225),
        (NO_TREE, [1, 1, 1, 4, 4, 4, 3, 1], 337),
    ],
)
def test_known_values(graph, weights, value):
    component = elimination_component(graph, weights)
    revealed_sets.run(component, Budget())
    assert component.value == component.lower == value


def test_a_search_that_is_cut_short_proves_nothing():
    component = elimination_component(nx.grid_2d_graph(4, 5))
    revealed_sets.run(component, Budget(), steps=1)
    assert component.lower == 0
