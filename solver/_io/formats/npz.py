"""A sparse matrix as ``scipy.sparse.save_npz`` writes it."""

import io
import re
import zipfile
from dataclasses import replace
from typing import Any

from forest_complexity._data.errors import InputError, show
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.tables.matrices import from_sparse
from forest_complexity._io.text.source import require_size


def is_npz(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04") and bool(re.match(rb"\w+\.npy", data[30:100]))


def read_npz(name: str, data: bytes) -> LabelledGraph:
    try:
        matrix = _load(name, data)
    except InputError:
        raise
    except Exception as error:  # zipfile, NumPy and SciPy each have many ways to say "damaged"
        cause = f"this is not a whole file from scipy.sparse.save_npz: {show(str(error))}"
        raise InputError(f"{name}: {cause}") from None
    try:
        return replace(from_sparse(matrix), format="npz")
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _load(name: str, data: bytes) -> Any:
    from scipy.sparse import load_npz

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
    # zipfile stops at a member's stated size, but only these two methods stop in little memory.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise ValueError("its compression is not deflate")
    require_size(sum(member.file_size for member in members), len(data), name)
    matrix: Any = load_npz(io.BytesIO(data))  # never unpickles
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)  # compiled code trusts the indices
        if (matrix.indptr[1:] < matrix.indptr[:-1]).any():  # unchecked if nothing is stored
            raise ValueError("its row pointers decrease")
    return matrix
