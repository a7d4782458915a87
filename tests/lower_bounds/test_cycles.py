"""The cycle argument as a whole: its checker, its lower bound against optima, and its budget."""

import threading
import tracemalloc
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from brute_force import by_subsets, connected_case, false_optima, glued_case
from components import component_of

import forest_complexity as fc
from forest_complexity._lower_bounds.cycles import claims, finding, turns
from forest_complexity._lower_bounds.cycles.pool import Pool
from forest_complexity._lower_bounds.cycles.price import ONE
from forest_complexity._proofs.cycles import Bundle, Witness, checked_bound
from forest_complexity._proofs.referee import Refused
from forest_complexity._runtime.budget import Budget


def bound(graph, weights=None, effort=0.01):
    budget = Budget(effort=effort)
    return Pool(component_of(graph, weights).graph, budget).improve(budget)[0]


def by_turns(graph, **budget):
    component = component_of(graph)
    for _ in turns.rounds(component, Budget(**budget)):
        pass
    return component.lower


def checked(graph, cycles, share=ONE, hosts=(), weights=None, unit=1):
    """``hosts`` has pairs of a satellite and its host."""
    rows = [np.array([cycle], np.int32) for cycle in cycles]
    bundles = [Bundle(r, np.full((1, r.size * (r.size + 1) // 2), share, np.int32)) for r in rows]
    host_of = np.array([dict(hosts).get(v, -1) for v in range(len(graph))], np.int32)
    witness = Witness(bundles, ONE, host_of, unit)
    return checked_bound(component_of(graph, weights).graph, witness, Budget())


def test_the_checker_adds_prices_satellites_and_free_pairs():
    graph = nx.cycle_graph(10)
    assert checked(graph, []) == 10 + 2 * 10
    assert checked(graph, [range(10)]) == checked(graph, [range(10)] * 2, ONE // 2) == 8 * 10 - 16
    graph.add_edges_from((v, v + 10) for v in range(10))
    # Bags of 1, 2, 2, 2, 2 and 1 cost 66, and eight satellites pair with their hosts' mates.
    hosts = [(v + 10, v) for v in range(10)]
    assert checked(graph, [range(10)], hosts=hosts) == 66 + 2 * 8 + 3 * 10


def test_what_is_left_of_an_edge_counts_and_weights_are_rounded_down():
    graph = nx.cycle_graph(10)
    assert checked(graph, [range(10)], ONE // 2) == (64 + 30) // 2
    assert checked(graph, [range(10)], weights=[8] * 10, unit=3) == 64 * 6**2


def test_a_satellite_keeps_only_the_edge_to_its_host():
    graph = nx.wheel_graph(11)
    assert checked(graph, [range(1, 11)], hosts=[(0, 1)]) == 66 + 3  # the host has a bag to itself


@pytest.mark.parametrize(
    ("cycles", "share"),
    [
        ([[0, 1, 2, 3]] * 2, ONE // 2 + 1),  # overspent
        ([[0, 1, 2, 3], [0, 4, 5, 6]], ONE),  # overspent on one vertex with itself
        ([[0, 1, 2, 3]], -1),
        ([[0, 2, 1, 3]], 1),  # not along edges
        ([[1, 2, 3]], 1),  # not closed
        ([[0, 1, 2, 3, 0, 4, 5, 6]], 1),  # not simple
        ([[0, 1]], 1),
        ([[7, 1, 2, 3]], 1),
    ],
)
def test_the_checker_refuses_a_false_witness(cycles, share):
    graph = nx.cycle_graph(4)
    nx.add_cycle(graph, [0, 4, 5, 6])
    assert checked(graph, [[0, 1, 2, 3], [0, 4, 5, 6]], ONE // 2) > 0
    with pytest.raises(Refused, match="not one of the graph's, or a pair is overspent"):
        checked(graph, cycles, share)


def test_the_checker_refuses_a_weight_that_could_overflow():
    with pytest.raises(Refused, match="too large"):
        checked(nx.cycle_graph(4), [range(4)], weights=[1, 1, 1, 2**22])


@pytest.mark.parametrize("pair", [(0, 1), (4, 1), (5, 4), (4, 4), (4, 6)])
def test_the_checker_refuses_a_false_satellite(pair):
    graph = nx.cycle_graph(4)
    nx.add_path(graph, [0, 4, 5])
    assert checked(graph, [range(4)], hosts=[(4, 0)]) > 0
    with pytest.raises(Refused, match="satellite"):
        checked(graph, [range(4)], hosts=[pair])


def test_only_the_checkers_sum_is_reported(monkeypatch):
    bound(nx.grid_2d_graph(4, 4))  # so that the kernel that calls it is compiled already
    monkeypatch.setattr(claims, "divide", lambda cycles, own, totals, shares: shares.fill(ONE))
    with pytest.raises(Refused, match="overspent"):
        bound(nx.grid_2d_graph(4, 4))


def with_pendants(seed):
    """A cycle with chords, and vertices that hang from one or two of its own."""
    rng, graph = np.random.default_rng(seed), nx.cycle_graph(6 + seed % 3)
    graph.add_edges_from(rng.choice(len(graph), 2, replace=False).tolist() for _ in range(seed % 2))
    for v in range(len(graph), 10):
        graph.add_edges_from((v, u) for u in rng.choice(v, 1 + seed // 10 % 2).tolist())
    return graph, None if seed % 4 == 0 else rng.choice([0, 1, 2, 30], 10).tolist()


@pytest.mark.parametrize("seed", range(20))
def test_against_brute_force(seed):
    for graph, weights in (with_pendants(seed), glued_case(seed, 6, 9), connected_case(seed, 4, 9)):
        assert bound(graph, weights) <= by_subsets(graph, weights)


@pytest.mark.parametrize("seed", range(40))
def test_against_the_search(seed):
    graph, weights = connected_case(seed, 12, 24)
    if seed % 4 == 0:  # these are rounded to a larger unit
        weights = np.random.default_rng(seed).integers(0, 10**5, len(graph)).tolist()
    optimum = fc.solve(graph, "search", weights).value
    assert 0.3 * optimum < bound(graph, weights) <= optimum


def test_against_the_optima_that_were_once_overstated():
    for graph, weights, optimum in false_optima():
        assert bound(graph, weights) <= optimum


@pytest.mark.parametrize("name", ["grid:6x6", "grid:8x8", "karate", "hypercube:4"])
def test_it_comes_close_to_a_proved_optimum(name):
    known = fc.instances.known(name)
    assert known.optimal
    assert 0.6 * known.value < bound(fc.instances.load(name), effort=0.1) <= known.value


def test_a_weight_far_above_the_mean_is_lowered():
    graph = nx.grid_2d_graph(15, 15)
    weights = [10**6] + [1] * (len(graph) - 1)
    assert 10**11 < bound(graph, weights) < 10**12


def test_cycles_are_sought_in_every_block():
    graph = nx.path_graph(3)
    nx.add_cycle(graph, range(2, 12))
    nx.add_cycle(graph, range(11, 19))
    vertices, starts = finding.cyclic_part(component_of(graph).graph)
    assert sorted(vertices) == list(range(2, 19)) and len(set(starts[:, 1])) == 2
    assert bound(graph, effort=0.2) > 8 * 17 - 40


def test_cells_add_up_on_any_number_of_workers(monkeypatch):
    sizes, graph = [], fc.instances.load("delaunay:1200")
    monkeypatch.setattr(turns, "TUNING", replace(turns.TUNING, most_vertices=300, most_in_cell=300))
    monkeypatch.setattr(turns, "Pool", lambda cell, b: sizes.append(cell.n) or Pool(cell, b))
    one, three = (by_turns(graph, effort=0.2, workers=workers) for workers in (1, 3))
    assert 20 * len(graph) < one == three < fc.solve(graph, "tree-layering").value
    assert max(sizes) < 330


def test_it_keeps_to_the_memory_limit():
    graph, memory = fc.instances.load("delaunay:3000"), 20 * 10**6  # its tables would take 45 MB
    by_turns(nx.grid_2d_graph(5, 5), effort=0.15)
    tracemalloc.start()
    lower = by_turns(graph, effort=0.5, memory=memory)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert lower > 20 * len(graph) and peak < memory


def test_a_stop_ends_it_with_the_last_lower_bound_that_was_checked(monkeypatch):
    stop, calls, tune = threading.Event(), [], claims.tune
    component = component_of(nx.grid_2d_graph(12, 12))
    rounds = turns.rounds(component, Budget(effort=2, stop=stop))
    next(rounds)
    first = component.lower
    monkeypatch.setattr(claims, "tune", lambda *a: calls.append(stop.set()) or tune(*a))
    list(rounds)
    assert len(calls) == 1 and component.lower == first > 2000


def test_under_a_time_limit_all_workers_tune(monkeypatch):
    tables, tune = set(), claims.tune
    both = threading.Barrier(2, timeout=60)

    def meet(own, *arguments):
        if id(own) not in tables and len(tables) < 2:
            tables.add(id(own))
            both.wait()
            budget.stop.set()
        tune(own, *arguments)

    monkeypatch.setattr(claims, "tune", meet)
    budget = Budget(workers=2, memory=10**6).within(1000)
    Pool(component_of(nx.grid_2d_graph(12, 12)).graph, budget).improve(budget)
    assert len(tables) == 2


def test_nothing_is_compiled_for_a_short_budget_or_a_graph_with_one_cycle(monkeypatch):
    monkeypatch.setattr(turns, "Pool", None)
    assert by_turns(nx.grid_2d_graph(20, 20), effort=0.1) == by_turns(nx.cycle_graph(200)) == 0
    assert fc.solve(fc.instances.load("delaunay:1000")).lower_bound > 0
    assert fc.solve(fc.instances.load("karate"), time_limit=100).optimal


def test_every_component_gets_it_with_its_weights():
    graph = nx.disjoint_union(fc.instances.load("delaunay:200"), fc.instances.load("delaunay:220"))
    weights = [0.5 + v % 3 for v in graph]
    lower = fc.lower_bound(graph, weights)
    assert 25 * 1.5**2 * len(graph) < lower < fc.solve(graph, "dissection", weights).value
