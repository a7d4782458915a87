"""Write a mixed-integer linear program whose optimum is Λ, for another solver."""

import argparse

from .._files.outputs import guard
from .arguments import add_graph, add_weights, load_graph, load_weights


def configure(parser: argparse.ArgumentParser) -> None:
    add_graph(parser)
    add_weights(parser)
    parser.add_argument(
        "-o", "--output", required=True, metavar="MODEL", help="a name that ends in .mps or .lp"
    )


def run(arguments: argparse.Namespace) -> None:
    from .._exact.models.export import require_model_path, write_model
    from .._input.read import describe

    guard({"--output": arguments.output}, [arguments.graph, arguments.weights])
    require_model_path(arguments.output)
    graph = load_graph(arguments)
    weights = load_weights(arguments, graph)
    print(describe(graph), flush=True)
    write_model(graph, arguments.output, weights)
