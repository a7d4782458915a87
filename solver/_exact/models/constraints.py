"""Linear constraints in a form that belongs to no back end."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

Array = NDArray[Any]

# A coefficient, and the variable that it multiplies in each row. With two dimensions, there are
# several variables in each row.
Term = tuple[int | Array, Array]


class Rows(NamedTuple):
    """Every entry of ``matrix @ x`` is at most ``limit``. Later variables have no column."""

    matrix: csr_array
    limit: int


def rows(*terms: Term, at_most: int) -> Rows:
    """In each row, the sum of the terms is at most the limit."""
    columns = np.column_stack([variables for _, variables in terms])
    factors = np.column_stack([np.broadcast_to(k, variables.shape) for k, variables in terms])
    count, width = columns.shape
    places = np.repeat(np.arange(count), width), columns.ravel()
    matrix = coo_array((factors.ravel(), places), (count, columns.max(initial=0) + 1)).tocsr()
    matrix.eliminate_zeros()
    return Rows(matrix, at_most)
