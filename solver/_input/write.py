"""From a labelled graph to a file that reads back as the same graph: PACE, CSV or graph6.

PACE and graph6 number the vertices in the graph's order. That is also their order in a proof, which
is how the one-file checker matches the two.
"""

import json
import logging
import os
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError, show
from .._files.atomic import FilePath, errors_naming, write_atomically
from .._files.outputs import guard
from .._files.printed import spreadsheet
from .._model.graph import LabelledGraph
from .._model.weights import Weights, vertex_weights
from .read import as_labelled, listed
from .tables.table import Choices
from .tables.text_tables import from_text
from .text import LINE_BYTES, Text

_EDGES_AT_ONCE = 100_000

_log = logging.getLogger("forest_complexity")


def write_graph(graph: Any, path: FilePath, weights: Any = None) -> None:
    """Write a graph to a file, with its islands.

    Parameters
    ----------
    graph
        Anything that `solve` takes. If its edges had to be guessed, a warning says how.
    path
        Its suffix gives the format: ``.gr`` for PACE, with the labels in comments, ``.csv`` for a
        table of edges, or ``.g6`` for graph6, which has no labels.
    weights
        As for `solve`, with PACE only. They go to a second file, such as ``map.gr.weights``, in
        the numbering of the first.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import forest_complexity as fc
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "plots.gr")
    ...     fc.write_graph({"ash": ["birch"], "elm": []}, path)
    ...     print(path.read_text(), end="")
    p tw 3 1
    c vertex 1 is "ash"
    c vertex 2 is "elm"
    c vertex 3 is "birch"
    1 3
    """
    guard_outputs(path, weights is not None, inputs=[graph])
    labelled = as_labelled(graph)
    array = None if weights is None else vertex_weights(labelled, weights)
    with errors_naming(path):
        write_atomically(path, WRITERS[Path(path).suffix.lower()](labelled))
    if array is not None:
        write_atomically(weights_path(path), as_weights(array))
    warn_of_guess(labelled)


def guard_outputs(path: FilePath, is_weighted: bool, inputs: Iterable[Any]) -> None:
    """Refuse, before any work, what `write_graph` cannot or must not write."""
    with errors_naming(path):
        suffix = Path(path).suffix.lower()
        if suffix not in WRITERS:
            raise ValueError(f"end it in one of {', '.join(WRITERS)}")
        if is_weighted and suffix != ".gr":
            raise ValueError("weights go with a PACE file, so end it in .gr")
    guard({"the graph": path, "its weights": weights_path(path) if is_weighted else None}, inputs)


def weights_path(path: FilePath) -> str:
    return f"{os.fspath(path)}.weights"


def warn_of_guess(graph: LabelledGraph) -> None:
    """A bound refuses a guessed graph, but will accept the file that is written of it."""
    guesses = {
        "table": f"the columns {listed(graph.used_columns)} hold the ends of the edges",
        "matrix": "every entry of the matrix other than 0 is an edge",
    }
    if graph.guessed:
        _log.warning(
            f"It was a guess that {guesses[graph.guessed]}. The written graph states it as a fact, "
            "so make sure of it before a bound rests on it."
        )


def as_pace(graph: LabelledGraph, *, labels: bool = True) -> Iterator[bytes]:
    """Strict PACE, in pieces. The ``p`` line is first, so that no list of labels can bury it."""
    yield f"p tw {graph.n} {graph.m}\n".encode()
    if labels:
        yield from (f"c {remark}\n".encode() for remark in _about_labels(graph))
    yield from _edge_lines("%d %d\n", graph.tails + 1, graph.heads + 1)


def _about_labels(graph: LabelledGraph) -> Iterator[str]:
    if graph.labels == range(graph.n):
        yield "vertex k is k-1"
    elif graph.labels != range(1, graph.n + 1):
        for number, text in enumerate(map(str, graph.labels), start=1):
            yield f"vertex {number} is {json.dumps(text, ensure_ascii=not text.isprintable())}"


