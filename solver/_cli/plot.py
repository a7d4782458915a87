"""The command ``plot``, which saves one of the five kinds of picture."""

import argparse
import io
from pathlib import Path
from typing import Any

from .. import plot
from .._engine.solve import solve
from .._errors import InputError, show
from .._files.atomic import write_atomically
from .._files.outputs import guard
from .._input.vertex_files import read_coordinates
from ..bounds import rank
from .inputs import load_graph, load_weights, solver_options
from .terminal import live_progress

_SUFFIXES = [".png", ".svg", ".pdf"]


def run_plot(arguments: argparse.Namespace) -> None:
    _require_options(arguments)
    plt = plot.pyplot()
    plt.switch_backend("agg")  # there may be no screen
    figure = _draw(arguments).figure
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
        ("measure", ["profile"]),
        ("c", ["tails"]),
        ("statistic", ["tails"]),
    ]:
        if getattr(arguments, option) is not None and arguments.kind not in kinds:
            raise InputError(f"--{option} goes with --kind {' or '.join(kinds)}")
    if arguments.certificate is not None and arguments.weights is not None:
        raise InputError("--weights does not go with --certificate, which has its own")


def _solved(arguments: argparse.Namespace, graph: Any) -> Any:
    weights = load_weights(arguments, graph)
    with live_progress() as on_progress:
        return solve(graph, weights=weights, on_progress=on_progress, **solver_options(arguments))


def _draw(arguments: argparse.Namespace) -> Any:
    """The axes of the picture."""
    if arguments.kind == "methods":
        return plot.methods(arguments.graph)
    if arguments.kind == "profile":
        return plot.methods(arguments.graph, profile=arguments.measure or "value")
    graph = load_graph(arguments)
    if arguments.kind == "history":
        return plot.history(_solved(arguments, graph))
    if arguments.kind == "tails":
        c = 1 / max(graph.n, 1) if arguments.c is None else arguments.c
        statistic = arguments.statistic or "lipschitz"
        return plot.tails(rank(graph, c, statistic, **solver_options(arguments)))
    pos = None
    if arguments.coordinates is not None:
        pos = dict(zip(graph.labels, read_coordinates(arguments.coordinates, graph), strict=True))
    result = _solved(arguments, graph) if arguments.certificate is None else arguments.certificate
    return plot.partition(graph, result, pos=pos)[0]
