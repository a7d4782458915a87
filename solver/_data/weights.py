"""Vertex weights as users give them, validated into one array in vertex order."""

import math
from collections.abc import Mapping, Set
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError, show
from .graph import LabelledGraph
from .scalars import as_float

Number = int | float

# Real weights are float64. Whole weights are int64, or Python integers where a sum could overflow.
Weights = NDArray[Any]

# Keeps every λ, which is a sum of squares, clear of overflow and underflow in float64.
_SMALLEST, _LARGEST = 1e-140, 1e140


def vertex_weights(graph: LabelledGraph, weights: Any, name: str = "weights") -> Weights:
    """Return one finite weight ≥ 0 a vertex. ``name`` is the argument that errors speak of."""
    if weights is None:
        return np.ones(graph.n, np.int64)
    values = _in_vertex_order(graph, weights, name)
    if not (isinstance(values, np.ndarray) and np.can_cast(values.dtype, np.float64)):
        values = np.array(
            [_number(x, label, name) for label, x in zip(graph.labels, values, strict=True)], object
        )
    approximate = values.astype(np.float64)
    bad = ~((approximate >= 0) & (approximate <= _LARGEST))
    if bad.any():
        vertex = int(bad.argmax())
        raise _out_of_range(approximate[vertex].item(), graph.labels[vertex], name)
    if 0 < approximate.max(initial=0) < _SMALLEST:
        raise InputError(f"{name}: all are below {_SMALLEST:g}, too small to square; scale them up")
    if not _whole(values, approximate):
        return approximate
    if approximate.sum() < 2**62:
        return values.astype(np.int64)
    return np.array([int(x) for x in values], object)


def _in_vertex_order(graph: LabelledGraph, weights: Any, name: str) -> Any:
    if isinstance(weights, str):
        return _attribute(graph, weights, name)
    if hasattr(weights, "items"):  # a mapping, or a pandas Series, which is read by its index
        return _by_label(graph, weights, name)
    if np.ma.is_masked(weights):
        raise InputError(f"{name}: some entries are masked, and every vertex needs a number")
    if isinstance(weights, Set | bytes) or not np.iterable(weights):
        raise InputError(
            f"{name} must be a mapping, a sequence in vertex order or the name of a vertex "
            f"attribute, not {show(weights)}"
        )
    values = np.asarray(weights) if isinstance(weights, np.ndarray) else list(weights)
    if isinstance(values, np.ndarray) and values.ndim != 1:
        raise InputError(f"{name} must have one dimension, not the shape {values.shape}")
    if len(values) != graph.n:
        raise InputError(f"{name} has {len(values)} entries, but the graph has {graph.n} vertices")
    return values


def _attribute(graph: LabelledGraph, attribute: str, name: str) -> list[Any]:
    attributes = graph.attributes or {}
    for label in graph.labels:
        if attribute not in attributes.get(label, ()):
            raise InputError(f"{name}: vertex {show(label)} has no attribute {show(attribute)}")
    return [attributes[label][attribute] for label in graph.labels]


def _by_label(graph: LabelledGraph, weights: Any, name: str) -> list[Any]:
    table = dict(weights.items())
    if not isinstance(weights, Mapping) and len(table) != len(weights):
        raise InputError(f"{name}: a label is repeated in the index")
    for label in graph.labels:
        if label not in table:
            raise InputError(f"{name}: the entry for vertex {show(label)} is missing")
    values = [table.pop(label) for label in graph.labels]
    if table:
        raise InputError(f"{name}: {show(next(iter(table)))} is not a vertex of the graph")
    return values


def _number(value: object, label: object, name: str) -> Number:
    if isinstance(value, Integral | np.bool_):
        number: Number = int(value)
    elif isinstance(value, Real | Decimal):
        number = as_float(value)
    else:
        raise InputError(f"{name}: vertex {show(label)} has {show(value)}, which is not a number")
    if abs(number) > _LARGEST:
        raise _out_of_range(number, label, name)
    return number


def _out_of_range(value: Number, label: object, name: str) -> InputError:
    if value != value:
        cause = "NaN"
    elif value < 0:
        cause = f"the negative value {show(value)}"
    else:
        cause = "an infinite value" if value == math.inf else f"a value above {_LARGEST:g}"
    return InputError(f"{name}: vertex {show(label)} has {cause}; each must be finite and ≥ 0")


def _whole(values: Weights, approximate: NDArray[np.float64]) -> bool:
    """Floats such as 2.0 count as whole, up to where float64 has no fractions left."""
    if values.dtype.kind in "biu" or (
        values.dtype == object and all(isinstance(x, int) for x in values)
    ):
        return True
    return bool(np.all((approximate == np.floor(approximate)) & (approximate < 2**53)))
