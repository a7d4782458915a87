"""Bounds over a whole class of functions: the uniform tail bound, and excess risk."""

import math
from dataclasses import replace
from typing import Any

from forest_complexity._data.errors import InputError
from forest_complexity._data.scalars import is_number, non_negative, real, squarable, whole

from . import _statements as statements
from ._graphs import forest_bound, janson_bound
from ._tail import TailBound
from ._variables import Variables, sample


def uniform(
    n_or_graph: Any, low: float, high: float, *, result: Any = None, **options: Any
) -> TailBound:
    """The bound for the supremum over a class of risk less training error, about its mean.

    D = (high − low)²/n, and on a graph λ(high − low)²/n².

    Parameters
    ----------
    n_or_graph
        The number of independent points, or their dependency graph.
    low, high
        The loss lies between these. A loss of size at most b has −b and b.
    result, **options
        As for `forest`, with a graph.

    Examples
    --------
    >>> from forest_complexity import bounds
    >>> round(bounds.uniform(1000, -2, 2).tail(0.2), 5)
    0.00674
    """
    low, high = _loss_range(low, high)
    return _uniform(_points(n_or_graph, result, options), low, high)


def excess_risk(
    n_or_graph: Any,
    low: float,
    high: float,
    expected_supremum: float,
    *,
    result: Any = None,
    **options: Any,
) -> TailBound:
    """The bound for the risk of the empirical risk minimiser, less the least risk in its class.

    That is at most the supremum of `uniform`, plus training error less risk of the one best
    function. The second term is a mean, so on a graph it takes the tighter of `janson` and
    `forest`. Their denominators combine as D = (√D₁ + √D₂)², which needs no union bound;
    ``deviation(delta, sides=2)`` is the familiar form that spends δ/2 on each term.

    Parameters
    ----------
    n_or_graph, low, high, result, **options
        As for `uniform`.
    expected_supremum
        At least the expectation of that supremum, and the bound's offset. On a graph it must hold
        for the dependent sample: a Rademacher bound for independent points does not.

    Examples
    --------
    >>> from forest_complexity import bounds
    >>> round(bounds.excess_risk(10_000, 0, 1, expected_supremum=0.02).deviation(0.05), 4)
    0.0445
    """
    low, high = _loss_range(low, high)
    offset = non_negative(expected_supremum, "expected_supremum")
    points = _points(n_or_graph, result, options)
    mean = janson_bound(points, share=0.5) if isinstance(points, Variables) else None
    supremum = _uniform(points, low, high)
    statement, numbers = statements.EXCESS_RISK, dict(supremum.numbers)
    first = second = supremum.denominator
    if mean is not None:
        statement = statements.GRAPH_EXCESS_RISK
        second = min(first, mean.denominator * ((high - low) / numbers["n"]) ** 2)
        numbers["χ"] = mean.numbers["χ"]
    # Both terms are sub-Gaussian, and by Hölder's inequality their constants add however they
    # depend on each other.
    return replace(
        supremum,
        _statement=statement,
        denominator=(math.sqrt(first) + math.sqrt(second)) ** 2,
        numbers={**numbers, "D_1": first, "D_2": second},
        offset=offset,
    )


def _loss_range(low: Any, high: Any) -> tuple[float, float]:
    low, high = real(low, "low"), real(high, "high")
    if high < low:
        raise InputError(f"high must be at least low, but {high:g} is below {low:g}")
    squarable(high - low, "high − low")
    return low, high


def _points(n_or_graph: Any, result: Any, options: dict[str, Any]) -> int | Variables:
    if not is_number(n_or_graph):
        return sample(n_or_graph, result, options)
    if result is not None or options:
        name = next(iter(options), "result")
        raise InputError(f"{name}= needs a graph, but n_or_graph is a number of independent points")
    return whole(n_or_graph, "n_or_graph", 1)


def _uniform(points: int | Variables, low: float, high: float) -> TailBound:
    width = high - low
    if isinstance(points, int):
        numbers = {"n": points, "a": low, "b": high}
        return TailBound(statements.UNIFORM, width**2 / points, numbers, ceiling=width)
    bound, n = forest_bound(points), points.graph.n
    return replace(
        bound,
        _statement=statements.GRAPH_UNIFORM,
        denominator=bound.denominator * (width / n) ** 2,
        numbers={"n": n, "a": low, "b": high, "λ": bound.numbers["λ"]},
        ceiling=width,
    )
