"""The one rule by which data meet a model's variables. `order_of` applies it.

Labels meet labels by label. The row numbers that pandas gives a frame are not labels. Data without
labels meet the vertices by position, and so does a column of the table that the vertices came from.
If two readings are possible and they differ, the data are refused, and the message shows the mend.
"""

import zlib
from dataclasses import replace
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError, show
from .._files.envelope import repeated
from . import door
from .door import LARGEST, Labels, Rows, real
from .graph import LabelledGraph

Order = slice | NDArray[np.int64]

_AS_GIVEN = slice(None)
_PLAIN = "pass its .to_numpy() to match by position"


def order_of(vertices: LabelledGraph, rows: Rows, name: str) -> Order:
    """The row of each vertex, to index with. ``name`` is the argument that errors speak of."""
    index = rows.index
    if index is None:
        return _by_position(vertices, rows, name)
    if _equal(index, vertices.labels):
        return _AS_GIVEN
    if vertices.index_checksum is None:
        by_position = vertices.positional and not rows.keyed
    else:
        by_position = vertices.index_checksum == _checksum(index, vertices)
    if door.is_default(index):
        _require_length(vertices, rows, name)
        numbered = vertices.index_checksum is None and _ranks(vertices.labels) is not None
        if by_position or numbered or vertices.incidental_order:
            return _by_position(vertices, rows, name)
        # Whoever keeps a column in a frame expects pandas to align it, and has not sorted it.
        raise InputError(
            f"{name}: its index only counts its rows, and does not say which vertex each is for. "
            f"Pass dict(zip(ids, {name})) with the id of each row, or its .to_numpy() if "
            "it is in the order of the vertices"
        )
    order = places(vertices.labels, index)
    by_label = len(index) == vertices.n and bool((order >= 0).all())
    if by_label:
        if not rows.keyed and (by_position or vertices.positional) and _moves_entries(rows, order):
            raise InputError(
                f"{name}: its index and its order give different matches; {_PLAIN}, or its "
                ".to_dict() to match by label"
            )
        return order
    if not by_position:
        raise InputError(f"{name}: {_mismatch(vertices, rows, order)}")
    _require_length(vertices, rows, name)
    if vertices.index_checksum is None and _moves_entries(rows, _ranks(index)):
        raise InputError(
            f"{name}: its index numbers the rows in another order; pass its "
            f".sort_index(key=lambda x: x.astype(int)) to match by number, or {_PLAIN}"
        )
    return _AS_GIVEN


def places(labels: Labels, index: Labels) -> NDArray[np.int64]:
    """Where each label stands in the index, or −1."""
    place = {label: row for row, label in enumerate(index)}
    return np.array([place.get(label, -1) for label in labels], np.int64)


def in_order(vertices: LabelledGraph, values: NDArray[Any] | None) -> Rows | None:
    """Label an array of ours that is in vertex order, for a call that takes users' data too."""
    return None if values is None else Rows([values], vertices.labels)


def vertices_for(rows: Rows | int, name: str, labels: Any = None) -> LabelledGraph:
    """A vertex for each of these rows, or of so many, and no edges.

    They are labelled by ``labels``, or else by the index. An index that repeats labels nothing.
    """
    n, index = (rows, None) if isinstance(rows, int) else (len(rows), rows.index)
    if index is not None and labels is None and len(_label_set(index, f"the index of {name}")) == n:
        return LabelledGraph.from_links(list(index), [], [])
    vertices = replace(LabelledGraph.from_links(range(n), [], []), positional=True)
    if labels is not None:
        vertices = LabelledGraph.from_links(_new_labels(labels, n, index, name), [], [])
        index = door.index_of(labels) if index is None else index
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


def _by_position(vertices: LabelledGraph, rows: Rows, name: str) -> Order:
    """Rows without labels follow the vertices' order, unless that may not be what they mean."""
    _require_length(vertices, rows, name)
    if not _moves_entries(rows, np.roll(np.arange(vertices.n), 1)):
        return _AS_GIVEN  # all are equal
    ranks = _ranks(vertices.labels)
    if _moves_entries(rows, ranks):
        assert ranks is not None
        first = vertices.labels[int(ranks.argmin())]
        numbered = f"enumerate({name}{', 1' if float(str(first)) else ''})"
        keyed = f"dict({numbered})"
        if isinstance(first, str):
            text = f"str(i).zfill({len(first)})" if len(first) > 1 else "str(i)"
            keyed = f"{{{text}: x for i, x in {numbered}}}"
        raise InputError(
            f"{name} has no labels, and the vertices are numbers in another order. Pass {keyed} "
            f"if its first entry is for vertex {show(first)}, and so on by number, or "
            f"dict(zip(graph, {name})) if it follows the order of the graph"
        )
    if ranks is None and vertices.incidental_order:
        raise InputError(
            f"{name} has no labels, and the vertices are only in the order in which a list of "
            f"edges first names them. Pass dict(zip(ids, {name})) with the id of each entry, or "
            f"dict(zip(graph, {name})) if it follows the order of a graph from read_graph"
        )
    return _AS_GIVEN


