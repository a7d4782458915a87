"""Draw a graph beside its forest, the course of a solve, a comparison or tail bounds."""

import argparse
import io
from pathlib import Path
from typing import Any

from .._errors import InputError, show
from .._files.atomic import write_atomically
from .._files.outputs import guard
from .arguments import (
    add_graph,
    add_solver_options,
    add_weights,
    load_graph,
    load_weights,
    solver_options,
)
from .terminal import live_progress

_SUFFIXES = [".png", ".svg", ".pdf"]


def configure(parser: argparse.ArgumentParser) -> None:
    add_graph(parser)
    add = parser.add_argument
    add("--output", required=True, metavar="FILE", help=f"the picture: {', '.join(_SUFFIXES)}")
    add(
        "--kind",
        choices=list(_KINDS),
        default="partition",
        help="(default: partition); for methods, GRAPH is the results file of compare",
    )
    add("--certificate", metavar="CERT", help="partition: draw this one, and do not solve")
    add(
        "--coordinates",
        metavar="FILE",
        help="partition: a label, x and y a row; a header such as lat,lon picks the columns",
    )
    add("--c", type=float, help="tails: the bounded difference of each variable (default: 1/n)")
    add("--statistic", choices=["lipschitz", "sum"], help="tails (default: lipschitz)")
    add_weights(parser)
    add_solver_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from ..plot import pyplot

    _require_options(arguments)
    plt = pyplot()
    plt.switch_backend("agg")  # there may be no screen
    figure = _KINDS[arguments.kind](arguments).figure
    picture = io.BytesIO()
    figure.savefig(picture, format=Path(arguments.output).suffix[1:].lower(), dpi=150)
    plt.close(figure)
    write_atomically(arguments.output, picture.getvalue())


def _require_options(arguments: argparse.Namespace) -> None:
    if Path(arguments.output).suffix.lower() not in _SUFFIXES:
        name = show(arguments.output)
        raise InputError(f"cannot write {name}: end it in one of {', '.join(_SUFFIXES)}")
    inputs = (arguments.graph, arguments.certificate, arguments.coordinates, arguments.weights)
    guard({"--output": arguments.output}, inputs)
    for option, kinds in [
        ("certificate", ["partition"]),
        ("coordinates", ["partition"]),
        ("weights", ["partition", "history"]),
        ("c", ["tails"]),
        ("statistic", ["tails"]),
    ]:
        if getattr(arguments, option) is not None and arguments.kind not in kinds:
            raise InputError(f"--{option} goes with --kind {' or '.join(kinds)}")
    if arguments.certificate is not None and arguments.weights is not None:
        raise InputError("--weights does not go with --certificate, which has its own")


def _solved(arguments: argparse.Namespace, graph: Any) -> Any:
    from .._engine.solve import solve

    weights = load_weights(arguments, graph)
    with live_progress() as on_progress:
        return solve(graph, weights=weights, on_progress=on_progress, **solver_options(arguments))


def _partition(arguments: argparse.Namespace) -> Any:
    from .._input.vertex_files import read_coordinates
    from ..plot import partition

    graph = load_graph(arguments)
    pos = None
    if arguments.coordinates is not None:
        pos = dict(zip(graph.labels, read_coordinates(arguments.coordinates, graph), strict=True))
    result = _solved(arguments, graph) if arguments.certificate is None else arguments.certificate
    return partition(graph, result, pos=pos)[0]


def _history(arguments: argparse.Namespace) -> Any:
    from ..plot import history

    return history(_solved(arguments, load_graph(arguments)))


def _methods(arguments: argparse.Namespace) -> Any:
    from ..plot import methods

    return methods(arguments.graph)


def _tails(arguments: argparse.Namespace) -> Any:
    from ..bounds import rank
    from ..plot import tails

    graph = load_graph(arguments)
    c = 1 / max(graph.n, 1) if arguments.c is None else arguments.c
    return tails(rank(graph, c, arguments.statistic or "lipschitz", **solver_options(arguments)))


_KINDS = {"partition": _partition, "history": _history, "methods": _methods, "tails": _tails}
