"""The one rule by which rows of data meet a model's variables.

Labelled data meets labelled variables by label. Where either has no labels, or the data has the
index of the table that the variables came from, they meet by position. If both readings are
possible and they differ, the data is refused. A mapping is read by its keys.
"""

import zlib
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import door
from .door import Labels, Rows
from .errors import InputError, show
from .graph import LabelledGraph
from .scalars import LARGEST, real

_PLAIN = "pass its .to_numpy() to match by position"


def vertices_for(rows: Rows | int, name: str, labels: Any = None) -> LabelledGraph:
    """A vertex for each of these rows, or of so many, and no edges.

    They are labelled by ``labels``, or else by the index. An index that repeats labels nothing.
    """
    n, index = (rows, None) if isinstance(rows, int) else (len(rows), rows.index)
    if labels is None:
        if index is not None and len(_label_set(index, f"the index of {name}")) == n:
            return LabelledGraph.from_links(index, [], [])
        vertices = replace(LabelledGraph.from_links(range(n), [], []), positional=True)
    else:
        vertices = LabelledGraph.from_links(_distinct(door.entries(labels, "labels"), n), [], [])
        own = door.index_of(labels)
        if index is None:
            index = own
        elif own is not None and _permutes(own, index):
            raise InputError(f"labels is not in the order of {name}; sort it alike, or {_PLAIN}")
        if index is not None and _permutes(index, vertices.labels):
            vertices = replace(vertices, positional=True)  # an index could now mean either
    if index is None or _equal(index, vertices.labels):
        return vertices
    return replace(vertices, index_checksum=_checksum(index, vertices))


def anchored(vertices: LabelledGraph, rows: Rows) -> LabelledGraph:
    """Once labelled rows have met unlabelled vertices, others must come in the same order."""
    if not vertices.positional or vertices.index_checksum is not None:
        return vertices
    if rows.index is None or rows.keyed:
        return vertices
    return replace(vertices, index_checksum=_checksum(rows.index, vertices))


def order_of(vertices: LabelledGraph, rows: Rows, name: str) -> slice | NDArray[np.int64]:
    """The row of each vertex, to index with."""
    index, same = rows.index, slice(None)
    if index is not None and not _equal(index, vertices.labels):
        place = {label: row for row, label in enumerate(index)}
        order = np.array([place.get(label, -1) for label in vertices.labels], np.int64)
        by_label = len(index) == vertices.n and bool((order >= 0).all())
        if vertices.index_checksum is None:
            by_position = vertices.positional and not rows.keyed
        else:
            by_position = vertices.index_checksum == _checksum(index, vertices)
        if by_label and not rows.keyed and (by_position or vertices.positional):
            raise InputError(
                f"{name}: its index and its order give different matches; {_PLAIN}, or its "
                ".to_dict() to match by label"
            )
        if by_label:
            return order
        if not by_position:
            raise InputError(f"{name}: {_mismatch(vertices, rows, order)}")
    if len(rows) != vertices.n:
        raise InputError(f"{name} has {len(rows)} entries, but the graph has {vertices.n} vertices")
    return same


def in_order(vertices: LabelledGraph, values: NDArray[Any] | None) -> Rows | None:
    """Label an array of ours that is in vertex order, for a call that takes users' data too."""
    return None if values is None else Rows([values], vertices.labels)


def aligned(vertices: LabelledGraph, data: Any, name: str) -> NDArray[Any]:
    """One entry for each vertex, in their order."""
    rows = door.rows(data, name)
    if rows.names is not None:
        raise InputError(f"{name} must be a sequence, a mapping or one column, not a whole table")
    if rows.values.ndim != 1:
        raise InputError(f"{name} must have one dimension, not the shape {rows.values.shape}")
    return rows.values[order_of(vertices, rows, name)]


def numbers(vertices: LabelledGraph, data: Any, name: str) -> NDArray[np.float64]:
    """One finite number for each vertex, in their order."""
    values = aligned(vertices, data, name)
    if values.dtype.kind in "biuf" or set(map(type, values)) <= {float, bool, np.float64}:
        floats = values.astype(np.float64)
        if (np.abs(floats) <= LARGEST).all():
            return floats
    pairs = zip(door.plain_list(values), vertices.labels, strict=True)
    return np.array([_number(value, label, name) for value, label in pairs], np.float64)


def each(vertices: LabelledGraph, data: Any, name: str) -> NDArray[np.float64]:
    """As `numbers`, but one number may stand for all."""
    if not door.is_collection(data):
        return np.full(vertices.n, real(data, name))
    return numbers(vertices, data, name)


def _number(value: Any, label: object, name: str) -> float:
    if door.is_missing(value):
        raise InputError(f"{name}: the value of vertex {show(label)} is missing ({show(value)})")
    try:
        return float(value) if isinstance(value, bool) else real(value, "it")
    except InputError as error:
        raise InputError(f"{name}: vertex {show(label)} has no usable value: {error}") from None


def _equal(index: Labels, labels: Labels) -> bool:
    try:
        return index == labels or list(index) == list(labels)
    except TypeError:  # pandas.NA has no truth value
        return False


def _permutes(index: Labels, labels: Labels) -> bool:
    return not _equal(index, labels) and set(index) == set(labels)


def _checksum(index: Labels, vertices: LabelledGraph) -> int:
    """The labels count too, so that it lapses when the user reorders or renames the vertices."""
    return zlib.crc32(ascii((list(index), list(vertices.labels))).encode())


def _mismatch(vertices: LabelledGraph, rows: Rows, order: NDArray[np.int64]) -> str:
    index = rows.index or []
    advice = "" if rows.keyed else f"; {_PLAIN}"
    if vertices.positional and not rows.keyed:
        return f"its index differs from that of the other data{advice}"
    if len(set(index)) < len(index):
        return f"the label {show(_repeated(index))} is repeated in the index{advice}"
    if (order < 0).any():
        label = vertices.labels[int(order.argmin())]
        return f"the entry for vertex {show(label)} is missing{advice}"
    known = set(vertices.labels)
    return f"{show(next(x for x in index if x not in known))} is not a vertex of the graph"


def _distinct(labels: Labels, n: int) -> Labels:
    """Two variables under one label would become one vertex."""
    if len(labels) != n:
        raise InputError(f"labels has {len(labels)} entries, but there are {n} variables")
    if len(_label_set(labels, "labels")) < n:
        raise InputError(f"labels: the label {show(_repeated(labels))} is repeated")
    return labels


def _label_set(labels: Labels, name: str) -> set[Any]:
    for label in () if set(map(type, labels)) <= {int, str} else labels:
        if not door.identifies(label):
            raise InputError(f"{name}: {show(label)} cannot be a label")
    return set(labels)


def _repeated(labels: Labels) -> Any:
    last = {label: place for place, label in enumerate(labels)}
    return next(label for place, label in enumerate(labels) if last[label] != place)
