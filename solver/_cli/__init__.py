"""The ``forest-complexity`` command: it runs what `parser` names, and gives errors a status."""

import gc
import sys
from collections.abc import Sequence
from pkgutil import resolve_name

from .._errors import InputError, InvalidCertificate, printable
from . import terminal
from .parser import build_parser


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
                resolve_name(arguments.run)(arguments)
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
