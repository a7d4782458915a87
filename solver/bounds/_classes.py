"""Bounds on the risk of every function in a class. Each rests on an inequality of `_theorems`.

`uniform` and `excess_risk` apply a bound for any function to the supremum over the class. The
theorem that they take is their *route*, which the user picks with ``via=``. `finite_class` and
`kernel_class` need only the bound for one function's mean loss.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from .._errors import InputError, show
from .._model.door import is_number, non_negative, whole
from .._runtime.budget import Budget
from . import _says as says
from ._call import Call, Settings, Theorem, checked_range, variables_of
from ._says import Statement, Value
from ._tail import TailBound
from ._theorems import forest, hoeffding, sums, theorems
from ._theorems.influence import refuse_equations
from ._witnesses.variables import Variables, read


def sample(graph: Any, budget: Budget, fields: bool = False) -> Variables:
    """The points of a training sample, each with the difference 1."""
    points = variables_of(read(graph, fields=fields), 1, budget)
    if points.n == 0:
        raise InputError("graph has no vertices, and a training error needs at least one point")
    return points


def count_of(graph: Any, asked: Settings, **others: Any) -> int | None:
    """A number in place of the graph means so many independent points, and no options."""
    if not is_number(graph):
        return None
    for option in asked.chosen() + [name for name, x in others.items() if x is not None]:
        raise InputError(f"{option}= needs a graph, and not a number of independent points")
    return whole(graph, "graph", 1)


def route(via: Any, points: Variables, asked: Settings, on_graph: str = "forest") -> Theorem:
    """The theorem whose D at c = 1 stands for λ."""
    routes = {name: theorem for name, theorem in theorems().items() if theorem.symbol}
    if via is None:
        via = on_graph if points.model is None else "sources"
    if not isinstance(via, str) or via not in routes:
        raise InputError(f"via must be one of {', '.join(map(repr, routes))}, not {show(via)}")
    for option in asked.chosen():
        if option in routes[via].refuses:
            raise InputError(f"{option}= is of no use with via={via!r}")
    return routes[via]


def _routed(graph: Any, via: Any, asked: Settings) -> tuple[Call, Theorem]:
    budget = asked.budget()
    points = sample(graph, budget)
    return Call(points, budget, asked.adopted(points)), route(via, points, asked)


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
    asked = Settings(time_limit, seed, workers, result, initial, on_progress, method, memory_limit)
    if n := count_of(graph, asked, via=via):
        return _independent_supremum(n, low, high)
    return _supremum(_ON_GRAPH, *_routed(graph, via, asked), low, high)


def _independent_supremum(n: int, low: float, high: float) -> TailBound:
    width, numbers = high - low, {"n": n, "a": low, "b": high}
    return TailBound(_UNIFORM, width**2 / n, numbers, ceiling=width, effective_sample_size=float(n))


def _supremum(statement: Statement, call: Call, way: Theorem, low: float, high: float) -> TailBound:
    bound, width, n = way.bound(call), high - low, call.c.n
    return replace(
        bound,
        _statement=restated(statement, way),
        denominator=bound.denominator * (width / n) ** 2,
        numbers={"n": n, "a": low, "b": high, way.symbol: bound.numbers[way.symbol]},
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
    asked = Settings(time_limit, seed, workers, result, initial, on_progress, method, memory_limit)
    if n := count_of(graph, asked, via=via):
        gap = _independent_supremum(n, low, high)
        statement, numbers, second = _EXCESS_RISK, dict(gap.numbers), gap.denominator
    else:
        call, way = _routed(graph, via, asked)
        mean = sums.bound(replace(call, budget=call.budget.share(0.3)))
        gap = _supremum(_EXCESS_ON_GRAPH, call, way, low, high)
        statement, numbers = says.resting_on(gap._statement, mean._statement), dict(gap.numbers)
        second = min(gap.denominator, mean.denominator * ((high - low) / call.c.n) ** 2)
        if colouring := mean.certificate._colouring:
            numbers["χ"] = colouring.value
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
    log_size = log_of_size(size)
    shown: dict[str, Value] = {"ln N": log_size} if size > _LONGEST else {"N": int(size)}
    mean = mean_loss(_FINITE_CLASS, graph, low, high, weights, Settings(time_limit, seed, workers))
    return replace(mean, numbers={**mean.numbers, **shown}, log_factor=log_size)


def log_of_size(size: Any) -> float:
    huge = isinstance(size, int | float | np.integer) and _LONGEST < size < math.inf
    return math.log(size if huge else whole(size, "size", 1))


def mean_loss(
    statement: Statement,
    graph: Any,
    low: float,
    high: float,
    weights: Any,
    asked: Settings,
    independent_sets: bool = False,
) -> TailBound:
    """The bound for one function's mean loss, under this statement."""
    low, high = checked_range(low, high)
    if n := count_of(graph, asked, weights=weights):
        total = TailBound(hoeffding.BOUNDED, n, {})
    else:  # the sum of the losses, each in an interval of length 1, is n times their mean
        budget = asked.budget()
        points = sample(graph, budget, fields=not independent_sets)
        refuse_equations(points, "a loss")
        n, widths = points.n, np.full(points.n, float(points.n))
        total = sums.weighted_mean(points, weights, widths, budget, None, independent_sets).bound
    if weights is not None:
        whose = "balanced" if sums.is_balanced(weights) else "given"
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
    asked = Settings(time_limit, seed, workers)
    mean = mean_loss(_KERNEL_CLASS, graph, low, high, weights, asked, independent_sets=True)
    offset = 2 * product / math.sqrt(mean.effective_sample_size or 0)
    return replace(mean, numbers={**mean.numbers, **constants}, offset=offset)
