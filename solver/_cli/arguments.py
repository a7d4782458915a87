"""The arguments that several commands share, and the reading of the files that they name."""

import argparse
import os
import re
import sys
import traceback
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import wraps
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from .._engine.options import METHODS
from .._errors import InputError, show

if TYPE_CHECKING:
    from .._compare.task import Imported
    from .._model.graph import LabelledGraph

# The arguments that name a graph and its weights, and their reading.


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
    from .._input.read import read_labelled

    name = arguments.graph
    exists = name == "-" or os.path.lexists(name)
    if not exists or Path(name).is_dir():
        from forest_complexity.instances import catalogue

        if catalogue.is_name(name):
            for flag, value in reading(arguments).items():
                if value is not None and flag != "encoding":  # which other files may need
                    given = "no-header" if value is False else flag
                    raise InputError(f"--{given} is for files, and {show(name)} is an instance")
            return replace(catalogue.labelled(name), encoding=arguments.encoding)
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
    from .._input.vertex_files import read_weights

    if arguments.weights == arguments.graph == "-":
        raise InputError("the graph and the weights cannot both come from standard input")
    return None if arguments.weights is None else read_weights(arguments.weights, graph)


# The arguments that several commands share.


def add_solver_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--method",
        default="auto",
        metavar="M",
        help=f"{', '.join(METHODS)}, or your own as module:function (default: auto)",
    )
    add_limits(
        parser, untimed="an exact method runs to its proof, any other does a fixed amount of work"
    )
    parser.add_argument(
        "--memory-limit",
        type=byte_count,
        metavar="SIZE",
        help="for an exact method's table or model, such as 500MB (default: 2GB)",
    )


def add_limits(parser: argparse.ArgumentParser, untimed: str) -> None:
    """``untimed`` says what the command does with no time limit."""
    parser.add_argument("--time-limit", type=float, metavar="SECONDS", help=f"(default: {untimed})")
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="of every random choice (default: 0)"
    )
    parser.add_argument("--workers", type=int, metavar="N", help="threads (default: one a core)")


def solver_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments of `solve`, validated so that a slip costs no reading of the graph."""
    from .._engine.options import Options

    names = ("time_limit", "seed", "workers", "memory_limit")
    options = {name: getattr(arguments, name) for name in names}
    method = method_from(arguments.method)
    name = Options.checked(method if isinstance(method, str) else method.function, **options).method
    return options | {"method": name if isinstance(method, str) else _blamed(method, name)}


def method_from(text: str) -> "str | Imported":
    """The function that ``module:function`` names. Any other text is the name of a method.

    The module is looked for in the current folder first. It may also be the path of a .py file.
    """
    source, colon, name = text.rpartition(":")
    if not colon:
        return text
    if not (source and name):
        raise InputError(f"the method {show(text)} must be written module:function")
    from .._compare.task import Folder, Imported

    is_file = source.endswith(".py")
    folder = Folder(str((Path(source).parent if is_file else Path()).resolve()))
    with folder.opened():
        try:
            module = (
                _run(Path(folder.path, Path(source).name)) if is_file else import_module(source)
            )
            function = attrgetter(name)(module)
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot load the method {show(text)}: {_cause(error)}") from None
    if not callable(function):
        raise InputError(f"the method {show(text)} is no function, but {show(function)}")
    return Imported(function, folder)


def _run(file: Path) -> ModuleType:
    """The module of this very file, even if another of its name is loaded or installed."""
    module = ModuleType(f"{file.stem}_method" if file.stem in sys.modules else file.stem)
    module.__file__ = str(file)
    code = compile(file.read_bytes(), file, "exec")
    sys.modules[module.__name__] = module
    exec(code, vars(module))
    return module


def _blamed(method: "Imported", name: str) -> Callable[..., Any]:
    """The function, with its failures reported as its own and not as internal errors."""

    @wraps(method.function)
    def call(*arguments: Any) -> Any:
        with method.folder.opened():
            try:
                return method.function(*arguments)
            except (Exception, SystemExit) as error:
                raise InputError(f"the method {show(name)} raised {_cause(error)}") from error

    call.__name__ = name
    return call


def _cause(error: BaseException) -> str:
    """The error, and the line of the user's code that it came through."""
    cause = f"{type(error).__name__}: {error}".removesuffix(": ")
    for frame in traceback.extract_tb(error.__traceback__):
        if frame.filename != __file__ and not re.search("importlib|pathlib", frame.filename):
            return f"{cause} ({Path(frame.filename).name}, line {frame.lineno})"
    return cause


def byte_count(text: str) -> int:
    match = re.fullmatch(r"(\d{1,18}(?:\.\d+)?) ?(?:([KMGT])(I?))?B?", text.strip().upper())
    if match is None:
        raise argparse.ArgumentTypeError(f"{show(text)} is not a size such as 500MB or 4GB")
    number, prefix, binary = match.groups()
    return int(float(number) * (1024 if binary else 1000) ** " KMGT".index(prefix or " "))
