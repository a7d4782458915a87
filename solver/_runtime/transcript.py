"""Where the search's records wait, until it is known which of them a proof file needs.

A *record* is a line of JSON, and a *member* is some records packed by gzip. All components of a run
append members to one `Spool`. Each has a `Notebook`, which says where the search stands and which
*spans* of the spool show its lower bound.
"""

import gzip
import hashlib
import json
import logging
import os
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from io import FileIO
from pathlib import Path
from typing import Any, NamedTuple

Span = tuple[int, int]  # a range of a spool's bytes
Spans = tuple[Span, ...]

_BLOCK = 2**20  # bytes that are packed, or copied, at a time
_LEVEL = 3  # of gzip. Higher ones would take longer than the search.
_MOST_EXPANSION = 50  # half of what checkers allow
_LEFT_FREE = 10**8  # bytes of the disk, or a quarter of what was free at first if that is less
_MOST_WAITING = 16 * 10**6  # bytes for each worker: about a quarter of a minute's records
_READ_AT_ONCE = 10**8  # bytes of an earlier run's records, even when the time is up

_log = logging.getLogger("forest_complexity")


def as_record(record: Any, steps: bytes = b"") -> bytes:
    return json.dumps(record, separators=(",", ":")).encode() + b"\n" + steps


def packed(records: bytes) -> bytes:
    """One member of a gzip file. Members can be joined in any order."""
    member = gzip.compress(records, _LEVEL, mtime=0)
    is_too_short = len(records) > _MOST_EXPANSION * len(member)
    return gzip.compress(records, 0, mtime=0) if is_too_short else member


def size_of(spans: Spans) -> int:
    return sum(end - start for start, end in spans)


def blocks_of(span: Span) -> Iterator[Span]:
    start, end = span
    return ((at, min(at + _BLOCK, end)) for at in range(start, end, _BLOCK))