def _ranks(labels: Labels) -> NDArray[np.int64] | None:
    """Each label less the least, if they are the numbers from 0 or from 1, even as text."""
    if door.is_default(labels):
        return np.arange(len(labels))
    try:
        numbers = np.fromiter((float(str(label)) for label in labels), np.float64)
    except ValueError:
        return None
    for first in (0, 1):
        if np.array_equal(np.sort(numbers), np.arange(len(numbers)) + first):
            return numbers.astype(np.int64) - first
    return None


def _moves_entries(rows: Rows, order: NDArray[np.int64] | None) -> bool:
    """Whether the rows, taken in this order, differ from the rows as they were given."""
    if order is None or np.array_equal(order, np.arange(len(rows))):
        return False
    try:
        return not all(np.array_equal(part, part[order]) for part in rows.parts)
    except (TypeError, ValueError):  # entries such as arrays and pandas.NA have no truth value
        return True


def _require_length(vertices: LabelledGraph, rows: Rows, name: str) -> None:
    if len(rows) != vertices.n:
        raise InputError(
            f"{name} has {len(rows)} entries, but the graph has {vertices.n} vertices"
            + ", so rows are missing" * (len(rows) < vertices.n)
        )


def _mismatch(vertices: LabelledGraph, rows: Rows, order: NDArray[np.int64]) -> str:
    """Why labelled rows do not meet the vertices. Position is no mend if some rows are missing."""
    index, missing = rows.index or [], order < 0
    whole = len(index) == vertices.n and not rows.keyed
    if vertices.positional and whole:
        return f"its index differs from that of the other data; sort both alike, or {_PLAIN}"
    if len(set(index)) < len(index):
        return f"the label {show(repeated(index))} is repeated in the index"
    if not missing.any():
        known = set(vertices.labels)
        return f"{show(next(x for x in index if x not in known))} is not a vertex of the graph"
    if vertices.positional and not rows.keyed:
        return f"rows are missing or extra: it has {len(index)} for {vertices.n} vertices"
    label = vertices.labels[int(missing.argmax())]
    cause = f"the entry for vertex {show(label)} is missing"
    if twins := [x for x in index if str(x) == str(label)]:
        kind = type(label).__name__
        mend = f"{{{kind}(label): x for label, x in data.items()}}"
        return f"{cause}, but there is one for {show(twins[0])}; convert the labels, as in {mend}"
    if whole and missing.all():
        return f"{cause}, and its index holds no vertex; pass dict(zip(ids, data)) with their ids"
    return f"{cause} (rows are missing for {missing.sum()} of the {vertices.n} vertices)"


def _new_labels(labels: Any, n: int, index: Labels | None, name: str) -> Labels:
    """What ``labels=`` calls each row. Two variables under one label would become one vertex."""
    names, own = door.entries(labels, "labels"), door.index_of(labels)
    if len(names) != n:
        raise InputError(f"labels has {len(names)} entries, but there are {n} variables")
    if index is not None and own is not None and not _equal(own, index):
        column, counted = Rows([door.objects(names)], own), any(map(door.is_default, (index, own)))
        rows = replace(LabelledGraph.from_links(index, [], []), positional=counted)
        names = column.values[order_of(rows, column, "labels")].tolist()
    if len(_label_set(names, "labels")) < n:
        raise InputError(f"labels: the label {show(repeated(names))} is repeated")
    # A labelled column says of each row what it is to be called. A mere list does not.
    if _are_labels(index) and not _are_labels(own) and _permutes(_texts(index), _texts(names)):
        raise InputError(
            f"labels has the labels of {name} in another order, and would move entries from one "
            "to another; leave out labels=, as later data are matched by label"
        )
    return names


def _are_labels(index: Labels | None) -> TypeGuard[Labels]:
    return index is not None and not door.is_default(index)


def _texts(labels: Labels) -> list[str]:
    return list(map(str, labels))


def _equal(index: Labels, labels: Labels) -> bool:
    try:
        return index is labels or index == labels or list(index) == list(labels)
    except TypeError:  # pandas.NA has no truth value
        return False


def _permutes(index: Labels, labels: Labels) -> bool:
    return not _equal(index, labels) and set(index) == set(labels)


def _checksum(index: Labels, vertices: LabelledGraph) -> int:
    """The labels count too, so that it lapses when the user reorders or renames the vertices."""
    return zlib.crc32(ascii((list(index), list(vertices.labels))).encode())


def _label_set(labels: Labels, name: str) -> set[Any]:
    for label in () if set(map(type, labels)) <= {int, str} else labels:
        if not door.identifies(label):
            raise InputError(f"{name}: {show(label)} cannot be a label")
    return set(labels)
