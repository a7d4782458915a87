"""Rounding weights and lower bounds, in the direction that keeps a lower bound true."""

import math

import numpy as np

from .._kernels.arrays import Graph

_MEAN_WEIGHT = 200  # weights are rounded down to a unit that is so much lighter than their mean


def rounded_down(number: int) -> float:
    nearest = float(number)
    return nearest if nearest <= number else math.nextafter(nearest, 0)


def in_units(graph: Graph) -> tuple[Graph, int]:
    """The graph with small whole weights, and their unit. λ only falls as they are rounded down."""
    unit = max(1, int(np.gcd.reduce(graph.weights.astype(np.int64))))
    if graph.weights.mean() > _MEAN_WEIGHT * unit:
        unit = math.ceil(graph.weights.mean() / _MEAN_WEIGHT)
    return graph._replace(weights=graph.weights // unit), unit
