"""Vertex weights as users give them, validated into one array in vertex order."""

import math
from collections.abc import Set
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError, show
from . import door
from .door import LARGEST, SMALLEST, as_float, is_number
from .graph import LabelledGraph
from .matching import aligned

Number = int | float

# Real weights are float64. Whole weights are int64, or Python integers where a sum could overflow.
Weights = NDArray[Any]


def vertex_weights(graph: LabelledGraph, weights: Any, name: str = "weights") -> Weights:
    """Return one finite weight ≥ 0 a vertex. ``name`` is the argument that errors speak of."""
    if weights is None:
        return np.ones(graph.n, np.int64)
    values = _in_vertex_order(graph, weights, name)
    if values.dtype.kind not in "biuf" or not np.can_cast(values.dtype, np.float64):
        pairs = zip(graph.labels, door.plain_list(values), strict=True)
        values = door.objects(_number(x, label, name) for label, x in pairs)
    approximate = values.astype(np.float64)
    bad = ~((approximate >= 0) & (approximate <= LARGEST))
    if bad.any():
        vertex = int(bad.argmax())
        raise _out_of_range(approximate[vertex].item(), graph.labels[vertex], name)
    if 0 < approximate.max(initial=0) < SMALLEST:
        raise InputError(f"{name}: all are below {SMALLEST:g}, too small to square; scale them up")
    if not _whole(values, approximate):
        return approximate
    if approximate.sum() < 2**62:
        return values.astype(np.int64)
    return np.array([int(x) for x in values], object)


def _in_vertex_order(graph: LabelledGraph, weights: Any, name: str) -> NDArray[Any]:
    if isinstance(weights, str):
        return door.objects(attribute_values(graph, weights, name))
    if isinstance(weights, Set) or not door.is_collection(weights):
        raise InputError(
            f"{name} must be a mapping, a sequence in vertex order or the name of a vertex "
            f"attribute, not {show(weights)}"
        )
    return aligned(graph, weights, name)


def attribute_values(graph: LabelledGraph, attribute: str, name: str) -> list[Any]:
    attributes = graph.attributes or {}
    for label in graph.labels:
        if attribute not in attributes.get(label, ()):
            raise InputError(f"{name}: vertex {show(label)} has no attribute {show(attribute)}")
    return [attributes[label][attribute] for label in graph.labels]


def _number(value: object, label: object, name: str) -> Number:
    if isinstance(value, int):
        number: Number = int(value)
    elif isinstance(value, float) or is_number(value):
        number = as_float(value)
    elif door.is_missing(value):
        cause = f"has {show(value)}, which is not a number: it is missing or masked"
        raise InputError(f"{name}: vertex {show(label)} {cause}")
    else:
        raise InputError(f"{name}: vertex {show(label)} has {show(value)}, which is not a number")
    if abs(number) > LARGEST:
        raise _out_of_range(number, label, name)
    return number


def _out_of_range(value: Number, label: object, name: str) -> InputError:
    if value != value:
        cause = "NaN"
    elif value < 0:
        cause = f"the negative value {show(value)}"
    else:
        cause = "an infinite value" if value == math.inf else f"a value above {LARGEST:g}"
    return InputError(f"{name}: vertex {show(label)} has {cause}; each must be finite and ≥ 0")


def _whole(values: Weights, approximate: NDArray[np.float64]) -> bool:
    """Floats such as 2.0 count as whole, up to where float64 has no fractions left."""
    if values.dtype.kind in "biu" or (
        values.dtype == object and all(isinstance(x, int) for x in values)
    ):
        return True
    return bool(np.all((approximate == np.floor(approximate)) & (approximate < 2**53)))


def rounded_down(exact: Fraction, whole: bool) -> Number:
    """A lower bound as users get it: an integer if the weights are whole, and otherwise a float."""
    if whole:
        return math.floor(exact)
    nearest = float(exact)
    return nearest if nearest <= exact else math.nextafter(nearest, 0)
