"""The bound for sums, applied to a mean whose weights the user gives or leaves to us."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..._errors import InputError
from ..._model.graph import LabelledGraph
from ..._model.weights import vertex_weights
from .._call import Call
from .._tail import TailBound
from .._witnesses.checkers import Floats, Ratios
from . import sums


def is_balanced(weights: Any) -> bool:
    return isinstance(weights, str) and weights == "balanced"


def weighted_mean(
    call: Call,
    weights: Any,
    widths: Floats,
    vertices: LabelledGraph | None = None,
    independent_sets: bool = False,
) -> tuple[TailBound, Call, Floats]:
    """The bound for a mean of terms in intervals of these widths, its call, and the terms' shares.

    ``call`` has c = 1. ``weights`` are matched to ``vertices``, which by default are the call's.
    """
    vertices, holder = vertices or call.variables.vertices, None
    if call.variables.noise is not None:  # a term's Lipschitz constant is its share, in any range
        widths = np.sign(widths)
    if is_balanced(weights):
        from .._witnesses.holder import balanced

        holder = balanced(call.variables, call.budget, independent_sets)
        amounts = holder / np.where(widths > 0, widths, widths.max() or 1)
    else:
        amounts = vertex_weights(vertices, weights).astype(np.float64)
    if not amounts.any():
        raise InputError("weights: all are 0, and a mean needs one above 0")
    shares = amounts / amounts.sum()
    call = call.with_differences(amounts * widths / amounts.sum())
    if holder is not None:
        call.variables.found["weights"] = Ratios(holder[call.variables.kept], np.ones(call.c.n))
    bound = sums.bound(call, independent_sets=independent_sets)
    return replace(bound, _shares=(vertices.labels, shares)), call, shares
