"""Measure the lower bounds: python bench/lower_bounds.py [PART ...] [--scale FACTOR] [--update].

GRAPHS names a folder with your copies of the public graphs, for the first three parts.
RIVAL names a program for `unseen`. It is called as ``RIVAL FILE name=value ...`` and prints a lower
bound. The file holds "n m" and then the edges, counted from 0.
"""

import argparse
import os
import subprocess
import time
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import Any

import networkx as nx
import numpy as np
from public import with_rows

import forest_complexity as fc
from forest_complexity._engine.options import LOWER_BOUND, Options
from forest_complexity._engine.run import run
from forest_complexity._engine.solve import forest
from forest_complexity._input.read import as_labelled
from forest_complexity._kernels.arrays import components, from_edges, induced
from forest_complexity._lower_bounds import closed_forms, packing, schedule, sizes
from forest_complexity._lower_bounds.cycles import turns
from forest_complexity._model.graph import LabelledGraph
from forest_complexity._runtime.budget import Budget
from forest_complexity._runtime.component import Component
from forest_complexity.instances import best_known, catalogue

MEDIUM, LARGE = range(101, 401), range(401, 10**9)  # vertices
ALONE = [
    "auckland-districts",
    "germany-districts",
    "cora",
    "hep-th-coauthors",
    "mesh-4elt",
    "lucas-county-houses",
    "mesh-wing",
]
RIVAL_COVERS = 0.5, 2, 6  # it gets the time for each, and its best counts


def main() -> None:
    everything = [alone, medium, large] * ("GRAPHS" in os.environ)
    everything += [unseen, bipartite, generated, long, named]
    parts = {part.__name__: part for part in everything}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--scale", type=float, default=1, help="multiplies every time limit")
    parser.add_argument(
        "--update", action="store_true", help="enter those of medium, large and named in the tables"
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"unknown part {unknown.pop()}: choose from {', '.join(parts)}")
    for name in ("delaunay:110", "delaunay:300"):  # load the kernels outside the measurements
        fc.solve(fc.instances.load(name), time_limit=1)
    for name in options.parts or parts:
        print(f"\n{name}: {parts[name].__doc__}", flush=True)
        parts[name](options)


def alone(options: argparse.Namespace) -> None:
    """Sizes, packing and cycles alone, and as scheduled: 3 s on one worker, largest component."""
    for row, labelled in with_rows(Path(os.environ["GRAPHS"]), 1):
        if row.name not in ALONE:
            continue
        graph = from_edges(labelled.tails, labelled.heads, np.ones(labelled.n))
        starts, order = components(graph)
        largest = max(np.split(order, starts[1:-1]), key=len)
        graph, lowers = induced(graph, np.sort(largest), np.zeros(graph.n, np.int32)), []
        for argument in sizes, packing, turns, schedule:
            component, budget = Component(graph), Budget().within(3 * options.scale)
            closed_forms.prove_closed_forms(component)
            if argument is schedule:
                schedule.run(component, budget)
            else:
                level = closed_forms.prove_connectivity(component, budget)
                given = [level] if argument is sizes else []
                list(argument.rounds(component, *given, budget))
            lowers.append(component.lower)
        cells = "".join(f"{lower:12.0f}" for lower in lowers)
        print(f"{row.name:34}{cells}{lowers[-1] / max(lowers[:-1]):8.2f}", flush=True)


def medium(options: argparse.Namespace) -> None:
    """The open public graphs of 101 to 400 vertices in 10 s: the best λ over the lower bound."""
    public(MEDIUM, 10 * options.scale, options.update)


def large(options: argparse.Namespace) -> None:
    """The larger open public graphs in 30 s: the best λ over the lower bound."""
    public(LARGE, 30 * options.scale, options.update)


def public(sizes: range, seconds: float, update: bool) -> None:
    gaps = []
    for row, graph in open_graphs(sizes):
        result = measure(row.name, graph, seconds)
        lower = result.lower_bound
        assert lower <= row.value, f"{row.name}: a lower bound above a known value"
        if update:
            best_known.enter_public(best_known.FOLDER, graph, result)
        gaps.append(row.value / lower)
        print(f"{gaps[-1]:8.2f}", flush=True)
    summarise("gap", gaps)


