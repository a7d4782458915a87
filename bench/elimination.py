"""Check and measure `eliminate`: python bench/elimination.py FOLDER TABLE [--time-limit SECONDS].

TABLE has tab-separated columns `name`, `n`, `value` (a λ) and `elimination` (a D to beat), and
FOLDER has NAME.gr for each row. With no arguments it runs on a shuffled grid and on hubs.
"""

import argparse
import csv
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import networkx as nx
from harness import peak_megabytes

import forest_complexity as fc
from forest_complexity.instances import internal


def _checked(graph: Any, time_limit: float | None) -> Any:
    result = fc.eliminate(graph, time_limit=time_limit)
    assert result.lower_bound <= result.value == fc.check(graph, result.certificate)
    return result


def against_table(folder: Path, table: Path, fewest: int, time_limit: float | None) -> None:
    with table.open(newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if int(row["n"]) >= fewest]
    print(f"{'graph':28}{'D':>12}{'lower bound':>12}{'of λ':>8}{'of table':>9}{'seconds':>8}")
    of_forest, of_table = [], []
    for row in rows:
        result = _checked(folder / f"{row['name']}.gr", time_limit)
        of_forest.append(result.value / int(row["value"]))
        of_table.append(result.value / int(row["elimination"]))
        print(
            f"{row['name']:28}{result.value:12,}{result.lower_bound:12,}"
            f"{of_forest[-1]:8.3f}{of_table[-1]:9.3f}{result.seconds:8.1f}",
            flush=True,
        )
    for name, ratios in (("λ", of_forest), ("the table's D", of_table)):
        print(f"of {name}: geometric mean {geometric_mean(ratios):.3f}, worst {max(ratios):.3f}")


def at_scale(side: int, time_limit: float) -> None:
    graphs = {
        "shuffled grid": lambda: internal.labelled(f"grid:{side}x{side}:shuffle=1"),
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
    parser.add_argument("table", nargs="?", type=Path)
    parser.add_argument("--time-limit", type=float, help="for a graph (none), or the grid (30)")
    parser.add_argument("--fewest", type=int, default=0, help="skip graphs of fewer vertices")
    parser.add_argument("--side", type=int, default=1000, help="of the grid")
    arguments = parser.parse_args()
    if arguments.folder is None:
        at_scale(arguments.side, arguments.time_limit or 30)
    elif arguments.table is None:
        parser.error("a folder needs a table")
    else:
        against_table(arguments.folder, arguments.table, arguments.fewest, arguments.time_limit)


if __name__ == "__main__":
    main()
