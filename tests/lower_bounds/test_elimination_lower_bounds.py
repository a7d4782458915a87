import networkx as nx
import pytest
from elimination_by_hand import elimination_component, random_case

from forest_complexity._exact import revealed_sets as exact
from forest_complexity._lower_bounds import closed_forms
from forest_complexity._runtime.budget import Budget


def lower_bound(graph, weights=None):
    component = elimination_component(graph, weights)
    closed_forms.prove_connected(component)
    closed_forms.run(component, Budget())
    return component.lower


def test_no_lower_bound_is_above_the_optimum():
    tight = 0
    for seed in range(400):
        case = random_case(seed, 2, 11)
        solved = elimination_component(*case)
        exact.run(solved, Budget())
        lower = lower_bound(*case)
        assert lower <= solved.value
        tight += lower == solved.value
    assert tight > 40


def test_the_least_sum_of_squares_is_found_among_all_counts():
    for total in range(1, 40):
        for cut in range(1, 12):
            sums = (
                sum(((total + (p - 1) * cut + i) // p) ** 2 for i in range(p)) for p in range(1, 45)
            )
            assert closed_forms._least_squares(total, cut) == min(sums)


@pytest.mark.parametrize(
    ("graph", "value"),
    [
        (nx.balanced_tree(3, 4), 4 * 120),
        (nx.cycle_graph(100), 784),
        (nx.cycle_graph(101), 793),
        (nx.complete_bipartite_graph(3, 30), 360),
        (nx.power(nx.path_graph(60), 4), 14 * 64),
    ],
)
def test_connectivity_proves_simple_shapes(graph, value):
    assert lower_bound(graph) == value
