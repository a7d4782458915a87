"""Bounds on the risk of every function in a class. Each rests on an inequality of `_theorems`."""

import math
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from .._errors import InputError, show
from .._model.door import is_number, non_negative, whole
from . import _says as says
from ._call import Call, Search, Theorem, checked_range
from ._tail import Statement, TailBound, Value
from ._theorems import forest, hoeffding, sums, theorems
from ._theorems.influence import refuse_equations
from ._theorems.weighted_mean import is_balanced, weighted_mean

# A training sample, and the inequality that a bound for learners rests on.


def sample(graph: Any, search: Search, fields: bool = False) -> Call:
    """Its points all have the difference 1."""
    call = Call(graph, 1, search, fields=fields)
    if call.c.n == 0:
        raise InputError("graph has no vertices, and a training error needs at least one point")
    return call


def points_of(graph: Any, search: Search, fields: bool = False, **others: Any) -> int | Call:
    """A number in place of the graph means so many independent points, and no options."""
    if not is_number(graph):
        return sample(graph, search, fields)
    for option in search.chosen() + [name for name, x in others.items() if x is not None]:
        raise InputError(f"{option}= needs a graph, and not a number of independent points")
    return whole(graph, "graph", 1)


def route(via: Any, call: Call) -> Theorem:
    """The theorem whose D at c = 1 stands for λ."""
    routes = {name: theorem for name, theorem in theorems().items() if theorem.symbol}
    if via is None:
        via = "forest" if call.variables.model is None else "sources"
    if not isinstance(via, str) or via not in routes:
        raise InputError(f"via must be one of {', '.join(map(repr, routes))}, not {show(via)}")
    for option in call.search.chosen():
        if option in routes[via].refuses:
            raise InputError(f"{option}= is of no use with via={via!r}")
    return routes[via]


def restated(statement: Statement, way: Theorem) -> Statement:
    """A bound of the paper, with the value of this theorem in place of λ."""
    if way.statement.theorem == "forest":
        return statement
    return says.resting_on(statement, way.statement)._replace(
        source=f"{statement.source}, with the forest bound replaced by {way.statement.source}",
        formula=statement.formula.replace("λ", way.symbol),
    )


# The largest gap between risk and training error over a class, about its expectation.

_UNIFORM = Statement(
    "uniform",
    says.MCDIARMID,
    f"{says.SUPREMUM}, less its expectation",
    "$D = (b − a)²/n$",
    (says.INDEPENDENT, says.RISK, says.LOSS),
)
_ON_GRAPH = _UNIFORM._replace(
    source=forest.STATEMENT.source,
    formula="$D = λ·(b − a)²/n²$",
    hypotheses=(says.GRAPH, says.RISK, says.LOSS),
)


def uniform(
    graph: Any,
    low: float,
    high: float,
    *,
    via: str | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    result: Any = None,
    initial: Any = None,
    on_progress: Any = None,
    method: Any = "auto",
    memory_limit: float | None = None,
) -> TailBound:
    """The bound for the supremum over a class of risk less training error, about its mean.

    D = (high − low)²/n, and on a graph λ(high − low)²/n².

    Parameters
    ----------
    graph
        The number of independent points, or their dependency graph or `dependency.Sources`.
    low, high
        The loss lies between these. A loss of size at most b has −b and b.
    via
        The bound whose D stands for λ, as for `stability`.
    time_limit, seed, workers, result, initial, on_progress, method, memory_limit
        As for `forest`, with a graph.

    Examples
    --------
    >>> from forest_complexity import bounds
    >>> round(bounds.uniform(1000, -2, 2).tail(0.2), 5)
    0.00674
    """
    low, high = checked_range(low, high)
    search = Search(time_limit, seed, workers, result, initial, on_progress, method, memory_limit)
    return supremum(points_of(graph, search, via=via), low, high, via, _ON_GRAPH)


def supremum(
    points: int | Call, low: float, high: float, via: Any, on_graph: Statement
) -> TailBound:
    width, n = high - low, points if isinstance(points, int) else points.c.n
    numbers: dict[str, Any] = {"n": n, "a": low, "b": high}
    if isinstance(points, int):
        return TailBound(
            _UNIFORM, width**2 / n, numbers, ceiling=width, effective_sample_size=float(n)
        )
    way = route(via, points)
    bound = way.bound(points)
    return replace(
        bound,
        _statement=restated(on_graph, way),
        denominator=bound.denominator * (width / n) ** 2,
        numbers={**numbers, way.symbol: bound.numbers[way.symbol]},
        ceiling=width,
    )


# The risk of the empirical risk minimiser, less the least risk in its class.

