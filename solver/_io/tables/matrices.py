"""NumPy and SciPy adjacency matrices, and how the names of rows and columns are matched."""

import logging
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forest_complexity._data.errors import InputError, show
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.columns.advice import flags
from forest_complexity._io.text import limits

# A list of edges with more columns than this, and as many rows, is too rare to ask about.
SQUARE_BY_CHANCE = 12


def from_dense(matrix: Any, labels: Sequence[Hashable] | None = None) -> LabelledGraph:
    n = _order(matrix.shape)
    if np.ma.is_masked(matrix):
        raise InputError("the adjacency matrix has masked entries; fill them with 0 or 1")
    values = _numbers(np.asarray(matrix))
    labels = range(n) if labels is None else labels
    tails, heads = values.nonzero()
    _refuse_nan(values[tails, heads], tails, heads, labels)
    graph = LabelledGraph.from_links(labels, tails, heads, format="matrix", directed=True)
    return _judged(graph, np.asarray(matrix)[tails, heads])


def from_sparse(matrix: Any) -> LabelledGraph:
    """Each stored entry is judged by itself, so duplicates that would cancel are still an edge."""
    labels = range(_order(matrix.shape))
    entries = matrix.tocoo(copy=False)
    tails, heads, values = entries.row, entries.col, _numbers(entries.data)
    _refuse_nan(values, tails, heads, labels)
    _note_stored_zeros(matrix, entries)
    if not values.all():
        tails, heads = tails[values != 0], heads[values != 0]
    elif graph := _symmetric(matrix, entries):
        return _judged(graph, values)
    graph = LabelledGraph.from_links(labels, tails, heads, format="matrix", directed=True)
    return _judged(graph, values)


def column_vertices(rows: Sequence[Hashable], columns: Sequence[Hashable], place: str) -> list[int]:
    """The row of each column: by name, or by position if rows and columns share no name."""
    for what, names in (("row", rows), ("column", columns)):
        for name, count in Counter(names).most_common(1):
            if count > 1:
                raise InputError(f"the matrix has {count} {what}s named {show(name)}")
    if set(rows) != set(columns):  # pandas reads the same names as numbers down and text across
        rows, columns = [str(name) for name in rows], [str(name) for name in columns]
    row_of = {name: row for row, name in enumerate(rows)}
    strangers = [name for name in columns if name not in row_of]
    if _as_in_r(rows) == _as_in_r(columns):
        return list(range(len(rows)))
    if len(strangers) == len(columns):
        if not (_is_numbering(rows) or _is_numbering(columns)):
            logging.getLogger("forest_complexity").warning(
                "%s: rows and columns share no name, so row %s and column %s are read as one "
                "vertex, and so on by position; if they are two kinds of thing, list the edges; "
                "if each row is an edge, name its ends with %s",
                *(place, show(rows[0]), show(columns[0]), flags(columns="A,B")),
            )
        return list(range(len(rows)))
    if strangers:
        raise InputError(f"the matrix has a column {show(strangers[0])}, but no row of that name")
    return [row_of[name] for name in columns]


def small_square_is_matrix(values: NDArray[np.float64]) -> bool | None:
    """Whether a square of numbers is a matrix and no list of edges, or None if it may be both."""
    size = len(values)
    binary, hollow = np.isin(values, (0, 1)).all(), not values.diagonal().any()
    if size == 2:
        return bool(binary and hollow)
    if size > 4 or binary or hollow or (values[:, :2] != np.floor(values[:, :2])).any():
        return True
    return None if size == 4 or (values == values.T).all() else False


def may_be_edges(values: NDArray[np.float64]) -> bool:
    """Whether a square of numbers has two columns that may be ids, and is no usual matrix."""
    if not 2 < len(values) <= SQUARE_BY_CHANCE or np.isin(values, (0, 1)).all():
        return False
    whole = (values == np.floor(values)).all(axis=0)
    ids = whole[:2].all() or (whole.sum() > 1 and np.nan_to_num(values.diagonal()).any())
    return bool(ids and (values != values.T)[~np.isnan(values)].any())


