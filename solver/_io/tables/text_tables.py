"""The way from a text file that is a table to its reader."""

from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.columns import advice
from forest_complexity._io.columns.choices import Choices
from forest_complexity._io.columns.headings import possible_ends
from forest_complexity._io.text.lines import Text, is_number, is_whole
from forest_complexity._io.text.sheet import Sheet, trimmed

from .edge_list import read_edge_list
from .matrix_table import is_matrix, read_matrix
from .neighbour_list import read_neighbour_list

TABLE_FORMATS = ("edgelist", "adjlist", "matrix", "csv", "tsv")
_LONG_ROW = 5  # cells, which are too many for an edge with its weight and its time


def read_table(text: Text, choices: Choices) -> LabelledGraph:
    sheet = Sheet(text, "\t" if choices.format == "tsv" else None)
    if choices.format == "matrix":
        return read_matrix(sheet, choices)
    if choices.lists_neighbours:
        return read_neighbour_list(sheet, choices)
    if choices.columns is None:
        _check_two_long_rows(sheet, choices)
        if choices.format != "edgelist" and is_matrix(sheet, choices):
            return read_matrix(sheet, choices)
    return read_edge_list(sheet, choices)


def _check_two_long_rows(sheet: Sheet, choices: Choices) -> None:
    """Libraries for learning on graphs keep all the tails in one row, and the heads in another."""
    rows = [trimmed(cells) for _, cells in sheet.head]
    top = list(filter(None, rows[0])) if len(rows) == 3 else None
    if top and top == [str(k) for k in range(len(top))]:
        del rows[0]  # the header that pandas adds
    if len(rows) != 2 or choices.header or not len(rows[0]) == len(rows[1]) >= _LONG_ROW - 1:
        return
    tails, heads = rows[0][1:], rows[1][1:]
    shared, long = len(set(tails) & set(heads)), len(rows[0]) >= _LONG_ROW
    numbers, words = all(map(is_whole, tails + heads)), not any(map(is_number, tails + heads))
    if (long and numbers) or (shared > 1 and (numbers or words) and not possible_ends(tails)):
        cause = (
            f"the table has two rows of {len(rows[0])} cells. If each column is an edge, transpose "
            f"it into two columns; if each row is, name its ends with {advice.flags(columns='A,B')}"
        )
        if long and choices.format != "edgelist":
            raise sheet.text.error(sheet.head[0][0], cause)
        sheet.text.warn(sheet.head[0][0], cause)
