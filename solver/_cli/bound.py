"""Rank the tail bounds for a statistic of graph-dependent variables."""

import argparse
import json
import os
import sys
from contextlib import ExitStack, suppress
from decimal import Decimal, DecimalException, Underflow, localcontext
from typing import TYPE_CHECKING, Any

from .._errors import InputError, show
from .arguments import add_graph, add_solver_options, load_graph, solver_options
from .terminal import live_progress

if TYPE_CHECKING:
    from .._model.graph import LabelledGraph
    from ..bounds import Ranking


def configure(parser: argparse.ArgumentParser) -> None:
    add_graph(parser)
    parser.add_argument(
        "--c",
        required=True,
        help="the most that one variable changes the statistic: a number, a number over n such as "
        "1/n for a mean, or a file with a label and a number a row",
    )
    parser.add_argument(
        "--delta", type=float, default=0.05, help="the probability of failure (default: 0.05)"
    )
    parser.add_argument(
        "--statistic",
        choices=["lipschitz", "sum"],
        default="lipschitz",
        help="sum for a sum or a mean, lipschitz for any other function (default: lipschitz)",
    )
    parser.add_argument(
        "--sides", type=int, choices=[1, 2], default=1, help="2 for both tails (default: 1)"
    )
    parser.add_argument(
        "--ceiling",
        type=float,
        metavar="X",
        help="the length of the statistic's range: a deviation this large is vacuous (default: Σc)",
    )
    add_solver_options(parser)
    parser.add_argument("--result", metavar="CERT", help="a saved certificate, in place of a solve")
    parser.add_argument(
        "-o", "--output", metavar="CERT", help="save the forest bound's certificate"
    )
    parser.add_argument(
        "--elimination-output", metavar="CERT", help="save the elimination bound's certificate"
    )
    style = parser.add_mutually_exclusive_group()
    style.add_argument("--json", action="store_true", help="print the ranking as one JSON object")
    style.add_argument("--latex", action="store_true", help="print the tightest bound as LaTeX")


def run(arguments: argparse.Namespace) -> None:
    from .._files.outputs import guard
    from .._input.read import describe
    from .._model.door import log_odds, positive
    from ..bounds import Search, ranked
    from ..dependency.internal import as_declared, naming_groups

    options = solver_options(arguments)
    log_odds(arguments.delta, arguments.sides)  # a slip must cost no reading of the graph
    if arguments.ceiling is not None:
        positive(arguments.ceiling, "--ceiling")
    paths = {"--output": arguments.output, "--elimination-output": arguments.elimination_output}
    kinds = {"--output": "certificate", "--elimination-output": "elimination certificate"}
    guard(paths, [arguments.graph, arguments.c], kinds)
    with naming_groups():
        graph = load_graph(arguments)
    graph = as_declared(graph)
    c = _differences(arguments, graph)
    outputs = _outputs(arguments, graph, c)
    aside = sys.stderr if arguments.json or arguments.latex else sys.stdout
    print(describe(graph), file=aside, flush=True)
    with live_progress() as on_progress:
        search = Search(result=arguments.result, on_progress=on_progress, **options)
        asked = arguments.statistic, arguments.delta, arguments.sides, arguments.ceiling
        ranking, _ = ranked(graph, c, *asked, search)
    with ExitStack() as saves:  # each is tried, whatever becomes of the printing or the other
        for bound in ranking:
            if bound.theorem in outputs:
                saves.callback(outputs.pop(bound.theorem).save, bound.certificate)
        print(_report(arguments, graph, ranking), flush=True)
    if outputs:  # Ctrl-C came before there was a certificate to save
        raise KeyboardInterrupt


def _outputs(arguments: argparse.Namespace, graph: "LabelledGraph", c: Any) -> dict[str, Any]:
    """The file for each theorem's certificate."""
    from .._files.outputs import guard
    from .._model.certificates import Certificate, EliminationCertificate
    from .._model.matching import in_order
    from .._model.weights import vertex_weights
    from .saving import CertificateOutput

    amounts = vertex_weights(graph, None if isinstance(c, Decimal) else c, "--c")
    weights, outputs = None if (amounts == amounts[:1]).all() else in_order(graph, amounts), {}
    asked: list[tuple[str, type[Certificate | EliminationCertificate], Any]] = [
        ("forest", Certificate, arguments.output),
        ("elimination", EliminationCertificate, arguments.elimination_output),
    ]
    for theorem, kind, path in asked:
        if path is not None:
            if not amounts.all() or (isinstance(c, Decimal) and c.is_zero()):
                # The new one is for a smaller graph.
                guard({theorem: path}, [arguments.result], {theorem: kind._kind})
            outputs[theorem] = CertificateOutput(path, kind, graph, weights, [arguments.result])
    return outputs


def _differences(arguments: argparse.Namespace, graph: "LabelledGraph") -> Any:
    from .._input.vertex_files import read_weights

    text = arguments.c
    top, slash, bottom = text.partition("/")
    # A float would turn 1e-400 into 0, and so give a bound with D = 0.
    with suppress(DecimalException), localcontext() as context:
        context.traps[Underflow] = True
        divisor = Decimal(max(graph.n, 1) if bottom == "n" else bottom if slash else 1)
        if divisor.is_finite():
            return Decimal(top) / divisor
    if text == arguments.graph == "-":
        raise InputError("the graph and --c cannot both come from standard input")
    if text != "-" and not os.path.lexists(text):
        raise InputError(f"--c must be a number, a number over n or a file, not {show(text)}")
    return read_weights(text, graph)


def _report(arguments: argparse.Namespace, graph: "LabelledGraph", ranking: "Ranking") -> str:
    if arguments.latex:
        return str(ranking[0].latex(ranking.delta, ranking.sides))
    if not arguments.json:
        return f"\n{ranking}\n\n{ranking[0].summary(ranking.delta, ranking.sides)}"
    return json.dumps(
        {
            "vertices": graph.n,
            "edges": graph.m,
            "statistic": arguments.statistic,
            "delta": ranking.delta,
            "sides": ranking.sides,
            "bounds": [
                record | {"hypotheses": bound.hypotheses}
                for bound, record in zip(ranking, ranking.records(), strict=True)
            ],
            "excluded": ranking.excluded,
        }
    )
