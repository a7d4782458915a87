"""Ids and sets of sources, as a Boolean matrix of variables by sources."""

from collections.abc import Hashable, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timezone
from functools import cache
from itertools import chain, combinations
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._errors import InputError, show
from .._input.names import as_seen, as_whole, two_spellings
from .._model import door, matching
from .._model.door import Labels, Rows
from .._model.graph import LabelledGraph
from ._gate import refuse_one_kind

# The variables, the names of the sources, and the ``csr_array`` of the first by the second.
Incidence = tuple[LabelledGraph, Labels, Any]

_SEVERAL = (tuple, list, Set, dict, np.ndarray)
_OWN_ARGUMENT = (
    "ids: an entry holds several values; give each column as its own argument, or a tuple if the "
    "values make one id together"
)
_AMBIGUOUS = (
    "sets is an ambiguous table of numbers: give `sets != 0` if it has a column for each source, "
    "or its rows as lists, such as `sets.tolist()`, if its entries name the sources"
)


def from_groups(tables: Sequence[Any], labels: Any) -> Incidence:
    """Each value in each column is a source, named (the column's number, the value)."""
    if any(map(sparse.issparse, tables)):
        raise InputError("ids is a sparse matrix; give it to shared_sources")
    vertices, columns = _aligned_columns(list(map(_rows_of_ids, tables)), labels)
    names: list[Hashable] = []
    parts, numbered = [], []
    for number, column in enumerate(columns):
        ids = door.plain_list(column)
        if any(issubclass(kind, _SEVERAL) for kind in set(map(type, ids))):
            ids = list(map(_composite, ids))
        own, part = _numbered(ids, np.arange(vertices.n + 1), vertices.labels, "ids")
        names += [(number, name) for name in own]
        parts.append(part)
        numbered.append((own, part.indices))
    for first, second in combinations(numbered, 2):
        refuse_one_kind(first, second)
    if not parts:
        raise InputError("ids has no columns")
    return vertices, names, sparse.hstack(parts, format="csr")


def from_sets(sets: Any, labels: Any) -> Incidence:
    """From a collection of sources for each variable, or a matrix with a column for each source."""
    if sparse.issparse(sets):
        if sets.ndim != 2:
            raise InputError(f"sets must have a row for each variable, not the shape {sets.shape}")
        # Entries are tested before they are added up, as repeated ones could cancel or overflow.
        listed = sparse.coo_array(sets)
        matrix = sparse.csr_array((listed.data != 0, listed.coords), shape=sets.shape)
        matrix.eliminate_zeros()
        return matching.vertices_for(sets.shape[0], "sets", labels), range(sets.shape[1]), matrix
    rows = door.rows(sets, "sets")
    vertices, values = matching.vertices_for(rows, "sets", labels), rows.values
    if values.ndim == 2 and _holds_counts(rows, vertices.labels):
        return vertices, rows.names or range(values.shape[1]), sparse.csr_array(values != 0)
    if values.shape[1:] == (1,) and all(isinstance(x, _SEVERAL) for x in values.flat):
        values = values[:, 0]  # a frame whose one column holds the lists
    lists = [
        x if type(x) in (list, set, tuple) else _sources(x, label)
        for x, label in zip(values, vertices.labels, strict=True)
    ]
    ids, sizes = door.plain_list(chain.from_iterable(lists)), list(map(len, lists))
    if set(map(type, ids)) == {bool} and len(set(sizes)) == 1 and set not in map(type, lists):
        return vertices, range(sizes[0]), sparse.csr_array(np.reshape(ids, (vertices.n, -1)))
    return vertices, *_numbered(ids, np.cumsum([0, *sizes]), vertices.labels, "sets")


def _rows_of_ids(table: Any) -> Rows:
    """A column of structs is how Arrow and polars hold tuples. Its entries come as dicts."""
    rows = door.rows(table, "ids")
    if not type(table).__module__.startswith(("polars", "pyarrow")):
        return rows
    parts = [
        door.objects(x and tuple(x.values()) for x in part)
        if part.dtype == object and dict in map(type, part)
        else part
        for part in rows.parts
    ]
    return replace(rows, parts=parts)


def _composite(entry: Any) -> Any:
    """A tuple is one id, as a survey's (stratum, unit) is. A row of a frame is several."""
    is_row = type(entry).__name__ == "Pandas"  # from ``itertuples``
    if isinstance(entry, tuple) and not is_row:
        return door.plain(tuple(entry))
    if isinstance(entry, _SEVERAL):
        raise InputError(_OWN_ARGUMENT)
    return entry


def _aligned_columns(tables: list[Rows], labels: Any) -> tuple[LabelledGraph, list[NDArray[Any]]]:
    """The variables of the first table, and every column in their order."""
    first, columns = tables[0], tables[0].columns
    vertices = own = matching.vertices_for(first, "ids", labels)
    if labels is not None and len(tables) > 1:  # new labels do not change which rows go together
        unlabelled = first.index is None
        own = replace(own, positional=True) if unlabelled else matching.vertices_for(first, "ids")
    for table in tables[1:]:
        if len(table) != own.n:
            raise InputError(f"ids: one column has {own.n} rows, and another has {len(table)}")
        side_by_side = first.index is None and table.index is None  # whatever `labels` holds
        order = slice(None) if side_by_side else matching.order_of(own, table, "ids")
        columns += [column[order] for column in table.columns]
        own = matching.anchored(own, table)
    if any(column.ndim != 1 for column in columns):
        raise InputError(_OWN_ARGUMENT)
    return own if labels is None else vertices, columns


