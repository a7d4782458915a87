"""The arguments that name a graph and its weights, and their reading."""

import argparse
import os
from collections.abc import Hashable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from forest_complexity._data.errors import InputError, show

if TYPE_CHECKING:
    from forest_complexity._data.graph import LabelledGraph


def add_graph(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "graph",
        metavar="GRAPH",
        help="a file, - for standard input, or an instance such as karate or grid:6x6",
    )
    add_reading(parser)


def add_reading(parser: argparse.ArgumentParser) -> None:
    """The flags that say how to read a graph file."""
    parser.add_argument("--format", help="the file's format (default: its content decides)")
    parser.add_argument(
        "--columns",
        metavar="A,B",
        help="a table's columns for a vertex and its neighbours: names, or positions from 1",
    )
    first_row = parser.add_mutually_exclusive_group()
    first_row.add_argument(
        "--header", action="store_const", const=True, help="a table's first row names its columns"
    )
    first_row.add_argument(
        "--no-header",
        dest="header",
        action="store_const",
        const=False,
        help="a table's first row is data",
    )
    parser.add_argument(
        "--encoding",
        metavar="NAME",
        help="of the text files, such as cp932 (default: UTF-8 or Windows-1252)",
    )


def reading(arguments: argparse.Namespace) -> dict[str, Any]:
    """What those flags said, as keywords for `read_labelled`. None stands for a flag not given."""
    return {name: getattr(arguments, name) for name in ("format", "columns", "header", "encoding")}


def load_graph(arguments: argparse.Namespace) -> "LabelledGraph":
    """Read GRAPH. A file wins over an instance of the same name."""
    from forest_complexity._io.read import read_labelled

    name = arguments.graph
    exists = name == "-" or os.path.lexists(name)
    if not exists or Path(name).is_dir():
        from forest_complexity.instances import internal

        if internal.is_name(name):
            for flag, value in reading(arguments).items():
                if value is not None and flag != "encoding":  # which other files may need
                    given = "no-header" if value is False else flag
                    raise InputError(f"--{given} is for files, and {show(name)} is an instance")
            return replace(internal.labelled(name), encoding=arguments.encoding)
    if not exists:
        raise InputError(
            f"{name}: no such file, and no instance has that name (see forest-complexity instances)"
        )
    return read_labelled(name, **reading(arguments))


def add_weights(parser: argparse.ArgumentParser, default: str = "1 each") -> None:
    parser.add_argument(
        "--weights", metavar="FILE", help=f"a label and a weight a row (default: {default})"
    )


def load_weights(
    arguments: argparse.Namespace, graph: "LabelledGraph"
) -> Mapping[Hashable, Any] | None:
    from forest_complexity._io.read import read_weights

    if arguments.weights == arguments.graph == "-":
        raise InputError("the graph and the weights cannot both come from standard input")
    return None if arguments.weights is None else read_weights(arguments.weights, graph)