def _judged(graph: LabelledGraph, entries: NDArray[Any]) -> LabelledGraph:
    """Other numbers than 0 and 1 may be correlations or influences, whose zeros mean less."""
    return graph if ((entries == 0) | (entries == 1)).all() else replace(graph, guessed="matrix")


def _note_stored_zeros(matrix: Any, entries: Any) -> None:
    """A matrix of distances stores 0 for two points at one place."""
    if matrix.format == "dia":  # which drops its zeros when it is converted
        entries = type(matrix)((matrix.data == 0, matrix.offsets), shape=matrix.shape).tocoo()
        zeros = np.count_nonzero(entries.row != entries.col)
    elif entries.data.all():
        return
    else:
        zeros = np.count_nonzero((entries.data == 0) & (entries.row != entries.col))
    if not zeros:
        return
    remedy = "matrix.data[:] = 1"
    if matrix.format in ("dok", "lil"):
        remedy = f"matrix = matrix.tocsr(); {remedy}"
    elif matrix.format == "dia" or getattr(matrix, "blocksize", (1, 1)) != (1, 1):
        remedy += f" (before converting to {matrix.format.upper()}, which pads with zeros)"
    logging.getLogger("forest_complexity").warning(
        "the sparse matrix stores %d zeros off its diagonal, which are not edges; if they are "
        "neighbours at distance 0, set %s",
        *(zeros, remedy),
    )


def _is_numbering(names: Sequence[Hashable]) -> bool:
    """Whether these are what R and pandas put in place of names."""
    plain = [re.sub(r"^[VX]|[\[\],]", "", str(name)) for name in names]
    return any(plain == [str(k + base) for k in range(len(plain))] for base in (0, 1))


def _as_in_r(names: Sequence[Hashable]) -> list[str]:
    """R rewrites the names of columns, but not of rows: New York becomes New.York, and 7 X7."""
    return [re.sub(r"\W", ".", re.sub(r"^(?=\d)", "X", str(name))) for name in names]


def _symmetric(matrix: Any, entries: Any) -> LabelledGraph | None:
    """The usual matrix is symmetric and has no repeats. Its upper triangle is then the graph."""
    from scipy.sparse import csr_array

    ones, n = np.ones(entries.nnz, bool), matrix.shape[0]
    if matrix.format in ("csr", "csc") and len(matrix.indices) == entries.nnz:
        pattern = csr_array((ones, matrix.indices, matrix.indptr), shape=(n, n))
        if not pattern.has_canonical_format:
            return None
    else:
        pattern = csr_array((ones, (entries.row, entries.col)), shape=(n, n))
    mirror, heads = pattern.tocsc(), pattern.indices
    same = np.array_equal(mirror.indices, heads) and np.array_equal(mirror.indptr, pattern.indptr)
    if not same or pattern.nnz != entries.nnz:
        return None
    tails = entries.row if matrix.format == "csr" else pattern.tocoo(copy=False).row
    upper = np.flatnonzero(tails < heads)
    tails, heads = (end.take(upper).astype(np.int32, copy=False) for end in (tails, heads))
    return LabelledGraph(range(n), tails, heads, format="matrix", loops=len(ones) - 2 * len(upper))


def _order(shape: tuple[int, ...]) -> int:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"an adjacency matrix must be square, not of shape {shape}")
    if shape[0] > limits.VERTICES:
        raise InputError(f"{shape[0]} vertices pass the limit of {limits.VERTICES:,}")
    return int(shape[0])


def _numbers(values: NDArray[Any]) -> NDArray[Any]:
    if values.dtype.kind in "biufc":
        return values
    for value in values.flat:
        if not (hasattr(value, "__float__") and values.dtype == object) or isinstance(value, str):
            raise InputError(f"an adjacency matrix must hold numbers, not {show(value)}")
    return np.array([np.nan if x != x else x != 0 for x in values.flat]).reshape(values.shape)


def _refuse_nan(values: NDArray[Any], tails: Any, heads: Any, labels: Sequence[Hashable]) -> None:
    if values.dtype.kind in "fc" and (missing := np.isnan(values)).any():
        row, column = (show(labels[end[missing.argmax()]]) for end in (tails, heads))
        raise InputError(
            f"the adjacency matrix has NaN in row {row}, column {column}; write 0 for no edge"
        )
