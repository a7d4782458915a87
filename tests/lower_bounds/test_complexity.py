"""The formula for complete bipartite graphs, and the reduction that shows Λ to be NP-hard."""

from itertools import combinations, combinations_with_replacement

import networkx as nx
import pytest
from brute_force import by_subsets
from components import component_of

import forest_complexity as fc
from forest_complexity._lower_bounds import closed_forms
from forest_complexity._lower_bounds.families import recognise
from forest_complexity._proofs.referee import best_star


@pytest.mark.parametrize(("a", "b"), [(a, b) for a in (1, 2, 3, 4) for b in range(a, 11 - a)])
def test_the_formula_against_brute_force(a, b):
    graph = nx.complete_bipartite_graph(a, b)
    component = component_of(graph)
    member = recognise(component.graph)
    assert member.lower == component.offer(member.bags) == by_subsets(graph)


def test_the_formula_misses_no_split_of_the_larger_side():
    def value(a, leaves):
        return sum((a + c) ** 2 for c in leaves) + min(a, *leaves) ** 2

    for a in range(1, 10):
        for b in range(a, 40):
            splits = (
                [c, *((b - c + i) // t for i in range(t))]
                for c in range(1, b)
                for t in range(1, b - c + 1)
            )
            least = min([(a + b) ** 2, *(value(a, leaves) for leaves in splits)])
            assert best_star(a, b, b).value == least


def test_a_large_one_is_solved_by_its_structure():
    graph = fc.instances.load("bipartite:100x300:shuffle=1")
    result = fc.solve(graph, weights=[3] * 400)
    assert (result.value, result.optimal) == (9 * 125_715, True)
    assert result.lower_bound_argument == "complete bipartite"


@pytest.mark.parametrize("seed", range(30))
def test_a_graph_that_is_nearly_one_gets_no_false_bound(seed):
    """One edge is added or taken away, or the weights differ."""
    graph = nx.complete_bipartite_graph(2, 5)
    weights = [1 + (v * seed) % 3 for v in graph] if seed > 20 else None
    if weights is None:
        edge = list(combinations(graph, 2))[seed]
        (graph.remove_edge if graph.has_edge(*edge) else graph.add_edge)(*edge)
    component = component_of(graph, weights)
    assert (recognise(component.graph) is None) == (0 < seed <= 20)
    closed_forms.prove_closed_forms(component)
    assert component.lower <= by_subsets(graph, weights)


def three_partition_instances(size):
    """Six numbers for two groups of this sum, and whether they split so."""
    for numbers in combinations_with_replacement(range(size // 4 + 1, size // 2), 6):
        if sum(numbers) == 2 * size:
            yield numbers, any(sum(three) == size for three in combinations(numbers, 3))


def test_the_reduction_to_weighted_stars():
    answers = set()
    for size in range(6, 22, 2):
        for numbers, splits in three_partition_instances(size):
            optimum = by_subsets(nx.star_graph(7), [size, size // 2, *numbers])
            assert 2 * optimum >= 21 * size**2 and (2 * optimum == 21 * size**2) == splits
            answers.add(splits)
    assert answers == {True, False}


@pytest.mark.parametrize(
    ("size", "numbers", "splits"),
    [(6, [2] * 6, True), (10, [3, 3, 3, 3, 4, 4], True), (16, [5, 5, 5, 5, 5, 7], False)],
)
def test_the_reduction_to_unweighted_graphs(size, numbers, splits):
    cliques = nx.disjoint_union_all(map(nx.complete_graph, [size // 2, *numbers]))
    graph = nx.full_join(nx.complete_graph(size), cliques, rename=("hub", "rest"))
    result = fc.solve(graph, "search")
    assert 2 * result.value >= 21 * size**2 and (2 * result.value == 21 * size**2) == splits
