"""The observed value of each variable, matched to the graph and validated."""

import math
from collections.abc import Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forest_complexity._data.errors import InputError, show
from forest_complexity._data.graph import LabelledGraph
from forest_complexity._data.scalars import real
from forest_complexity._data.weights import vertex_weights


def observed(
    values: Any, vertices: LabelledGraph, low: float = -np.inf, high: float = np.inf
) -> NDArray[np.float64]:
    """One finite number in [low, high] for each vertex, in vertex order."""
    if not vertices.n:
        raise InputError("graph has no vertices, and an interval needs at least one value")
    entries = _in_vertex_order(values, vertices)
    if isinstance(entries, np.ndarray) and entries.dtype.kind in "biuf":
        numbers = entries.astype(np.float64)
    else:
        numbers = np.array(list(map(_number, entries, vertices.labels)))
    fits = np.isfinite(numbers) & (low <= numbers) & (numbers <= high)
    if not fits.all():
        vertex = int(fits.argmin())
        label, value = vertices.labels[vertex], float(numbers[vertex])
        _number(value, label)
        raise InputError(
            f"values: vertex {show(label)} has {show(value)}, outside the range from {show(low)} "
            f"to {show(high)}"
        )
    return numbers


def _in_vertex_order(values: Any, vertices: LabelledGraph) -> Any:
    if (
        hasattr(values, "columns")
        or isinstance(values, str | bytes | Set)
        or not np.iterable(values)
    ):
        raise InputError(f"values must be a sequence, a mapping or a Series, not {show(values)}")
    if hasattr(values, "items"):
        # The place of each entry is matched to the labels just as a weight would be.
        pairs = list(values.items())
        places = {label: place for place, (label, _) in enumerate(pairs)}
        if not isinstance(values, Mapping) and len(places) < len(pairs):
            twice = next(x for place, (x, _) in enumerate(pairs) if places[x] != place)
            raise InputError(f"values: the label {show(twice)} is repeated in the index")
        return [pairs[place][1] for place in vertex_weights(vertices, places, "values").tolist()]
    if np.ma.isMaskedArray(values):
        values = values.tolist()  # None wherever it is masked
    entries = values if isinstance(values, np.ndarray) else list(values)
    if isinstance(entries, np.ndarray) and entries.ndim != 1:
        raise InputError(f"values must have one dimension, not the shape {entries.shape}")
    if len(entries) != vertices.n:
        raise InputError(
            f"values has {len(entries)} entries, but the graph has {vertices.n} vertices"
        )
    return entries


def _number(value: Any, label: object) -> float:
    if isinstance(value, bool | np.bool_) or (isinstance(value, float) and math.isfinite(value)):
        return float(value)
    try:
        return real(value, "it")
    except InputError as error:
        fault = f"vertex {show(label)} has no usable value: {error}"
        nan = isinstance(value, float | np.floating) and math.isnan(value)
        if nan or show(value) in ("None", "<NA>"):  # the second is pandas' own
            fault = f"the value of vertex {show(label)} is missing ({show(value)})"
        raise InputError(f"values: {fault}") from None
