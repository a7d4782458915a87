"""Each argument by itself, against optima."""

from collections import Counter

import networkx as nx
import pytest
from brute_force import connected_case
from components import component_of

import forest_complexity as fc
from forest_complexity._kernels.arrays import biconnected_size
from forest_complexity._lower_bounds import closed_forms, schedule
from forest_complexity._runtime.budget import Budget

ARGUMENTS = [
    lambda component, budget: closed_forms.prove_closed_forms(component),
    closed_forms.prove_connectivity,
    schedule.run,
]
REGULAR = [nx.random_regular_graph(d, n, seed=n) for d in (3, 4, 6) for n in (8, 12, 16, 20)]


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
    ("name", "least", "argument"),
    [
        ("tree:5000", 19_997, "lightest bag"),
        ("cycle:100001", 799_994, "cycle"),
        ("cubic:200", 3000, "size recursion"),
        ("m-dependent:400:4:shuffle=1", 6347, "sequence"),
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


@pytest.mark.parametrize("name", ["cubic:300", "grid:4x60"])
def test_with_no_time_limit_the_workers_do_not_matter(name):
    found = set()
    for workers in (1, 3):
        component = component_of(fc.instances.load(name))
        schedule.run(component, Budget(effort=0.1, workers=workers))
        found.add((component.lower, component.argument))
    assert len(found) == 1


def time_taken(**arguments):
    """Hundredths of the budget that each gets. An argument is a promise and its most steps."""
    taken, budget = Counter(), Budget(effort=100)

    def rounds(name, promise, steps):
        for _ in range(steps):
            taken[name] += 1
            budget.count(1)
            yield promise

    running = [rounds(name, *argument) for name, argument in arguments.items()]
    schedule.favour_the_leader(running, component_of(nx.cycle_graph(9)), budget)
    return taken


def test_each_argument_has_a_trial_and_the_leader_gets_the_rest():
    assert time_taken(a=(10, 999), b=(20, 999), c=(19, 999)) == {"a": 3, "b": 94, "c": 3}


def test_what_the_leader_leaves_goes_to_the_next_best():
    taken = time_taken(a=(10, 999), b=(20, 30), c=(19, 999), unfit=(99, 0))
    assert taken == {"a": 3, "b": 30, "c": 67}


@pytest.mark.parametrize(
    ("graph", "argument"),
    [
        (nx.triangular_lattice_graph(16, 30), "cycles"),
        (nx.random_regular_graph(3, 2000, seed=1), "size recursion"),
        (nx.connected_caveman_graph(40, 8), "packing"),
    ],
)
def test_each_argument_wins_where_it_is_strongest(graph, argument):
    component = component_of(graph)
    schedule.run(component, Budget(effort=0.3))
    assert component.argument == argument


@pytest.mark.parametrize(
    ("name", "argument"), [("delaunay:2500", "cycles"), ("cubic:2500", "size recursion")]
)
def test_an_argument_that_starts_slowly_still_wins(name, argument):
    component = component_of(fc.instances.load(name))
    schedule.run(component, Budget())
    assert component.argument == argument