def as_weights(weights: Weights) -> str:
    """A line with the PACE number and the weight of each vertex. Floats lose no digit."""
    return "".join(f"{v} {abs(weight)!r}\n" for v, weight in enumerate(weights.tolist(), start=1))


def _edge_lines(form: str, tails: NDArray[Any], heads: NDArray[Any]) -> Iterator[bytes]:
    ends = np.column_stack([tails, heads])
    for first in range(0, len(ends), _EDGES_AT_ONCE):
        block = ends[first : first + _EDGES_AT_ONCE]
        yield (form * len(block) % tuple(block.ravel().tolist())).encode()


def _as_csv(graph: LabelledGraph) -> bytes:
    """An edge in each row, and an island as a loop."""
    if not graph.n:
        return b"# Nodes: 0 Edges: 0\n"  # a header alone is refused, as a file that was cut short
    names = list(map(_harmless, graph.labels))
    islands = np.setdiff1d(np.arange(graph.n), np.append(graph.tails, graph.heads))
    tails, heads = np.append(graph.tails, islands), np.append(graph.heads, islands)
    cells = np.array(list(map(_quoted, names)), object)
    data = b"".join([b"source,target\n", *_edge_lines("%s,%s\n", cells[tails], cells[heads])])
    try:
        _require_same(graph, names, data)
    except InputError as error:
        raise ValueError(f"a CSV cannot hold these labels, but a .gr file can ({error})") from None
    changed = [(x, name) for x, name in zip(graph.labels, names, strict=True) if name != str(x)]
    if changed:
        label, name = map(show, changed[0])
        _log.warning(
            f"{len(changed):,} of the labels could act as formulas or break lines, and are "
            f"changed: {label} is written as {name}."
        )
    return data


def _harmless(label: Hashable) -> str:
    text = str(label)
    return text if re.fullmatch(r"-[0-9]+(\.[0-9]+)?", text) else spreadsheet(text)


def _quoted(name: str) -> str:
    """Quotes also keep a name's spaces, and keep ``#1`` from being read as a comment."""
    return name if re.fullmatch(r"[\w.-]+", name) else '"' + name.replace('"', '""') + '"'


def _require_same(graph: LabelledGraph, names: list[str], data: bytes) -> None:
    """Read the table back, as labels such as 1 and "1", or 7 and 7.0, would not stay apart."""
    number: dict[Hashable, int] = {}
    for vertex, name in enumerate(names):
        if number.setdefault(name, vertex) != vertex:
            raise InputError(f"two vertices are both written as {show(name)}")
    read = from_text(Text.decode("its text", data, None), Choices.checked("csv", None, None))
    if set(read.labels) == set(names):
        vertices = np.array([number[name] for name in read.labels], np.int64)
        read = LabelledGraph.from_links(names, vertices[read.tails], vertices[read.heads])
        if np.array_equal([read.tails, read.heads], [graph.tails, graph.heads]):
            return
    raise InputError("it would be read as another graph")


def _as_graph6(graph: LabelledGraph) -> bytes:
    """The number of vertices, and a bit for each pair of them. A character holds six bits."""
    n, heads = graph.n, graph.heads.astype(np.int64)
    size = [n] if n < 63 else [63, n >> 12, n >> 6 & 63, n & 63]
    length = (n * (n - 1) // 2 + 5) // 6
    if len(size) + length >= LINE_BYTES:
        raise ValueError(f"graph6 needs {length:,} bytes for {n:,} vertices, so end it in .gr")
    places = heads * (heads - 1) // 2 + graph.tails
    characters = np.zeros(length, np.uint8)
    np.add.at(characters, places // 6, (32 >> places % 6).astype(np.uint8))
    return (np.append(np.array(size, np.uint8), characters) + 63).tobytes() + b"\n"


WRITERS: dict[str, Callable[[LabelledGraph], bytes | Iterator[bytes]]] = {
    ".gr": as_pace,
    ".csv": _as_csv,
    ".g6": _as_graph6,
}
