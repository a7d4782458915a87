"""What a comparison stores as it goes: the results file, and the folder of certificates.

The file has a line that names the format, and then a line of JSON for each finished row.
"""

import hashlib
import json
import logging
import os
import re
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import get_args, get_type_hints

from .._engine.check import check
from .._errors import InputError, InvalidCertificate, show
from .._files import envelope
from .._files.atomic import FilePath, errors_naming, require_writable, write_atomically
from .._files.outputs import locked
from .._model.certificates import packed
from .._model.graph import LabelledGraph
from .._model.matching import in_order
from .._model.weights import Weights
from .rows import Row, with_gaps
from .task import Answer

_VERSION = 3
_HEADER = json.dumps({"format": "forest-complexity results", "version": _VERSION}).encode() + b"\n"
_LONGEST_LINE = 2**20
_SYNC_SECONDS = 1.0  # quicker rows share one wait for the disk
_TIMES_A_TRY = 20  # the wait after a rewrite, so that failing ones take little of the time
_LONGEST_PART = 60  # characters of a graph's or a method's name in a certificate's

# These depend on the other rows and on the tables, so they are worked out at each reading.
_DERIVED = ("best", "gap", "gap_to", "best_lower_bound")
_SAVED = {
    name: get_args(kind) or (kind,)
    for name, kind in get_type_hints(Row).items()
    if name not in _DERIVED
}
_FIELDS = {3: set(_SAVED)}
_FIELDS[2] = _FIELDS[3] - {
    "labelling",
    "reference_value",
    "reference_lower_bound",
    "reference_limit",
}
_FIELDS[1] = _FIELDS[2] - {"public", "code", "certificate"}

_log = logging.getLogger("forest_complexity")


class ResultsFile:
    """Locked for one run. Rows of other runs are kept; a torn line and replaced rows go."""

    def __init__(self, path: FilePath) -> None:
        if Path(path).exists() and not Path(path).is_file():
            raise InputError(f"cannot keep results in {path}: it is not a regular file")
        self._path, self._next_sync, self.lacks_rows = path, 0.0, False
        with ExitStack() as stack:
            stack.enter_context(locked(path))
            self._rows = read_rows(path) if Path(path).exists() else []
            self._start_appending()
            self._lock = stack.pop_all()
        self._answers = {row.request(): row for row in self._rows if not row.error}

    def answer_to(self, row: Row) -> Row | None:
        """The row that an earlier run saved for the same request."""
        return self._answers.get(row.request())

    def append(self, row: Row) -> None:
        """A full disk must not cost the run. It may tear a line, so the file is then rewritten."""
        self._rows.append(row)
        now = time.monotonic()
        if self._file.closed:
            if now > self._next_sync:
                with suppress(InputError):
                    self._start_appending()
                self._next_sync = now + max(_SYNC_SECONDS, _TIMES_A_TRY * (time.monotonic() - now))
            return
        try:
            self._file.write(_line(row))
            self._file.flush()
            if now > self._next_sync:
                os.fsync(self._file.fileno())
                self._next_sync = time.monotonic() + _SYNC_SECONDS
        except OSError as error:
            _log.warning("The run goes on, but cannot add to %s: %s", self._path, error.strerror)
            self._stop_appending()

    def settle(self) -> None:
        """End the run: drop the rows that it replaced, and refuse any that it has disproved."""
        self._stop_appending()  # Windows cannot replace an open file
        _require_possible(self._path, self._rows, range(2, len(self._rows) + 2))
        try:
            self._hold(_current(self._rows))
        except InputError as error:
            self.lacks_rows = True
            _log.warning("The results file may lack some rows: %s", error)

    def close(self) -> None:
        self._stop_appending()
        self._lock.close()

    def _hold(self, rows: Sequence[Row], *, is_last: bool = True) -> None:
        """Make these rows the whole of the file."""
        path, content = Path(self._path), _content(rows)
        with errors_naming(self._path):
            is_current = path.exists() and path.read_bytes() == content
        if not is_current:
            write_atomically(self._path, content, is_last=is_last)

    def _start_appending(self) -> None:
        self._hold(self._rows, is_last=False)
        with errors_naming(self._path):
            self._file = Path(self._path).open("ab")  # noqa: SIM115

    def _stop_appending(self) -> None:
        if not self._file.closed:
            with suppress(OSError), self._file:
                os.fsync(self._file.fileno())


