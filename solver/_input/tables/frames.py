"""A pandas frame as the source of a table. Its index may name vertices, and cells have types."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, product
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..._errors import InputError, show
from ..._model.door import axis_labels
from ..._model.graph import LabelledGraph
from ..cells import HEAD_ROWS, is_entry
from ..names import from_names
from ..text import warn
from . import advice
from .ends import Basis, Ends, as_edge_list, choose_ends, named_ends
from .headings import clear_ends, firm_ends
from .matrices import column_order, from_dense, same_names
from .reader import Grid, Links, note_doubtful_matrix, read_table
from .table import SAMPLE_ROWS, Choices, Table

_PLACE = "the table"  # begins each message about a frame
_LISTS = (list, set, frozenset, dict, np.ndarray)


def from_frame(frame: Any, choices: Choices) -> LabelledGraph:
    if choices.header is False and not _is_default(frame.columns):
        raise InputError("a frame's header is its column names; give pandas header=None instead")
    if choices.header and _is_default(frame.columns) and len(frame):
        frame = frame.iloc[1:].set_axis(frame.iloc[0].tolist(), axis=1)
    if choices.columns and _is_default(frame.columns):
        choices = replace(choices, columns=_as_positions(choices.columns, frame.shape[1]))
    frame = _without_repeated_header(frame, choices)
    if not (choices.columns or choices.format in ("edgelist", "adjlist")):
        frame = _with_row_names(frame)
        if frame.shape in ((0, 0), (1, 1)):  # too small for anything else
            choices = replace(choices, format="matrix")
    return read_table(_FrameSource(frame, choices))


def from_index(index: Any) -> LabelledGraph:
    """An index of pairs, as on the ``adjacency`` of a libpysal graph."""
    graph = _from_ends(index.to_frame(index=False, allow_duplicates=True))
    return as_edge_list(graph, declared=bool(firm_ends(list(map(str, index.names)))))


def _as_positions(columns: tuple[Hashable, ...], width: int) -> tuple[Hashable, ...]:
    """pandas names unnamed columns 0, 1, 2. They are meant as names if 0 is among them."""
    numbers = [int(str(x)) for x in columns if isinstance(x, Integral) and str(x).isdigit()]
    if len(numbers) < len(columns) or max(numbers) >= width:
        return columns
    if 0 in numbers:
        return tuple(number + 1 for number in numbers)
    warn(
        _PLACE,
        f"columns={numbers} is read as positions from 1, and not as the frame's own numbers from 0",
    )
    return columns


def _without_repeated_header(frame: Any, choices: Choices) -> Any:
    """Files that were joined end to end repeat their header, and pandas reads that as a row."""
    names = ["" if str(name).startswith("Unnamed: ") else name for name in frame.columns]
    if len(names) < 2 or frame.dtypes.iloc[-1].kind != "O" or _is_default(frame.columns):
        return frame
    last = enumerate(frame.iloc[:, -1].tolist())
    alike = [k for k, cell in last if isinstance(cell, str) and cell == names[-1]]
    rows = zip(alike, _texts(frame.iloc[alike]), strict=True)
    if not (repeats := [k for k, cells in rows if cells == names]):
        return frame
    rest = frame.iloc[np.delete(np.arange(len(frame)), repeats)]
    ends = clear_ends(names)
    if any(names[i] in map(str, rest.iloc[:, j]) for i, j in product(ends or (0, 1), repeat=2)):
        return frame  # these are the names of vertices too
    cause = f"row {show(frame.index.tolist()[repeats[0]])} repeats the header"
    if ends:
        warn(_PLACE, f"{cause}, so it is read as no edge")
        return rest
    if choices.format != "edgelist":
        mend = f"drop it, or pass {advice.flags(format='edgelist')} if it is an edge"
        raise InputError(f"{_PLACE}: {cause}; {mend}")
    return frame


def _with_row_names(frame: Any) -> Any:
    """Without ``index_col``, pandas reads the row names of a matrix as its first or last column."""
    if frame.shape[1] != len(frame) + 1 or len(frame) < 2:
        return frame
    if _index_names_vertices(frame) or _is_default(frame.columns):
        return frame
    unnamed = frame.columns[0] in ("Unnamed: 0", "") and len(frame) > 3
    unnamed = unnamed and not firm_ends([str(name) for name in frame.columns])
    first, last = (frame.iloc[:, side].tolist() for side in (0, -1))
    if unnamed or same_names(list(map(str, first)), frame.columns[1:].tolist()):
        return frame.iloc[:, 1:].set_axis(first).rename_axis("vertex")  # named, so it holds labels
    if _are_words(last) and same_names(last, frame.columns[:-1].tolist()):
        return frame.iloc[:, :-1].set_axis(last).rename_axis("vertex")
    return frame


def _are_words(cells: list[Any]) -> bool:
    return all(isinstance(cell, str) and not is_entry(cell) for cell in cells)


@dataclass
class _FrameSource:
    """See `reader.Source`."""

    frame: Any
    choices: Choices

    @cached_property
    def flat(self) -> Any:
        """The frame with its index as columns: first if it is a row's vertex, and else last."""
        frame = self.frame
        if self.choices.columns or not self.choices.lists_neighbours:
            return _with_index_last(frame)
        has_vertices = frame.shape[1] == 1 or _index_names_vertices(frame)
        return frame.reset_index(allow_duplicates=True) if has_vertices else frame

    @cached_property
    def table(self) -> Table:
        names = [] if _is_default(self.frame.columns) else list(map(str, self.flat.columns))
        return Table(_PLACE, names, _texts(self.flat.iloc[:SAMPLE_ROWS]), self.flat.shape[1])

    def grid(self) -> Grid:
        frame, headed = self.frame, not _is_default(self.frame.columns)
        names = list(map(str, frame.columns))
        body = [list(map(_entry, cells)) for cells in _cells(frame.iloc[:HEAD_ROWS])]
        rows = [names, *body] if headed else body
        indexed = not _is_default(frame.index)
        down = set(map(str, frame.index)) if indexed else set()
        alike = headed and indexed and (down <= set(names) or down >= set(names))
        return Grid(
            _PLACE, rows, rows, headed, headed, False, len(frame) - len(body), indexed, alike
        )

    def matrix(self) -> LabelledGraph:
        frame, guessed = self.frame, self.choices.format != "matrix"
        height, width = frame.shape
        down = frame.iloc[:, 0].tolist() if width > 1 else []
        left = bool(down) and _are_words(down)
        if height != width - left:
            cause = advice.not_square(height, width - left, self.table if guessed else None)
            raise InputError(f"{_PLACE}: {cause}")
        if left:
            across = frame.columns[1:] if self.table.names else down
            frame = frame.iloc[:, 1:].set_axis(down).set_axis(across, axis=1)
        if guessed and not (grid := self.grid()).indexed_as_columns:
            note_doubtful_matrix(_PLACE, grid.rows[grid.top :])
        values = frame.to_numpy()
        labels, order = column_order(axis_labels(frame.index), axis_labels(frame.columns), values)
        return from_dense(values[:, order], list(labels))

    def ends(self) -> Ends:
        """As in a file, but an index may hold them, and the types of the columns may show them."""
        frame, table, width = self.frame, self.table, self.frame.shape[1]
        if self.choices.columns:
            return choose_ends(table, self.choices)
        own = replace(table, names=table.names[:width], width=width)
        if not clear_ends(own.names):
            if frame.index.nlevels == 2:
                return Ends((width, width + 1), Basis.NAMED)
            if not firm_ends(own.names) and (pair := firm_ends(table.names)):
                return Ends(pair, Basis.NAMED)
        named = named_ends(own.names)
        _refuse_geometry(table, named)
        numeric = [dtype.kind in "biuf" for dtype in frame.dtypes]
        if not own.names and numeric.count(False) == 2:
            return Ends(tuple(i for i in range(width) if not numeric[i]), Basis.GUESSED)
        like_matrix = all(numeric) and (frame.index.dtype.kind == "O" if own.names else width > 3)
        if width < 2 or (like_matrix and not named):
            cause = f"with the shape {frame.shape} it is neither a square matrix nor clearly edges"
            raise table.error(f"{cause}. {advice.question(table)}")
        return choose_ends(own, self.choices)

    def links(self, ends: Ends) -> Links:
        pairs = self.flat.iloc[:, list(ends.columns)]
        return _from_ends(pairs), lambda: bool(pairs.iloc[:, 0].isin(pairs.iloc[:, 1]).any())

    def cells(self, columns: tuple[int, ...]) -> list[list[Any]]:
        part = self.flat.iloc[:, list(columns)]
        _require_ends(part.iloc[:, :1], "its vertex")
        rows = [[_plain(cell) for cell in cells] for cells in _cells(part)]
        if not any(isinstance(row[0], tuple) for row in rows):  # then a tuple is no label
            rows = [[list(x) if isinstance(x, tuple) else x for x in row] for row in rows]
        listed = (x for row in rows for cell in row[1:] if isinstance(cell, list) for x in cell)
        if any(isinstance(x, list) for x in chain((row[0] for row in rows), listed)):
            raise self.table.error("a vertex is a list or set, which cannot be a label")
        return rows

    def finished(self, graph: LabelledGraph, columns: tuple[int, ...]) -> LabelledGraph:
        table, graph = self.table, replace(graph, format="pandas")
        if self.choices.columns or self.choices.lists_neighbours:
            return graph
        for label in graph.labels:
            if isinstance(label, float) and not label.is_integer():
                raise table.error(f"it has {label} as an end. {advice.question(table)}")
        # A panel has an index of pairs too, so only their names declare them as ends.
        indexed = columns[0] >= self.frame.shape[1]
        if indexed and not firm_ends([table.name(i) for i in columns]):
            return replace(graph, guessed="table")
        return graph

    def place_of(self, name: str) -> str:
        return _PLACE


