"""Bounds over a whole class of functions: the uniform tail bound, and excess risk."""

import math
from dataclasses import replace
from typing import Any

from forest_complexity._data.errors import InputError
from forest_complexity._data.scalars import is_number, non_negative, whole

from ._form import statements
from ._form.statements import Statement
from ._form.tail import TailBound
from ._inputs.differences import checked_range
from ._theorems import route, sums_bound
from ._witnesses import Witnesses, sample


def uniform(
    n_or_graph: Any,
    low: float,
    high: float,
    *,
    via: str | None = None,
    result: Any = None,
    **options: Any,
) -> TailBound:
    """The bound for the supremum over a class of risk less training error, about its mean.

    D = (high − low)²/n, and on a graph λ(high − low)²/n².

    Parameters
    ----------
    n_or_graph
        The number of independent points, or their dependency graph or `dependency.Sources`.
    low, high
        The loss lies between these. A loss of size at most b has −b and b.
    via
        The bound whose D stands for λ, as for `stability`.
    result, **options
        As for `forest`, with a graph.

    Examples
    --------
    >>> from forest_complexity import bounds
    >>> round(bounds.uniform(1000, -2, 2).tail(0.2), 5)
    0.00674
    """
    low, high = checked_range(low, high)
    return _uniform(
        points_of(n_or_graph, result, options), low, high, via, statements.GRAPH_UNIFORM
    )


def excess_risk(
    n_or_graph: Any,
    low: float,
    high: float,
    expected_supremum: float,
    *,
    via: str | None = None,
    result: Any = None,
    **options: Any,
) -> TailBound:
    """The bound for the risk of the empirical risk minimiser, less the least risk in its class.

    That is at most the supremum of `uniform`, plus training error less risk of the one best
    function. The second term is a mean, so on a graph it takes `sums`.
    Their denominators combine as D = (√D₁ + √D₂)², which needs no union bound;
    ``deviation(delta, sides=2)`` is the familiar form that spends δ/2 on each term.

    Parameters
    ----------
    n_or_graph, low, high, via, result, **options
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
    low, high = checked_range(low, high)
    offset = non_negative(expected_supremum, "expected_supremum")
    points = points_of(n_or_graph, result, options)
    if isinstance(points, int):
        supremum = _uniform(points, low, high, via, statements.EXCESS_RISK)
        statement, numbers = statements.EXCESS_RISK, dict(supremum.numbers)
        second = supremum.denominator
    else:
        route(via, points)  # a slip must cost no search
        mean = sums_bound(points, share=0.3)
        supremum = _uniform(points, low, high, via, statements.GRAPH_EXCESS_RISK)
        statement = statements.resting_on(supremum._statement, mean._statement)
        numbers, n = dict(supremum.numbers), points.variables.c.n
        second = min(supremum.denominator, mean.denominator * ((high - low) / n) ** 2)
        if points.coloured is not None:
            numbers["χ"] = points.coloured.fractional.value
    first = supremum.denominator
    # Both terms are sub-Gaussian, and by Hölder's inequality their constants add however they
    # depend on each other.
    denominator = (math.sqrt(first) + math.sqrt(second)) ** 2
    size = supremum.effective_sample_size or 0.0
    return replace(
        supremum,
        _statement=statement,
        denominator=denominator,
        numbers={**numbers, "D_1": first, "D_2": second},
        offset=offset,
        effective_sample_size=size * (4 * first / denominator) if denominator else size,
    )


def points_of(
    n_or_graph: Any, result: Any, options: dict[str, Any], name: str = "n_or_graph"
) -> int | Witnesses:
    if not is_number(n_or_graph):
        return sample(n_or_graph, result, options)
    if result is not None or options:
        raise _needs_graph(next(iter(options), "result"), name)
    return whole(n_or_graph, name, 1)


def _needs_graph(option: str, name: str = "n_or_graph") -> InputError:
    return InputError(f"{option}= needs a graph, but {name} is a number of independent points")


def _uniform(
    points: int | Witnesses, low: float, high: float, via: Any, statement: Statement
) -> TailBound:
    """``statement`` is the one for a graph."""
    width = high - low
    if isinstance(points, int):
        if via is not None:
            raise _needs_graph("via")
        return TailBound(
            statements.UNIFORM,
            width**2 / points,
            {"n": points, "a": low, "b": high},
            ceiling=width,
            effective_sample_size=float(points),
        )
    way, n = route(via, points), points.variables.c.n
    bound = way.bound(points, 1)
    return replace(
        bound,
        _statement=way.restated(statement, bound),
        denominator=bound.denominator * (width / n) ** 2,
        numbers={"n": n, "a": low, "b": high, way.symbol: bound.numbers[way.symbol]},
        ceiling=width,
    )
