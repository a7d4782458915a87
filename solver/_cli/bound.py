"""The command ``bound``: rank the tail bounds for a statistic, and save their certificates."""

import argparse
import json
import os
import sys
from contextlib import ExitStack, suppress
from decimal import Decimal, DecimalException, Underflow, localcontext
from typing import Any

from .._errors import InputError, show
from .._files.outputs import guard
from .._input.read import describe
from .._input.vertex_files import read_weights
from .._model.certificates import Certificate, EliminationCertificate
from .._model.door import log_odds, positive
from .._model.graph import LabelledGraph
from .._model.matching import in_order
from .._model.weights import vertex_weights
from ..bounds import Ranking, Settings, ranked
from ..dependency import as_declared, naming_groups
from .inputs import load_graph, solver_options
from .solve import CertificateOutput
from .terminal import live_progress


def run_bound(arguments: argparse.Namespace) -> None:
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
        settings = Settings(result=arguments.result, on_progress=on_progress, **options)
        asked = arguments.statistic, arguments.delta, arguments.sides, arguments.ceiling
        ranking, _ = ranked(graph, c, *asked, settings)
    with ExitStack() as saves:  # each is tried, whatever becomes of the printing or the other
        for bound in ranking:
            if bound.theorem in outputs:
                saves.callback(outputs.pop(bound.theorem).save, bound.certificate)
        print(_report(arguments, graph, ranking), flush=True)
    if outputs:  # Ctrl-C came before there was a certificate to save
        raise KeyboardInterrupt


def _outputs(arguments: argparse.Namespace, graph: LabelledGraph, c: Any) -> dict[str, Any]:
    """The file for each theorem's certificate."""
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


def _differences(arguments: argparse.Namespace, graph: LabelledGraph) -> Any:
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


def _report(arguments: argparse.Namespace, graph: LabelledGraph, ranking: Ranking) -> str:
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