def _refuse_geometry(table: Table, named: Ends | None) -> None:
    """A table of regions is no list of edges, though one of streets may be."""
    if shapes := next((column for column in table.columns if column.is_geometry), None):
        lines = all("LINE" in shape for shape in shapes.values)
        if not named or named.basis not in (Basis.NAMED, Basis.PAIRED if lines else None):
            cause = f"it has geometry, and no columns clearly named as ends. {advice.FOR_GEOMETRY}"
            raise table.error(f"{cause}. {advice.question(table, ())}")


def _is_default(index: Any) -> bool:
    """Whether rows or columns have only the numbers from 0 that pandas gives them."""
    return bool(index.tolist() == list(range(len(index))))


def _index_names_vertices(frame: Any) -> bool:
    """An unnamed index of numbers is what a filter leaves of the row numbers."""
    return any(frame.index.names) or frame.index.dtype.kind not in "iu"


def _with_index_last(frame: Any) -> Any:
    if not _index_names_vertices(frame):
        return frame
    levels = frame.index.nlevels
    flat = frame.set_axis(list(map(str, frame.columns)), axis=1).reset_index(allow_duplicates=True)
    return flat.iloc[:, [*range(levels, flat.shape[1]), *range(levels)]].set_axis(frame.index)


def _cells(frame: Any) -> list[list[Any]]:
    """The rows, with an empty string for each missing value."""
    columns = (frame.iloc[:, i] for i in range(frame.shape[1]))
    filled = (
        ["" if gap else x for x, gap in zip(column.tolist(), column.isna(), strict=True)]
        for column in columns
    )
    return [list(cells) for cells in zip(*filled, strict=True)]


