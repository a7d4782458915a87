"""The arguments that several commands share."""

import argparse
import os
import re
from collections.abc import Hashable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._errors import InputError, show
from .._files import require_writable
from .._methods import METHODS

if TYPE_CHECKING:
    from .._graph import LabelledGraph


def add_graph(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "graph",
        metavar="GRAPH",
        help="a file, - for standard input, or an instance such as karate or grid:6x6",
    )
    parser.add_argument("--format", help="the file's format (default: its content decides)")


def load_graph(arguments: argparse.Namespace) -> "LabelledGraph":
    """Read GRAPH. A file wins over an instance of the same name."""
    from .._read import read_labelled

    name = arguments.graph
    exists = name == "-" or os.path.lexists(name)
    if not exists or Path(name).is_dir():
        from .. import instances

        if instances._is_name(name):
            if arguments.format is not None:
                raise InputError(f"--format is for files, and {show(name)} is an instance")
            return instances._labelled(name)
    if not exists:
        raise InputError(
            f"{name}: no such file, and no instance has that name (see forest-complexity instances)"
        )
    return read_labelled(name, arguments.format)


def add_weights(parser: argparse.ArgumentParser, default: str = "1 each") -> None:
    parser.add_argument(
        "--weights", metavar="FILE", help=f"a label and a weight a row (default: {default})"
    )


def load_weights(
    arguments: argparse.Namespace, graph: "LabelledGraph"
) -> Mapping[Hashable, Any] | None:
    from .._read import read_weights

    if arguments.weights == arguments.graph == "-":
        raise InputError("the graph and the weights cannot both come from standard input")
    return None if arguments.weights is None else read_weights(arguments.weights, graph)


def add_solver_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--method", default="auto", metavar="M", help=f"{', '.join(METHODS)} (default: auto)"
    )
    parser.add_argument(
        "--time-limit",
        type=float,
        metavar="SECONDS",
        help="(default: an exact method runs to its proof, any other does a fixed amount of work)",
    )
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="of every random choice (default: 0)"
    )
    parser.add_argument("--workers", type=int, metavar="N", help="threads (default: one a core)")
    parser.add_argument(
        "--memory-limit",
        type=byte_count,
        metavar="SIZE",
        help="for an exact method's table or model, such as 500MB (default: 2GB)",
    )


def solver_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments of `solve`, validated so that a slip costs no reading of the graph."""
    from .._solve import checked_limits

    if arguments.method not in METHODS:
        raise InputError(
            f"unknown method {show(arguments.method)}: choose from {', '.join(METHODS)}"
        )
    names = ("time_limit", "seed", "workers", "memory_limit")
    limits = {name: getattr(arguments, name) for name in names}
    checked_limits(**limits)
    return {"method": arguments.method, **limits}


def byte_count(text: str) -> int:
    match = re.fullmatch(r"(\d{1,18}(?:\.\d+)?) ?(?:([KMGT])(I?))?B?", text.strip().upper())
    if match is None:
        raise argparse.ArgumentTypeError(f"{show(text)} is not a size such as 500MB or 4GB")
    number, prefix, binary = match.groups()
    return int(float(number) * (1024 if binary else 1000) ** " KMGT".index(prefix or " "))


def require_output(path: str, *inputs: str | None) -> None:
    """Refuse an output path that cannot be written, or that would replace one of the inputs."""
    if path in ("", "-"):
        raise InputError(f"the output needs the name of a file, not {show(path)}")
    require_writable(path)
    for source in filter(None, inputs):
        with suppress(OSError):  # one of the two does not exist, so they are not the same
            read = os.fstat(0) if source == "-" else Path(source).stat()
            if Path(path).is_file() and os.path.samestat(read, Path(path).stat()):
                raise InputError(f"cannot write {path}: it is an input of this command")
