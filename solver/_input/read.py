"""From whatever the user has to a labelled graph, with a summary of what was understood."""

import io
import os
import re
import zipfile
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from .._errors import InputError, show
from .._files.atomic import FilePath
from .._model.graph import LabelledGraph, collector_paused
from . import text as limits
from .formats.declared import read_gml, read_graphml
from .formats.detect import detect, refuse_foreign
from .formats.graph6 import read_graph6
from .formats.numbered import read_dimacs, read_market, read_metis, read_pajek
from .formats.spatial import read_gal, read_gwt, read_inla
from .objects import as_frame, from_object
from .tables.frames import from_frame
from .tables.matrices import from_sparse
from .tables.table import Choices, Columns
from .tables.text_tables import TABLE_FORMATS, from_text
from .text import Text, load, name_of, require_size, suffix_of

if TYPE_CHECKING:
    import networkx as nx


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
_COLUMNS_LISTED = 12


def read_graph(
    path: "FilePath | Any",
    format: str | None = None,
    *,
    columns: Columns = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> "nx.Graph[Any]":
    """Read a graph file or a table, with every vertex and every edge that it holds.

    Parameters
    ----------
    path
        A file, plain or in gzip, bzip2 or xz, or ``"-"`` for standard input, or a frame of pandas,
        polars or Arrow. If there is no such file, it may name an instance, such as ``karate``.
    format
        One of ``gal``, ``gwt``, ``inla``, ``metis``, ``pace``, ``dimacs``, ``mtx``, ``graphml``,
        ``gml``, ``pajek``, ``graph6``, ``sparse6``, ``edgelist``, ``adjlist``, ``matrix``, ``csv``,
        ``tsv`` and ``npz``. By default the content and the suffix decide.
    columns
        The columns of a table that hold the ends, by name or by position from 1: ``["a", "b"]``,
        ``[2, 3]`` or ``"a,b"``. With more than two, the first is a vertex and the others are its
        neighbours.
    header
        Whether a table's first row names its columns. By default the content decides.
    encoding
        The file's encoding, by any name that Python knows, such as ``"cp932"``. By default it is
        UTF-8, Windows-1252, or what a byte-order mark says.

    Returns
    -------
    networkx.Graph
        Without directions, repeats or loops. Labels are integers if the format numbers its
        vertices, and strings if it names them.

    Raises
    ------
    InputError
        If the file is malformed, ambiguous, cut short or over a limit.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import forest_complexity as fc
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "plots.csv")
    ...     _ = path.write_text("from;to\\nash;birch\\nelm;elm\\n")
    ...     graph = fc.read_graph(path)
    >>> list(graph), list(graph.edges)
    (['ash', 'birch', 'elm'], [('ash', 'birch')])
    """
    if not isinstance(path, str | os.PathLike):
        if (frame := as_frame(path)) is None:
            raise InputError(f"path must be the name of a file or a frame, not {show(path)}")
        if format is not None and str(format).lower() not in TABLE_FORMATS:
            raise InputError(f"a frame's format is edgelist, adjlist or matrix, not {show(format)}")
        if encoding is not None:
            raise InputError("encoding is for files; give it to the call that reads the frame")
        choices = Choices.checked(format and format.lower(), columns, header)
        return to_networkx(from_frame(frame, choices))
    graph = read_labelled(path, format, columns=columns, header=header, encoding=encoding)
    return to_networkx(graph)


def as_labelled(graph: Any) -> LabelledGraph:
    """Any supported object, path or name. The caller's object is never changed."""
    if isinstance(graph, LabelledGraph):
        return graph
    if isinstance(graph, str | os.PathLike):
        return read_labelled(graph)
    return from_object(graph)


def read_labelled(
    path: FilePath,
    format: str | None = None,
    *,
    columns: Columns = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> LabelledGraph:
    """Read a file, or standard input for ``"-"``, or else make the instance of this name."""
    if is_instance(path):
        from forest_complexity.instances.catalogue import labelled

        if (format, header) != (None, None) or columns is not None:
            cause = "--format, --columns, --header and --no-header are for files"
            raise InputError(f"{cause}, and {show(path)} is an instance")
        return replace(labelled(str(path)), encoding=encoding)  # which other files may need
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


def is_instance(path: FilePath) -> bool:
    """Whether it is a name such as ``karate``. A file of that name wins, but a folder does not."""
    if not isinstance(path, str) or (os.path.lexists(path) and not os.path.isdir(path)):  # noqa: PTH112
        return False
    from forest_complexity.instances.catalogue import is_name

    return is_name(path)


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
        matrix = _load_npz(name, data)
    except InputError:
        raise
    except Exception as error:  # zipfile, NumPy and SciPy each have many ways to say "damaged"
        cause = f"this is not a whole file from scipy.sparse.save_npz: {show(str(error))}"
        raise InputError(f"{name}: {cause}") from None
    try:
        return replace(from_sparse(matrix), format="npz")
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _load_npz(name: str, data: bytes) -> Any:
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


@collector_paused()
def to_networkx(graph: LabelledGraph) -> "nx.Graph[Any]":
    import networkx as nx

    labels = list(graph.labels)
    result: nx.Graph[Any] = nx.Graph()
    if graph.guessed == "table":  # to ask for the graph of a matrix is to say what it means
        result.graph["guessed_columns"] = ",".join(map(str, graph.used_columns))
    if graph.incidental_order:
        result.graph["incidental_order"] = True
    if graph.positional:
        result.graph["positional"] = True
    if graph.index_checksum is not None:
        result.graph["index_checksum"] = graph.index_checksum
    result.add_nodes_from(labels)
    for label, attributes in (graph.attributes or {}).items():
        result.nodes[label].update(attributes)
    ends = (map(labels.__getitem__, end.tolist()) for end in (graph.tails, graph.heads))
    result.add_edges_from(zip(*ends, strict=True))
    return result


def facts(graph: LabelledGraph) -> dict[str, Any]:
    """The keys of ``info --json``. Only a table of edges or neighbours has those of columns."""
    linked = np.zeros(graph.n, bool)
    linked[graph.tails] = linked[graph.heads] = True
    columns = {"used_columns": graph.used_columns, "ignored_columns": graph.ignored_columns}
    return {
        "format": graph.format,
        "vertices": graph.n,
        "edges": graph.m,
        "components": _components(graph),
        "islands": graph.n - int(np.count_nonzero(linked)),
        "loops": graph.loops,
        "repeats": graph.repeats,
        "one_way": graph.one_way,
        **(columns if graph.used_columns else {}),
    }


def describe(graph: LabelledGraph) -> str:
    """The facts in one line."""
    known = facts(graph)
    size = [
        _counted(graph.n, "vertex", "vertices"),
        _counted(graph.m, "edge"),
        _counted(known["components"], "component"),
        _counted(known["islands"], "island"),
    ]
    kinds = {"loop": graph.loops, "repeat": graph.repeats, "one-way link": graph.one_way}
    merged = [_counted(count, kind) for kind, count in kinds.items() if count]
    parts = [f"{graph.format}: {', '.join(size)}"]
    if merged:
        parts.append(f"merged {', '.join(merged)}")
    if graph.ignored_columns or any(isinstance(name, str) for name in graph.used_columns):
        parts.append(f"used columns {listed(graph.used_columns)}")
    if graph.ignored_columns:
        parts.append(f"ignored {listed(graph.ignored_columns)}")
    return "; ".join(parts)


def listed(columns: tuple[str | int, ...]) -> str:
    """Names in quotes, and positions bare."""
    more = len(columns) - _COLUMNS_LISTED
    shown = ", ".join(map(show, columns[:_COLUMNS_LISTED])) or "none"
    return f"{shown} and {more:,} more" if more > 0 else shown


def _counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def _components(graph: LabelledGraph) -> int:
    """Hook each vertex to its lowest neighbour and contract, until no edge is left.

    Importing SciPy for this would take longer than reading a million edges. Two rounds merge
    every vertex that has an edge with another, so there are O(log n) of them.
    """
    count, n, low, high = graph.n, graph.n, graph.tails, graph.heads
    while len(low):
        vertices = np.arange(n, dtype=np.int32)
        root = vertices.copy()
        np.minimum.at(root, high, low)
        while not np.array_equal(above := root.take(root), root):
            root = above
        rank = np.cumsum(root == vertices, dtype=np.int32)
        count -= n - int(rank[-1])
        n, root = int(rank[-1]), rank.take(root) - 1
        tails, heads = root.take(low), root.take(high)
        apart = np.flatnonzero(tails != heads)
        tails, heads = tails.take(apart), heads.take(apart)
        low, high = np.minimum(tails, heads), np.maximum(tails, heads)
    return count
