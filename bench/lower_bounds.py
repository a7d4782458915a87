"""Measure `lower_bound`: python bench/lower_bounds.py [PART ...] [--time-limit SECONDS].

Set GRAPHS to a folder with your copies of the public graphs to include the part `public`.
"""

import argparse
import os
import time
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import networkx as nx
from public import with_rows

import forest_complexity as fc
from forest_complexity.instances import internal

LARGE = 400  # vertices
SEQUENCES = [(1000, 10), (10_000, 100), (100_000, 5), (20_000, 30)]  # n and m


def main() -> None:
    parts = {"generated": generated, "sequences": sequences, "long": long}
    if "GRAPHS" in os.environ:
        parts = {"public": public} | parts
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--time-limit", type=float, default=10, help="six times this for long")
    parser.add_argument("--update", action="store_true", help="enter those of public in the table")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"unknown part {unknown.pop()}: choose from {', '.join(parts)}")
    fc.lower_bound(fc.instances.load("delaunay:300"))  # load the kernels outside the measurements
    for name in options.parts or parts:
        print(f"\n{name}: {parts[name].__doc__}", flush=True)
        parts[name](options)


def public(options: argparse.Namespace) -> None:
    """The large public graphs, with the best λ that is known over the lower bound."""
    gaps = []
    for row, graph in with_rows(Path(os.environ["GRAPHS"]), LARGE + 1):
        lower = measure(row.name, graph, options.time_limit)
        assert lower <= row.value, f"{row.name}: a lower bound above a known value"
        if options.update:
            internal.enter_public_lower_bound(internal.FOLDER, row.name, lower)
        gaps.append(row.value / lower)
        print(f"{gaps[-1]:8.2f}", flush=True)
    print(f"geometric mean {geometric_mean(gaps):.2f}, from {min(gaps):.2f} to {max(gaps):.2f}")


def generated(options: argparse.Namespace) -> None:
    """Random, preferential and three-dimensional graphs, beside the λ of a dissection."""
    graphs = {
        "cubic:1000": fc.instances.load("cubic:1000"),
        "random 5000, degree 8": nx.gnm_random_graph(5000, 20_000, seed=1),
        "preferential 5000, 3": nx.barabasi_albert_graph(5000, 3, seed=1),
        "grid 20x20x20": nx.grid_graph([20, 20, 20]),
    }
    for name, graph in graphs.items():
        compare_with_dissection(name, graph, options.time_limit)


def long(options: argparse.Namespace) -> None:
    """Large graphs with six times the limit, beside the λ of a dissection."""
    for name in ("cubic:10000", "grid:1000x1000"):
        compare_with_dissection(name, fc.instances.load(name), 6 * options.time_limit)


def sequences(options: argparse.Namespace) -> None:
    """m-dependent sequences: the gap of `lower_bound` to their blocks, and that of `auto`."""
    for n, m in SEQUENCES:
        blocks = fc.solve(fc.instances.load(f"m-dependent:{n}:{m}"), "blocks").value
        for name in (f"m-dependent:{n}:{m}", f"m-dependent:{n}:{m}:shuffle=1"):
            graph = fc.instances.load(name)
            lower = measure(name, graph, options.time_limit)
            result = fc.solve(graph, time_limit=options.time_limit)
            assert max(lower, result.lower_bound) <= min(blocks, result.value)
            print(f"{blocks / lower - 1:9.3%}{result.value / result.lower_bound - 1:9.3%}")


def compare_with_dissection(name: str, graph: Any, seconds: float) -> None:
    lower = measure(name, graph, seconds)
    value = fc.solve(graph, "dissection", time_limit=seconds / 5).value
    assert lower <= value, f"{name}: a lower bound above a value"
    print(f"{value:15}", flush=True)


def measure(name: str, graph: Any, seconds: float) -> float:
    """Begin a line with the lower bound and the time that it took."""
    started = time.perf_counter()
    lower = fc.lower_bound(graph, time_limit=seconds)
    print(f"{name:34}{lower:12}{time.perf_counter() - started:7.1f}", end="")
    return lower


if __name__ == "__main__":
    main()
