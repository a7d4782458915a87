"""Tables of data, whose columns the caller chooses by name or by content.

A table of edges must be judged before it is read, and may be too long to hold as cells. A table of
data is simply cut into cells, and each row keeps its line, so that an error can point to it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..._errors import show
from ..._files.atomic import FilePath
from ..._model.graph import collector_paused
from ..cells import MARKS, Sheet, read_amounts, trimmed
from ..text import Row, Text, load, name_of
from .ends import column_named
from .layout import find_layout, sample
from .table import Choices

_TOTAL = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)


@dataclass(frozen=True)
class DataTable:
    """``rows`` are those below the titles and the header. None has more than ``width`` cells."""

    sheet: Sheet
    rows: list[Row]
    width: int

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


@collector_paused()
def read_columns(
    path: FilePath, names: Sequence[str], encoding: str | None = None
) -> tuple[DataTable, list[int]]:
    """The table under the header that has these names, and the column of each name."""
    sheet = Sheet(Text.decode(name_of(path), load(path), encoding))
    if not sheet.head:
        raise sheet.text.error(None, "the file is empty but for comments")
    layout = find_layout(sheet, Choices(columns=tuple(names), header=True))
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
    _refuse_total(sheet, rows)
    return DataTable(sheet, rows, len(trimmed(layout.names))), columns


def _refuse_total(sheet: Sheet, rows: list[Row]) -> None:
    """A spreadsheet's last row may sum up the others, and would pass for one more of them."""
    for line, cells in rows[-1:]:
        for word in filter(_TOTAL.fullmatch, cells):
            if not any(word in others for _, others in rows[:-1]):
                cause = f"{show(word)} seems to sum up the others; delete this row, or rename it"
                raise sheet.text.error(line, cause)
