"""Find a forest approximation of small λ, check it, and bound Λ from below."""

import argparse
import json
import sys

from .arguments import add_solver_options, require_output, solver_options
from .inputs import add_graph, add_weights, load_graph, load_weights
from .progress import live_progress

_JSON_FIELDS = (
    "vertices",
    "edges",
    "value",
    "lower_bound",
    "lower_bound_argument",
    "gap",
    "optimal",
    "effective_sample_size",
    "method",
    "seconds",
    "interrupted",
)


def configure(parser: argparse.ArgumentParser) -> None:
    add_graph(parser)
    add_weights(parser)
    add_solver_options(parser)
    parser.add_argument("--initial", metavar="CERT", help="a saved certificate to start from")
    parser.add_argument("-o", "--output", metavar="CERT", help="save the certificate, as JSON")
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def run(arguments: argparse.Namespace) -> None:
    from forest_complexity._data.certificate_file import plain_labels
    from forest_complexity._engine.solve import solve
    from forest_complexity._io.read import describe

    options = solver_options(arguments)
    if arguments.output is not None:
        require_output(arguments.output, arguments.graph, arguments.weights)
    graph = load_graph(arguments)
    weights = load_weights(arguments, graph)
    if arguments.output is not None:
        plain_labels(graph.labels)  # refuses now what could not be saved afterwards
    print(describe(graph), file=sys.stderr if arguments.json else sys.stdout, flush=True)
    with live_progress() as on_progress:
        result = solve(
            graph, weights=weights, initial=arguments.initial, on_progress=on_progress, **options
        )
    try:
        if arguments.output is not None:
            result.certificate.save(arguments.output)
    finally:  # a full disk must not cost the answer too
        fields = {name: getattr(result, name) for name in _JSON_FIELDS}
        print(json.dumps(fields) if arguments.json else result.summary())
