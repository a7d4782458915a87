"""Ctrl-C and SIGTERM: the first of them ends the search, and never costs its answer.

Both raise `KeyboardInterrupt`, which a solve takes as the request to return its best. A second
Ctrl-C quits. A later SIGTERM does nothing, as ``timeout`` sends two at once.
"""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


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
