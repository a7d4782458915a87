"""Tables of data, whose columns the caller chooses by name or by content.

A table of edges must be judged before it is read, and may be too long to hold as cells. A table of
data is simply cut into cells, and each row keeps its line, so that an error can point to it.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..._errors import InputError, show
from ..._files.atomic import FilePath
from ..._model.door import LARGEST
from ..._model.graph import collector_paused
from ..cells import MARKS, Sheet, is_amount, read_amounts, trimmed
from ..names import NO_VALUE, as_seen, as_whole
from ..text import Row, Text, load, name_of
from .ends import column_named
from .layout import find_layout, sample
from .table import Choices

_TOTAL = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
_TRUTHS = {"true": "1", "false": "0"}
_SURELY_DECIMAL = re.compile(r"\b0[.,]|[.,](?!\d{3}\b)")  # a mark that cannot part thousands
_LEADING_ZEROS = re.compile(r"\A\+?0*(?=\d+\Z)")
_PACKED_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(\d\d)*")
_LOCAL_DATE = re.compile(r"(\d+)[./-](\d\d?)[./-](\d+)(?:[ T]+(\d\d?)(:.*))?")


@dataclass(frozen=True)
class DataTable:
    """``rows`` are those below the titles and the header. None has more than ``width`` cells."""

    sheet: Sheet
    rows: list[Row]
    width: int
    names: Sequence[str] = ()

    def __post_init__(self) -> None:
        for line, cells in self.rows:
            if any(cells[self.width :]):
                cause = "this row has too many fields; does a comma need quotes?"
                raise self.sheet.text.error(line, cause)

    @cached_property
    def lines(self) -> list[int]:
        return [line for line, _ in self.rows]

    def cells(self, column: int) -> list[str]:
        """A row that stops short of the column has an empty cell in it."""
        return [cells[column] if column < len(cells) else "" for _, cells in self.rows]

    def amounts(self, column: int) -> list[int | float]:
        return read_amounts(self.sheet, self.lines, self.cells(column))

    def error(self, row: int, column: int, cause: str) -> InputError:
        return self.sheet.text.error(self.lines[row], f"in {show(self.names[column])}, {cause}")

    def numbers(self, column: int, low: float, high: float) -> NDArray[np.float64]:
        """Each must be in this range. TRUE and FALSE are 1 and 0."""
        numbers = _plain_numbers(cells := self.cells(column))
        if numbers is None:
            spelled = [_TRUTHS.get(cell.lower(), cell) for cell in self._filled(column)]
            amounts = read_amounts(self.sheet, self.lines, spelled)
            numbers = np.array([x if abs(x) <= LARGEST else np.inf for x in amounts], np.float64)
        low, high = max(low, -LARGEST), min(high, LARGEST)
        for row in np.flatnonzero((numbers < low) | (numbers > high))[:1].tolist():
            cause = f"{show(cells[row])} is outside the range from {low:.15g} to {high:.15g}"
            raise self.error(row, column, cause)
        return numbers

    def ids(self, column: int) -> list[str]:
        """One id in two spellings, such as 7 and 07, would split its group, and is refused."""
        cells = self._filled(column)
        first: dict[str, str] = {}
        for cell in dict.fromkeys(cells):
            meaning = _LEADING_ZEROS.sub("", as_whole(as_seen(cell))).casefold()
            if (other := first.setdefault(meaning, cell)) != cell:
                cause = f"{cell!a:.80} and {other!a:.80} may be one id; write them alike"
                raise self.error(
                    cells.index(cell), column, f"{cause}, or rename one if they differ"
                )
        return cells

    def positions(self, column: int) -> NDArray[np.float64]:
        """Times as plain numbers. 20240131 is not one, as the next day is 70 more."""
        cells = self._filled(column)
        if _LOCAL_DATE.match(cells[0]) or all(map(_PACKED_DATE.fullmatch, cells)):
            cause = f"{show(cells[0])} seems to be a date, so the radius needs a unit, as in 3d"
            raise self.error(0, column, cause)
        return self.numbers(column, -LARGEST, LARGEST)

    def times(self, column: int) -> list[datetime]:
        """Dates with any time of day. All of the column decides what 01/02/2024 means."""
        cells = self._filled(column)
        distinct = list(dict.fromkeys(cells))
        readings = [[_time(cell, day_first) for cell in distinct] for day_first in (True, False)]
        best = min(readings, key=lambda times: times.count(None))
        times: dict[str, datetime] = {}
        for cell, time in zip(distinct, best, strict=True):
            if time is None:
                cause = "is no date such as 2024-01-31 or 2024-01-31T09:30+01:00"
                cause += "; plain numbers need a radius with no unit" * is_amount(cell)
            elif times and (time.tzinfo is None) != (times[distinct[0]].tzinfo is None):
                cause = f"and {show(distinct[0])} must both have a time zone, or both have none"
            else:
                times[cell] = time
                continue
            raise self.error(cells.index(cell), column, f"{show(cell)} {cause}")
        if all(map(all, readings)) and readings[0] != readings[1]:
            cell, one, other = next(
                x for x in zip(distinct, *readings, strict=True) if x[1] != x[2]
            )
            cause = f"{show(cell)} is ambiguous; write it as {one:%Y-%m-%d} or as {other:%Y-%m-%d}"
            raise self.error(cells.index(cell), column, cause)
        return [times[cell] for cell in cells]

    def _filled(self, column: int) -> list[str]:
        """No program writes 'none' for a missing value, and it may well name a group."""
        cells = self.cells(column)
        for cell in dict.fromkeys(cells):
            if not cell.strip() or (cell.lower() in NO_VALUE and cell != "none"):
                cause = f"{show(cell)} marks a missing value" if cell else "a cell is missing"
                raise self.error(cells.index(cell), column, cause)
        return cells


def _plain_numbers(cells: list[str]) -> NDArray[np.float64] | None:
    """The short cut for a long column. It leaves every doubt and every error to `read_amounts`."""
    text = "|".join(cells)
    marks = set(text) - set("0123456789eE+-|")
    if not marks or (marks in ({"."}, {","}) and _SURELY_DECIMAL.search(text)):
        with suppress(ValueError):
            return np.array([float(cell.replace(",", ".")) for cell in cells])
    return None


def _time(cell: str, day_first: bool) -> datetime | None:
    """From ISO 8601, or a date whose year has four digits. A month stands at its start."""
    if match := _LOCAL_DATE.fullmatch(cell):
        year, month, day, hour, rest = match.groups()
        if len(year) < 4:
            year, month, day = (day, month, year) if day_first else (day, year, month)
        cell = f"{year}-{month:0>2}-{day:0>2}" + (f"T{hour:0>2}{rest}" if hour else "")
    with suppress(ValueError):
        return datetime.fromisoformat(cell.replace(" UTC", "Z"))
    for form in ("%Y %m", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"):
        with suppress(ValueError):
            return datetime.strptime(re.sub("[-, ]+", " ", cell), form)
    return None


@collector_paused()
def read_columns(
    path: FilePath, names: Sequence[str], encoding: str | None = None
) -> tuple[DataTable, list[int]]:
    """The table under the header that has these names, and the column of each name."""
    sheet = Sheet(Text.decode(name_of(path), load(path), encoding))
    if not sheet.head:
        raise sheet.text.error(None, "the file is empty but for comments")
    layout = find_layout(sheet, Choices(columns=tuple(names), header=True))
    if not layout.names:
        raise sheet.text.error(
            None, "a table of data needs a header that names two columns or more"
        )
    top = sample(sheet, layout)
    columns = [column_named(top, name) for name in names]

    def is_comment(row: Row) -> bool:
        """A row such as ``#12,0.5`` that fills the columns is data."""
        is_name = row[1][0][1:2].strip() and layout.fits(row[1])
        return sheet.is_marked(row) and not is_name

    rows = [
        row
        for row in sheet.rows(layout.start)
        if row[1] != layout.names and not (row[1][0][:1] in MARKS and is_comment(row))
    ]
    if not rows:
        raise sheet.text.error(None, "there are no rows below the header")
    _refuse_total(sheet, rows)
    return DataTable(sheet, rows, len(trimmed(layout.names)), layout.names), columns


def _refuse_total(sheet: Sheet, rows: list[Row]) -> None:
    """A spreadsheet's last row may sum up the others, and would pass for one more of them."""
    for line, cells in rows[-1:]:
        for word in filter(_TOTAL.fullmatch, cells):
            if not any(word in others for _, others in rows[:-1]):
                cause = f"{show(word)} seems to sum up the others; delete this row, or rename it"
                raise sheet.text.error(line, cause)
