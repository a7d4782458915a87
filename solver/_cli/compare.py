"""Run methods over graphs, folders or suites, and tabulate their gaps."""

import argparse
import sys
from collections import Counter
from typing import Any

from .._errors import InputError, show, stdout_encoding
from .._files.outputs import guard, require_apart
from .arguments import add_reading, byte_count, method_from, reading

_STYLES = ["csv", "json", "markdown", "latex"]


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "graphs",
        nargs="*",
        metavar="GRAPH",
        help="a file, - for standard input, a folder, an instance, or a range such as wheel:5..9",
    )
    add("--suite", action="append", default=[], help="paper, small, medium or large; repeatable")
    add_reading(parser)
    add(
        "--methods",
        "--method",
        action="append",
        metavar="M,M",
        help="ours, module:function or file.py:function (default: every heuristic, and auto)",
    )
    add("--time-limit", type=float, metavar="SECONDS", help="for each row")
    add("--seed", type=int, default=0, metavar="N", help="of every random choice (default: 0)")
    add("--seeds", type=_seeds, metavar="N", help="run N seeds from --seed up, or a list: 1,5,9")
    add("--workers", type=int, default=1, metavar="N", help="threads for each row (default: 1)")
    add("--memory-limit", type=byte_count, metavar="SIZE", help="for each row (default: 2GB)")
    reference = parser.add_mutually_exclusive_group().add_argument
    reference(
        "--reference",
        type=float,
        default=True,
        metavar="SECONDS",
        help="for finding each graph's optimum or a lower bound, where the rows have not proved "
        "one (default: a fixed amount of work, or 2 above 1,500 vertices)",
    )
    reference(
        "--no-reference",
        dest="reference",
        action="store_const",
        const=False,
        help="measure the methods only against each other and our tables",
    )
    add("--jobs", type=int, metavar="N", help="rows at once (default: as many as fill the cores)")
    add("--scheduler", metavar="ADDRESS", help="run the rows on this Dask cluster")
    add("--results", metavar="FILE", help="save each row here as it finishes, and resume from it")
    add("--certificates", metavar="FOLDER", help="save each row's certificate here")
    add("--output", metavar="FILE", help="also write the table: .txt, .csv, .json, .md or .tex")
    add("--by-graph", action="store_true", help="a line for each graph, a column for each method")
    styles = parser.add_mutually_exclusive_group()
    for style in _STYLES:
        styles.add_argument(
            f"--{style}", dest="style", action="store_const", const=style, help=f"print {style}"
        )


def run(arguments: argparse.Namespace) -> None:
    from .._compare import compare

    methods = _methods(arguments.methods) if arguments.methods else None
    names = ("time_limit", "seed", "seeds", "workers", "memory_limit", "jobs", "scheduler")
    comparison = compare(
        _graphs(arguments),
        methods,
        reference=arguments.reference,
        results=arguments.results,
        certificates=arguments.certificates,
        **reading(arguments),
        **{name: getattr(arguments, name) for name in names},
    )
    causes = [row.error for row in comparison.rows if row.error]
    has_answer = len(causes) < len(comparison.rows) and not comparison.interrupted
    try:
        table = comparison._as(arguments.style or "text", arguments.by_graph, stdout_encoding())
        print(table, end="", flush=True)
    finally:  # a closed pipe must not cost the file
        if arguments.output is not None and has_answer:
            comparison.save(arguments.output, by_graph=arguments.by_graph)
    if comparison.interrupted:
        raise KeyboardInterrupt
    if not has_answer:
        kept = "" if arguments.output is None else f", so {arguments.output} is not written"
        raise InputError(f"every row failed{kept}: {causes[0]}")
    if causes:
        print(f"{len(causes)} of {len(comparison.rows)} rows failed", file=sys.stderr)
    if comparison._unsaved:
        raise InputError(f"the table is whole, but {' and '.join(comparison._unsaved)}")


def _methods(lists: list[str]) -> dict[str, Any]:
    """Each method under its name. Functions that share one go by the text that names them."""
    from .._engine.options import Options

    found = {text: method_from(text) for text in map(str.strip, ",".join(lists).split(","))}
    names = {
        text: Options.checked(x if isinstance(x, str) else x.function).method
        for text, x in found.items()
    }
    uses = Counter(names.values())
    return {name if uses[name] == 1 else text: found[text] for text, name in names.items()}


def _seeds(text: str) -> int | list[int]:
    try:
        return [int(x) for x in text.removesuffix(",").split(",")] if "," in text else int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{show(text)} is no count or list such as 1,5,9"
        ) from None


def _graphs(arguments: argparse.Namespace) -> Any:
    """The graphs, once it is clear that the output can be written and replaces none of them."""
    from .. import instances
    from .._compare.comparison import style_of
    from .._compare.sources import Source, files_of, sources

    suites = [Source(x, None, x) for suite in arguments.suite for x in instances.suite(suite)]
    if not suites and not arguments.graphs:
        raise InputError("name some graphs or a folder, or try --suite small")
    if arguments.output is not None:
        style_of(arguments.output)
    outputs = ("output", "results", "certificates")
    require_apart({f"--{name}": getattr(arguments, name) for name in outputs})
    listed = sources([*suites, *arguments.graphs])
    # `compare` guards its own two.
    guard({"--output": arguments.output}, files_of(listed), {"--output": "comparison"})
    return listed
