"""Solve a folder of graphs, and set each value beside a reference.

python bench/graphs.py FOLDER TABLE [--time-limit S] [--least N] [--most N] [NAME ...]

TABLE is tab-separated, with the columns name, n, layering, reference and proved (yes or no). The
graph of a row is FOLDER/name.gr.
"""

import argparse
import csv
import time
from pathlib import Path
from statistics import geometric_mean

import forest_complexity as fc


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("table", type=Path)
    parser.add_argument("names", nargs="*", help="only these rows")
    parser.add_argument("--method", default="auto")
    parser.add_argument("--time-limit", type=float)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--least", type=int, default=0, help="fewest vertices")
    parser.add_argument("--most", type=int, default=2**31, help="most vertices")
    parser.add_argument("--against", default="reference", help="the column to compare with")
    options = parser.parse_intermixed_args()
    with options.table.open(newline="") as file:
        rows = [
            row
            for row in csv.DictReader(file, delimiter="\t")
            if options.least <= int(row["n"]) <= options.most
            and row["name"] in (options.names or [row["name"]])
        ]
    fc.solve(fc.instances.load("delaunay:150"))  # load the kernels outside the measurements
    print(f"{'graph':26}{'n':>7}{'value':>11}{'ratio':>8}{'lower':>11}{'seconds':>9}")
    results = [measure(row, options) for row in rows]
    summarise(rows, results, options.against)


def measure(row: dict[str, str], options: argparse.Namespace) -> fc.Result:
    path = options.folder / f"{row['name']}.gr"
    started = time.perf_counter()
    result = fc.solve(path, options.method, time_limit=options.time_limit, seed=options.seed)
    seconds = time.perf_counter() - started
    reference = int(row["reference"])
    assert fc.check(path, result.certificate) == result.value
    assert result.lower_bound <= reference, f"{row['name']}: a lower bound above a known value"
    assert row["proved"] == "no" or result.value >= reference, f"{row['name']}: below an optimum"
    print(
        f"{row['name']:26}{result.vertices:7}{result.value:11}"
        f"{result.value / int(row[options.against]):8.4f}"
        f"{'proved' if result.optimal else result.lower_bound:>11}{seconds:9.2f}",
        flush=True,
    )
    return result


def summarise(rows: list[dict[str, str]], results: list[fc.Result], column: str) -> None:
    pairs = list(zip(rows, results, strict=True))
    ratios = [result.value / int(row[column]) for row, result in pairs]
    gains = [int(row["layering"]) / result.value for row, result in pairs]
    print(
        f"value / {column}: geometric mean {geometric_mean(ratios):.4f}, "
        f"least {min(ratios):.4f}, most {max(ratios):.4f}, "
        f"at most 1 on {sum(ratio <= 1 for ratio in ratios)} of {len(rows)}\n"
        f"layering / value: geometric mean {geometric_mean(gains):.2f}, "
        f"least {min(gains):.2f}, most {max(gains):.1f}"
    )
    for proved in ("yes", "no"):
        proofs = [result.optimal for row, result in pairs if row["proved"] == proved]
        print(f"proved {sum(proofs)} of the {len(proofs)} rows with proved = {proved}")


if __name__ == "__main__":
    main()
