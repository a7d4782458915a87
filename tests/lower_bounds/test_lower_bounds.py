"""Each argument by itself, against optima."""

import itertools
from collections import Counter

import networkx as nx
import pytest
from brute_force import connected_case
from components import component_of

import forest_complexity as fc
from forest_complexity._engine.portfolios import lower_bounds
from forest_complexity._kernels.arrays import biconnected_size
from forest_complexity._lower_bounds import closed_forms
from forest_complexity._lower_bounds.cycles import pool
from forest_complexity._runtime.budget import Budget

ARGUMENTS = [
    lambda component, budget: closed_forms.prove_closed_forms(component),
    closed_forms.prove_connectivity,
    lower_bounds._take_turns,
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
        ("m-dependent:400:4:shuffle=1", 6344, "connectivity"),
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
        lower_bounds.run(component, Budget(effort=0.1, workers=workers))
        found.add((component.lower, component.argument))
    assert len(found) == 1


def time_taken(monkeypatch, ripe=0, **prospects):
    """Hundredths of a second that each argument gets. The cycles take 2, then 10, then the rest."""
    taken = Counter()

    def argument(name):
        def rounds(*arguments):
            budget = arguments[-1]
            for turn in [2, 10, 100] if name == "turns" else itertools.repeat(1):
                turn = min(turn, 100 * budget.seconds())
                taken[name] += turn
                budget.count(turn / 100)
                yield pool.Prospect(prospects[name], 1, 0) if name == "turns" else prospects[name]

        return rounds

    for name in prospects:
        module = pool if name == "turns" else getattr(lower_bounds, name)
        monkeypatch.setattr(module, "rounds", argument(name))
    monkeypatch.setattr(lower_bounds.race, "ripe_seconds", lambda graph: ripe)
    lower_bounds.run(component_of(nx.grid_2d_graph(20, 20)), Budget())
    return taken


def test_the_time_goes_to_the_argument_with_the_better_prospect(monkeypatch):
    taken = time_taken(monkeypatch, race=100, packing=200, turns=150)
    assert taken["turns"] == 2 < taken["race"] < 10 < 85 < taken["packing"]
    assert time_taken(monkeypatch, race=100, packing=200, turns=400)["turns"] > 90


def test_a_close_or_unripe_rival_gets_its_chance_before_the_cycles_take_all(monkeypatch):
    assert 25 < time_taken(monkeypatch, race=100, packing=190, turns=200)["packing"] < 45
    assert time_taken(monkeypatch, race=100, packing=10, turns=200)["race"] < 3
    assert 5 < time_taken(monkeypatch, ripe=1.5, race=100, packing=10, turns=200)["race"] < 45
