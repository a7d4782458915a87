"""Check the readers on a folder of files, and measure their speed and scaling.

python bench/reading.py [FOLDER] [--edges 2000000] [--other PYTHON]

FOLDER holds graph files and an expected.tsv with the columns file, n and m, and perhaps flags. A
row without n must be refused, and one whose without_flags is "ask" may be. PYTHON runs another
release, whose CPU time on the same files is the target. The exit status is 1 if a file is misread
or a target is missed.
"""

import argparse
import contextlib
import csv
import io
import json
import math
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy import sparse

from forest_complexity import _cli
from forest_complexity._input.read import as_labelled

LEAST_SPEED_UP, MOST_GROWTH = 5, 12
MOST_SLOW_DOWN = 1.15  # against another release, which leaves room for noise

# A child's peak memory starts at its parent's, so a small process stands between.
MEASURE = """
import json, resource, subprocess, sys
output = subprocess.check_output(sys.argv[1:], text=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
print(json.dumps([used.ru_utime + used.ru_stime, megabytes, output]))
"""


class Run(NamedTuple):
    """``seconds`` are CPU time."""

    seconds: float
    megabytes: float
    output: str


def check_folder(folder: Path) -> bool:
    lines = (folder / "expected.tsv").read_text(encoding="utf-8").splitlines()
    rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    wrong = 0
    for row in rows:
        command = ["info", "--json", str(folder / row["file"]), *shlex.split(row.get("flags", ""))]
        output = io.StringIO()
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(io.StringIO()):
            known = {} if _cli.main(command) else json.loads(output.getvalue())
        found = [str(known.get(key, "")) for key in ("vertices", "edges")]
        asked = not known and not row.get("flags") and row.get("without_flags") == "ask"
        if found != [row["n"], row["m"]] and not asked:
            wrong += 1
            print(f"{row['file']!r}: n and m are {found}, not {[row['n'], row['m']]}")
    print(f"{len(rows) - wrong} of {len(rows)} files as expected")
    return not wrong


def write_files(folder: Path, edges: int) -> list[Path]:
    """A random graph of mean degree 4 in random order, as a PACE file and as an edge list."""
    n = edges // 2
    links = np.random.default_rng(0).integers(1, n + 1, (edges, 2))
    body = "".join(f"{u} {v}\n" for u, v in links.tolist())
    paths = [folder / f"{edges}.gr", folder / f"{edges}.txt"]
    for path, header in zip(paths, (f"p tw {n} {edges}\n", ""), strict=True):
        path.write_text(header + body)
    return paths


def info(path: Path, *flags: str, python: str = sys.executable) -> Run:
    """The best of three whole processes, imports included."""
    command = [python, "-m", "forest_complexity", "info", "--json", str(path), *flags]
    wrapped = [sys.executable, "-c", MEASURE, *command]
    return min(Run(*json.loads(subprocess.check_output(wrapped))) for _ in range(3))


def measure_files(folder: Path, edges: int) -> bool:
    small, large = (write_files(folder, size) for size in (edges // 10, edges))
    start = time.process_time()
    reference = nx.read_edgelist(large[1])
    baseline = time.process_time() - start
    m = reference.size() - nx.number_of_selfloops(reference)
    print(f"networkx.read_edgelist, {edges:,} edges, the call alone: {baseline:.2f} s")
    met = True
    for little, big in zip(small, large, strict=True):
        tenth, whole = info(little), info(big)
        known = json.loads(whole.output)
        if known["edges"] != m:
            raise SystemExit(f"{big.name}: {known['edges']} edges, but networkx has {m}")
        growth = whole.seconds / tenth.seconds, whole.megabytes / tenth.megabytes
        print(
            f"info, {known['format']}: {whole.seconds:.2f} s and {whole.megabytes:.0f} MB, "
            f"{baseline / whole.seconds:.1f} times faster; ten times the edges cost "
            f"{growth[0]:.1f} times the time and {growth[1]:.1f} times the memory"
        )
        met &= baseline >= LEAST_SPEED_UP * whole.seconds and max(growth) <= MOST_GROWTH
    return met


def measure_tables(folder: Path, edges: int, other: str | None) -> bool:
    """Tables with and without --columns, and beside another release, which needs no flag."""
    tables = {
        "two numbers": (edges, "", "{1} {2}\n", "1,2"),
        "four columns": (edges, "row,source,target,km\n", "{0},{1},{2},0.5\n", "source,target"),
        "names": (edges // 4, "from,to\n", "plot{1},plot{2}\n", "from,to"),
    }
    path, met = folder / "table.txt", True
    for name, (size, header, row, columns) in tables.items():
        links = np.random.default_rng(0).integers(1, size // 2 + 1, (size, 2))
        m = len(np.unique(np.sort(links[links[:, 0] != links[:, 1]]) @ [size, 1]))
        path.write_text(header + "".join(row.format(i, *x) for i, x in enumerate(links.tolist())))
        runs = {"guessed": info(path), "with --columns": info(path, "--columns", columns)}
        if other:
            slowest = max(run.seconds for run in runs.values())
            runs["other release"] = reference = info(path, python=other)
            met &= slowest <= MOST_SLOW_DOWN * reference.seconds
        if any(json.loads(run.output)["edges"] != m for run in runs.values()):
            raise SystemExit(f"{name}: a reading does not have {m} edges")
        times = ", ".join(f"{way} {run.seconds:.2f} s" for way, run in runs.items())
        print(f"info, {size:,} rows of {name}: {times}")
    return met


def measure_matrix(side: int) -> None:
    path = sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(side, side))
    grid = sparse.kronsum(path, path, format="csr")
    start = time.process_time()
    graph = as_labelled(grid)
    seconds = time.process_time() - start
    if graph.m != 2 * side * (side - 1):
        raise SystemExit(f"the grid has the wrong number of edges, {graph.m}")
    print(f"{side}×{side} grid as a SciPy matrix: {seconds:.3f} s")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", nargs="?", type=Path, help="graph files and an expected.tsv")
    parser.add_argument("--edges", type=int, default=2_000_000, help="0 measures nothing")
    parser.add_argument("--other", metavar="PYTHON", help="the interpreter of another release")
    arguments = parser.parse_args()
    good = arguments.folder is None or check_folder(arguments.folder)
    if arguments.edges:
        measure_matrix(math.isqrt(arguments.edges // 2))
        with tempfile.TemporaryDirectory() as folder:
            good &= measure_files(Path(folder), arguments.edges)
            good &= measure_tables(Path(folder), arguments.edges, arguments.other)
    return 0 if good else 1


if __name__ == "__main__":
    sys.exit(main())
