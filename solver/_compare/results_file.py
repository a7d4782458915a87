"""The results file: a line that names the format, then a line of JSON for each finished row."""

import json
import os
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO, get_args, get_type_hints

from forest_complexity._data.errors import InputError
from forest_complexity._data.files import FilePath, require_writable, write_atomically

from .rows import Row
from .targets import with_gaps

_FORMAT = "forest-complexity results"
_VERSION = 2
_HEADERS = {v: json.dumps({"format": _FORMAT, "version": v}).encode() + b"\n" for v in (1, 2)}
_LONGEST_LINE = 2**20
_SYNC_SECONDS = 1.0  # quicker rows share one wait for the disk

# These depend on the other rows and on the tables, so they are worked out at each reading.
_DERIVED = ("best", "gap", "gap_to")
_SAVED = {
    name: get_args(kind) or (kind,)
    for name, kind in get_type_hints(Row).items()
    if name not in _DERIVED
}
_FIELDS = {1: _SAVED.keys() - {"public", "code", "certificate"}, 2: set(_SAVED)}


class ResultsFile:
    """Open for one run. Rows of other runs are kept; a torn line and replaced rows go."""

    def __init__(self, path: FilePath) -> None:
        require_writable(path)
        if Path(path).exists() and not Path(path).is_file():
            raise InputError(f"cannot keep results in {path}: it is not a regular file")
        self._path, self._file, self._synced = path, _claim(path), 0.0
        try:
            self._rows = read_rows(path)
            if (content := _content(self._rows)) != Path(path).read_bytes():
                self._rewrite(content)
        except BaseException:
            self._file.close()
            raise
        self._answers = {row.request(): row for row in self._rows if not row.error}

    def answer_to(self, row: Row) -> Row | None:
        """The row that an earlier run saved for the same request."""
        return self._answers.get(row.request())

    def append(self, row: Row) -> None:
        self._file.write(_line(row))
        self._file.flush()
        self._rows.append(row)
        if time.monotonic() > self._synced + _SYNC_SECONDS:
            os.fsync(self._file.fileno())
            self._synced = time.monotonic()

    def settle(self) -> None:
        """End the run: drop the rows that it replaced, and refuse any that it has disproved."""
        os.fsync(self._file.fileno())
        _require_possible(self._path, self._rows)
        current = _current(self._rows)
        if len(current) < len(self._rows):
            self._rewrite(_content(current))

    def close(self) -> None:
        self._file.close()

    def _rewrite(self, content: bytes) -> None:
        self._file.close()  # Windows cannot replace an open file
        write_atomically(self._path, content)
        self._file = _claim(self._path)


def read_rows(path: FilePath) -> list[Row]:
    """The rows, less those that were replaced and a last one that a kill cut short."""
    try:
        with Path(path).open("rb") as file:
            lines = iter(lambda: file.readline(_LONGEST_LINE), b"")
            version = _version(path, next(lines, b""))
            parsed = [(_row(line, version), line.endswith(b"\n")) for line in lines]
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if parsed[-1:] == [(None, False)]:
        parsed.pop()
    for number, (row, _) in enumerate(parsed, start=2):
        if row is None:
            raise InputError(f"{path}, line {number}: not a row of results; delete it to go on")
    rows = [row for row, _ in parsed if row]
    _require_possible(path, rows)
    return _current(rows)


def _require_possible(path: FilePath, rows: Sequence[Row]) -> None:
    try:
        with_gaps(rows, lambda index: f"line {index + 2}")
    except InputError as error:
        raise InputError(f"{path}, {error}; delete the false line to go on") from None


def _current(rows: Sequence[Row]) -> list[Row]:
    """A later try replaces a failure, and a row with a certificate one that had lost its own."""
    kept = []
    tried: set[tuple[object, ...]] = set()
    certified: set[tuple[object, ...]] = set()
    for row in reversed(rows):
        attempt = row.seed, row.settings()
        if not ((row.graph, attempt) in tried if row.error else row.request() in certified):
            kept.append(row)
        tried.add((row.graph, attempt))
        if row.instance is None:  # a line of a file is a try at that file too
            tried.add((row.graph.rpartition(":")[0], attempt))
        if row.certificate:
            certified.add(row.request())
    return kept[::-1]


def _claim(path: FilePath) -> BinaryIO:
    """Open it for appending. The lock ends with the process, however that ends."""
    file = Path(path).open("ab")  # noqa: SIM115
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            raise InputError(f"cannot keep results in {path}: another run is using it") from None
        except OSError:
            pass  # some network file systems have no locks
    return file


def _version(path: FilePath, line: bytes) -> int:
    for version, header in _HEADERS.items():
        if (
            header.startswith(line)
            or line.decode("utf-8-sig", "replace").split() == header.decode().split()
        ):
            return version
    if _FORMAT.encode() in line:
        raise InputError(f"{path}, line 1: results in a format that this release cannot read")
    raise InputError(f"{path}, line 1: not a results file of forest-complexity compare")


def _content(rows: Iterable[Row]) -> bytes:
    return b"".join([_HEADERS[_VERSION], *map(_line, rows)])


def _line(row: Row) -> bytes:
    return json.dumps({name: getattr(row, name) for name in _SAVED}).encode() + b"\n"


def _row(line: bytes, version: int) -> Row | None:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if not isinstance(fields, dict) or fields.keys() != _FIELDS[version]:
        return None
    for name, x in fields.items():
        number = type(x) in (int, float) and name != "seed"
        if type(x) not in _SAVED[name] or (number and not 0 <= x <= sys.float_info.max):
            return None
    row = Row(**fields)
    if row.error is None:
        return None if None in (row.value, row.lower_bound, row.fingerprint) else row
    return row if row.error and row.value is None else None
