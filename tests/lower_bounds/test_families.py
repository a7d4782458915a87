"""Sequences, circles, ladders, wheels and fans: their formulas, their recognition, their record."""

import random
from itertools import combinations, permutations
from pathlib import Path
from types import ModuleType

import networkx as nx
import numpy as np
import pytest
from brute_force import by_subsets
from components import component_of

import forest_complexity as fc
from forest_complexity._exact.search.prover import Prover
from forest_complexity._lower_bounds import families
from forest_complexity._lower_bounds.closed_forms import prove_closed_forms
from forest_complexity._proofs import referee
from forest_complexity._runtime.budget import Budget


def members(n):
    """The name of every connected member with n ≥ 4 vertices."""
    yield from (f"m-dependent:{n}:{m}" for m in range(1, n))
    yield from (f"circle:{n}:{m}" for m in range(1, n // 2 + 1))
    yield from (f"wheel:{n}", f"fan:{n}")
    if n % 2 == 0:
        yield f"ladder:{n}"


def shuffled(name, seed=1):
    return fc.instances.load(f"{name}:shuffle={seed}")


@pytest.mark.parametrize("n", range(4, 21))
def test_the_formulas_equal_the_search(n):
    """A bare component has no closed forms, so the search proves all of it."""
    for name in members(n):
        component, budget = component_of(shuffled(name)), Budget(memory=10**8)
        Prover(component, budget).run(budget)
        assert component.argument == "search"
        assert component.lower == component.value == fc.instances.known(name).value, name


@pytest.mark.parametrize("n", [*range(4, 27), 41, 60])
def test_every_member_is_recognised_in_any_order(n):
    for name in members(n):
        for seed in range(3):
            component = component_of(shuffled(name, seed))
            member = families.recognise(component.graph)
            assert member.lower == component.offer(member.bags) == fc.instances.known(name).value


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("m-dependent:400:4", 6_347),
        ("m-dependent:10000:5", 199_917),
        ("m-dependent:1000:50", 191_667),
        ("wheel:100", 3_088),
        ("wheel:10000", 3_082_284),
        ("fan:100", 2_854),
        ("fan:10000", 3_055_958),
        ("grid:50x2", 787),
    ],
)
def test_known_values(name, value):
    assert fc.instances.known(name)[:3] == (value, value, True)


def test_connectivity_alone_does_not_give_the_formula():
    graph = nx.complete_bipartite_graph(4, 8)
    assert (nx.node_connectivity(graph), referee.chain(12, 4)) == (4, 139)
    assert fc.lower_bound(graph) == 138


