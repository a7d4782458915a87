"""The arguments that several commands share."""

import argparse
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from forest_complexity._data.errors import InputError, show
from forest_complexity._data.files import require_writable
from forest_complexity._engine.methods import METHODS

if TYPE_CHECKING:
    pass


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
    from forest_complexity._engine.options import Options

    names = ("method", "time_limit", "seed", "workers", "memory_limit")
    options = {name: getattr(arguments, name) for name in names}
    Options.checked(**options)
    return options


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