class Spool:
    """A file of gzip members, which is whole up to ``written`` bytes whatever befalls the disk.

    Members that cannot be written, or would fill the disk, wait in memory for the next try. When
    too many wait, the spool sets ``stop``, which ends the run.
    """

    def __init__(self, path: Path, workers: int, stop: threading.Event) -> None:
        self.path, self._workers, self._stop = path, workers, stop
        self.written, self._waiting, self._digest = 0, bytearray(), hashlib.sha256()
        self.reserved = 0  # more bytes to leave free, for a copy
        self._left_free = min(_LEFT_FREE, self.free_bytes() // 4)
        self._lock, self._has_failed = threading.Lock(), False

    @cached_property
    def _file(self) -> FileIO:
        """It is opened at its first use, as a full disk may have no room even for an empty file."""
        return FileIO(self.path, "r+" if self.path.exists() else "w+")

    def close(self) -> None:
        if (file := vars(self).pop("_file", None)) is not None:
            file.close()

    def free_bytes(self) -> int:
        return shutil.disk_usage(self.path.parent).free

    def take_over(self, size: int, digest: str, is_late: Callable[[], bool]) -> bool:
        """Go on from an earlier run's `state`, if the file still begins with those bytes."""
        if not self.path.exists():
            return False
        found = hashlib.sha256()
        for block in blocks_of((0, size)):
            if block[1] > _READ_AT_ONCE and is_late():
                raise TimeoutError("the time was up before it had been read")
            found.update(self.read(block))
        if found.hexdigest() != digest:
            return False
        self.cut(size)
        self._digest = found
        return True

    def append(self, member: bytes) -> Span:
        with self._lock:
            start = self.written + len(self._waiting)
            self._waiting += member
            self._write_waiting()
            is_full = len(self._waiting) > _MOST_WAITING * self._workers
            if is_full and not self._stop.is_set():
                _log.error("The run ends with its best so far, as %s cannot grow.", self.path)
                self._stop.set()
            return start, start + len(member)

    def state(self) -> tuple[int, str] | None:
        """Its size and digest, by which a checkpoint knows it again. None while members wait."""
        with self._lock:
            self._write_waiting()
            if self._waiting:
                return None
            return self.written, self._digest.hexdigest()

    def sync(self) -> None:
        """Make what is written outlast a loss of power."""
        if self.written:
            os.fsync(self._file.fileno())

    def _write_waiting(self) -> None:
        try:
            while self._waiting:
                if self.free_bytes() < len(self._waiting) + self._left_free + self.reserved:
                    raise OSError("the disk is nearly full")
                self._file.seek(self.written)
                count = self._file.write(self._waiting)
                self._digest.update(self._waiting[:count])
                self.written += count
                del self._waiting[:count]
        except OSError as error:
            if not self._has_failed:
                cause = error.strerror or error
                _log.warning("Cannot write %s for now, and will try again: %s", self.path, cause)
            self._has_failed = True

    def read(self, block: Span) -> bytes:
        self._file.seek(block[0])
        return self._file.read(block[1] - block[0])

    def cut(self, size: int) -> None:
        """Give the disk back all but the first bytes."""
        self.written = self._file.truncate(size)


class Transcript:
    """The records of one piece, in order. It goes on from those in ``spans``."""

    def __init__(self, spool: Spool, spans: Spans = ()) -> None:
        self._spool, self._spans, self._unpacked = spool, spans, bytearray()

    def write(self, record: Any, steps: bytes = b"") -> None:
        self._unpacked += as_record(record, steps)
        if len(self._unpacked) > _BLOCK:
            self.flush()

    def write_all(self, records: Iterable[Any]) -> Spans:
        for record in records:
            self.write(record)
        return self.flush()

    def flush(self) -> Spans:
        """Where all records so far are."""
        if self._unpacked:
            start, end = self._spool.append(packed(bytes(self._unpacked)))
            if self._spans and self._spans[-1][1] == start:
                start, self._spans = self._spans[-1][0], self._spans[:-1]
            self._spans, self._unpacked = (*self._spans, (start, end)), bytearray()
        return self._spans


class Round(NamedTuple):
    """The search for a solution below one goal. If no open case has one, there is none."""

    goal: float
    # The next goal is planned from these.
    stride: float  # from the last lower bound to the goal, as a fraction
    last_steps: int  # spent on the goal before this one
    steps: int = 0  # spent on this goal so far
    ledger: Any = None  # the root's cases that the checker has closed, as `referee.Ledger`
    spans: Spans | None = None  # the records that close them, if they were kept

    @property
    def recent_steps(self) -> int:
        return self.steps + self.last_steps


class Filed(NamedTuple):
    """What a proof file would show for a component, and the records by which it does."""

    lower: int = 0
    spans: Spans = ()
    earlier: "Filed | None" = None  # what it showed before, in case these records are not written

    def within(self, size: int) -> "Filed":
        """The best that the first so many bytes of the spool show."""
        filed = self
        while filed.spans and filed.spans[-1][1] > size:
            filed = filed.earlier or Filed()
        return filed


@dataclass
class Notebook:
    """What the search keeps of one component between its turns, and what a proof file needs."""

    spool: Spool | None = None  # takes the search's records, if a proof file is wanted
    filed: Filed = field(default_factory=Filed)
    open_round: Round | None = None  # where the search stands, if it has begun a goal
    refused: bool = False  # whether the checker has refused a step of the search
    cells: list[tuple[Any, Filed]] = field(default_factory=list)  # each with its vertices

    def file(self, lower: int, spans: Spans) -> None:
        """Note that these records show this lower bound, if that is more than any before."""
        if lower > self.filed.lower:
            self.filed = Filed(lower, spans, self.filed)

    @property
    def by_cells(self) -> int:
        return sum(filed.lower for _, filed in self.cells)

    def file_cells(self, cells: list[tuple[Any, Filed]]) -> None:
        """The same for disjoint cells, whose records are cycles."""
        if sum(filed.lower for _, filed in cells) > self.by_cells:
            self.cells = cells
