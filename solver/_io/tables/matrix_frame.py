"""An adjacency matrix as a pandas frame."""

from typing import Any

import numpy as np

from forest_complexity._data.door import axis_labels
from forest_complexity._data.errors import InputError
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.columns import advice
from forest_complexity._io.columns.headings import clear_ends, firm_ends, possible_ends, says_edges
from forest_complexity._io.columns.table import warn

from .matrices import column_order, from_dense, may_be_edges, same_names, small_square_is_matrix

PLACE = "the table"  # begins each message about a frame


def read_matrix(frame: Any) -> LabelledGraph:
    if frame.shape[0] != frame.shape[1]:
        raise InputError(f"an adjacency matrix must be square, not of shape {frame.shape}")
    values = frame.to_numpy()
    labels, order = column_order(axis_labels(frame.index), axis_labels(frame.columns), values)
    return from_dense(values[:, order], list(labels))


def with_row_names(frame: Any) -> Any:
    """Without ``index_col``, pandas reads the row names of a matrix as its first column."""
    if frame.shape[1] != len(frame) + 1 or len(frame) < 2 or not is_default(frame.index):
        return frame
    down, across = frame.iloc[:, 0].tolist(), frame.columns[1:].tolist()
    unnamed = frame.columns[0] in ("Unnamed: 0", "") and len(frame) > 3
    unnamed = unnamed and not firm_ends([str(name) for name in frame.columns])
    if unnamed or (not is_default(frame.columns) and same_names(list(map(str, down)), across)):
        return frame.iloc[:, 1:].set_axis(down).rename_axis("vertex")  # named, so it holds labels
    return frame


def is_matrix(frame: Any) -> bool:
    """Whether the table is meant as a matrix, square or not."""
    names = [str(name) for name in frame.columns]
    size, plain_index = len(names), is_default(frame.index)
    if not plain_index and not is_default(frame.columns) and min(frame.shape) > 0:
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
        return (
            size > 2
            and len(frame) > 1
            and bool(np.isin(values, (0, 1)).all())
            and not says_edges(names, False)
        )
    if says_edges(names, may_be_edges(values)):
        return False
    verdict = size < 2 or small_square_is_matrix(values)
    either = advice.MATRIX_OR_EDGES
    if verdict is None and not possible_ends(names):
        raise InputError(
            f"a {size}×{size} table of numbers may be a matrix or a list of edges; {either}"
        )
    if verdict and may_be_edges(values):
        warn(PLACE, f"it is read as a matrix, but may list edges; {either}")
    return bool(verdict)


def is_default(index: Any) -> bool:
    """Whether rows or columns have only the numbers from 0 that pandas gives them."""
    return bool(index.tolist() == list(range(len(index))))
