"""The table of file formats, and the way from a path to its reader."""

from collections.abc import Callable
from dataclasses import replace

from forest_complexity._data.errors import InputError, show
from forest_complexity._data.files import FilePath
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._io.columns.choices import Choices, Columns
from forest_complexity._io.tables.text_tables import TABLE_FORMATS, read_table
from forest_complexity._io.text import limits
from forest_complexity._io.text.lines import Text
from forest_complexity._io.text.source import load, name_of, suffix_of

from .detect import detect
from .dimacs import read_dimacs
from .foreign import refuse_foreign
from .gml import read_gml
from .graph6 import read_graph6
from .graphml import read_graphml
from .market import read_market
from .metis import read_metis
from .npz import is_npz, read_npz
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
    if choices.format == "npz" or (format is None and is_npz(data)):
        _require_no_table_flags(name, "npz", choices)
        graph = read_npz(name, data)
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
    return read_table(text, replace(choices, format=format))


def _require_no_table_flags(name: str, format: str, choices: Choices) -> None:
    if choices.columns is not None or choices.header is not None:
        cause = f"--columns, --header and --no-header are for tables, and this is read as {format}"
        raise InputError(f"{name}: {cause}")
