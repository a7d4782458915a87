"""Solve from the old answer after an edge is added to a grid: python bench/restart.py [PART]."""

import logging
from dataclasses import replace
from typing import Any

import networkx as nx
from harness import run_parts

import forest_complexity as fc
from forest_complexity.heuristics import local

SIDE, SECONDS, SEEDS = 100, 1, range(1, 6)
EDGES = {"short": ((50, 50), (51, 51)), "far": ((0, 0), (SIDE - 1, SIDE - 1))}


def edited() -> tuple[fc.Result, dict[str, Any]]:
    """The grid's answer with no time limit, and the grid with each edge."""
    grid = nx.grid_2d_graph(SIDE, SIDE)
    return fc.solve(grid), {name: nx.compose(grid, nx.Graph([e])) for name, e in EDGES.items()}


def values(graph: Any, initial: Any) -> list[float]:
    results = [fc.solve(graph, time_limit=SECONDS, seed=seed, initial=initial) for seed in SEEDS]
    return [fc.check(graph, result) for result in results]


def race() -> None:
    """λ after a second, for each seed."""
    old, graphs = edited()
    for name, graph in graphs.items():
        mended = fc.solve(graph, time_limit=0, initial=old).value
        print(f"{name} edge: {old.value} before it, and {mended} once mended")
        print("  from the old answer", *values(graph, old))
        print("  from nothing       ", *values(graph, None), flush=True)


def tuning() -> None:
    """The mean λ after a second, with each constant of the start's own chain changed in turn."""
    (old, graphs), usual = edited(), local.TUNING
    changes: list[dict[str, Any]] = [{}, {"start_share": 0}, {"start_share": 0.5}, {"start_hot": 2}]
    for change in changes:
        local.TUNING = replace(usual, **change)
        means = {name: sum(values(graph, old)) / len(SEEDS) for name, graph in graphs.items()}
        print(change or "as it is", means, flush=True)
    local.TUNING = usual


if __name__ == "__main__":
    logging.disable()
    run_parts(__doc__, race, tuning)
