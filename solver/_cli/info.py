"""Say what was understood of a graph: its format, its size, what was merged, and its columns."""

import argparse
import json

from .inputs import add_graph, load_graph

_TITLES = {"one_way": "one-way links", "used_columns": "used columns", "ignored_columns": "ignored"}


def configure(parser: argparse.ArgumentParser) -> None:
    add_graph(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    from forest_complexity._io.summary import facts, listed

    known = facts(load_graph(arguments))
    if arguments.json:
        print(json.dumps(known))
        return
    for name, value in known.items():
        shown = listed(value) if isinstance(value, tuple) else value
        print(f"{_TITLES.get(name, name):<15}{shown}")
