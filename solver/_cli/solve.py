"""Find a forest approximation of small λ, check it, and bound Λ from below."""

import argparse
import json
import sys
from typing import TYPE_CHECKING, Any

from .._errors import InputError
from .._files.outputs import guard, require_apart
from .arguments import (
    add_graph,
    add_solver_options,
    add_weights,
    load_graph,
    load_weights,
    solver_options,
)
from .terminal import live_progress

if TYPE_CHECKING:
    from .._model.graph import LabelledGraph
    from .._model.results import ResultBase
    from .saving import CertificateOutput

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
    add_answer_options(parser, initial="a saved certificate, or a label and a bag a row,")
    parser.add_argument(
        "--proof", metavar="FILE", help="write a proof of the lower bound, which check verifies"
    )
    parser.add_argument(
        "--checkpoint", metavar="FILE", help="save the proof as it goes, and go on from that file"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="prove on this Dask cluster")


def run(arguments: argparse.Namespace) -> None:
    from .._engine.solve import solve
    from .._engine.steps_file import steps_file
    from .._model.certificates import Certificate

    options = solver_options(arguments)
    options |= {"checkpoint": arguments.checkpoint, "scheduler": arguments.scheduler}
    options["proof"] = arguments.proof
    files = {"--checkpoint": arguments.checkpoint, "--proof": arguments.proof}
    files["the proof's steps"] = steps = steps_file(arguments.checkpoint, arguments.proof)
    guard(files, [arguments.graph, arguments.weights, arguments.initial])
    require_apart(files | {"--output": arguments.output})
    graph, weights, output = load_input(arguments, Certificate)
    with live_progress(steps=steps) as on_progress:
        result = solve(
            graph, weights=weights, initial=arguments.initial, on_progress=on_progress, **options
        )
    shown = result.proof_bound
    report(result, arguments, output, {} if shown is None else {"proof_bound": shown})
    if arguments.proof is not None and shown is None:
        raise InputError(f"{arguments.proof} was not written")
    if result._proof_is_cut:
        raise InputError(f"{arguments.proof} was cut short, for want of room on the disk")


def add_answer_options(parser: argparse.ArgumentParser, initial: str) -> None:
    parser.add_argument("--initial", metavar="CERT", help=f"{initial} to start from")
    parser.add_argument("-o", "--output", metavar="CERT", help="save the certificate, as JSON")
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def load_input(
    arguments: argparse.Namespace, kind: Any
) -> tuple["LabelledGraph", Any, "CertificateOutput | None"]:
    """Read the graph and its weights, say what was read, and refuse now what could not be saved.

    ``kind`` is the class of the certificate that the command makes.
    """
    from .._input.read import describe
    from .saving import CertificateOutput

    inputs = [arguments.graph, arguments.weights]
    guard({"--output": arguments.output}, inputs, {"--output": kind._kind})
    graph = load_graph(arguments)
    weights, output = load_weights(arguments, graph), None
    if arguments.output is not None:
        output = CertificateOutput(arguments.output, kind, graph, weights, [arguments.initial])
    print(describe(graph), file=sys.stderr if arguments.json else sys.stdout, flush=True)
    return graph, weights, output


def report(
    result: "ResultBase[Any]",
    arguments: argparse.Namespace,
    output: "CertificateOutput | None",
    more: dict[str, Any],
) -> None:
    """Print and save the result. ``more`` adds to the fields of its JSON."""
    fields = {name: getattr(result, name) for name in _JSON_FIELDS} | more
    try:
        print(json.dumps(fields) if arguments.json else result.summary(), flush=True)
    finally:  # a closed pipe must not cost the certificate
        if output is not None:
            output.save(result.certificate)
