"""Measure the two exact models: python bench/models.py [PART ...]."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any
from unittest.mock import patch

import networkx as nx
import numpy as np
from harness import peak_megabytes, run_parts

import forest_complexity as fc
from forest_complexity._exact.models import cpsat, milp
from forest_complexity._exact.models.pairwise import Pairwise, size
from forest_complexity._exact.models.solving import solve_model
from forest_complexity._kernels.arrays import from_edges
from forest_complexity._runtime.budget import Budget
from forest_complexity._runtime.component import Component
from forest_complexity.heuristics import heights

CASES = [
    ("cpsat", "4x4 grid", nx.grid_2d_graph(4, 4), 167),
    ("cpsat", "Florentine families", nx.florentine_families_graph(), 124),
    ("cpsat", "Petersen", nx.petersen_graph(), 98),
    ("milp", "3x3 grid", nx.grid_2d_graph(3, 3), 69),
    ("milp", "Krackhardt kite", nx.krackhardt_kite_graph(), 67),
]


def proofs() -> None:
    """Seconds to each proof."""
    for method, name, graph, optimum in CASES:
        fc.solve(graph, method, time_limit=0.5)  # compile and import outside the measurement
        result = fc.solve(graph, method)
        assert (result.value, result.optimal) == (optimum, True), result
        print(f"{method:6}{name:21}{result.seconds:6.2f} s")


def inequalities(seeds: int = 3) -> None:
    """Deterministic time for CP-SAT and nodes for SCIP: neither depends on the machine's load."""
    print(f"{f'mean of {seeds} vertex orders':27}{'with':>9}{'without':>9}")
    for method, name, graph, optimum in CASES:
        work = [np.mean([_work(method, graph, optimum, seed) for seed in range(seeds)])]
        with patch.object(Pairwise, "_valid_inequalities", lambda self: ()):
            work.append(np.mean([_work(method, graph, optimum, seed) for seed in range(seeds)]))
        print(f"{method:6}{name:21}{work[0]:9.2f}{work[1]:9.2f}", flush=True)


def _work(method: str, graph: "nx.Graph[Any]", optimum: int, seed: int) -> float:
    shuffle = np.random.default_rng(seed).permutation(len(graph)).astype(np.int32)
    tails, heads = shuffle[np.array(list(nx.convert_node_labels_to_integers(graph).edges))].T
    component = Component(from_edges(tails, heads, np.ones(len(graph))))
    budget = Budget(seed=seed)
    backend: Any = (cpsat.CpSat if method == "cpsat" else milp.Scip)(component.graph, budget)
    heights.run(component, budget)
    solve_model(component, budget, lambda graph, budget: backend)
    assert component.value == component.lower == optimum
    return float(backend.solver.deterministic_time if method == "cpsat" else backend.solver.nodes())


def memory() -> None:
    """Peak bytes for each row of the model."""
    for method in ("cpsat", "milp"):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            print(f"{method:6}{fresh.submit(_bytes_per_row, method).result():6} bytes a row")


def _bytes_per_row(method: str, n: int = 50) -> int:
    fc.solve(nx.petersen_graph(), method, time_limit=0.5)
    before = peak_megabytes()
    fc.solve(nx.random_regular_graph(3, n, seed=1), method, time_limit=20, workers=1)
    return int(1e6 * (peak_megabytes() - before) / size(n, 3 * n // 2))


if __name__ == "__main__":
    run_parts(__doc__, proofs, inequalities, memory)
