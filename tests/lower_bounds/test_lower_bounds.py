"""Each argument by itself, against optima."""

import itertools

import networkx as nx
import numpy as np
import pytest
from brute_force import connected_case
from components import component_of

import forest_complexity as fc
from forest_complexity._core.budget import Budget
from forest_complexity._core.cut_vertices import biconnected_size
from forest_complexity._lower_bounds import closed_forms, packing, sizes

ARGUMENTS = [
    lambda component, budget: closed_forms.prove_closed_forms(component),
    closed_forms.prove_connectivity,
    packing.run,
    sizes.run,
]
REGULAR = [nx.random_regular_graph(d, n, seed=n) for d in (3, 4, 6) for n in (8, 12, 16, 20)]


def fewest_outside(graph):
    """The least number of outside neighbours of s to n/2 vertices, for each s."""
    exact = [
        min(len(nx.node_boundary(graph, s)) for s in itertools.combinations(graph, size))
        for size in range(len(graph) // 2 + 1)
    ]
    return np.minimum.accumulate(np.array(exact, float)[::-1])[::-1].copy()


@pytest.mark.parametrize(
    ("graph", "weights"),
    [connected_case(seed, 4, 20) for seed in range(45)] + [(graph, None) for graph in REGULAR],
)
def test_no_argument_exceeds_the_optimum(graph, weights):
    optimum = fc.solve(graph, "search", weights).value
    for argument in ARGUMENTS:
        component = component_of(graph, weights)
        argument(component, Budget(effort=0.02))
        assert component.lower <= optimum


@pytest.mark.parametrize(
    "graph", [connected_case(seed, 4, 13)[0] for seed in range(30)] + REGULAR[:2] + REGULAR[4:6]
)
def test_size_recursion_with_the_exact_boundaries(graph):
    outside = fewest_outside(graph)
    assert sizes.size_bound(len(graph), outside) <= fc.solve(graph, "search").value + 1e-9
    assert np.all(sizes.outside_neighbours(component_of(graph).graph, 5, Budget()) <= outside)


@pytest.mark.parametrize(
    ("name", "least", "argument"),
    [
        ("tree:5000", 19_997, "lightest bag"),
        ("cycle:100001", 799_994, "cycle"),
        ("grid:16x16:shuffle=1", 3000, "packing"),
    ],
)
def test_a_result_names_its_argument(name, least, argument):
    result = fc.solve(fc.instances.load(name))
    assert result.value >= result.lower_bound >= least
    assert result.lower_bound_argument == argument


@pytest.mark.parametrize("seed", range(30))
def test_the_block_that_is_counted_is_one(seed):
    graph = connected_case(seed, 5, 30)[0]
    blocks = [len(block) for block in nx.biconnected_components(graph)]
    size = biconnected_size(component_of(graph).graph)
    assert size == max(blocks) if max(blocks) > len(graph) // 2 + 1 else size in [1, *blocks]


def test_a_leaf_does_not_hide_a_large_block():
    graph = nx.grid_2d_graph(20, 20)
    graph.add_edge("leaf", (5, 5))
    assert fc.solve(graph, "layering").lower_bound == 8 * 400 - 14 + 1


def test_flows_see_that_an_expander_needs_large_bags():
    component = component_of(fc.instances.load("cubic:400"))
    sizes.run(component, Budget())
    assert component.argument == "size recursion"
    assert 20 * 400 < component.lower < fc.solve(fc.instances.load("cubic:400"), "dissection").value


def test_packing_uses_weights():
    graph = nx.grid_2d_graph(12, 12)
    weights = [1 + 9 * (x < 6) for x, _ in graph]
    assert 80_000 < fc.lower_bound(graph, weights) <= fc.solve(graph, weights=weights).value


def test_packing_counts_the_work_of_pieces_that_formulas_prove(monkeypatch):
    pieces, with_formulas = [], packing._with_formulas
    monkeypatch.setattr(packing, "_with_formulas", lambda g: pieces.append(g) or with_formulas(g))
    packing.run(component_of(nx.cycle_graph(24)), Budget(effort=0.05))
    assert 2 < len(pieces) < 300
