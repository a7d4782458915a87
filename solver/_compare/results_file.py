"""The results file: a line that names the format, then a line of JSON for each finished row."""

import json
import math
import os
import sys
from collections.abc import Collection
from pathlib import Path
from typing import BinaryIO, get_args, get_type_hints

from forest_complexity._data.errors import InputError
from forest_complexity._data.files import FilePath, require_writable, write_atomically

from .rows import Row

_FORMAT = "forest-complexity results"
_HEADER = json.dumps({"format": _FORMAT, "version": 1}).encode() + b"\n"
_LONGEST_LINE = 2**20

# These depend on the other rows and on the table, so they are worked out at each reading.
_DERIVED = ("best", "gap", "gap_to")
_SAVED = {
    name: get_args(kind) or (kind,)
    for name, kind in get_type_hints(Row).items()
    if name not in _DERIVED
}


class ResultsFile:
    """Open for one run. Rows of other runs are kept; a torn line and its own failures go."""

    def __init__(self, path: FilePath, requests: Collection[tuple[object, ...]]) -> None:
        require_writable(path)
        if Path(path).exists() and not Path(path).is_file():
            raise InputError(f"cannot keep results in {path}: it is not a regular file")
        self._file = _claim(path)
        try:
            self.rows = [r for r in read_rows(path) if not (r.error and r.request() in requests)]
            content = b"".join([_HEADER, *map(_line, self.rows)])
            if content != Path(path).read_bytes():
                self._file.close()  # Windows cannot replace an open file
                write_atomically(path, content)
                self._file = _claim(path)
        except BaseException:
            self.close()
            raise

    def append(self, row: Row) -> None:
        self._file.write(_line(row))
        self._file.flush()
        os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()


def read_rows(path: FilePath) -> list[Row]:
    """The rows, less a last one that a kill cut short."""
    try:
        with Path(path).open("rb") as file:
            lines = iter(lambda: file.readline(_LONGEST_LINE), b"")
            _require_header(path, next(lines, b""))
            rows = [(_row(line), line.endswith(b"\n")) for line in lines]
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if rows[-1:] == [(None, False)]:
        rows.pop()
    for number, (row, _) in enumerate(rows, start=2):
        if row is None:
            raise InputError(f"{path}, line {number}: not a row of results; delete it to go on")
    return [row for row, _ in rows if row]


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


def _require_header(path: FilePath, line: bytes) -> None:
    if _HEADER.startswith(line) or line.rstrip() == _HEADER.rstrip():
        return
    if line.startswith(_HEADER[: _HEADER.index(b",")]):
        raise InputError(f"{path}, line 1: results in a format that this release cannot read")
    raise InputError(f"{path}, line 1: not a results file of forest-complexity compare")


def _line(row: Row) -> bytes:
    return json.dumps({name: getattr(row, name) for name in _SAVED}).encode() + b"\n"


def _row(line: bytes) -> Row | None:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if not isinstance(fields, dict) or fields.keys() != _SAVED.keys():
        return None
    for name, x in fields.items():
        number = type(x) in (int, float)
        if type(x) not in _SAVED[name] or (number and not 0 <= x < math.inf):
            return None
    row = Row(**fields)
    return row if bool(row.error) == (row.value is None) and row.error != "" else None
