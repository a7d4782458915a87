"""Whole generalisation bounds for a class of functions, with no expected supremum to supply."""

import math
from dataclasses import replace
from numbers import Integral
from typing import Any

from forest_complexity._data.scalars import is_number, non_negative, whole

from ._form import statements
from ._form.display import Value
from ._form.statements import Statement
from ._form.tail import TailBound
from ._inputs.differences import checked_range
from ._theorems import sums_bound
from ._uniform import points_of

_LONGEST = 10**15  # a larger class is shown by the logarithm of its size


def finite_class(graph: Any, size: int, low: float, high: float, **options: Any) -> TailBound:
    """The bound for the supremum of risk less training error over a finite class.

    The deviation is (high − low)·√(ln(size/δ)/(2n_e)), where n_e is the effective sample size of
    `sums`. It is a union bound, so the tail is ``size`` times exp(−2t²/D).

    Parameters
    ----------
    graph, **options
        As for `sums`, or the number of independent points.
    size
        The number of functions, which are fixed before the data are seen.
    low, high
        The loss lies between these.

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
    mean = _mean(statements.FINITE_CLASS, graph, low, high, options, independent_sets=False)
    return replace(mean, numbers={**mean.numbers, **shown}, log_factor=log_size)


def kernel_class(
    graph: Any,
    *,
    lipschitz: float,
    norm: float,
    kappa: float,
    low: float,
    high: float,
    **options: Any,
) -> TailBound:
    """The bound for the supremum of risk less training error over a ball of a kernel's space.

    The deviation is 2·L·B·κ/√n_e + (high − low)·√(ln(1/δ)/(2n_e)), where n_e is the effective
    sample size from a random independent set. An intercept that is not penalised is not covered.

    Parameters
    ----------
    graph, **options
        As for `sums`, or the number of independent points.
    lipschitz
        L: the loss's Lipschitz constant in the prediction.
    norm
        B: the class has the functions with ‖h‖ ≤ B. It is fixed before the data are seen.
    kappa
        k(x, x) ≤ κ² for every x. For a linear model, ‖x‖ ≤ κ.
    low, high
        The loss lies between these. The hinge loss has 0 and 1 + Bκ.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> graph = nx.cycle_graph(1000)
    >>> bound = bounds.kernel_class(graph, lipschitz=1, norm=1, kappa=1, low=0, high=1)
    >>> round(bound.deviation(0.05), 4)
    0.1442
    """
    constants = {
        "L": non_negative(lipschitz, "lipschitz"),
        "B": non_negative(norm, "norm"),
        "κ": non_negative(kappa, "kappa"),
    }
    product = non_negative(math.prod(constants.values()), "lipschitz × norm × kappa")
    # Symmetrisation needs independent points, so Finner's weights will not do here.
    mean = _mean(statements.KERNEL_CLASS, graph, low, high, options, independent_sets=True)
    offset = 2 * product / math.sqrt(mean.effective_sample_size or 0)
    return replace(mean, numbers={**mean.numbers, **constants}, offset=offset)


def _mean(
    statement: Statement,
    graph: Any,
    low: float,
    high: float,
    options: dict[str, Any],
    independent_sets: bool,
) -> TailBound:
    """The bound for one function's mean loss, under this statement."""
    low, high = checked_range(low, high)
    points = points_of(graph, None, options, "graph")
    if isinstance(points, int):
        n, size, basis, certificate = points, float(points), statements.HOEFFDING_SUM, None
    else:
        total = sums_bound(points, independent_sets=independent_sets)
        n, basis, certificate = points.variables.c.n, total._statement, total.certificate
        size = n * n / total.denominator
    return TailBound(
        statements.resting_on(statement, basis),
        (high - low) ** 2 / size,
        {"n": n, "a": low, "b": high},
        ceiling=high - low,
        certificate=certificate,
        effective_sample_size=size,
    )
