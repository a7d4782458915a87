"""Measure how `auto` shares a time limit: python bench/auto.py [FOLDER] [--time-limit SECONDS].

It should prove whatever `search` proves in a third of the limit. Where there is no proof, its λ is
set beside that of `local` and its lower bound beside `lower_bound`, each with the whole limit.
FOLDER has your copies of the public graphs. Without it, this runs on long, thin grids.
"""

import argparse
from pathlib import Path
from typing import Any

import networkx as nx
from public import with_rows

import forest_complexity as fc

FEWEST_VERTICES, MOST_VERTICES = 70, 256
GRIDS = [(3, 43), (3, 85), (4, 40), (4, 64)]


def measure(name: str, graph: Any, time_limit: float) -> None:
    result = fc.solve(graph, time_limit=time_limit)
    assert result.lower_bound <= result.value == fc.check(graph, result.certificate)
    if result.optimal:
        print(f"{name:28}proved in {result.seconds:.1f} s", flush=True)
        return
    value = result.value / fc.solve(graph, "local", time_limit=time_limit).value
    lower = result.lower_bound / fc.lower_bound(graph, time_limit=time_limit)
    missed = fc.solve(graph, "search", time_limit=time_limit / 3).optimal
    note = ", and search has a proof" if missed else ""
    print(f"{name:28}λ × {value:.3f}, lower bound × {lower:.3f}{note}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--time-limit", type=float, default=15)
    arguments = parser.parse_args()
    if arguments.folder is None:
        for rows, columns in GRIDS:
            measure(f"{rows}×{columns}", nx.grid_2d_graph(rows, columns), arguments.time_limit)
    else:
        for row, graph in with_rows(arguments.folder, FEWEST_VERTICES):
            if graph.n <= MOST_VERTICES:
                measure(row.name, graph, arguments.time_limit)
