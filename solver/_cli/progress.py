"""One line on the terminal that follows a solve."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from .signals import searching

if TYPE_CHECKING:
    from forest_complexity._data.certificates.result import Progress

_SECONDS_BETWEEN_DRAWINGS = 0.25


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

    layout = "{elapsed}  {desc}{postfix}  (Ctrl-C keeps the best)"
    line = tqdm(desc="starting", bar_format=layout, leave=False, dynamic_ncols=True)
    done = threading.Event()

    def keep_drawing() -> None:
        """The clock must move even when nothing improves."""
        while not done.wait(_SECONDS_BETWEEN_DRAWINGS):
            line.set_postfix_str(_size(steps))

    painter = threading.Thread(target=keep_drawing, daemon=True)
    with line, logging_redirect_tqdm():
        painter.start()
        try:
            yield lambda now: line.set_description_str(f"{symbol} {_text(now)}", refresh=False)
        finally:
            done.set()
            painter.join()


def _text(progress: "Progress") -> str:
    from forest_complexity._data.certificates.result import number_text

    _, value, lower = progress
    gap = (value - lower) / value if value else 0
    return f"{number_text(value)}  lower bound {number_text(lower)}  gap {gap:.2%}"


def _size(steps: str | None) -> str:
    if steps is not None:
        with suppress(OSError):  # the file is not there yet, or no longer
            return f"proof {Path(steps).stat().st_size / 10**6:,.1f} MB"
    return ""