_EXCESS_RISK = Statement(
    "excess risk",
    f"{says.MCDIARMID}, and Hoeffding's inequality",
    "the learned function's risk, less that of the best in the class",
    "$D = (√{D_1} + √{D_2})²$, $D_1 = D_2 = (b − a)²/n$",
    (
        says.INDEPENDENT,
        says.RISK,
        says.LOSS,
        "The learner minimises the training error over the class.",
        f"The offset is at least the expectation of {says.SUPREMUM}.",
    ),
)
_EXCESS_ON_GRAPH = _EXCESS_RISK._replace(
    source=f"{forest.STATEMENT.source}, and the bound for sums",
    formula="$D = (√{D_1} + √{D_2})²$, $D_1 = λ·(b − a)²/n²$, $D_2 = Σ (b − a)²/(n²w_i)$, "
    "which is at most Janson's $χ·(b − a)²/n$",
    hypotheses=(says.GRAPH, *_EXCESS_RISK.hypotheses[1:]),
)


def excess_risk(
    graph: Any,
    low: float,
    high: float,
    expected_supremum: float,
    *,
    via: str | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    result: Any = None,
    initial: Any = None,
    on_progress: Any = None,
    method: Any = "auto",
    memory_limit: float | None = None,
) -> TailBound:
    """The bound for the risk of the empirical risk minimiser, less the least risk in its class.

    That is at most the supremum of `uniform`, plus training error less risk of the one best
    function. The second term is a mean, so on a graph it takes `sums`.
    Their denominators combine as D = (√D₁ + √D₂)², which needs no union bound;
    ``deviation(delta, sides=2)`` is the familiar form that spends δ/2 on each term.

    Parameters
    ----------
    graph, low, high, via, and the options of the search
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
    search = Search(time_limit, seed, workers, result, initial, on_progress, method, memory_limit)
    points = points_of(graph, search, via=via)
    if isinstance(points, int):
        gap = supremum(points, low, high, via, _EXCESS_RISK)
        statement, numbers, second = _EXCESS_RISK, dict(gap.numbers), gap.denominator
    else:
        route(via, points)  # a slip must cost no search
        mean = sums.bound(points.share(0.3))
        gap = supremum(points, low, high, via, _EXCESS_ON_GRAPH)
        statement, numbers = says.resting_on(gap._statement, mean._statement), dict(gap.numbers)
        second = min(gap.denominator, mean.denominator * ((high - low) / points.c.n) ** 2)
        if coloured := points.variables.found.get("colouring"):
            numbers["χ"] = coloured.fractional.value
    first = gap.denominator
    # Both terms are sub-Gaussian, and by Hölder's inequality their constants add however they
    # depend on each other.
    denominator = (math.sqrt(first) + math.sqrt(second)) ** 2
    size = gap.effective_sample_size or 0.0
    return replace(
        gap,
        _statement=statement,
        denominator=denominator,
        numbers={**numbers, "D_1": first, "D_2": second},
        offset=offset,
        effective_sample_size=size * (4 * first / denominator) if denominator else size,
    )


# A whole generalisation bound for a finite class, with no expected supremum to supply.

_FINITE_CLASS = Statement(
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
    mean = mean_loss(_FINITE_CLASS, graph, low, high, weights, Search(time_limit, seed, workers))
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


# A whole generalisation bound for a ball of a kernel's space.

_KERNEL_CLASS = Statement(
    "kernel class",
    f"McDiarmid's inequality and Rademacher complexity on independent sets, {says.OUR_PROOFS}",
    says.SUPREMUM,
    f"{_FINITE_CLASS.formula}, and the offset is $2LBκ/√{{n_e}}$",
    (
        says.GRAPH,
        says.RISK,
        says.LOSS,
        "The class has the functions with $‖h‖ ≤ B$ and no unpenalised intercept, and $B$ is fixed "
        "before the data are seen.",
        "The kernel has $k(x, x) ≤ κ²$ for all $x$, and the loss is $L$-Lipschitz in the "
        "prediction.",
    ),
)


def kernel_class(
    graph: Any,
    *,
    lipschitz: float,
    norm: float,
    kappa: float,
    low: float,
    high: float,
    weights: Any = None,
    time_limit: float | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> TailBound:
    """The bound for the supremum of risk less training error over a ball of a kernel's space.

    The deviation is 2·L·B·κ/√n_e + (high − low)·√(ln(1/δ)/(2n_e)), where n_e is the effective
    sample size from a random independent set. An intercept that is not penalised is not covered.

    Parameters
    ----------
    graph, time_limit, seed, workers
        As for `sums`, or the number of independent points. A model with no graph is refused.
    weights
        As for `finite_class`.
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
    search = Search(time_limit, seed, workers)
    mean = mean_loss(_KERNEL_CLASS, graph, low, high, weights, search, independent_sets=True)
    offset = 2 * product / math.sqrt(mean.effective_sample_size or 0)
    return replace(mean, numbers={**mean.numbers, **constants}, offset=offset)
