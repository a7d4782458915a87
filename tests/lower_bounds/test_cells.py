"""Cutting a graph into regions and cells."""

from dataclasses import replace

import networkx as nx
import numpy as np
from components import component_of

from forest_complexity._lower_bounds import cells
from forest_complexity._runtime.budget import Budget


def test_the_cells_of_several_regions_hold_each_vertex_once(monkeypatch):
    monkeypatch.setattr(cells, "TUNING", replace(cells.TUNING, region_size=2000))
    graph = component_of(nx.grid_2d_graph(60, 60)).graph
    found = list(cells.cells(graph, 200, Budget()))
    assert sorted(np.concatenate(found)) == list(range(graph.n))
    assert max(map(len, found)) < 240


def test_a_region_round_a_hub_is_left_out_only_if_time_is_short():
    graph = component_of(nx.wheel_graph(30_000)).graph

    def covered(effort):
        whole = np.zeros(graph.n, np.int32)
        return sum(map(len, cells.affordable_regions(graph, whole, Budget(effort=effort))))

    assert covered(0.01) == 0 and covered(1) == graph.n
