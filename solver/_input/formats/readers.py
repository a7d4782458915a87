"""From a path to the reader of its format. SciPy's npz, the one binary format, is read here."""

import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..._errors import InputError, show
from ..._files.atomic import FilePath
from ..._model.graph import LabelledGraph
from .. import text as limits
from ..tables.matrices import from_sparse
from ..tables.table import Choices, Columns
from ..tables.text_tables import TABLE_FORMATS, from_text
from ..text import Text, load, name_of, require_size, suffix_of
from .declared import read_gml, read_graphml
from .detect import detect, refuse_foreign
from .graph6 import read_graph6
from .numbered import read_dimacs, read_market, read_metis
from .pajek import read_pajek
from .spatial import read_gal, read_gwt, read_inla

_TEXT_READERS: dict[str, Callable[[Text], LabelledGraph]] = {
    "gal": read_gal,
    "gwt": read_gwt,
    "inla": read_inla,
    "metis": read_metis,
    "pace": read_dimacs,
    "dimacs": read_dimacs,
    "dimacs-col": read_dimacs,
    "dimacs-sp": read_dimacs,
    "mtx": read_market,
    "graphml": read_graphml,
    "gml": read_gml,
    "pajek": read_pajek,
    "graph6": read_graph6,
    "sparse6": read_graph6,
}
FORMATS = (*_TEXT_READERS, *TABLE_FORMATS, "npz")


def read_labelled(
    path: FilePath,
    format: str | None = None,
    *,
    columns: Columns = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> LabelledGraph:
    """Read a file, or standard input for ``"-"``."""
    if format is not None and str(format).lower() not in FORMATS:
        raise InputError(f"unknown format {show(format)}: choose from {', '.join(FORMATS)}")
    choices = Choices.checked(format and format.lower(), columns, header)
    name, suffix, data = name_of(path), suffix_of(path), load(path)
    if choices.format == "npz" or (format is None and _is_npz(data)):
        _require_no_table_flags(name, "npz", choices)
        graph = _read_npz(name, data)
    else:
        graph = _read_text(Text.decode(name, data, encoding), suffix, choices)
    if graph.n > limits.VERTICES or graph.m > limits.EDGES:
        most = f"{limits.VERTICES:,} vertices and {limits.EDGES:,} edges"
        raise InputError(f"{name}: the graph passes the limit of {most}")
    return replace(graph, encoding=encoding)


def _read_text(text: Text, suffix: str, choices: Choices) -> LabelledGraph:
    is_table = choices.columns is not None or choices.header is not None
    format = choices.format or detect(text, suffix, is_table)
    if format not in TABLE_FORMATS:
        _require_no_table_flags(text.name, format, choices)
        return _TEXT_READERS[format](text)
    refuse_foreign(text, suffix, said=bool(choices.format or choices.columns))
    return from_text(text, replace(choices, format=format))


def _require_no_table_flags(name: str, format: str, choices: Choices) -> None:
    if choices.columns is not None or choices.header is not None:
        cause = f"--columns, --header and --no-header are for tables, and this is read as {format}"
        raise InputError(f"{name}: {cause}")


def _is_npz(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04") and bool(re.match(rb"\w+\.npy", data[30:100]))


def _read_npz(name: str, data: bytes) -> LabelledGraph:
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
