"""How a kernel sees its arrays: by their address, in either mode."""

import ctypes
from functools import cache
from typing import Any

import numpy as np


def reference(fields: Any) -> Any:
    """It has a named tuple's attributes, and is good until the kernel that made it returns.

    numba passes each array as half a dozen numbers. With many arrays and many small functions,
    writing out those arguments would be much of a kernel's compile.
    """
    return fields


def plain_view(value: Any) -> Any:
    """The same memory, for the interpreter. It reads as Python's own numbers.

    NumPy's would be several times slower, and would overflow where compiled code widens them.
    """
    if isinstance(value, tuple):
        return type(value)(*map(plain_view, value))
    if not isinstance(value, np.ndarray | np.void):
        return value
    array = np.asarray(value)
    if array.dtype.names is None:
        return array.data
    records = (_structure(array.dtype) * array.size).from_buffer(array)
    if array.ndim == 2:
        return _Table(records, array.shape[1])
    return records if array.ndim else records[0]


@cache
def _structure(kind: np.dtype) -> Any:
    """Like a compiled record, it is read in place and copied by assignment."""
    fields = [(name, np.ctypeslib.as_ctypes_type(kind[name])) for name in kind.names or ()]
    return type("Record", (ctypes.Structure,), {"_fields_": fields})


class _Table:
    """Records in rows and columns."""

    def __init__(self, records: Any, columns: int) -> None:
        self._records, self._columns = records, columns

    def __getitem__(self, index: tuple[int, int]) -> Any:
        return self._records[index[0] * self._columns + index[1]]
