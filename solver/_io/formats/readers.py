"""The table of file formats, and the way from a path to its reader."""

from collections.abc import Callable

from forest_complexity._data.errors import InputError, show
from forest_complexity._data.files import FilePath
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.tables.choices import Choices, Columns
from forest_complexity._io.tables.edge_list import read_edge_list
from forest_complexity._io.tables.matrix_table import is_matrix, read_matrix
from forest_complexity._io.text import limits
from forest_complexity._io.text.lines import Text
from forest_complexity._io.text.sheet import Sheet
from forest_complexity._io.text.source import load, name_of, suffix_of

from .detect import detect
from .dimacs import read_dimacs
from .gml import read_gml
from .graph6 import read_graph6
from .graphml import read_graphml
from .market import read_market
from .metis import read_metis
from .npz import is_npz, read_npz
from .pajek import read_pajek
from .spatial import read_gal, read_gwt, read_inla


def _read_table(text: Text, gap: str | None = None) -> LabelledGraph:
    sheet = Sheet(text, gap)
    return read_matrix(sheet) if is_matrix(sheet) else read_edge_list(sheet)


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
    "edgelist": lambda text: read_edge_list(Sheet(text), forced=True),
    "matrix": lambda text: read_matrix(Sheet(text)),
    "csv": _read_table,
    "tsv": lambda text: _read_table(text, "\t"),
}
FORMATS = (*_TEXT_READERS, "npz")


def read_labelled(
    path: FilePath,
    format: str | None = None,
    *,
    columns: Columns = None,
    header: bool | None = None,
) -> LabelledGraph:
    """Read a file, or standard input for ``"-"``."""
    if format is not None and str(format).lower() not in FORMATS:
        raise InputError(f"unknown format {show(format)}: choose from {', '.join(FORMATS)}")
    format = format and format.lower()
    choices = Choices.checked(format, columns, header)
    name, suffix, data = name_of(path), suffix_of(path), load(path)
    if format == "npz" or (format is None and is_npz(data)):
        graph = read_npz(name, data)
    else:
        text = Text.decode(name, data)
        if choices.columns is None and choices.header is None:
            graph = _TEXT_READERS[format or detect(text, suffix)](text)
        else:
            graph = read_edge_list(Sheet(text), forced=True, choices=choices)
    if graph.n > limits.VERTICES or graph.m > limits.EDGES:
        most = f"{limits.VERTICES:,} vertices and {limits.EDGES:,} edges"
        raise InputError(f"{name}: the graph passes the limit of {most}")
    return graph