def unseen(options: argparse.Namespace) -> None:
    """Maps, lattices and small worlds in 10 s, over RIVAL's lower bound in the same CPU time."""
    graphs = {
        "delaunay:700": fc.instances.load("delaunay:700"),
        "delaunay:2500": fc.instances.load("delaunay:2500"),
        "triangular lattice": nx.triangular_lattice_graph(30, 60),
        "hexagonal lattice": nx.hexagonal_lattice_graph(25, 25),
        "small world 600": nx.connected_watts_strogatz_graph(600, 4, 0.1, seed=7),
        "small world 2500": nx.connected_watts_strogatz_graph(2500, 6, 0.03, seed=7),
    }
    ratios = []
    for name, graph in graphs.items():
        before = time.process_time()
        lower = measure(name, graph, 10 * options.scale).lower_bound
        if rival := os.environ.get("RIVAL"):
            limits = f"seconds={time.process_time() - before}", "its=100000"
            theirs = max(run_on(graph, [rival], *limits, f"cover={c}")[0] for c in RIVAL_COVERS)
            ratios.append(lower / theirs)
            print(f"  RIVAL{theirs:12}{ratios[-1]:8.2f}", end="")
        print(flush=True)
    if ratios:
        summarise("over RIVAL's", ratios)


def bipartite(options: argparse.Namespace) -> None:
    """K(100, 300) with its vertices shuffled."""
    result = fc.solve(fc.instances.load("bipartite:100x300:shuffle=1"))
    assert result.optimal
    print(f"Λ = {result.value} in {result.seconds:.3f} s")


def named(options: argparse.Namespace) -> None:
    """The open named graphs of more than 100 vertices in 30 s: the best λ over the lower bound."""
    for name, entry in best_known.INSTANCES.read().items():
        if entry.vertices > 100 and entry.lower_bound < entry.value:
            graph = catalogue.labelled(name)
            result = measure(name, graph, 30 * options.scale)
            lower = result.lower_bound
            assert lower <= entry.value, f"{name}: a lower bound above a known value"
            if options.update:
                best_known.enter_result(best_known.FOLDER, catalogue.parse(name), result)
            print(f"{entry.value / lower:8.2f}", flush=True)


def generated(options: argparse.Namespace) -> None:
    """Random, preferential and three-dimensional graphs in 10 s, beside the λ of a dissection."""
    graphs = {
        "cubic:1000": fc.instances.load("cubic:1000"),
        "random 5000, degree 8": nx.gnm_random_graph(5000, 20_000, seed=1),
        "preferential 5000, 3": nx.barabasi_albert_graph(5000, 3, seed=1),
        "grid 20x20x20": nx.grid_graph([20, 20, 20]),
    }
    for name, graph in graphs.items():
        compare_with_dissection(name, graph, 10 * options.scale)


def long(options: argparse.Namespace) -> None:
    """Large graphs in 60 s, beside the λ of a dissection."""
    for name in ("cubic:10000", "delaunay:100000", "grid:1000x1000"):
        compare_with_dissection(name, fc.instances.load(name), 60 * options.scale)


def compare_with_dissection(name: str, graph: Any, seconds: float) -> None:
    lower = measure(name, graph, seconds).lower_bound
    value = fc.solve(graph, "dissection", time_limit=seconds / 5).value
    assert lower <= value, f"{name}: a lower bound above a value"
    print(f"{value:15}", flush=True)


def measure(name: str, graph: Any, seconds: float) -> fc.Result:
    """Begin a line with the lower bound and the time that it took."""
    started = time.perf_counter()
    # This is `fc.lower_bound`, with the result that names the argument.
    result = run(forest(LOWER_BOUND), LOWER_BOUND, Options.checked(time_limit=seconds), graph, None)
    lower = result.lower_bound
    print(f"{name:34}{lower:12}{time.perf_counter() - started:7.1f}", end="")
    return result


def open_graphs(sizes: range) -> list[tuple[best_known.PublicGraph, LabelledGraph]]:
    rows = with_rows(Path(os.environ["GRAPHS"]), sizes.start)
    return [(r, graph) for r, graph in rows if r.vertices in sizes and r.lower_bound < r.value]


def run_on(graph: Any, command: list[str], *arguments: str) -> list[int]:
    """The numbers that a program prints for a file of this graph."""
    graph = as_labelled(graph)
    with TemporaryDirectory() as folder:
        path = str(Path(folder, "edges"))
        np.savetxt(path, np.r_[[[graph.n, graph.m]], np.c_[graph.tails, graph.heads]], "%d")
        done = subprocess.run(
            [*command, path, *arguments], capture_output=True, check=True, text=True, cwd=folder
        )
    return [int(word) for word in done.stdout.split()]


def summarise(what: str, ratios: list[float]) -> None:
    print(
        f"{what}: geometric mean {geometric_mean(ratios):.3f} on {len(ratios)} graphs, "
        f"from {min(ratios):.2f} to {max(ratios):.2f}"
    )


if __name__ == "__main__":
    main()
