"""Packing against optima, and the pieces that it chooses."""

import threading

import networkx as nx
import numpy as np
import pytest
from brute_force import connected_case
from components import component_of

import forest_complexity as fc
from forest_complexity._lower_bounds import packing
from forest_complexity._lower_bounds import packing as pieces
from forest_complexity._runtime.budget import Budget


def packed(graph, weights=None, **budget):
    component = component_of(graph, weights)
    for _ in packing.rounds(component, Budget(**budget)):
        pass
    return component.lower


@pytest.mark.parametrize("seed", range(20))
def test_packing_never_exceeds_the_optimum(seed):
    graph, weights = connected_case(seed, 4, 22)
    assert packed(graph, weights, effort=0.005) <= fc.solve(graph, "search", weights).value


@pytest.mark.parametrize("weights", [[1] * 30, [3, 0, 1] * 10])
def test_packing_is_close_where_the_pieces_barely_touch(weights):
    graph = nx.barbell_graph(15, 0)
    optimum = fc.solve(graph, "search", weights).value
    assert 0.9 * optimum < packed(graph, weights, effort=0.005) <= optimum


def test_pieces_stay_disjoint_and_are_worth_what_is_counted(monkeypatch):
    kept, first_pieces = [], packing._first_pieces
    monkeypatch.setattr(
        packing, "_first_pieces", lambda *a: kept.append(first_pieces(*a)) or kept[0]
    )
    graph = nx.connected_watts_strogatz_graph(200, 2, 0.3, seed=1)
    graph.add_edges_from((v, (v + 3) % 200) for v in range(0, 200, 7))
    lower, best = packed(graph, effort=0.03), kept[0]
    assert lower == best.lower.sum() == best.lower[np.unique(best.first)].sum()
    for first in np.unique(best.first):
        piece = graph.subgraph(np.flatnonzero(best.first == first).tolist())
        assert best.lower[first] <= fc.solve(piece, "tree-layering").value


def test_easy_pieces_grow_larger_than_hard_ones():
    def size_asked_for(graph):
        part, steps = np.zeros(len(graph), np.int32), pieces.Steps(20_000, 60_000)
        return pieces.solve_parts(component_of(graph).graph, part, steps, Budget())[0].size[0]

    assert size_asked_for(nx.path_graph(60)) > size_asked_for(nx.random_regular_graph(4, 60, 1))


def test_packing_uses_weights():
    graph = nx.grid_2d_graph(12, 12)
    weights = [1 + 9 * (x < 6) for x, _ in graph]
    assert 80_000 < packed(graph, weights, effort=0.05) <= fc.solve(graph, "blocks", weights).value


def test_a_stop_ends_the_search_of_pieces(monkeypatch):
    stop, calls, search = threading.Event(), [], pieces.bound_piece
    monkeypatch.setattr(pieces, "bound_piece", lambda *a: calls.append(stop.set()) or search(*a))
    packed(nx.grid_2d_graph(30, 30), effort=100, stop=stop)
    assert len(calls) == 1


def test_a_piece_that_the_search_cannot_finish_counts_its_edges():
    piece = component_of(nx.grid_2d_graph(6, 6), [10**6] + [1] * 35).graph
    assert pieces._solve(piece, 1, Budget())[0] >= 10**12 + 4 * 10**6
