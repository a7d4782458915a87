"""The command ``compare``, which prints and saves the table of `compare`."""

import argparse
import sys
from collections import Counter
from typing import Any

from .. import instances
from .._compare import compare
from .._compare.comparison import style_of
from .._compare.sources import Source, files_of, sources
from .._engine.command import Command
from .._engine.options import Options
from .._errors import InputError, stdout_encoding
from .._files.outputs import guard, require_apart
from .inputs import method_from, reading


def run_compare(arguments: argparse.Namespace) -> None:
    commands = {line: Command(line) for line in arguments.commands}
    methods = _methods(arguments.methods) if arguments.methods else {}
    names = ("time_limit", "seed", "seeds", "workers", "memory_limit", "jobs", "scheduler")
    comparison = compare(
        _graphs(arguments, [file for x in commands.values() for file in x._files()]),
        (methods | commands) or None,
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
    found = {text: method_from(text) for text in map(str.strip, ",".join(lists).split(","))}
    names = {
        text: Options.checked(x if isinstance(x, str) else x.function).method
        for text, x in found.items()
    }
    uses = Counter(names.values())
    return {name if uses[name] == 1 else text: found[text] for text, name in names.items()}


def _graphs(arguments: argparse.Namespace, other_inputs: list[str]) -> Any:
    """The graphs, once it is clear that the output can be written and replaces no input."""
    suites = [Source(x, None, x) for suite in arguments.suite for x in instances.suite(suite)]
    if not suites and not arguments.graphs:
        raise InputError("name some graphs or a folder, or try --suite small")
    if arguments.output is not None:
        style_of(arguments.output)
    outputs = ("output", "results", "certificates")
    require_apart({f"--{name}": getattr(arguments, name) for name in outputs})
    listed = sources([*suites, *arguments.graphs], reading(arguments))
    # `compare` guards its own two.
    guard(
        {"--output": arguments.output}, files_of(listed) + other_inputs, {"--output": "comparison"}
    )
    return listed
