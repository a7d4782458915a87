"""Find an ordered partition of small value D, check it, and bound Γ from below."""

import argparse

from .arguments import add_graph, add_limits, add_weights
from .solve import add_answer_options, load_input, report
from .terminal import live_progress


def configure(parser: argparse.ArgumentParser) -> None:
    add_graph(parser)
    add_weights(parser)
    add_limits(parser, untimed="a fixed amount of work")
    add_answer_options(parser, initial="a saved elimination or forest certificate")


def run(arguments: argparse.Namespace) -> None:
    from .._engine.eliminate import eliminate
    from .._engine.options import Options
    from .._model.certificates import EliminationCertificate

    limits = {name: getattr(arguments, name) for name in ("time_limit", "seed", "workers")}
    Options.checked(**limits)  # so that a slip costs no reading of the graph
    graph, weights, output = load_input(arguments, EliminationCertificate)
    with live_progress("D") as on_progress:
        result = eliminate(
            graph, weights, initial=arguments.initial, on_progress=on_progress, **limits
        )
    report(result, arguments, output, {"complexity": "elimination"})
