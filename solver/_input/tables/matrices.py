"""Adjacency matrices as arrays, and how the names of their rows and columns are matched."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._errors import InputError, show
from ..._model import door
from ..._model.door import Labels
from ..._model.graph import LabelledGraph
from ..._model.matching import places
from .. import text as limits
from ..text import warn
from .advice import flags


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
    graph = LabelledGraph.from_links(labels, tails, heads, format="matrix", directed=True)
    return _judged(graph, values)


def column_order(
    rows: Labels | None, columns: Labels, values: NDArray[Any] | None = None
) -> tuple[Labels, NDArray[np.int64]]:
    """The labels of a square matrix's vertices, in the order of its rows, and the column of each.

    If only one side has labels, the other is in the same order. The entries, ``values``, are needed
    only if one side `is_numbering`, as such numbers may or may not be meant as labels.
    """
    for what, names in (("row", rows or ()), ("column", columns)):
        for name, count in Counter(names).most_common(1):
            if count > 1:
                raise InputError(f"the matrix has {count} {what}s named {show(name)}")
    same = np.arange(len(columns))
    if not rows:
        return columns, same
    order = _by_name(rows, columns)
    named = bool((order >= 0).all())
    unlabelled = door.is_default(rows) or door.is_default(columns)
    # R calls unnamed columns X1, X2, …, whatever numbers the rows have.
    unlabelled |= columns[0] == "X1" and "X1" not in rows and is_numbering(columns)
    numbered = is_numbering(rows) or is_numbering(columns)
    if named and numbered and values is not None:
        _require_one_reading(values, order, unlabelled, isinstance(columns[0], str))
    if named and (not unlabelled or np.array_equal(order, same)):
        return rows, order
    if unlabelled or (numbered and (order < 0).all()):
        counts = list(rows) == same.tolist() and not door.is_default(columns)
        return columns if counts else rows, same
    if (order >= 0).any():
        lacking = show(rows[int(order.argmin())])
        stranger = show(columns[int(np.setdiff1d(same, order)[0])])
        raise InputError(
            f"the matrix has a column {stranger}, but no row of that name, and its row {lacking} "
            "has no column"
        )
    raise InputError(
        f"the rows and columns of the matrix share no name. If row {show(rows[0])} and column "
        f"{show(columns[0])} are one vertex, and so on, name them alike, as in "
        "frame.set_axis(frame.index, axis=1); if they are two kinds of thing, list the edges; if "
        f"each row is an edge, name its ends with {flags(columns='A,B')}"
    )


def same_names(rows: Labels, columns: Labels) -> bool:
    """Whether each row has a column of its name."""
    return sorted(_by_name(rows, columns)) == list(range(len(columns)))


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
    cause = f"it stores {zeros} zeros off its diagonal, which are not edges"
    warn("the sparse matrix", f"{cause}; if they are neighbours at distance 0, set {remedy}")


def _by_name(rows: Labels, columns: Labels) -> NDArray[np.int64]:
    """The column of each row, or −1. The names are compared no more loosely than is needed."""
    best = places(rows, columns)
    for spelling in (str, _as_read):
        if (best >= 0).all():
            break
        down, across = list(map(spelling, rows)), list(map(spelling, columns))
        if len(set(down)) == len(rows) and len(set(across)) == len(columns):
            best = places(down, across)
    return best


def _as_read(name: Hashable) -> str:
    """What is left of a name whichever way it was read, and in either case.

    pandas reads 07 as a number down the side and as text across the top. R rewrites the names of
    columns, but not of rows: New York becomes New.York, and 07 becomes X07.
    """
    text = re.sub(r"^X(?=[\W\d_])", "", str(name).strip()).casefold()
    return re.sub(r"\W", ".", re.sub(r"^0*(\d+)(\.0+)?$", r"\1", text))


def is_numbering(names: Labels) -> bool:
    """Whether these are what R and pandas put in place of names."""
    plain = [re.sub(r"^[VX]|[\[\],]", "", str(name)) for name in names]
    return any(plain == [str(k + base) for k in range(len(plain))] for base in (0, 1))


def _require_one_reading(
    values: NDArray[Any], order: NDArray[np.int64], unlabelled: bool, header: bool
) -> None:
    """One side is numbered in order, and the other has the same numbers in another order.

    Either that side names both, or it was shuffled alone. The entries must not speak against the
    reading that the rule gives. They must speak for it if pandas' own numbers face numbers that are
    no header's text, as after ``frame[order]``.
    """
    if np.array_equal(values, by_label := values[:, order]):
        return
    taken, other = map(_is_regular, (values, by_label) if unlabelled else (by_label, values))
    if (other and not taken) or (unlabelled and not header and (other or not taken)):
        raise InputError(
            "the matrix numbers its rows and its columns in different orders, and one side may "
            "only count. To match them by number, pass frame.rename(index=int, columns=int)"
            ".sort_index().sort_index(axis=1). If row k and column k are one vertex, name them "
            "alike, as in frame.set_axis(frame.columns) or frame.set_axis(frame.index, axis=1)"
        )


def _is_regular(values: NDArray[Any]) -> bool:
    """Whether the entries other than 0 lie symmetrically, and on all or none of the diagonal."""
    filled = values != 0
    return np.array_equal(filled, filled.T) and len(set(filled.diagonal())) < 2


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
