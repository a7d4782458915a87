"""Say what was understood of a graph: its format, its size and what was merged."""

import argparse
import json

from .inputs import add_graph, load_graph


def configure(parser: argparse.ArgumentParser) -> None:
    add_graph(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    from forest_complexity._io.summary import facts

    known = facts(load_graph(arguments))
    if arguments.json:
        print(json.dumps(known))
        return
    for name, value in known.items():
        print(f"{name.replace('one_way', 'one-way links'):<15}{value}")