def _holds_counts(table: Rows, labels: Labels) -> bool:
    """Whether a table has a column for each source, and does not list the sources' names.

    Counts show themselves by their zeros: no list of names has the name 0 twice. A table of whole
    numbers without that sign could be either, and the wrong reading would lose edges.
    """
    numeric = [column for column in table.columns if _is_numeric(column)]
    if not numeric:
        return not table.columns
    counts = np.column_stack(numeric)
    counts = door.floats(counts, "sets") if counts.dtype == object else counts
    if (gaps := np.isnan(counts).any(axis=1)).any():
        label = show(labels[int(gaps.argmax())])
        raise InputError(f"sets: {label} has a missing entry; if it means no source, write 0")
    evident = bool(
        ((counts == 0).sum(axis=1) > 1).any()
        or ((counts == 0) | (counts == 1)).all()
        or (counts.dtype.kind == "f" and (counts != counts.round()).any())
    )
    if len(numeric) == len(table.columns):
        if not evident:
            raise InputError(_AMBIGUOUS)
        return True
    if evident and len(numeric) > 1:
        raise InputError("sets has both counts and other columns; give those as labels=")
    return False


def _is_numeric(column: NDArray[Any]) -> bool:
    if column.dtype != object:
        return column.dtype.kind in "biuf"
    return all(isinstance(x, Number) or door.is_missing(x) for x in door.plain_list(column))


def _sources(entry: Any, label: Hashable) -> list[Any]:
    entry = door.plain(entry)
    if isinstance(entry, str | bytes) or not (np.iterable(entry) or hasattr(entry, "__array__")):
        raise InputError(f"sets: {show(label)} has {show(entry)}, not a collection of sources")
    return list(entry) if isinstance(entry, Set) else door.entries(entry, "sets")


def _numbered(
    ids: list[Any], starts: NDArray[Any], labels: Labels, name: str
) -> tuple[Labels, Any]:
    """The distinct ids, and the matrix in which row i has ``ids[starts[i] : starts[i + 1]]``."""
    if not set(map(type, ids)) <= {int, str}:
        for place, x in enumerate(ids):
            if not door.identifies(x):
                label = labels[int(np.searchsorted(starts, place, side="right")) - 1]
                cause = "is missing, and so " * door.is_missing(x) + "identifies nothing"
                raise InputError(f"{name}: {show(label)} has {show(x)}, which {cause}")
        ids = list(map(_by_instant, ids))
    names = list(dict.fromkeys(ids))
    _require_one_spelling(names, name)
    number = dict(zip(names, range(len(names)), strict=True))
    columns = np.fromiter(map(number.__getitem__, ids), np.int64, len(ids))
    matrix = sparse.csr_array((np.ones(len(ids), bool), columns, starts), (len(labels), len(names)))
    matrix.sum_duplicates()
    return names, matrix


def _by_instant(x: Any) -> Any:
    """In the hour that a clock repeats, a time equals none in another zone, unless it is fixed."""
    if type(x) is tuple:
        return tuple(map(_by_instant, x))
    if not isinstance(x, datetime) or (offset := x.utcoffset()) is None:
        return x
    repeats = x.replace(fold=1 - x.fold).utcoffset() != offset
    return x.replace(tzinfo=timezone(offset), fold=0) if repeats else x


def _require_one_spelling(ids: Labels, name: str) -> None:
    """One id in two spellings would be two sources, and its readers would lose their edges."""
    if len(set(map(_types, ids))) > 1:
        first: dict[Hashable, Hashable] = {}
        for x in ids:
            if _types(other := first.setdefault(_meaning(x), x)) != _types(x):
                both = f"{show(other)} and {show(x)}"
                raise InputError(f"{name} has both {both}; give the ids one type")
    if twins := two_spellings(ids) or _twin_tuples(ids):
        raise InputError(
            f"{name} has both {twins[0]!a:.80} and {twins[1]!a:.80}; write them alike, or number "
            "the ids if these two differ"
        )


def _twin_tuples(ids: Labels) -> tuple[Hashable, Hashable] | None:
    """The first two tuples that differ only in how a name in them is written."""
    first: dict[Hashable, Hashable] = {}
    seen = cache(lambda part: as_whole(as_seen(part)) if isinstance(part, str) else part)
    for x in ids:
        if type(x) is tuple and (other := first.setdefault(tuple(map(seen, x)), x)) is not x:
            return other, x
    return None


def _types(x: Any) -> Any:
    if type(x) is tuple:
        return tuple(map(_types, x))
    return (datetime, x.tzinfo is None) if isinstance(x, datetime) else type(x)


def _meaning(x: Any) -> Hashable:
    """What an id has in common with its spellings in other types."""
    if type(x) is tuple:
        return tuple(map(_meaning, x))
    if isinstance(x, bytes):
        x = x.decode(errors="replace")
    if isinstance(x, str | Number) and not isinstance(x, bool):
        with suppress(TypeError, ValueError, OverflowError):
            return float(x)  # type: ignore[arg-type]
    if isinstance(x, str | date):
        with suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(str(x))
            return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    return str(x)
