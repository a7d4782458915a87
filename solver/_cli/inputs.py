"""The graph, weights and method that a command's arguments name, and ``info`` and ``convert``.

``info`` must load no heavy package, so what only other commands need is imported where it is used.
"""

import argparse
import json
import os
import re
import sys
import traceback
from collections.abc import Callable, Hashable, Mapping
from functools import wraps
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from .._engine.options import Options
from .._errors import InputError, printable, show
from .._files.printed import Facts
from .._input.read import describe, facts, is_instance, listed, read_labelled
from .._model.graph import LabelledGraph

if TYPE_CHECKING:
    from .._compare.entrants import Imported

_TITLES = {"one_way": "one-way links", "used_columns": "used columns", "ignored_columns": "ignored"}


def run_info(arguments: argparse.Namespace) -> None:
    known = facts(load_graph(arguments))
    if arguments.json:
        print(json.dumps(known))
        return
    texts = (listed(x) if isinstance(x, tuple) else str(x) for x in known.values())
    titles = (_TITLES.get(name, name) for name in known)
    print(Facts(list(zip(titles, texts, strict=True))).terminal(indent=15))


def run_convert(arguments: argparse.Namespace) -> None:
    from .._input import write

    path, is_weighted = arguments.output, arguments.weights is not None
    is_printed = path == "-" and not is_weighted
    if not is_printed:
        write.guard_outputs(path, is_weighted, inputs=[arguments.graph, arguments.weights])
    graph = load_graph(arguments)
    print(f"read {describe(graph)}", file=sys.stderr if is_printed else sys.stdout, flush=True)
    if is_printed:
        sys.stdout.writelines(piece.decode() for piece in write.as_pace(graph))
        write.warn_of_guess(graph)
    else:
        write.write_graph(graph, path, load_weights(arguments, graph))
        print(printable(f"wrote {path}" + f" and {write.weights_path(path)}" * is_weighted))


def reading(arguments: argparse.Namespace) -> dict[str, Any]:
    """The flags for reading a graph, as keywords for `read_labelled`. One not given is None."""
    return {name: getattr(arguments, name) for name in ("format", "columns", "header", "encoding")}


def load_graph(arguments: argparse.Namespace) -> LabelledGraph:
    """Read GRAPH. A file wins over an instance of the same name."""
    name = arguments.graph
    if not (name == "-" or os.path.lexists(name) or is_instance(name)):
        raise InputError(
            f"{name}: no such file, and no instance has that name (see forest-complexity instances)"
        )
    return read_labelled(name, **reading(arguments))


def load_weights(
    arguments: argparse.Namespace, graph: LabelledGraph
) -> Mapping[Hashable, Any] | None:
    from .._input.vertex_files import read_weights

    if arguments.weights == arguments.graph == "-":
        raise InputError("the graph and the weights cannot both come from standard input")
    return None if arguments.weights is None else read_weights(arguments.weights, graph)


def solver_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments of `solve`, validated so that a slip costs no reading of the graph."""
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
    from .._compare.entrants import Folder, Imported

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
