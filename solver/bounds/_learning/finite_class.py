"""A whole generalisation bound for a finite class, with no expected supremum to supply."""

import math
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from forest_complexity._data.scalars import is_number, whole

from .._form import Statement, TailBound, says
from .._form.display import Value
from .._inputs.call import Search
from .._inputs.differences import checked_range
from .._theorems import hoeffding
from .._theorems.influence import refuse_equations
from .._theorems.weighted_mean import is_balanced, weighted_mean
from .sample import points_of

STATEMENT = Statement(
    "finite class",
    f"a union bound, with {says.HOLDER}",
    says.SUPREMUM,
    "$D = (b − a)²/n_e$, where $n_e$ is the effective sample size of a mean",
    (
        says.GRAPH,
        says.RISK,
        says.LOSS,
        "The class has $N$ functions, and is fixed before the data are seen.",
    ),
)
_LONGEST = 10**15  # a larger class is shown by the logarithm of its size


def finite_class(
    graph: Any,
    size: int,
    low: float,
    high: float,
    *,
    weights: Any = None,
    time_limit: float | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> TailBound:
    """The bound for the supremum of risk less training error over a finite class.

    The deviation is (high − low)·√(ln(size/δ)/(2n_e)), where n_e is the effective sample size of
    `sums`. It is a union bound, so the tail is ``size`` times exp(−2t²/D).

    Parameters
    ----------
    graph, time_limit, seed, workers
        As for `sums`, or the number of independent points.
    size
        The number of functions, which are fixed before the data are seen.
    low, high
        The loss lies between these.
    weights
        The training error is the mean of the losses with these weights, which are fixed before the
        data are seen. With ``"balanced"`` they are chosen to make n_e large. The bound's
        ``weights`` gives them by label, to train on.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> round(bounds.finite_class(nx.cycle_graph(1000), 100, 0, 1).deviation(0.05), 4)
    0.0872
    """
    huge = is_number(size) and isinstance(size, Integral | float) and _LONGEST < size < math.inf
    log_size = math.log(size if huge else whole(size, "size", 1))
    shown: dict[str, Value] = {"ln N": log_size} if huge else {"N": int(size)}
    mean = mean_loss(STATEMENT, graph, low, high, weights, Search(time_limit, seed, workers))
    return replace(mean, numbers={**mean.numbers, **shown}, log_factor=log_size)


def mean_loss(
    statement: Statement,
    graph: Any,
    low: float,
    high: float,
    weights: Any,
    search: Search,
    independent_sets: bool = False,
) -> TailBound:
    """The bound for one function's mean loss, under this statement."""
    low, high = checked_range(low, high)
    points = points_of(graph, search, fields=not independent_sets, weights=weights)
    if isinstance(points, int):
        n, total = points, TailBound(hoeffding.BOUNDED, points, {})
    else:  # the sum of the losses, each in an interval of length 1, is n times their mean
        refuse_equations(points.variables, "a loss")
        n = points.c.n
        total = weighted_mean(points, weights, np.full(n, float(n)), None, independent_sets)[0]
    if weights is not None:
        whose = "balanced" if is_balanced(weights) else "given"
        quantity = f"{statement.quantity}, which is a mean with the {whose} weights"
        statement = statement._replace(quantity=quantity)
    size = n * n / total.denominator
    return TailBound(
        says.resting_on(statement, total._statement),
        (high - low) ** 2 / size,
        {"n": n, "a": low, "b": high},
        ceiling=high - low,
        certificate=total.certificate,
        effective_sample_size=size,
        _shares=total._shares,
    )
