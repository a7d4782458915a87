"""The size recursion in cells against optima, and the cells that it chooses."""

import threading

import networkx as nx
import numpy as np
import pytest
from brute_force import connected_case
from components import component_of

import forest_complexity as fc
from forest_complexity._lower_bounds import packing, sizes
from forest_complexity._runtime.budget import Budget

MESH = nx.grid_2d_graph(120, 120)


def in_cells(graph, weights=None, **budget):
    component = component_of(graph, weights)
    for _ in sizes.cell_rounds(component, Budget(**budget)):
        pass
    return component.lower


@pytest.mark.parametrize("seed", range(30))
def test_a_cell_never_exceeds_its_optimum(seed):
    graph, weights = connected_case(seed, 3, 24)
    if seed % 3 == 0:  # these are rounded to a larger unit
        weights = np.random.default_rng(seed).integers(0, 10**5, len(graph)).tolist()
    lower = sizes._solve(Budget(), component_of(graph, weights).graph)[0]
    assert 0 < lower <= fc.solve(graph, "search", weights).value


def test_the_cells_are_connected_and_hold_each_vertex_once(monkeypatch):
    """Each vertex is known by its weight, and a cell is counted as worth 1."""
    seen = []
    monkeypatch.setattr(packing, "_MEAN_REGION", 5000)
    monkeypatch.setattr(sizes, "_solve", lambda _, cell: seen.append(cell) or (1, cell.n / 2e4))
    assert in_cells(MESH, range(len(MESH)), effort=0.5) == len(seen) > 16
    assert sorted(np.concatenate([cell.weights for cell in seen])) == list(range(len(MESH)))
    for cell in seen:
        assert cell.n == 1 or nx.is_connected(nx.Graph(zip(*cell.edges(), strict=True)))


def test_cells_pass_the_connectivity_of_a_mesh_on_any_number_of_workers():
    one, two = (in_cells(MESH, effort=0.6, workers=workers) for workers in (1, 2))
    assert 18 * len(MESH) < one == two < fc.solve(MESH, "tree-layering").value


def test_there_are_no_cells_with_too_little_time_or_with_time_for_the_whole():
    assert in_cells(MESH, effort=0.01) == in_cells(MESH, effort=100) == 0


def test_a_stop_ends_the_cells(monkeypatch):
    stop, trials, trial = threading.Event(), [], sizes.Trial
    monkeypatch.setattr(sizes, "Trial", lambda *a, **k: trials.append(stop.set()) or trial(*a, **k))
    in_cells(MESH, effort=0.6, stop=stop)
    assert len(trials) == 1


def test_a_region_round_a_hub_is_left_out_only_if_time_is_short():
    graph = component_of(nx.wheel_graph(30_000)).graph

    def covered(effort):
        found = packing.regions(graph, np.random.default_rng(0), Budget(effort=effort))
        return sum(region.n for region in found)

    assert covered(0.01) < 100 and covered(1) == graph.n
