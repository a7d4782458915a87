"""The ``forest-complexity`` command, and the table of its sub-commands."""

import argparse
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from .._errors import InputError, InvalidCertificate, printable
from .._release import __version__
from . import terminal

# The table of commands, and the parser that is made of them.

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


# The ``forest-complexity`` command.
#
# Each command is a module with ``configure(parser)`` and ``run(arguments)``. It imports NumPy and
# the solver inside ``run``, so that ``--help`` stays quick.


def script() -> int:
    """`main` as a process of its own. numba's imports make many objects that never die, and
    collecting over them would take a fifth of a small solve."""
    gc.set_threshold(100_000)
    try:
        return main()
    finally:
        gc.freeze()


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status, which docs/command-line.md lists."""
    terminal.prepare()
    try:
        with terminal.handled():
            try:
                arguments = build_parser().parse_args(argv)
                arguments.run(arguments)
            finally:
                sys.stdout.flush()
    except InvalidCertificate as error:
        return _fail(1, f"invalid certificate: {error}")
    except (InputError, ImportError) as error:
        return _fail(2, f"error: {error}")
    except MemoryError:
        return _fail(2, "error: the graph or its solution does not fit in memory")
    except KeyboardInterrupt:
        return _fail(terminal.exit_status(), "interrupted")
    except OSError as error:
        terminal.flush_or_discard(sys.stdout)
        return 141 if isinstance(error, BrokenPipeError) else _fail(2, f"error: {error}")
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        # Python's own status for this is 1, which a script would take for a verdict.
        return _fail(70, f"internal error: {error!r} (PYTHONDEVMODE=1 shows where)")
    return 0


def _fail(status: int, message: str) -> int:
    print(printable(message), file=sys.stderr)
    return status
