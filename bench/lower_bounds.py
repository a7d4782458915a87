"""Measure `lower_bound` on a folder of graphs, on large generated graphs and on sequences.

python bench/lower_bounds.py FOLDER TABLE [--part P ...] [--time-limit S] [NAME ...]

TABLE is tab-separated, with the columns name, n, value, lower and routing: a known λ and two
earlier lower bounds, of which the second may be empty. The graph of a row is FOLDER/name.gr.
"""

import argparse
import csv
import time
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import networkx as nx

import forest_complexity as fc

LARGE = 400  # vertices
SEQUENCES = [(1000, 10), (10_000, 100), (100_000, 5), (20_000, 30)]  # n and m


def main() -> None:
    parts = {"table": table, "generated": generated, "sequences": sequences, "long": long}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("table", type=Path)
    parser.add_argument(
        "names", nargs="*", help=f"these rows, and not those above {LARGE} vertices"
    )
    parser.add_argument("--part", action="append", choices=parts, help="by default, the table")
    parser.add_argument("--time-limit", type=float, default=10, help="six times this for long")
    options = parser.parse_intermixed_args()
    fc.lower_bound(fc.instances.load("delaunay:300"))  # load the kernels outside the measurements
    for name in options.part or ["table"]:
        print(f"\n{name}: {parts[name].__doc__}", flush=True)
        parts[name](options)


def table(options: argparse.Namespace) -> None:
    """The lower bound, its seconds, and its ratios to the table's lower, routing and value."""
    with options.table.open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    gains, worst = [], []
    for row in rows:
        if row["name"] in options.names or (not options.names and int(row["n"]) > LARGE):
            lower = measure(row["name"], options.folder / f"{row['name']}.gr", options.time_limit)
            assert lower <= int(row["value"]), f"{row['name']}: a lower bound above a known value"
            ratios = [
                lower / int(row[c]) if row[c] else None for c in ("lower", "routing", "value")
            ]
            print("".join(f"{ratio:8.3f}" if ratio else " " * 8 for ratio in ratios), flush=True)
            gains.append(lower / int(row["lower"]))
            worst.append(lower / max(int(row["lower"]), int(row["routing"] or 0)))
    print(f"over lower: geometric mean {geometric_mean(gains):.3f}")
    print(f"over the better of lower and routing: least {min(worst):.3f}")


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
