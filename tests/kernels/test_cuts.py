"""Multilevel cuts separate, keep their balance, heed weights and can be stopped."""

import itertools
import threading

import networkx as nx
import numpy as np
import pytest
from brute_force import connected_case
from components import component_of

import forest_complexity as fc
from forest_complexity._kernels.arrays import components, from_edges, induced
from forest_complexity._runtime.budget import Budget
from forest_complexity.heuristics import cuts

SHAPES = {
    "edge": nx.path_graph(2),
    "clique": nx.complete_graph(30),
    "star": nx.star_graph(500),
    "twins": nx.complete_bipartite_graph(3, 200),
    "glued cliques": nx.windmill_graph(12, 6),
    "wheel": nx.wheel_graph(400),
    "grid": nx.grid_2d_graph(25, 31),
    "network": nx.barabasi_albert_graph(900, 2, seed=0),
}


def separator(graph, share=0.6, seed=0):
    random, region = np.random.default_rng(seed), np.zeros(graph.n, np.int32)
    return cuts.separators(graph, share, random, Budget(), region, 1)


def heaviest_side(graph, mask):
    rest = induced(graph, np.flatnonzero(~mask).astype(np.int32), np.zeros(graph.n, np.int32))
    starts, order = components(rest)
    return max(rest.weights[side].sum() for side in np.split(order, starts[1:-1]))


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("share", [0.52, 0.8])
def test_no_side_is_above_its_share(name, share):
    graph = component_of(SHAPES[name]).graph
    assert heaviest_side(graph, separator(graph, share)) <= share * graph.n


@pytest.mark.parametrize(("name", "least"), [("star", 1), ("twins", 3), ("glued cliques", 1)])
def test_hubs_are_found(name, least):
    assert separator(component_of(SHAPES[name]).graph).sum() == least


def test_small_separators_are_near_the_least():
    found = least = 0
    for seed in range(15):
        graph = component_of(connected_case(seed, 8, 10)[0]).graph
        masks = sorted(map(np.array, itertools.product([False, True], repeat=graph.n)), key=sum)
        least += next(m.sum() for m in masks if heaviest_side(graph, m) <= 0.67 * graph.n)
        found += separator(graph, 0.67, seed).sum()
    assert least <= found <= 1.1 * least


@pytest.mark.parametrize(("light", "heavy"), [(0, 1), (1, 9), (10**10, 10**12)])
def test_a_long_light_separator_beats_a_short_heavy_one(light, heavy):
    grid = nx.grid_2d_graph(21, 40)
    graph = component_of(grid, [light if row == 10 else heavy for row, _ in grid]).graph
    assert min(graph.weights[separator(graph, seed=s)].sum() for s in range(5)) < 21 * heavy


def test_each_region_is_cut_by_itself():
    path = np.arange(1000, dtype=np.int32)
    graph = from_edges(path[:-1], path[1:], np.zeros(1000))
    region = np.repeat(np.int32([1, -1, 0, -1, 2]), [600, 50, 9, 1, 340])
    mask = cuts.separators(graph, 0.6, np.random.default_rng(0), Budget(), region, 3)
    assert region[mask].tolist() == [1, 0, 2]


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("count", [1, 2, 7, 40])
def test_parts_are_of_about_one_size(name, count):
    graph = component_of(SHAPES[name]).graph
    sizes = np.bincount(cuts.parts(graph, count, 0, Budget()), minlength=count)
    assert len(sizes) == count and sizes.max() <= 1.15 * graph.n / count + 1


def test_parts_of_a_grid_are_nearly_squares():
    graph = component_of(nx.grid_2d_graph(40, 40)).graph
    part, (tails, heads) = cuts.parts(graph, 16, 0, Budget()), graph.edges()
    assert np.count_nonzero(part[tails] != part[heads]) < 1.25 * 6 * 40


def test_a_graph_with_no_edges_is_shared_out():
    graph = from_edges(*np.zeros((2, 0), np.int32), np.ones(90))
    assert np.bincount(cuts.parts(graph, 3, 0, Budget())).tolist() == [30, 30, 30]


def test_a_stop_at_any_look_leaves_fewer_parts():
    class StopsAt(threading.Event):
        def is_set(self):
            self.looks -= 1
            return self.looks < 0

    graph, counts = component_of(SHAPES["grid"]).graph, set()
    for looks in range(60):
        stop = StopsAt()
        stop.looks = looks
        counts.add(len(set(cuts.parts(graph, 8, 0, Budget(stop=stop)))))
    assert {1, 2, 4, 8} <= counts <= set(range(1, 9))


def test_every_machine_gives_the_same_answer():
    """The figures were recorded on Linux. Any change to the cuts renews them."""
    graph = component_of(fc.instances.load("grid:30x41")).graph
    assert np.flatnonzero(separator(graph)).sum() == 18435
    assert cuts.parts(graph, 9, 0, Budget()) @ np.arange(graph.n) == 2596135
