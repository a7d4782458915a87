"""Standard output and standard error, whatever they are connected to."""

import io
import logging
import os
import sys
from pathlib import Path
from typing import Any, TextIO


def prepare() -> None:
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
