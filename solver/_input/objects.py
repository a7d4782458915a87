"""Graphs and square matrices that other libraries hold.

No library is imported to recognise its objects: if it is not loaded, it has made none.
"""

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError, show
from .._model import door
from .._model.graph import LabelledGraph
from .._model.matching import vertices_for
from .names import from_names
from .tables.frames import from_frame, from_index
from .tables.matrices import column_order, from_dense, from_sparse
from .tables.table import Choices


def from_object(graph: Any) -> LabelledGraph:
    if _is(graph, "networkx", "Graph"):
        return _from_networkx(graph)
    if _is(graph, "scipy.sparse", "sparray") or _is(graph, "scipy.sparse", "spmatrix"):
        return replace(from_sparse(graph), positional=True)
    if isinstance(graph, np.ndarray):
        return replace(from_dense(graph), positional=True)
    if _is(graph, "pandas", "Series") and graph.index.nlevels == 2:
        return from_index(graph.index)
    if _is(graph, "igraph", "Graph"):
        return _from_igraph(graph)
    if _is(graph, "libpysal.weights", "W"):
        return _from_neighbours(graph.neighbors, graph.id_order, "libpysal")
    if _is(graph, "libpysal.weights", "WSP"):
        return _from_neighbours((full := graph.to_W(True)).neighbors, full.id_order, "libpysal")
    if _is(graph, "libpysal.graph", "Graph"):
        return _from_libpysal(graph)
    if isinstance(graph, Mapping):
        return _from_neighbours(graph, graph, "dict")
    if (frame := as_frame(graph)) is not None:
        return from_frame(frame, Choices())
    if hasattr(graph, "__array__") and not hasattr(graph, "iloc"):
        return replace(from_dense(door.rows(graph, "graph").values), positional=True)
    for model, more in (("GaussianField", ""), ("Influences", "bounds.influence, ")):
        if _is(graph, "forest_complexity.dependency", model):
            raise InputError(
                f"{graph!r} has no graph, as its dependence never reaches 0. The calls that take "
                f"it are {more}bounds.sums, bounds.finite_class, bounds.mean_interval and "
                "bounds.quantile_interval"
            )
    raise InputError(
        f"cannot read {show(graph)} as a graph: give a networkx, igraph or libpysal graph, a NumPy "
        "or SciPy matrix, a table, a dict of neighbours or a path"
    )


def as_frame(value: object) -> Any:
    """A frame of any library as one of pandas, which the table reader takes, or else None."""
    return value if _is(value, "pandas", "DataFrame") else door.as_pandas(value)


def spatial_weights(value: Any) -> tuple[door.Labels | None, Any] | None:
    """The ids and the sparse matrix of libpysal's weights, or None for any other object."""
    if _is(value, "libpysal.weights", "W") or _is(value, "libpysal.weights", "WSP"):
        ids = value.id_order
    elif _is(value, "libpysal.graph", "Graph"):
        ids = value.unique_ids
    else:
        return None
    return None if ids is None else door.plain_list(ids), value.sparse


def _is(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _from_networkx(graph: Any) -> LabelledGraph:
    read = from_names(
        chain.from_iterable(graph.edges()),
        "networkx",
        vertices=graph,
        directed=graph.is_directed(),
        attributes=graph.nodes,
    )
    # `to_networkx` left these notes. The user may have renamed or removed vertices since.
    checksum = graph.graph.get("index_checksum")
    positional = graph.graph.get("positional") is True and (
        checksum is not None or read.labels == list(range(read.n))
    )
    if (columns := graph.graph.get("guessed_columns")) is not None:
        read = replace(read, guessed="table", used_columns=tuple(str(columns).split(",")))
    incidental = graph.graph.get("incidental_order") is True
    return replace(
        read, incidental_order=incidental, positional=positional, index_checksum=checksum
    )


def _from_igraph(graph: Any) -> LabelledGraph:
    columns = {name: graph.vs[name] for name in graph.vs.attributes()}
    names = columns.get("name", [None])
    named = all(name is not None and isinstance(name, Hashable) for name in names)
    labels = names if named and len(set(names)) == graph.vcount() else range(graph.vcount())
    links = np.array(graph.get_edgelist(), np.int64).reshape(-1, 2)
    result = LabelledGraph.from_links(
        labels, links[:, 0], links[:, 1], format="igraph", directed=graph.is_directed()
    )
    if not columns:
        return result
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return replace(result, attributes=dict(zip(labels, rows, strict=True)))


def _from_libpysal(graph: Any) -> LabelledGraph:
    """Every listed pair is an edge, at weight 0 too. A loop of weight 0 only marks an island."""
    pairs = (pair for pair, weight in graph.adjacency.items() if weight or pair[0] != pair[1])
    vertices = graph.unique_ids.tolist()
    return from_names(chain.from_iterable(pairs), "libpysal", vertices=vertices, directed=True)


def _from_neighbours(table: Mapping[Any, Any], order: Iterable[Any], format: str) -> LabelledGraph:
    graph = from_names(_ends(table), format, vertices=order, directed=True)
    if graph.n > len(table):  # JSON turns keys into text and leaves the neighbours as numbers
        for label in graph.labels[len(table) :]:
            if str(label) in table:
                raise InputError(f"neighbour {show(label)} is no key, but {show(str(label))} is")
    return replace(graph, incidental_order=graph.n > len(table))


def _ends(table: Mapping[Any, Any]) -> Iterator[Hashable]:
    for vertex, neighbours in table.items():
        if isinstance(neighbours, str | bytes) or not np.iterable(neighbours):
            raise InputError(
                f"the neighbours of {show(vertex)} must be a list or set, not {show(neighbours)}"
            )
        for neighbour in neighbours.tolist() if hasattr(neighbours, "tolist") else neighbours:
            try:
                hash(neighbour)
            except TypeError:
                cause = f"vertex {show(vertex)} has the neighbour {show(neighbour)}"
                raise InputError(f"{cause}, which cannot be a label") from None
            yield vertex
            yield neighbour


def square_matrix(matrix: Any, name: str, labels: Any = None) -> tuple[LabelledGraph, Any]:
    """A matrix whose values matter: its variables, and a copy as floats, dense or ``csr_array``."""
    from scipy import sparse  # here, as `info` needs this module and must start quickly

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
    from scipy import sparse

    if bad(values.data if sparse.issparse(values) else values).any():
        listed = sparse.coo_array(values)
        k = int(bad(listed.data).argmax())
        row, column = (show(vertices.labels[end[k]]) for end in (listed.row, listed.col))
        raise InputError(f"{name} has {listed.data[k]:g} in row {row}, column {column}; {cause}")


def _require_square(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"{name} must be a square matrix, not of shape {shape}")
