"""Run methods over graphs, folders or suites, and tabulate their gaps."""

import argparse
import sys
from pathlib import Path
from typing import Any

from forest_complexity._data.errors import InputError, show

from .arguments import byte_count, method_from, require_output
from .inputs import add_reading, reading

_STYLES = ["csv", "json", "markdown", "latex"]


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "graphs",
        nargs="*",
        metavar="GRAPH",
        help="a file, - for standard input, a folder or an instance",
    )
    add("--suite", action="append", default=[], help="paper, small, medium or large; repeatable")
    add_reading(parser)
    add(
        "--methods",
        "--method",
        action="append",
        metavar="M,M",
        help="ours, or module:function (default: every heuristic, and auto)",
    )
    add("--time-limit", type=float, metavar="SECONDS", help="for each row")
    add("--seed", type=int, default=0, metavar="N", help="of every random choice (default: 0)")
    add("--seeds", type=_seeds, metavar="N", help="run N seeds from --seed up, or a list: 1,5,9")
    add("--workers", type=int, default=1, metavar="N", help="threads for each row (default: 1)")
    add("--memory-limit", type=byte_count, metavar="SIZE", help="for each row (default: 2GB)")
    add("--jobs", type=int, metavar="N", help="rows at once (default: as many as fill the cores)")
    add("--scheduler", metavar="ADDRESS", help="run the rows on this Dask cluster")
    add("--results", metavar="FILE", help="save each row here as it finishes, and resume from it")
    add("--certificates", metavar="FOLDER", help="save each row's certificate here")
    add("--output", metavar="FILE", help="also write the table: .txt, .csv, .json, .md or .tex")
    styles = parser.add_mutually_exclusive_group()
    for style in _STYLES:
        styles.add_argument(
            f"--{style}", dest="style", action="store_const", const=style, help=f"print {style}"
        )


def run(arguments: argparse.Namespace) -> None:
    from forest_complexity._compare import compare

    methods = arguments.methods and [
        method_from(text)
        for text in dict.fromkeys(map(str.strip, ",".join(arguments.methods).split(",")))
    ]
    names = ("time_limit", "seed", "seeds", "workers", "memory_limit", "jobs", "scheduler")
    comparison = compare(
        _graphs(arguments),
        methods,
        results=arguments.results,
        certificates=arguments.certificates,
        **reading(arguments),
        **{name: getattr(arguments, name) for name in names},
    )
    if arguments.output is not None and not comparison.interrupted:
        comparison.save(arguments.output)
    print(comparison._as(arguments.style or "text"), end="")
    if comparison.interrupted:
        raise KeyboardInterrupt
    causes = [row.error for row in comparison.rows if row.error]
    if len(causes) == len(comparison.rows):
        raise InputError(f"every row failed: {causes[0]}")
    if causes:
        print(f"{len(causes)} of {len(comparison.rows)} rows failed", file=sys.stderr)


def _seeds(text: str) -> int | list[int]:
    try:
        return [int(x) for x in text.removesuffix(",").split(",")] if "," in text else int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{show(text)} is no count or list such as 1,5,9"
        ) from None


def _graphs(arguments: argparse.Namespace) -> Any:
    """The graphs, once it is clear that the output can be written and replaces none of them."""
    from forest_complexity import instances
    from forest_complexity._compare.comparison import style_of
    from forest_complexity._compare.sources import Source, sources

    suites = [Source(x, None, x) for suite in arguments.suite for x in instances.suite(suite)]
    if not suites and not arguments.graphs:
        raise InputError("name some graphs or a folder, or try --suite small")
    output, results = arguments.output, arguments.results
    if output is not None:
        style_of(output)
        require_output(output, *arguments.graphs)
        if results is not None and Path(results).resolve() == Path(output).resolve():
            raise InputError("--output and --results need different files")
    return sources(
        [*suites, *arguments.graphs], own_files=[output, results, arguments.certificates]
    )
