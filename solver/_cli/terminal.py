"""The command's terminal: its streams, Ctrl-C and SIGTERM, and the line that follows a solve.

The first of the two signals ends the search, and never costs its answer. Both raise
`KeyboardInterrupt`, which a solve takes as the request to return its best. A second Ctrl-C quits.
A later SIGTERM does nothing, as ``timeout`` sends two at once.
"""

import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    from .._model.results import Progress

_REDRAW_SECONDS = 0.25


def prepare() -> None:
    """Make both output streams safe to write to, whatever they are connected to."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # the caller closed it
            setattr(sys, name, io.StringIO())
        elif hasattr(stream, "reconfigure"):
            # A file or a pipe gets UTF-8. A terminal keeps its encoding, which may have no λ.
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    if not isinstance(sys.stderr, _Optional):
        sys.stderr = _Optional(sys.stderr)
    logging.basicConfig(format="%(message)s")


def flush_or_discard(stream: TextIO) -> None:
    """Python flushes once more at exit, and would turn a failure into the exit status 120."""
    try:
        stream.flush()
    except OSError:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())


class _Optional:
    """A stream of remarks. If they cannot be written, the command goes on without them."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
        except OSError:
            self.flush()
        return len(text)

    def flush(self) -> None:
        flush_or_discard(self._stream)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@dataclass
class _State:
    first: int | None = None  # the first signal that came
    answered: bool = False  # a search has ended, and its answer may not be saved yet
    put_off: bool = False  # the first signal came then


_state = _State()


@contextmanager
def handled() -> Iterator[None]:
    """Handle both signals, except one that the caller ignores or handles itself."""
    global _state
    _state = _State()
    usual = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: signal.SIG_DFL}
    on_main_thread = threading.current_thread() is threading.main_thread()
    taken = [n for n in usual if on_main_thread and signal.getsignal(n) == usual[n]]
    for number in taken:
        signal.signal(number, _handle)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, usual[number])  # type: ignore[arg-type]


@contextmanager
def searching() -> Iterator[None]:
    """Mark a search. A first signal after it lets the command save and print, and so end."""
    _state.answered = False
    if _state.put_off:
        raise KeyboardInterrupt
    yield
    _state.answered = True


def exit_status() -> int:
    """The shell's status for a command that a signal ended."""
    return 128 + (_state.first or signal.SIGINT)


def _handle(number: int, frame: object) -> None:
    if _state.first is None:
        _state.first, _state.put_off = number, _state.answered
        if not _state.answered:
            raise KeyboardInterrupt
    elif number == signal.SIGINT:
        raise KeyboardInterrupt


@contextmanager
def live_progress(
    symbol: str = "λ", steps: str | None = None
) -> Iterator["Callable[[Progress], None] | None"]:
    """Run a search inside this. It yields an ``on_progress`` function, or None off a terminal.

    ``symbol`` is what the line calls the value. It also shows the size of the file ``steps``.
    """
    line = _line(symbol, steps) if sys.stderr.isatty() else nullcontext()
    with line as on_progress, searching():
        yield on_progress


@contextmanager
def _line(symbol: str, steps: str | None) -> Iterator["Callable[[Progress], None]"]:
    from tqdm import tqdm
    from tqdm.contrib.logging import logging_redirect_tqdm

    from .._runtime.supervise import repeating

    layout = "{elapsed}  {desc}{postfix}  (Ctrl-C keeps the best)"
    line = tqdm(desc="starting", bar_format=layout, leave=False, dynamic_ncols=True)
    # The clock must move even when nothing improves.
    drawing = repeating(lambda: line.set_postfix_str(_size(steps)), repeat(_REDRAW_SECONDS))
    with line, logging_redirect_tqdm(), drawing:
        yield lambda now: line.set_description_str(f"{symbol} {_text(now)}", refresh=False)


def _text(progress: "Progress") -> str:
    from .._model.results import number_text

    _, value, lower = progress
    gap = (value - lower) / value if value else 0
    return f"{number_text(value)}  lower bound {number_text(lower)}  gap {gap:.2%}"


def _size(steps: str | None) -> str:
    if steps is not None:
        with suppress(OSError):  # the file is not there yet, or no longer
            return f"proof {Path(steps).stat().st_size / 10**6:,.1f} MB"
    return ""
