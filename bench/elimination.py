"""Check and measure `eliminate`: python bench/elimination.py [FOLDER] [--time-limit SECONDS].

FOLDER has your copies of the public graphs. Without it, this runs on a shuffled grid and on hubs.
"""

import argparse
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import networkx as nx
from harness import peak_megabytes
from public import with_rows

import forest_complexity as fc
from forest_complexity.instances import catalogue


def _checked(graph: Any, time_limit: float | None) -> Any:
    result = fc.eliminate(graph, time_limit=time_limit)
    assert result.lower_bound <= result.value == fc.check(graph, result.certificate)
    return result


def on_public_graphs(folder: Path, least: int, time_limit: float | None) -> None:
    """D beside the best λ that is known."""
    print(f"{'graph':28}{'D':>12}{'lower bound':>12}{'λ/D':>8}{'seconds':>8}")
    gains, gaps = [], []
    for row, graph in with_rows(folder, least):
        result = _checked(graph, time_limit)
        gains.append(row.value / result.value)
        gaps.append(result.value / result.lower_bound)
        print(
            f"{row.name:28}{result.value:12,}{result.lower_bound:12,}"
            f"{gains[-1]:8.2f}{result.seconds:8.1f}",
            flush=True,
        )
    for name, ratios in (("λ / D", gains), ("D / lower bound", gaps)):
        mean = geometric_mean(ratios)
        print(f"{name}: geometric mean {mean:.2f}, from {min(ratios):.3f} to {max(ratios):.2f}")


def at_scale(side: int, time_limit: float) -> None:
    graphs = {
        "shuffled grid": lambda: catalogue.labelled(f"grid:{side}x{side}:shuffle=1"),
        "wheel": lambda: nx.wheel_graph(side * side // 10),
        "three hubs": lambda: nx.complete_bipartite_graph(3, side * side // 10),
    }
    for name, build in graphs.items():
        result = _checked(build(), time_limit if name == "shuffled grid" else None)
        print(
            f"{name:16}n = {result.vertices:<10,} D = {result.value:<14,} "
            f"{result.seconds:5.1f} s, peak {peak_megabytes():,.0f} MB",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--time-limit", type=float, help="for a graph (none), or the grid (30)")
    parser.add_argument("--least", type=int, default=0, help="skip graphs of fewer vertices")
    parser.add_argument("--side", type=int, default=1000, help="of the grid")
    arguments = parser.parse_args()
    if arguments.folder is None:
        at_scale(arguments.side, arguments.time_limit or 30)
    else:
        on_public_graphs(arguments.folder, arguments.least, arguments.time_limit)


if __name__ == "__main__":
    main()