def _plain(cell: Any) -> Any:
    """pandas makes floats of the integers in a column that has a gap."""
    if isinstance(cell, _LISTS):
        return [_plain(x) for x in (cell.tolist() if isinstance(cell, np.ndarray) else cell)]
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _texts(frame: Any) -> list[list[str]]:
    return [[_text(_plain(cell)) for cell in cells] for cells in _cells(frame)]


def _entry(cell: Any) -> str:
    """A cell as a file would spell it, if it may be a number of any type."""
    if isinstance(cell, Real) and not isinstance(cell, Integral):
        return str(_plain(float(cell))).replace("inf", "1e999")
    return _text(cell)


def _text(cell: Any) -> str:
    return f"{cell.geom_type.upper()} ({id(cell)})" if hasattr(cell, "geom_type") else str(cell)


def _require_ends(ends: Any, what: str) -> None:
    missing = ends.isna().any(axis=1).to_numpy()
    if missing.any():
        raise InputError(
            f"row {show(ends.index.tolist()[missing.argmax()])} of the table lacks {what}"
        )


def _from_ends(ends: Any) -> LabelledGraph:
    _require_ends(ends, "an end; write an island as a loop")
    tails, heads = (ends.iloc[:, side].tolist() for side in (0, 1))
    names = (end for link in zip(tails, heads, strict=True) for end in link)
    try:
        graph = from_names(names, "pandas")
    except TypeError:
        lists = advice.flags(format="adjlist")
        raise InputError(f"an end in the table is a list or set; pass {lists}") from None
    texts = {label for label in graph.labels if isinstance(label, str)}
    for label in graph.labels if texts else ():
        # One column read as numbers and the other as text would split every vertex in two.
        if isinstance(label, int) and str(label) in texts:
            raise InputError(f"the table has both {label} and '{label}'; give its ends one type")
    return graph
