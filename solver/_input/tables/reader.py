"""The one way from a table to a graph, for text files and for frames.

A table's *shape* is to list edges, to list neighbours or to be a matrix. Its *ends* are the two
columns that hold the vertices of an edge. Both are judged on the text of its first rows. The graph
is then read from the `Source` itself, so that a frame's labels keep their types, and a file of
millions of numbers is never cut into cells.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from ..._errors import InputError
from ..._model.graph import LabelledGraph
from ..cells import entry_value, is_binary, is_entry, trimmed
from ..names import false_name, near_twins
from ..numerals import Numerals
from ..text import is_number, is_whole, warn
from .advice import MATRIX_OR_EDGES, flags
from .ends import Ends, as_edge_list, check_after_reading, check_before_reading, is_declared
from .headings import (
    clear_ends,
    firm_ends,
    neighbour_series,
    possible_ends,
    says_edges,
    stand_apart,
)
from .neighbours import from_rows, neighbour_columns
from .table import Choices, Table

# Whether a table lists edges, lists neighbours or is a matrix: the first rule that speaks decides.
#
# The rules see only a `Grid` of the first rows as text, so a file and a frame are judged alike.
# Most of them tell a matrix from a list of edges with weights, since both are blocks of numbers.

Shape = Literal["edges", "neighbours", "matrix"]

# A list of edges with more columns than this, and as many rows, is too rare to ask about.
_SQUARE_BY_CHANCE = 12
_LONG_ROW = 5  # cells, which are too many for an edge with its weight and its time
_CELLS_JUDGED = 100
# What people write on the diagonal of a matrix, in lower case.
UNUSED = ("na", "nan", "n/a", "-", "x", "inf")


@dataclass(frozen=True)
class Grid:
    """The first rows of a table, its header among them, and what only their source can know."""

    place: str  # begins each message
    raw: list[list[str]]  # as they stand
    rows: list[list[str]]  # without titles, and with any names of rows in the first column
    header: bool | None  # whether the first row is known to name the columns
    top: bool  # whether it would name them, if this is a matrix
    left: bool  # whether the first column would name the rows
    rows_below: int = 0  # how many more there are, where that is known
    indexed: bool = False  # it is a frame whose index is not the default
    indexed_as_columns: bool = False  # and that index has the names of the columns
    spaced: bool = False  # white space parts the cells
    commented_names: tuple[str, ...] = ()
    states_edges: bool = False  # a comment calls it an edge list

    @property
    def first(self) -> list[str]:
        return self.rows[0]

    @cached_property
    def down(self) -> list[str]:
        """The first column, below the first row."""
        return [cells[0] for cells in self.rows[1:]]

    @cached_property
    def inner(self) -> list[str]:
        """The cells that are in neither the first row nor the first column."""
        return [cell for cells in self.rows[1:] for cell in cells[1:_CELLS_JUDGED]]

    @cached_property
    def numeric_top(self) -> bool:
        return all(self.first) and all(map(is_entry, self.first))

    @cached_property
    def binary(self) -> bool:
        return all(map(is_binary, self.inner))


def said_by_the_user(choices: Choices) -> Shape | None:
    """This comes before every other rule, and needs no look at the table."""
    if choices.format == "matrix":
        return "matrix"
    if choices.lists_neighbours:
        return "neighbours"
    return "edges" if choices.columns else None


def judge(grid: Grid, choices: Choices) -> Shape:
    _refuse_two_long_rows(grid, choices)
    if choices.format == "edgelist" or len(grid.rows) < 2:
        return "edges"
    rules: list[tuple[Callable[[Grid], bool], Shape]] = [
        (_rows_are_named_as_columns, "matrix"),
        (_header_names_ends, "edges"),
        (_is_no_block_of_numbers, "edges"),
        (_header_or_comment_speaks_of_edges, "edges"),
        (_is_too_wide_for_edges, "matrix"),
    ]
    if shape := next((shape for holds, shape in rules if holds(grid)), None):
        return shape
    return "matrix" if _is_narrow_matrix(grid) else "edges"


def _refuse_two_long_rows(grid: Grid, choices: Choices) -> None:
    """Libraries for learning on graphs keep all the tails in one row, and the heads in another."""
    rows = list(map(trimmed, grid.raw))
    top = list(filter(None, rows[0])) if len(rows) == 3 else None
    if top and top == [str(k) for k in range(len(top))]:
        del rows[0]  # the header that pandas adds
    elif grid.header:
        return
    if len(rows) != 2 or choices.header or not len(rows[0]) == len(rows[1]) >= _LONG_ROW - 1:
        return
    tails, heads = rows[0][1:], rows[1][1:]
    shared, long = len(set(tails) & set(heads)), len(rows[0]) >= _LONG_ROW
    numbers, words = all(map(is_whole, tails + heads)), not any(map(is_number, tails + heads))
    if (long and numbers) or (shared > 1 and (numbers or words) and not possible_ends(tails)):
        cause = (
            f"the table has two rows of {len(rows[0])} cells. If each column is an edge, transpose "
            f"it into two columns; if each row is, name its ends with {flags(columns='A,B')}"
        )
        if long and choices.format != "edgelist":
            raise InputError(f"{grid.place}: {cause}")
        warn(grid.place, cause)


def _rows_are_named_as_columns(grid: Grid) -> bool:
    (corner, *across), down = grid.first, grid.down
    enough = len(down) > 1 or grid.first == ["", *down]
    named = enough and are_distinct(down) and set(down) <= set(across)
    is_corner = not corner or corner not in grid.inner
    return grid.indexed_as_columns or (named and is_corner and not grid.numeric_top)


def _header_names_ends(grid: Grid) -> bool:
    return bool(clear_ends(grid.first) or neighbour_series(grid.first))


def _is_no_block_of_numbers(grid: Grid) -> bool:
    """A matrix with a few slips, or with its last row cut short, is refused as a matrix."""
    ragged = any(len(cells) != len(grid.first) for cells in grid.rows[1:-1])
    return ragged or 10 * sum(map(is_entry, grid.inner)) < 9 * len(grid.inner)


def _header_or_comment_speaks_of_edges(grid: Grid) -> bool:
    names = grid.commented_names if grid.numeric_top else grid.first
    block = grid.rows if grid.numeric_top and not grid.header else grid.rows[1:]
    square = len(block) + grid.rows_below == len(grid.first)
    unlike_matrix = _may_be_edges(block) if square else not grid.binary
    return grid.states_edges or says_edges(names, unlike_matrix)


def _is_too_wide_for_edges(grid: Grid) -> bool:
    return len(grid.first) >= _LONG_ROW


def _is_narrow_matrix(grid: Grid) -> bool:
    """Up to four columns: zeros and ones, names under an empty corner, or a small square."""
    width = len(grid.first)
    if width > 2 and grid.binary and all(map(is_binary, grid.down)):
        pair = possible_ends(grid.first)
        # So few rows may well be edges between two vertices that are named 0 and 1.
        short = len(grid.down) < 3 and firm_ends(grid.first)
        names_ends = short or (pair and stand_apart(grid.first, pair))
        return grid.numeric_top or len(grid.down) == width or not names_ends
    if width > 2 and not grid.first[0] and not any(map(is_number, grid.down)):
        return True
    return _is_small_square_matrix(grid)


def _is_small_square_matrix(grid: Grid) -> bool:
    """A square of numbers that may as well be a list of edges is refused."""
    first, top, left = grid.first, grid.top, grid.left
    block = [cells[left:] for cells in grid.rows[top:]]
    size = len(block)
    if size < 2 or any(len(cells) != size for cells in block):
        return False
    values = _values(block)
    if all(block[k][k].lower() in UNUSED for k in range(size)) and size > 2:
        np.fill_diagonal(values, 0)
    if np.isnan(values).any() or (top and not grid.header and all(map(is_number, first))):
        return False
    binary, hollow = np.isin(values, (0, 1)).all(), not values.diagonal().any()
    if size == 2:
        two_edges = possible_ends(first) if top else grid.spaced and first[0].isdigit()
        return bool(binary and hollow and (top if left else grid.indexed or not two_edges))
    if binary or hollow or (values[:, :2] != np.floor(values[:, :2])).any():
        return True
    if (size == 4 or (values == values.T).all()) and not (top and possible_ends(first)):
        cause = f"this square of numbers may be a matrix or a list of edges; {MATRIX_OR_EDGES}"
        raise InputError(f"{grid.place}: {cause}")
    return False


def note_doubtful_matrix(place: str, block: list[list[str]]) -> None:
    if _may_be_edges(block):
        warn(place, f"this is read as a matrix, but may be a list of edges; {MATRIX_OR_EDGES}")


def _may_be_edges(block: list[list[str]]) -> bool:
    """Whether a square of numbers has two columns that may be ids, and is no usual matrix."""
    if not 2 < len(block) <= _SQUARE_BY_CHANCE or any(len(row) != len(block) for row in block):
        return False
    values = _values(block)
    if np.isin(values, (0, 1)).all():
        return False
    whole = (values == np.floor(values)).all(axis=0)
    ids = whole[:2].all() or (whole.sum() > 1 and np.nan_to_num(values.diagonal()).any())
    return bool(ids and (values != values.T)[~np.isnan(values)].any())


def are_distinct(names: list[str]) -> bool:
    return len(set(names) - {""}) == len(names)


def _values(block: list[list[str]]) -> NDArray[np.float64]:
    """With NaN for each cell that is no number."""
    return np.array([list(map(entry_value, cells)) for cells in block], float)


# Reading a table in the shape that it was judged to have.

# A graph, and a way to ask whether some vertex is both a tail and a head.
Links = tuple[LabelledGraph, Callable[[], bool]]


class Source(Protocol):
    """A text file or a frame."""

    choices: Choices

    @property
    def table(self) -> Table:
        """The first rows of data, under the header that a list of edges or neighbours has."""

    def grid(self) -> Grid: ...

    def matrix(self) -> LabelledGraph: ...

    def ends(self) -> Ends: ...

    def links(self, ends: Ends) -> Links: ...

    def cells(self, columns: tuple[int, ...]) -> list[list[Any]]:
        """These columns of all the rows, of which the first holds a vertex."""

    def finished(self, graph: LabelledGraph, columns: tuple[int, ...]) -> LabelledGraph:
        """The graph from these columns, after the checks that only this kind of source needs."""

    def place_of(self, name: str) -> str:
        """Where a name first stands, to begin a message."""


def read_table(source: Source) -> LabelledGraph:
    shape = said_by_the_user(source.choices) or judge(source.grid(), source.choices)
    if shape == "matrix":
        return source.matrix()
    graph, columns = _read_edges(source) if shape == "edges" else _read_neighbours(source)
    if not isinstance(graph.labels, Numerals):
        _check_names(source, graph)
    return source.table.shown(source.finished(graph, columns), columns)


def _read_edges(source: Source) -> tuple[LabelledGraph, tuple[int, ...]]:
    table, choices, ends = source.table, source.choices, source.ends()
    warned = check_before_reading(table, ends, choices)
    graph, meet = source.links(ends)
    if not warned:
        check_after_reading(table, ends, choices, graph, meet)
    return as_edge_list(graph, is_declared(table, ends, choices)), ends.columns


def _read_neighbours(source: Source) -> tuple[LabelledGraph, tuple[int, ...]]:
    columns = neighbour_columns(source.table, source.choices) if source.table.width else ()
    return from_rows(source.table, source.cells(columns)), columns


def _check_names(source: Source, graph: LabelledGraph) -> None:
    """Look for one vertex under two names, and for a missing value that passes for a vertex."""
    labels = graph.labels
    if false := false_name(labels):
        if source.choices.format != "edgelist":
            raise InputError(f"{source.place_of(false[0])}: {false[1]}")
        warn(source.place_of(false[0]), false[1])
    elif not source.choices.lists_neighbours and _is_numbered_but_for_minus_one(labels):
        notice = "-1 is read as a vertex; if it stands for no neighbour, write the island as a loop"
        warn(source.place_of("-1"), notice)
    if twins := near_twins(labels):
        source.table.warn(twins)


def _is_numbered_but_for_minus_one(labels: Sequence[Hashable]) -> bool:
    return ("-1" in labels or -1 in labels) and sum(not is_whole(str(x)) for x in labels) == 1