def read_rows(path: FilePath) -> list[Row]:
    """The rows, less those that were replaced and a last one that a kill cut short."""
    try:
        with Path(path).open("rb") as file:
            lines = iter(lambda: file.readline(_LONGEST_LINE), b"")
            version = _version(path, next(lines, b""))
            parsed = [
                (number, _row(line, version), line.endswith(b"\n"))
                for number, line in enumerate(lines, start=2)
                if line.strip()
            ]
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    for number, row, is_whole in parsed:
        if row is None and (is_whole or number != parsed[-1][0]):
            raise InputError(f"{path}, line {number}: not a row of results; delete it to go on")
    rows = [row for _, row, _ in parsed if row]
    _require_possible(path, rows, [number for number, _, _ in parsed])
    return _current(rows)


def _require_possible(path: FilePath, rows: Sequence[Row], lines: Sequence[int]) -> None:
    try:
        with_gaps(rows, lambda index: f"line {lines[index]}")
    except InputError as error:
        raise InputError(f"{path}, {error}; delete the false line to go on") from None


def _current(rows: Sequence[Row]) -> list[Row]:
    """A later try replaces a failure.

    A row that comes again with a certificate or a reference takes the place of its earlier copy.
    """
    tried: set[tuple[object, ...]] = set()
    kept = []
    for row in reversed(rows):
        attempt = row.seed, row.settings()
        if not (row.error and (row.graph, attempt) in tried):
            kept.append(row)
        tried.add((row.graph, attempt))
        if row.instance is None:  # a line of a file is a try at that file too
            tried.add((row.graph.rpartition(":")[0], attempt))
    current: list[Row] = []
    places: dict[tuple[object, ...], int] = {}
    for row in reversed(kept):
        if row.request() in places and (row.certificate or row.reference_value is not None):
            current[places[row.request()]] = row
        else:
            places[row.request()] = len(current)
            current.append(row)
    return current


def _version(path: FilePath, line: bytes) -> int:
    if _HEADER.startswith(line):  # a kill may have cut it short
        return _VERSION
    fields = None
    with suppress(ValueError, RecursionError):
        fields = json.loads(line)
    with envelope.errors_naming(f"{path}, line 1"):
        return envelope.version_of(fields, "results", _VERSION)


def _content(rows: Iterable[Row]) -> bytes:
    return b"".join([_HEADER, *map(_line, rows)])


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


class Evidence:
    """The folder in which each row's certificate is kept."""

    def __init__(self, folder: FilePath) -> None:
        if not isinstance(folder, str | os.PathLike) or not os.fspath(folder):
            raise InputError(f"certificates must be the name of a folder, not {show(folder)}")
        self._folder = Path(folder)
        self.lacks_files = False
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise InputError(f"cannot keep certificates in {folder}: {cause}") from None
        require_writable(self._folder / "certificate.json")

    def save(self, answer: Answer, graph: LabelledGraph, weights: Weights | None) -> Row:
        """Write the certificate with the user's labels, and return the row with the file's name."""
        row = answer.row
        if answer.partition is None or row.value is None:
            return row
        partition, name = answer.partition._replace(labels=graph.labels), _file_name(row)
        try:
            packed(partition, row.value, weights, answer.claims).save(self._folder / name)
        except InputError as error:
            self.lacks_files = True
            _log.warning(
                "No certificate for %s on %s: %s", *map(show, (row.method, row.graph)), error
            )
            return row
        return row._replace(certificate=name)

    def backs(self, row: Row, graph: LabelledGraph, weights: Weights | None) -> bool:
        """Whether a saved row's certificate is here, and holds."""
        if row.certificate != _file_name(row):
            return False
        try:
            value = check(graph, self._folder / row.certificate, in_order(graph, weights))
            return value == row.value
        except (InputError, InvalidCertificate):
            return False


def _file_name(row: Row) -> str:
    """Plain on every system. The hash keeps rows apart, even where case does not count."""
    graph, method = (
        "-".join(re.findall("[A-Za-z0-9]+", name))[-_LONGEST_PART:].lstrip("-") or "x"
        for name in (row.graph, row.method)
    )
    digest = hashlib.sha256(ascii(row.request()).encode()).hexdigest()[:12]
    return f"{graph}_{method}_{str(row.seed)[-_LONGEST_PART:]}_{digest}.json"
