"""Prove both tables of best known values again, and enter what this version shows.

Each optimum is proved into a file, which is then checked. Each other lower bound that came from an
earlier version's search or packing is computed again, and replaced even if it falls.

With --referee SECONDS it enters nothing. For each public optimum it runs the commands that a
referee would: `convert`, `solve --proof`, and the one-file checker, which must end in Λ = x. A
proof that takes that checker longer than so many seconds is given to `check` instead.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from public import copies

import forest_complexity as fc
from forest_complexity._model.graph import LabelledGraph
from forest_complexity._proofs import referee
from forest_complexity.instances import best_known, catalogue

Row = TypeVar("Row", best_known.Entry, best_known.PublicGraph)
_WITHOUT_THE_SEARCH = {"edges", "enumeration", "lightest bag", "connectivity", "size recursion"}
_LONGEST_PROOF = 600  # seconds
_MOST_STEPS_A_SECOND = 60_000  # no run of the one-file checker has been faster


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="your copies of the public graphs")
    add("names", nargs="*", metavar="NAME", help="only these rows")
    add("--time-limit", type=float, default=30, metavar="SECONDS", help="for each open row")
    add("--only", choices=["optima", "open"])
    add("--referee", type=float, metavar="SECONDS", help="for each run of the one-file checker")
    add("--jobs", type=int, default=1, help="graphs at a time, with --referee")
    options = parser.parse_intermixed_args()
    found, folder = dict(copies(options.folder)), best_known.FOLDER
    public = {name: row for name, row in best_known.PUBLIC.read(folder).items() if name in found}
    if options.referee is not None:
        wanted = [row for row in public.values() if row.name in (options.names or public)]
        optima = [row for row in wanted if row.lower_bound == row.value]
        with ThreadPoolExecutor(options.jobs) as pool:
            shown = list(pool.map(partial(refereed, found, options), optima))
        print(f"{sum(shown)} of {len(shown)} end in Λ = x")
        raise SystemExit(not all(shown))
    for row in again(public, found.__getitem__, options):
        best_known.PUBLIC.enter(folder, row)
    for entry in again(best_known.INSTANCES.read(folder), catalogue.labelled, options):
        best_known.INSTANCES.enter(folder, entry)


def again(
    table: dict[str, Row], load: Callable[[str], LabelledGraph], options: argparse.Namespace
) -> list[Row]:
    rows = []
    for row in (row for row in table.values() if row.name in (options.names or table)):
        is_optimum = row.lower_bound == row.value
        if options.only == ("open" if is_optimum else "optima") or not (is_optimum or is_old(row)):
            continue
        print(f"{row.name:28}{row.vertices:7}{row.value:11}{row.lower_bound:11}", end="")
        if is_optimum:
            lower, by = proved(load(row.name), row.value)
        else:
            lower, by = fc.lower_bound(load(row.name), time_limit=options.time_limit), "lower_bound"
        assert lower <= row.value, f"{row.name}: a lower bound above a known value"
        print("" if lower == row.lower_bound else f"  now {lower}", flush=True)
        rows.append(row._replace(lower_bound=int(lower), lower_bound_by=f"{by} {fc.__version__}"))
    return rows


def is_old(row: Row) -> bool:
    arguments = row.lower_bound_by.rstrip("0123456789. ").split(", ")
    is_current = row.lower_bound_by.endswith(fc.__version__)
    return not (is_current or set(arguments) <= _WITHOUT_THE_SEARCH)


def proved(graph: LabelledGraph, value: int) -> tuple[float, str]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "proof")
        method = "search" if graph.n <= 256 else "auto"
        result = fc.solve(graph, method, time_limit=_LONGEST_PROOF, proof=path)
        started, shown = time.perf_counter(), fc.check_proof(graph, path)
        seconds, size = time.perf_counter() - started, path.stat().st_size
    print(f"{result.seconds:8.2f} s, checked in{seconds:6.2f} s,{size / 1e6:8.3f} MB", end="")
    if result.value < value:
        raise SystemExit(f"\nthe table's optimum is false: there is a partition of {result.value}")
    return shown, result.lower_bound_argument


def refereed(
    graphs: dict[str, LabelledGraph], options: argparse.Namespace, row: best_known.PublicGraph
) -> bool:
    """Print one line, and return whether the commands end in the table's optimum."""
    with TemporaryDirectory() as folder:

        def last_line(*words: str, seconds: float | None = None) -> str:
            done = subprocess.run(
                [sys.executable, *words],
                cwd=folder,
                env=os.environ | {"PYTHONUTF8": "1"},
                capture_output=True,
                encoding="utf-8",
                timeout=seconds,
            )
            return ["", *(done.stderr if done.returncode else done.stdout).splitlines()][-1]

        command = partial(last_line, "-m", "forest_complexity")
        fc.write_graph(graphs[row.name], Path(folder, "map.g6"))
        command("convert", "map.g6", "map.gr")
        workers = max(1, (os.cpu_count() or 1) // options.jobs)
        limits = ["--time-limit", str(_LONGEST_PROOF), "--workers", str(workers)]
        command("solve", "map.g6", "--proof", "map.proof", *limits)
        command("check", "--print-checker", "checker.py")
        steps = sum(len(data) // 2 for _, data in referee.records(Path(folder, "map.proof")))
        verdict, started = None, time.perf_counter()
        if steps <= _MOST_STEPS_A_SECOND * options.referee:
            with suppress(subprocess.TimeoutExpired):
                verdict = last_line("checker.py", "map.gr", "map.proof", seconds=options.referee)
        seconds = time.perf_counter() - started
        how = f"checker.py {seconds:7.1f} s {steps / seconds:7.0f} steps/s"
        if verdict is None:
            how = "check, as checker.py is too slow"
            verdict = command("check", "map.gr", "--proof", "map.proof").removeprefix("valid: ")
    is_shown = verdict == f"Λ = {row.value}"
    print(
        f"{row.name:28}{steps:11} steps  {how:38}{verdict}{'' if is_shown else '  FAILED'}",
        flush=True,
    )
    return is_shown


if __name__ == "__main__":
    main()
