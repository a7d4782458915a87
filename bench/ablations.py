"""What each tuned part of the heuristics is worth: python bench/ablations.py PART FOLDER.

Each row replaces fields of a Tuning record, and gives the percentage by which λ or D rises, in the
geometric mean and on each of your copies of the public graphs. The work is fixed, so the figures do
not depend on the machine. With one seed, λ of one graph varies by a few per cent.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import patch

import numpy as np
from public import with_rows

from forest_complexity._kernels import block_pricing
from forest_complexity._kernels.arrays import Graph, components, from_edges, induced
from forest_complexity._model.graph import LabelledGraph
from forest_complexity._runtime.budget import Budget
from forest_complexity._runtime.component import Component
from forest_complexity.heuristics import annealer, dissection, heights, local
from forest_complexity.heuristics.dissection import Kind
from forest_complexity.heuristics.elimination import search

GRAPHS = [
    "boston-tracts",
    "celegans-metabolic",
    "cora",
    "jazz",
    "mesh-tapir",
    "power-pegase-1354",
    "road-minnesota",
    "us-counties-queen",
]

# A module, and the fields that are replaced in its record.
Ablation = tuple[ModuleType, dict[str, Any]]


def _without(kind: Kind) -> Ablation:
    return dissection, {
        field: tuple(other for other in getattr(dissection.TUNING, field) if other is not kind)
        for field in ("kinds", "hub_kinds")
    }


FORESTS: dict[str, Ablation] = {
    **{f"no {kind.name.lower()}": _without(kind) for kind in Kind},
    "no preference": (dissection, {"preference": 0}),
    "no share search": (dissection, {"share_steps": ()}),
    "half the sampling": (local, {"sampling": 0.1}),
    "few entrants": (local, {"first_pace": 15_000}),
    "one temperature": (local, {"hot": (3.0,)}),
    "one round": (annealer, {"round_length": 1e9}),
    "no pendants": (annealer, {"pendant": 0}),
}
ELIMINATIONS: dict[str, Ablation] = {
    "no annealing": (search, {"least_annealing": 1e9, "orders_share": 1, "most_orders": 10**6}),
    "few orders": (search, {"orders_share": 0}),
    "even cuts": (search, {"side_shares": (0.55, 0.55)}),
    "no contours": (search, {"fewest_for_contours": np.inf}),
    "no heat": (search, {"hot": 0, "cold": 0}),
    "small windows": (search, {"window_size": 50, "window_span": 2.0}),
}


def _forest(graph: Graph, budget: Budget) -> float:
    component = Component(graph)
    heights.first_answer(component)
    local.run(component, budget)
    return component.value


def _elimination(graph: Graph, budget: Budget) -> float:
    component = Component(graph, price=block_pricing.price)
    search.run(component, budget)
    return component.value


PARTS: dict[str, tuple[Callable[[Graph, Budget], float], dict[str, Ablation]]] = {
    "forests": (_forest, FORESTS),
    "eliminations": (_elimination, ELIMINATIONS),
}


def _largest_component(labelled: LabelledGraph) -> Graph:
    whole = from_edges(labelled.tails, labelled.heads, np.ones(labelled.n))
    starts, order = components(whole)
    return induced(whole, max(np.split(order, starts[1:-1]), key=len), np.zeros(whole.n, np.int32))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--graphs", nargs="+", default=GRAPHS)
    parser.add_argument("--only", nargs="+", help="the rows to run")
    parser.add_argument("--effort", type=float, default=0.4, help="seconds on each of two cores")
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    solve, ablations = PARTS[arguments.part]
    copies = {row.name: labelled for row, labelled in with_rows(arguments.folder, 0)}
    graphs = {name: _largest_component(copies[name]) for name in arguments.graphs if name in copies}

    def logarithms() -> np.ndarray:
        budgets = [Budget(seed=seed, effort=arguments.effort) for seed in range(arguments.seeds)]
        values = [[solve(graph, budget) for budget in budgets] for graph in graphs.values()]
        return np.asarray(np.log(values).mean(axis=1))

    def show(name: str, mean: str, cells: list[str]) -> None:
        print(f"{name:18}{mean:>6}" + "".join(f"{cell:>11}" for cell in cells), flush=True)

    show("", "mean", [name[:10] for name in graphs])
    tuned = logarithms()
    show("as tuned", "", [f"{value:,.0f}" for value in np.exp(tuned)])
    for name in arguments.only or ablations:
        module, fields = ablations[name]
        with patch.object(module, "TUNING", replace(module.TUNING, **fields)):
            rises = logarithms() - tuned
        show(name, f"{np.expm1(rises.mean()):.1%}", [f"{rise:.1%}" for rise in np.expm1(rises)])


if __name__ == "__main__":
    main()
