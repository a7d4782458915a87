"""Solve your copies of the public graphs, and set each λ against layering and the lower bound.

A file in FOLDER is known by its graph, whatever its name, format or order of vertices.
`forest-complexity instances --public` says where each graph is published.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from public import copies

import forest_complexity as fc
from forest_complexity._engine.options import cores
from forest_complexity._model.graph import LabelledGraph
from forest_complexity.instances import best_known
from forest_complexity.instances.best_known import PublicGraph


class Outcome(NamedTuple):
    known: PublicGraph  # the table's row before this run
    value: float
    lower_bound: float
    seconds: float
    entered: bool


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER")
    add("names", nargs="*", metavar="NAME", help="only these graphs of the table")
    add("--least", type=int, default=0, metavar="N", help="only graphs of so many vertices or more")
    add("--most", type=int, default=2**31, metavar="N", help="or of so many or fewer")
    add("--open", action="store_true", help="only graphs that the table has not proved")
    add("--method", default="auto")
    add("--time-limit", type=float, metavar="SECONDS", help="for each graph")
    add("--seed", type=int, default=0)
    add("--workers", type=int, default=cores(), help="threads for each graph")
    add("--jobs", type=int, default=1, help="graphs at once")
    one_of = parser.add_mutually_exclusive_group().add_argument
    one_of(
        "--keep", type=Path, metavar="DIR", help="save rows and certificates here, and reuse them"
    )
    one_of("--update", action="store_true", help="enter what is better, and what found it")
    add("--table", type=Path, default=best_known.FOLDER, help="the folder of another copy of it")
    options = parser.parse_intermixed_args()
    table = best_known.PUBLIC.read(options.table)
    if unknown := [name for name in options.names if name not in table]:
        parser.error(f"the table has no graph {unknown[0]}")
    if not options.folder.is_dir():
        parser.error(f"{options.folder} is not a folder")
    wanted = [
        row.name
        for row in table.values()
        if options.least <= row.vertices <= options.most
        and row.name in (options.names or table)
        and not (options.open and row.value == row.lower_bound)
    ]
    found = dict(copies(options.folder, options.table))
    if missing := [name for name in wanted if name not in found]:
        print(f"{options.folder} lacks {len(missing)} of the graphs: {', '.join(missing)}")
    graphs = {name: found[name] for name in wanted if name in found}
    if not graphs:
        parser.error("there is no graph to solve")
    with tempfile.TemporaryDirectory() as scratch:
        kept = options.keep or Path(scratch)
        outcomes = list(
            update(graphs, options) if options.update else measure(graphs, options, kept)
        )
    if outcomes:
        tabulate(outcomes)
        summarise(outcomes)
    if len(outcomes) < len(graphs):
        raise SystemExit(f"{len(graphs) - len(outcomes)} of {len(graphs)} graphs have no answer")


def measure(
    graphs: dict[str, LabelledGraph], options: argparse.Namespace, kept: Path
) -> Iterator[Outcome]:
    """`compare` checks each certificate, and refuses a row that contradicts the table."""
    table = best_known.PUBLIC.read(options.table)
    settings = {name: getattr(options, name) for name in ("time_limit", "seed", "workers", "jobs")}
    comparison = fc.compare(
        graphs, options.method, results=kept / "rows.jsonl", certificates=kept, **settings
    )
    for row in comparison.rows:
        if row.value is None:
            print(f"{row.graph}: {row.error}")
            continue
        yield Outcome(table[row.graph], row.value, row.lower_bound or 0, row.seconds or 0, False)


def update(graphs: dict[str, LabelledGraph], options: argparse.Namespace) -> Iterator[Outcome]:
    """Unlike a row of `compare`, a result tells which stage found its value."""
    settings = {name: getattr(options, name) for name in ("time_limit", "seed", "workers")}
    for name, graph in graphs.items():
        known = best_known.PUBLIC.read(options.table)[name]
        result = fc.solve(graph, options.method, **settings)
        after = best_known.enter_public(options.table, graph, result)
        yield Outcome(known, result.value, result.lower_bound, result.seconds, after != known)
        if result.interrupted:
            return


def tabulate(outcomes: list[Outcome]) -> None:
    print(
        f"{'graph':26}{'n':>7}{'λ':>11}{'lower':>11}{'layering/λ':>12}{'λ/lower':>9}"
        f"{'λ/table':>9}{'lower/table':>13}{'seconds':>9}"
    )
    for known, value, lower, seconds, entered in outcomes:
        print(
            f"{known.name:26}{known.vertices:7}{value:11}{lower if lower < value else 'proved':>11}"
            f"{known.layering / value:12.2f}{value / lower:9.2f}{value / known.value:9.4f}"
            f"{lower / known.lower_bound:13.4f}{seconds:9.2f}{'  entered' * entered}"
        )


def summarise(outcomes: list[Outcome]) -> None:
    ratios = {
        "layering / λ": [x.known.layering / x.value for x in outcomes],
        "λ / lower bound": [x.value / x.lower_bound for x in outcomes],
        "λ / table's": [x.value / x.known.value for x in outcomes],
        "lower bound / table's": [x.lower_bound / x.known.lower_bound for x in outcomes],
    }
    print(f"\n{'':22}{'geometric mean':>15}{'least':>10}{'most':>10}{'under 1':>9}{'over 1':>8}")
    for name, values in ratios.items():
        print(
            f"{name:22}{geometric_mean(values):15.4f}{min(values):10.4f}{max(values):10.4f}"
            f"{sum(x < 1 for x in values):9}{sum(x > 1 for x in values):8}"
        )
    proved = sum(x.value == x.lower_bound for x in outcomes)
    before = sum(x.known.value == x.known.lower_bound for x in outcomes)
    print(f"proved {proved} of {len(outcomes)}; the table had proved {before}")


if __name__ == "__main__":
    main()
