"""Measure the multilevel cuts on your copies of the public graphs: python bench/cuts.py FOLDER.

For each graph's largest component: the vertices in one separator, λ of one dissection by such
separators, and the edges between parts of 25 vertices. Each is a mean over seeds, with its time.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import numpy as np
from public import with_rows

from forest_complexity._kernels.arrays import Graph, components, from_edges, induced
from forest_complexity._kernels.pricing import price
from forest_complexity._runtime.budget import Budget
from forest_complexity.heuristics import cuts
from forest_complexity.heuristics.dissection import Kind, dissect


def _separator(graph: Graph, seed: int) -> float:
    random, region = np.random.default_rng(seed), np.zeros(graph.n, np.int32)
    return float(cuts.separators(graph, 0.6, random, Budget(), region, 1).sum())


def _dissection(graph: Graph, seed: int) -> float:
    return price(graph, dissect(graph, Kind.MULTILEVEL, seed, Budget()))


def _cut_edges(graph: Graph, seed: int) -> float:
    part, (tails, heads) = cuts.parts(graph, 1 + graph.n // 25, seed, Budget()), graph.edges()
    return float(np.count_nonzero(part[tails] != part[heads]))


def _measured(measure: Callable[[Graph, int], float], graph: Graph, seeds: int) -> str:
    began = time.process_time()
    mean = fmean(measure(graph, seed) for seed in range(seeds))
    return f"{mean:14,.0f}{1000 * (time.process_time() - began) / seeds:6.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--least", type=int, default=1000, help="skip graphs of fewer vertices")
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    measures = {"separator": _separator, "λ": _dissection, "cut edges": _cut_edges}
    path = np.arange(200, dtype=np.int32)
    for measure in measures.values():  # so that no time includes a compile
        measure(from_edges(path[:-1], path[1:], np.ones(len(path))), 0)
    print(f"{'graph':24}" + "".join(f"{name:>14}{'ms':>6}" for name in measures))
    for row, labelled in with_rows(arguments.folder, arguments.least):
        whole = from_edges(labelled.tails, labelled.heads, np.ones(labelled.n))
        starts, order = components(whole)
        largest = max(np.split(order, starts[1:-1]), key=len)
        graph = induced(whole, largest, np.zeros(whole.n, np.int32))
        figures = (_measured(measure, graph, arguments.seeds) for measure in measures.values())
        print(f"{row.name:24}" + "".join(figures), flush=True)


if __name__ == "__main__":
    main()
