"""The table of commands, and the parser that is made of them."""

import argparse
from importlib import import_module
from typing import NoReturn

from forest_complexity._data.errors import printable
from forest_complexity._data.version import __version__

_COMMANDS = [
    "solve",
    "eliminate",
    "check",
    "info",
    "bound",
    "instances",
    "compare",
    "plot",
    "export",
]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, printable(f"error: {message} (see {self.prog} --help)") + "\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="forest-complexity",
        description="Solve the forest complexity of a dependency graph, check it, and use it.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in _COMMANDS:
        module = import_module(f".{name}", __package__)
        about = (module.__doc__ or "").partition("\n")[0]
        command = commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        module.configure(command)
        command.set_defaults(run=module.run)
    return parser
