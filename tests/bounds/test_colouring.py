"""The fractional colourings under Janson's bound."""

import itertools
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.sparse import csr_array

import forest_complexity as fc
from forest_complexity import bounds, dependency
from forest_complexity._input.read import as_labelled
from forest_complexity.bounds._witnesses import colouring as chromatic
from forest_complexity.bounds._witnesses.checkers import checked_colouring


def colouring_of(graph, **options):
    """Janson's certificate, checked here from the definition."""
    bound = bounds.janson(graph, 1, **options)
    colouring, cover = bound.certificate, dict.fromkeys(graph, 0)
    for members, weight in colouring.classes:
        assert weight > 0
        assert not any(members.intersection(graph[v]) for v in members)
        for v in members:
            cover[v] += weight
    assert min(cover.values()) >= 1
    assert sum(weight for _, weight in colouring.classes) == colouring.value
    assert bound.denominator >= colouring.value * len(graph)
    return colouring


def shuffled(graph):
    result = nx.empty_graph(
        [list(graph)[i] for i in np.random.default_rng(0).permutation(len(graph))]
    )
    result.add_edges_from(graph.edges)
    return result


@pytest.mark.parametrize(
    ("graph", "value"),
    [
        (nx.empty_graph(3), 1),
        (nx.complete_graph(70), 70),
        (nx.cycle_graph(31), Fraction(31, 15)),
        (nx.petersen_graph(), Fraction(5, 2)),
        (nx.kneser_graph(7, 2), Fraction(7, 2)),
        (nx.mycielski_graph(5), Fraction(941, 290)),
        (nx.disjoint_union(nx.cycle_graph(7), nx.cycle_graph(5)), Fraction(5, 2)),
        (shuffled(nx.grid_2d_graph(30, 30)), 2),
        (shuffled(nx.triangular_lattice_graph(30, 30)), 3),
        (shuffled(dependency.windows(500, 3)), 7),
    ],
)
def test_known_fractional_chromatic_numbers(graph, value):
    colouring = colouring_of(graph)
    assert (colouring.value, colouring.optimal) == (value, True)


@pytest.mark.parametrize("seed", range(20))
def test_column_generation_agrees_with_the_whole_programme(seed):
    graph = nx.gnp_random_graph(18, 0.3 + seed / 50, seed)
    sets = list(nx.find_cliques(nx.complement(graph)))
    cover = np.array([[v in members for members in sets] for v in graph], float)
    best = linprog(np.ones(len(sets)), -cover, -np.ones(len(graph))).fun
    colouring = colouring_of(graph)
    assert colouring.optimal
    assert float(colouring.value) == pytest.approx(best, rel=1e-9)


def test_an_unfinished_colouring_is_valid_and_not_called_optimal():
    for colouring in (
        colouring_of(nx.cycle_graph(9), time_limit=0),
        colouring_of(nx.cycle_graph(999)),
    ):
        assert (colouring.value, colouring.optimal) == (3, False)


def test_many_colours():
    graph = nx.gnp_random_graph(250, 0.95, 1)
    assert 64 < colouring_of(graph).value < 125


@pytest.mark.parametrize(
    ("members", "copies", "message"),
    [
        ([[1, 0], [1, 1], [0, 1]], [1, 1], "share a colour"),
        ([[1, 0], [0, 1], [0, 0]], [1, 1], "vertex 2 has no colour"),
        ([[1, 0], [0, 1], [1, 0]], [1, -1], "no positive weight"),
    ],
)
def test_the_checker_refuses(members, copies, message):
    graph = as_labelled(nx.path_graph(3))
    with pytest.raises(fc.InvalidCertificate, match=message):
        checked_colouring(graph, csr_array(np.array(members, bool)), np.array(copies), 2)


def test_no_bound_rests_on_a_wrong_colouring(monkeypatch):
    colours = np.fromiter(itertools.cycle([0, 1]), np.int32, 5)
    monkeypatch.setattr(chromatic, "colour", lambda *_: (colours, 2))
    with pytest.raises(fc.InvalidCertificate):
        bounds.janson(nx.cycle_graph(5), 1)
