"""A square matrix of numbers whose values matter, with a label for each row and column."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from forest_complexity._data import door
from forest_complexity._data.align import vertices_for
from forest_complexity._data.errors import InputError, show
from forest_complexity._data.graph import LabelledGraph

from .objects import spatial_weights
from .tables.matrices import column_order


def square_matrix(matrix: Any, name: str, labels: Any = None) -> tuple[LabelledGraph, Any]:
    """The variables, and a copy of the finite entries as an array or a ``csr_array`` of floats."""
    ids, matrix = spatial_weights(matrix) or (None, matrix)
    if sparse.issparse(matrix):
        _require_square(matrix.shape, name)
        if matrix.dtype.kind == "c":
            raise InputError(f"{name} must hold real numbers, not complex ones")
        values = sparse.csr_array(matrix, dtype=np.float64, copy=True)
        values.sum_duplicates()
        rows = door.Rows([np.arange(values.shape[0])], ids)
    else:
        rows = door.rows(matrix, name)
        if rows.keyed:
            raise InputError(f"{name} must be a matrix, a frame or spatial weights, not a mapping")
        values = door.floats(rows.values, name)
        values = values if len(values) else values.reshape(0, 0)
        _require_square(values.shape, name)
        if rows.names is not None:
            index, order = column_order(rows.index, rows.names, values)
            rows, values = replace(rows, index=index), values[:, order]
    vertices = vertices_for(rows, name, labels)
    require_entries(vertices, values, lambda x: ~np.isfinite(x), name, "each must be finite")
    return vertices, values


def require_entries(
    vertices: LabelledGraph,
    values: Any,
    bad: Callable[[NDArray[np.float64]], NDArray[np.bool_]],
    name: str,
    cause: str,
) -> None:
    """Refuse the first entry that is ``bad``. An entry of 0 must not be."""
    if bad(values.data if sparse.issparse(values) else values).any():
        listed = sparse.coo_array(values)
        k = int(bad(listed.data).argmax())
        row, column = (show(vertices.labels[end[k]]) for end in (listed.row, listed.col))
        raise InputError(f"{name} has {listed.data[k]:g} in row {row}, column {column}; {cause}")


def _require_square(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"{name} must be a square matrix, not of shape {shape}")
