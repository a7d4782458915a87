"""Measure `auto`'s λ on large graphs: python bench/large.py [FOLDER TABLE] [--time-limit SECONDS].

TABLE is tab-separated, with the columns name, n and value, and FOLDER has NAME.gr for each row.
Each graph above 400 vertices is solved with no limit and with each limit, and λ is given as a share
of the table's value. With no arguments it runs on wheels.
"""

import argparse
import csv
import math
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import forest_complexity as fc

_LARGE = 400  # vertices
_WHEELS, _SEEDS = (50_000, 200_000), 3


def value(graph: Any, **options: Any) -> float:
    result = fc.solve(graph, **options)
    assert fc.check(graph, result.certificate) == result.value
    return result.value


def against_table(folder: Path, table: Path, limits: list[float], names: list[str]) -> None:
    with table.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    rows = [row for row in rows if (row["name"] in names if names else int(row["n"]) > _LARGE)]

    def show(name: str, shares: Any) -> None:
        print(f"{name:24}" + "".join(f"{share:10.3f}" for share in shares), flush=True)

    print(f"{'':24}{'no limit':>10}" + "".join(f"{limit:8g} s" for limit in limits))
    shares = []
    for row in rows:
        graph = fc.read_graph(folder / f"{row['name']}.gr")
        shares.append([value(graph, time_limit=t) / float(row["value"]) for t in [None, *limits]])
        show(row["name"], shares[-1])
    show("geometric mean", map(geometric_mean, zip(*shares, strict=True)))
    show("worst", map(max, zip(*shares, strict=True)))


def simple_wheel(n: int) -> int:
    """The least λ with the hub and evenly spaced rim vertices as the root bag, and arcs below."""

    def cost(spokes: int) -> int:
        arc, longer = divmod(n - 1 - spokes, spokes)
        pair = 1 + spokes + arc
        return longer * (pair + 1) ** 2 + (spokes - longer) * pair**2 + min(1 + spokes, arc) ** 2

    return min(map(cost, range(2, 2 * math.isqrt(n))))


def wheels() -> None:
    for n in _WHEELS:
        graph = fc.instances.load(f"wheel:{n}")
        shares = [value(graph, seed=seed) / simple_wheel(n) for seed in range(_SEEDS)]
        print(f"wheel:{n} over the simple partition:", *(f"{s:.3f}" for s in shares), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", metavar="FOLDER")
    parser.add_argument("table", type=Path, nargs="?", metavar="TABLE")
    parser.add_argument("--time-limit", type=float, nargs="+", default=[10], metavar="SECONDS")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME")
    arguments = parser.parse_args()
    if arguments.table:
        against_table(arguments.folder, arguments.table, arguments.time_limit, arguments.only)
    elif arguments.folder:
        parser.error("FOLDER needs a TABLE")
    else:
        wheels()
