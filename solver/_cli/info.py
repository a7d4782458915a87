"""Say what was understood of a graph: its format, its size, what was merged, and its columns."""

import argparse
import json

from .arguments import add_graph, load_graph

_TITLES = {"one_way": "one-way links", "used_columns": "used columns", "ignored_columns": "ignored"}


def configure(parser: argparse.ArgumentParser) -> None:
    add_graph(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    from .._files.printed import Facts
    from .._input.read import facts, listed

    known = facts(load_graph(arguments))
    if arguments.json:
        print(json.dumps(known))
        return
    texts = (listed(x) if isinstance(x, tuple) else str(x) for x in known.values())
    titles = (_TITLES.get(name, name) for name in known)
    print(Facts(list(zip(titles, texts, strict=True))).terminal(indent=15))
