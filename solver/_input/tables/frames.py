"""pandas tables of edges or neighbours, and the way from a frame to its reader."""

from collections.abc import Hashable
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from ..._errors import InputError, show
from ..._model.graph import LabelledGraph
from ..cells import from_names
from . import advice
from . import ends as doubts
from .ends import Basis, Ends, as_edge_list, choose_ends, is_declared, named_ends
from .headings import clear_ends, false_name, firm_ends, near_twins
from .matrices import PLACE, is_default, is_matrix, read_matrix, with_row_names
from .neighbours import from_rows, neighbour_columns
from .table import SAMPLE_ROWS, Choices, Table, warn

_LISTS = (list, set, frozenset, dict, np.ndarray)


def from_frame(frame: Any, choices: Choices) -> LabelledGraph:
    if choices.header is False and not is_default(frame.columns):
        raise InputError("a frame's header is its column names; give pandas header=None instead")
    if choices.header and is_default(frame.columns) and len(frame):
        frame = frame.iloc[1:].set_axis(frame.iloc[0].tolist(), axis=1)
    if choices.columns and is_default(frame.columns):
        choices = replace(choices, columns=_as_positions(choices.columns, frame.shape[1]))
    if choices.lists_neighbours:
        return _from_neighbour_table(frame, choices)
    if choices.columns is None and choices.format != "edgelist":
        frame = with_row_names(frame)
        if choices.format == "matrix" or is_matrix(frame):
            return read_matrix(frame)
    return _from_edge_table(frame, choices)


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
        PLACE,
        f"columns={numbers} is read as positions from 1, and not as the frame's own numbers from 0",
    )
    return columns


def _from_edge_table(frame: Any, choices: Choices) -> LabelledGraph:
    whole = _with_index_last(frame)
    table = _sample(whole, headed=not is_default(frame.columns))
    ends = _choose_ends(frame, table, choices)
    warned = doubts.check_before_reading(table, ends, choices)
    columns = whole.iloc[:, list(ends.columns)]
    graph = _from_ends(columns)
    if not warned:
        tails, heads = columns.iloc[:, 0], columns.iloc[:, 1]
        doubts.check_after_reading(
            table, ends, choices, graph, lambda: bool(tails.isin(heads).any())
        )
    if ends.basis is not Basis.SAID:
        _refuse_fractions(graph, table)
    if false := false_name(graph.labels):
        table.warn(false[1])
    elif notice := near_twins(graph.labels):
        table.warn(notice)
    if ends.basis is Basis.NAMED and not firm_ends([table.name(i) for i in ends.columns]):
        ends = ends._replace(basis=Basis.GUESSED)  # a panel has an index of pairs too
    return table.shown(as_edge_list(graph, is_declared(table, ends, choices)), ends.columns)


def _choose_ends(frame: Any, table: Table, choices: Choices) -> Ends:
    """``table`` has the columns of ``frame``, and then the levels of its index."""
    if choices.columns:
        return choose_ends(table, choices)
    width = frame.shape[1]
    own = replace(table, names=table.names[:width], width=width)
    if not clear_ends(own.names):
        if frame.index.nlevels == 2:
            return Ends((width, width + 1), Basis.NAMED)
        if not firm_ends(own.names) and (pair := firm_ends(table.names)):
            return Ends(pair, Basis.NAMED)
    named = named_ends(own.names)
    if shapes := next((column for column in table.columns if column.is_geometry), None):
        lines = all("LINE" in shape for shape in shapes.values)
        if not named or named.basis not in (Basis.NAMED, Basis.PAIRED if lines else None):
            cause = f"it has geometry, and no columns clearly named as ends. {advice.FOR_GEOMETRY}"
            raise table.error(f"{cause}. {advice.question(table, ())}")
    numeric = [dtype.kind in "biuf" for dtype in frame.dtypes]
    if not own.names and numeric.count(False) == 2:
        return Ends(tuple(i for i in range(width) if not numeric[i]), Basis.GUESSED)
    by_rows = frame.index.dtype.kind == "O" and all(numeric)
    if width < 2 or (not named and (by_rows if own.names else width > 3 and all(numeric))):
        cause = f"with the shape {frame.shape} it is neither a square matrix nor clearly edges"
        raise table.error(f"{cause}. {advice.question(table)}")
    return choose_ends(own, choices)


def _from_neighbour_table(frame: Any, choices: Choices) -> LabelledGraph:
    headed = not is_default(frame.columns)
    if choices.columns:
        frame = _with_index_last(frame)
    elif frame.shape[1] == 1 or _index_names_vertices(frame):
        frame = frame.reset_index(allow_duplicates=True)
    table = _sample(frame, headed)
    columns = neighbour_columns(table, choices) if table.width else ()
    part = frame.iloc[:, list(columns)]
    if columns:
        _require_ends(part.iloc[:, :1], "its vertex")
    rows = [[_plain(cell) for cell in cells] for cells in _cells(part)]
    if not any(isinstance(row[0], tuple) for row in rows):  # then a tuple is no label
        rows = [[list(x) if isinstance(x, tuple) else x for x in row] for row in rows]
    try:
        graph = from_rows(table, columns, rows, "pandas")
    except TypeError:
        raise table.error("a vertex is a list or set, which cannot be a label") from None
    if false := false_name(graph.labels):
        table.warn(false[1])
    return graph


def _index_names_vertices(frame: Any) -> bool:
    """An unnamed index of numbers is what a filter leaves of the row numbers."""
    return any(frame.index.names) or frame.index.dtype.kind not in "iu"


def _with_index_last(frame: Any) -> Any:
    if not _index_names_vertices(frame):
        return frame
    levels = frame.index.nlevels
    flat = frame.set_axis(list(map(str, frame.columns)), axis=1).reset_index(allow_duplicates=True)
    return flat.iloc[:, [*range(levels, flat.shape[1]), *range(levels)]].set_axis(frame.index)


def _sample(frame: Any, headed: bool) -> Table:
    rows = [[_text(_plain(x)) for x in cells] for cells in _cells(frame.iloc[:SAMPLE_ROWS])]
    return Table(PLACE, [str(name) for name in frame.columns] * headed, rows, frame.shape[1])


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


def _refuse_fractions(graph: LabelledGraph, table: Table) -> None:
    for label in graph.labels:
        if isinstance(label, float) and not label.is_integer():
            raise table.error(f"it has {label} as an end. {advice.question(table)}")
