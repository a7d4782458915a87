"""Count the steps of the search's proofs, with each constant of its goals changed in turn.

Steps do not depend on the machine or its load. Each public graph that is proved within the limit is
proved twice: from a quick first answer, and with the optimum given, as a heuristic would give it.
"""

import argparse
import math
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean
from typing import Any
from unittest.mock import patch

import numpy as np
from public import with_rows

from forest_complexity._exact.search import prover
from forest_complexity._exact.search.tuning import TUNING
from forest_complexity._kernels.arrays import Graph, Ints, components, from_edges
from forest_complexity._lower_bounds.closed_forms import prove_closed_forms
from forest_complexity._proofs.referee import MOST_VERTICES
from forest_complexity._runtime.budget import Budget
from forest_complexity._runtime.component import Component
from forest_complexity.heuristics.heights import first_answer

CHANGES: list[dict[str, Any]] = [
    {"growth": 2},
    {"growth": 8},
    {"first_stride": 0.05},
    {"longest_stride": math.inf},
    {"most_change": 100},
    {"set_up_steps": 1},
    {"safety": math.inf},
    {"at_once": 0},
]


def prove(graph: Graph, given: Ints | None, most: float) -> tuple[Component, int]:
    component = Component(graph)
    first_answer(component)
    prove_closed_forms(component)
    if given is not None:
        component.offer(given)
    search = prover.Prover(component, Budget())
    search.run(Budget(), most)
    return component, search.work


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="your copies of the public graphs")
    parser.add_argument("--steps", type=float, default=3e6, help="the limit for each graph")
    options = parser.parse_args()
    cases = []
    for row, labelled in with_rows(options.folder, least=10):
        graph = from_edges(labelled.tails, labelled.heads, np.ones(labelled.n))
        is_connected = len(components(graph)[0]) == 2
        if row.value == row.lower_bound and graph.n <= MOST_VERTICES and is_connected:
            component, steps = prove(graph, None, options.steps)
            if component.proved and steps:
                cases.append((graph, component.bags, row.value))

    def mean_steps(is_given: bool) -> float:
        counts = []
        for graph, bags, optimum in cases:
            component, steps = prove(graph, bags if is_given else None, math.inf)
            assert component.lower == optimum
            counts.append(steps + 1)
        return geometric_mean(counts)

    print(f"Steps on {len(cases)} graphs over those as tuned: from a first answer, and the optimum")
    first, given = mean_steps(False), mean_steps(True)
    for change in CHANGES:
        with patch.object(prover, "TUNING", replace(TUNING, **change)):
            print(f"{change!s:30} {mean_steps(False) / first:.3f} {mean_steps(True) / given:.3f}")


if __name__ == "__main__":
    main()
