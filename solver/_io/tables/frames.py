"""pandas tables of edges and labelled matrices."""

from typing import Any

import numpy as np

from forest_complexity._data.errors import InputError, show
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.text.names import from_names

from .headings import clear_ends, other_ends, possible_ends
from .matrices import column_vertices, from_dense, small_square_is_matrix


def from_frame(frame: Any) -> LabelledGraph:
    frame = _with_row_names(frame)
    names = [str(name) for name in frame.columns]
    if not _is_matrix(frame, names):
        return _from_edge_table(frame, names)
    if frame.shape[0] != frame.shape[1]:
        raise InputError(f"an adjacency matrix must be square, not of shape {frame.shape}")
    labels = frame.index.tolist()
    order = np.argsort(column_vertices(labels, frame.columns.tolist()))
    if _is_default(frame.index) and not set(names) & set(map(str, labels)):
        labels = frame.columns.tolist()  # only the columns were given names
    return from_dense(frame.to_numpy()[:, order], labels)


def _with_row_names(frame: Any) -> Any:
    """Without ``index_col``, pandas reads the row names of a matrix as its first column."""
    if frame.shape[1] != len(frame) + 1 or len(frame) < 2 or not _is_default(frame.index):
        return frame
    down, across = frame.iloc[:, 0], set(map(str, frame.columns[1:]))
    unnamed = frame.columns[0] == "Unnamed: 0" and len(frame) > 3
    if unnamed or (set(map(str, down)) == across and not _is_default(frame.columns)):
        return frame.iloc[:, 1:].set_axis(down.tolist())
    return frame


def _from_edge_table(frame: Any, names: list[str]) -> LabelledGraph:
    ends = clear_ends(names)
    if ends is None and frame.index.nlevels == 2:
        return from_index(frame.index)
    if _is_default(frame.columns) and len(names) in (2, 3):
        ends = (0, 1)
    numeric = [dtype.kind in "biuf" for dtype in frame.dtypes]
    ends = ends or possible_ends(names)
    if ends is None and not (all(numeric) and frame.index.dtype.kind == "O"):
        ends = other_ends(names, numeric)
    if ends is None:
        raise InputError(
            f"a table of shape {frame.shape} with the columns {show(names)} is neither a square "
            "matrix nor clearly a list of edges; name two columns 'source' and 'target'"
        )
    return _from_ends(frame.iloc[:, list(ends)])


def from_index(index: Any) -> LabelledGraph:
    """An index of pairs, as on the ``adjacency`` of a libpysal graph."""
    return _from_ends(index.to_frame(index=False, allow_duplicates=True))


def _from_ends(ends: Any) -> LabelledGraph:
    missing = ends.isna().any(axis=1).to_numpy()
    if missing.any():
        row = show(ends.index.tolist()[missing.argmax()])
        raise InputError(f"row {row} of the table lacks an end; write an island as a loop")
    tails, heads = (ends.iloc[:, side].tolist() for side in (0, 1))
    names = (end for link in zip(tails, heads, strict=True) for end in link)
    try:
        graph = from_names(names, "pandas")
    except TypeError:
        raise InputError("an end in the table is a list or set; give each edge a row") from None
    _refuse_false_labels(graph)
    return graph


def _refuse_false_labels(graph: LabelledGraph) -> None:
    texts = {label for label in graph.labels if isinstance(label, str)}
    for label in graph.labels:
        # One column read as numbers and the other as text would split every vertex in two.
        if texts and isinstance(label, int) and str(label) in texts:
            raise InputError(f"the table has both {label} and '{label}'; give its ends one type")
        if isinstance(label, float) and not label.is_integer():
            raise InputError(f"the table has {label} as an end; if it is a name, give it as text")


def _is_matrix(frame: Any, names: list[str]) -> bool:
    """Whether the table is meant as a matrix, square or not."""
    size, plain_index = len(names), _is_default(frame.index)
    if not plain_index and not _is_default(frame.columns) and min(frame.shape) > 0:
        rows = set(map(str, frame.index))
        if rows <= set(names) or rows >= set(names):
            return True
    if clear_ends(names) or (size == 2 and plain_index and possible_ends(names)):
        return False
    try:
        values = frame.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        return False
    if len(frame) != size:
        return size > 2 and len(frame) > 1 and bool(np.isin(values, (0, 1)).all())
    verdict = size < 2 or small_square_is_matrix(values)
    if verdict is None and not possible_ends(names):
        raise InputError(
            f"a {size}×{size} table of numbers may be a matrix or a list of edges; pass "
            "table.to_numpy() for a matrix, or name two columns 'source' and 'target'"
        )
    return bool(verdict)


def _is_default(index: Any) -> bool:
    return bool(index.tolist() == list(range(len(index))))