@pytest.mark.parametrize("is_wheel", [False, True])
def test_no_star_is_missed(is_wheel):
    """Every centre, smallest leaf and number of leaves is tried, so a leaf may be over 2p."""

    def values(n):
        for p in range(2, n):
            for t in range(1, p - is_wheel):
                for c in range(1, n - p - t + 1):
                    sizes = [c, *((n - p - c + i) // t for i in range(t))]
                    yield sum((p + size) ** 2 for size in sizes) + min(p, *sizes) ** 2

    for n in range(4, 60):
        assert referee.wheel_or_fan(n, is_wheel).value == min([n * n, *values(n)])


@pytest.mark.parametrize(
    ("name", "argument"),
    [
        ("m-dependent:3000:7", "sequence"),
        ("circle:3001:3", "circle"),
        ("circle:302:150", "circle"),
        ("ladder:3000", "ladder"),
        ("wheel:3000", "wheel"),
        ("fan:3000", "fan"),
    ],
)
def test_a_large_member_is_proved_into_a_file(name, argument, tmp_path):
    graph, path, value = shuffled(name), tmp_path / "proof", fc.instances.known(name).value
    result = fc.solve(graph, proof=path)
    assert (result.value, result.proof_bound, result.optimal) == (value, value, True)
    assert result.lower_bound_argument == argument
    assert fc.check_proof(graph, path) == value
    labelled = {str(v): set(map(str, graph[v])) for v in graph}
    assert referee.check(labelled, dict.fromkeys(labelled, 1), path)[:2] == (value, value)


@pytest.mark.parametrize("weight", [3, 0.25])
def test_members_as_components_with_equal_weights(weight, tmp_path):
    names = ["wheel:300", "fan:40", "fan:40", "ladder:400", "m-dependent:500:3", "circle:7:2"]
    graph = nx.disjoint_union_all(map(shuffled, names))
    weights = [weight] * len(graph)
    result = fc.solve(graph, weights=weights, proof=tmp_path / "proof")
    value = weight**2 * sum(fc.instances.known(name).value for name in names)
    assert result.value == result.lower_bound == value
    assert fc.check_proof(graph, tmp_path / "proof", weights) == value


def test_a_heuristic_keeps_its_own_partition():
    result = fc.solve(shuffled("wheel:100"), "layering")
    assert result.value > result.lower_bound == 3_088


def assert_no_false_bound(graph, weights=None):
    component = component_of(graph, weights)
    prove_closed_forms(component, offers=True)
    if component.lower and families.recognise(component.graph):
        assert component.lower <= by_subsets(graph, weights), list(graph.edges)


@pytest.mark.parametrize("name", [*members(6), *members(7), *members(8)])
def test_a_graph_that_is_nearly_a_member_gets_no_false_bound(name):
    """An edge is added or taken away, or two are swapped, or the weights differ."""
    member, rng = shuffled(name), random.Random(0)
    for edge in combinations(member, 2):
        graph = member.copy()
        (graph.remove_edge if graph.has_edge(*edge) else graph.add_edge)(*edge)
        if nx.is_connected(graph):
            assert_no_false_bound(graph)
    for seed in range(10):  # the degrees stay, so only the check of the order can refuse it
        graph = member.copy()
        nx.connected_double_edge_swap(graph, seed=seed)
        assert_no_false_bound(graph)
    assert_no_false_bound(member, [rng.randint(2, 4) for _ in member])


@pytest.mark.parametrize("name", ["m-dependent:40:3", "circle:40:2", "ladder:40", "wheel:40"])
def test_the_run_believes_no_order_that_the_checker_refuses(name):
    for seed in range(60):
        graph = shuffled(name, seed)
        nx.connected_double_edge_swap(graph, seed=seed)
        if member := families.recognise(component_of(graph).graph):
            around = [set(graph[v]) for v in range(40)]
            assert referee.family_bound(around, *member.record[1:]) == member.lower


def test_a_wrong_guess_at_the_order_proves_nothing(monkeypatch):
    graph = component_of(shuffled("circle:30:2")).graph
    for order in (np.arange(30), np.zeros(30, int)):
        monkeypatch.setattr(families, "_walk", lambda *_, order=order: order)
        assert families.recognise(graph) is None


def test_a_graph_that_only_resembles_a_ladder_is_not_given_its_partition():
    """It has a ladder's degrees and its cycle, but one rung is askew and one lies along a rail."""
    graph = nx.cycle_graph(12)
    graph.add_edges_from([(1, 10), (2, 9), (4, 7), (6, 8)])
    component = component_of(graph)
    assert component.price(component.graph, families.recognise(component.graph).bags) == np.inf
    prove_closed_forms(component, offers=True)
    assert component.lower == referee.chain(12, 2) <= fc.solve(graph, "search").value


# The record


def false_bounds(checker):
    """Play a dishonest prover, who offers each record for graphs that are nearly members."""
    graphs = [nx.path_graph(8), nx.star_graph(7), nx.cycle_graph(8), nx.wheel_graph(9)]
    graphs += [fc.instances.load("fan:9"), fc.instances.load("m-dependent:9:2")]
    for graph in graphs:
        n = len(graph)
        around, orders = [set(graph[v]) for v in graph], [list(graph), [0, 1] * (n // 2), [0, 1]]
        for weights in ([1] * n, [2] + [1] * (n - 1)):
            optimum = by_subsets(graph, weights)
            for family in ("sequence", "circle", "fan", "wheel"):
                for m, order in ((m, order) for m in (-1, 0, 1, 2, 3) for order in orders):
                    piece = checker.Piece(around, weights, checker.Lane)
                    try:
                        piece.read(["order", family, m, order])
                    except (checker.Refused, ZeroDivisionError):
                        continue
                    if piece.shown > optimum:
                        yield family, m, order


def test_no_record_shows_a_false_bound():
    assert list(false_bounds(referee)) == []


@pytest.mark.parametrize(
    ("rule", "loosened"),
    [
        ("sorted(whole(order, n)) == list(range(n))", "True"),
        ("whole([m], n) != [0]", "True"),
        ("around[order[0]].issuperset(line)", "True"),
        ("line + line[:m] if is_closed else line", "line"),
        ("i + 1 + m]", "i + m]"),
        ("2 * m if is_closed else m", "2 * m"),
        ("p - 1 if is_wheel else p", "p - 1"),
        ("r * r) + 2) // 3", "r * r) + 3) // 3"),
        ("min(self.w) ** 2 * family_bound", "max(self.w) ** 2 * family_bound"),
    ],
)
def test_a_loosened_checker_is_caught(rule, loosened):
    source, checker = Path(referee.__file__).read_text("utf-8"), ModuleType("loosened")
    assert source.count(rule) == 1
    exec(source.replace(rule, loosened), vars(checker))
    assert next(false_bounds(checker), None)


def test_only_a_true_order_is_accepted():
    around = [set(others) for others in nx.cycle_graph(6).adj.values()]
    accepted = 0
    for order in permutations(range(6)):
        try:
            accepted += referee.family_bound(around, "circle", 1, list(order)) == 35
        except referee.Refused as error:
            assert "lacks an edge" in str(error)
    assert accepted == 12
    with pytest.raises(referee.Refused, match="unknown"):
        referee.family_bound(around, "ladder", 1, list(range(6)))
