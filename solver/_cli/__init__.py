"""The ``forest-complexity`` command.

Each command is a module with ``configure(parser)`` and ``run(arguments)``. It imports NumPy and
the solver inside ``run``, so that ``--help`` stays quick.
"""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from .. import __version__
from .._errors import InputError, InvalidCertificate

_COMMANDS = ["solve", "check"]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 done, 1 invalid certificate, 2 bad input or usage, 130 interrupted."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")  # not every terminal can show λ
    logging.basicConfig(format="%(message)s")
    arguments = _parser().parse_args(argv)
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except InvalidCertificate as error:
        return _fail(1, f"invalid certificate: {error}")
    except InputError as error:
        return _fail(2, f"error: {error}")
    except MemoryError:
        return _fail(2, "error: the graph or its solution does not fit in memory")
    except KeyboardInterrupt:
        return _fail(130, "interrupted")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0


def _fail(status: int, message: str) -> int:
    print(message, file=sys.stderr)
    return status


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="forest-complexity",
        description="Solve the forest complexity of a dependency graph, check it, and use it.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in _COMMANDS:
        module = import_module(f".{name}", __name__)
        about = (module.__doc__ or "").partition("\n")[0]
        command = commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        module.configure(command)
        command.set_defaults(run=module.run)
    return parser
