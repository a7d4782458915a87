"""Bounds on risk less training error for a stable learner, and the constants of usual learners."""

import math
from collections.abc import Callable, Mapping, Set, Sized
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError, legible, show
from .._model import door, matching
from .._model.door import non_negative, positive, whole
from .._model.graph import LabelledGraph
from .._runtime.budget import Budget
from . import _says as says
from ._call import Call, Settings, reweighted
from ._classes import restated, route, sample
from ._says import Statement, as_text, figure
from ._tail import TailBound
from ._witnesses.variables import Variables


@dataclass(frozen=True)
class LearnerConstants:
    """A learner's stability, with the hypotheses under which it holds.

    Give it to `stability` as ``beta``, and the bound takes its M and states those hypotheses too.

    Attributes
    ----------
    beta : float
        Deleting one training point changes the loss at any point by at most this.
    loss_bound : float or None
        M, where the hypotheses give one.
    n : int or None
        The largest sample that the constants hold for, or None for every size.
    hypotheses : tuple of str
        What the learner and the data must satisfy.

    Examples
    --------
    >>> from forest_complexity import bounds
    >>> learner = bounds.ridge_constants(n=10**6, label_bound=1, kappa=1, alpha=10**6)
    >>> bound = bounds.m_dependent_stability(10**6, 2, learner)
    >>> round(bound.deviation(0.05), 3)
    0.125
    """

    beta: float
    loss_bound: float | None
    n: int | None
    _hypotheses: tuple[str, ...] = field(repr=False)

    @property
    def hypotheses(self) -> tuple[str, ...]:
        return tuple(map(as_text, self._hypotheses))

    def __str__(self) -> str:
        loss = "" if self.loss_bound is None else f" and M = {figure(self.loss_bound)}"
        first = f"β = {figure(self.beta)}{loss}, under these hypotheses:"
        return legible("\n".join([first, *self.hypotheses]))


def kernel_constants(*, sigma: float, kappa: float, alpha: float) -> LearnerConstants:
    """β = σ²κ²/(2α), for the exact minimiser of Σ loss + α‖f‖² with a convex Lipschitz loss.

    This is Bousquet and Elisseeff's constant, and holds at every sample size. An intercept that is
    not penalised is not covered.

    Parameters
    ----------
    sigma
        The loss's Lipschitz constant in the prediction: 1 for hinge, absolute and logistic loss.
    kappa
        k(x, x) ≤ κ² for every x. For a linear model, ‖x‖ ≤ κ.
    alpha
        The penalty beside the *sum* of the losses. A penalty p beside their mean is α = np, and
        scikit-learn's C is α = 1/(2C).

    Examples
    --------
    >>> from forest_complexity import bounds
    >>> bounds.kernel_constants(sigma=1, kappa=1, alpha=100).beta
    0.005
    """
    sigma = non_negative(sigma, "sigma")
    kappa, alpha = non_negative(kappa, "kappa"), positive(alpha, "alpha")
    loss = f"The loss is convex and $σ$-Lipschitz in the prediction, with $σ = {figure(sigma)}$."
    return LearnerConstants(
        _beta(sigma, kappa, alpha), None, None, (*_minimiser(kappa, alpha), loss)
    )


def ridge_constants(*, n: int, label_bound: float, kappa: float, alpha: float) -> LearnerConstants:
    """β and M for ridge regression with the squared loss, on at most n points.

    The minimiser has ‖f‖ ≤ B√(n/α), so the loss is σ-Lipschitz with σ = 2B(1 + κ√(n/α)) and at
    most M = σ²/4. The smaller constant 2κ²B²/α that is often quoted is false if only the labels
    are bounded.

    Parameters
    ----------
    n
        The size of the sample.
    label_bound
        B: every label has |y| ≤ B.
    kappa, alpha
        As for `kernel_constants`. α is scikit-learn's ``alpha``, with ``fit_intercept=False``.

    Examples
    --------
    >>> from forest_complexity import bounds
    >>> bounds.ridge_constants(n=10_000, label_bound=1, kappa=1, alpha=100)
    LearnerConstants(beta=2.42, loss_bound=121.0, n=10000)
    """
    n, label_bound = whole(n, "n", 1), non_negative(label_bound, "label_bound")
    kappa, alpha = non_negative(kappa, "kappa"), positive(alpha, "alpha")
    sigma = 2 * label_bound * (1 + kappa * math.sqrt(n / alpha))
    loss = f"The loss is the squared error, and every label has $|y| ≤ {figure(label_bound)}$."
    hypotheses = (*_minimiser(kappa, alpha), loss)
    return LearnerConstants(_beta(sigma, kappa, alpha), sigma * sigma / 4, n, hypotheses)


def _beta(sigma: float, kappa: float, alpha: float) -> float:
    return non_negative(sigma * kappa * sigma * kappa / (2 * alpha), "beta")


def _minimiser(kappa: float, alpha: float) -> tuple[str, str]:
    return (
        f"The learner exactly minimises the sum of the losses plus $α‖f‖²$, with "
        f"$α = {alpha:.12g}$ and no unpenalised intercept.",
        f"The kernel has $k(x, x) ≤ κ²$ for all $x$, with $κ = {figure(kappa)}$.",
    )


# Bounds on risk less training error, for a stable learner.

_GAP = "risk less training error"
_STABLE = (
    says.RISK,
    "Deleting one of $i$ training points changes the loss at any point by at most $β_i$.",
    "The loss lies in $[0, M]$.",
)
STATEMENT = Statement(
    "stability",
    f"Theorem 4.4 of {says.PAPER}",
    _GAP,
    "$D = λ·(4β_n + M/n)²$, and the offset is $2(Δ + 1)·max(β_n, …, β_{n−Δ})$",
    (says.GRAPH, *_STABLE),
)
_BY_DEGREE = STATEMENT._replace(
    source=f"Lemma 4.2 and the proof of Lemma 4.3 of {says.PAPER}",
    formula="$D = λ·(4β_n + M/n)²$, and the offset is $(2/n)·Σ_i Σ_{0 ≤ k ≤ deg i} β_{n−k}$",
)
_M_DEPENDENT = Statement(
    "m-dependent stability",
    f"Corollary 4.7 of {says.PAPER}",
    _GAP,
    "$D = 4mn·(4β_n + M/n)²$, and the offset is $2(Δ + 1)·max(β_n, …, β_{n−Δ})$",
    (says.SEQUENCE, *_STABLE),
)
_INDEPENDENT = STATEMENT._replace(
    formula="$D = n·(4β_n + M/n)²$, and the offset is $2β_n$",
    hypotheses=(says.INDEPENDENT, *_STABLE),
)
_TESTED = Statement(
    "stability",
    f"Theorem 4.4 of {says.PAPER}, which forest-complexity extends to dependent test points",
    "the mean loss on the $k$ test points, less that on the $n$ training points",
    "$D = λ$, with the weights $4β + M/n$ on training points and $M/k$ on test points. The offset "
    "is $2β·d$, where $d$ adds up, for both kinds of point, the mean number of training points "
    "among a point and its neighbours",
    (says.GRAPH, "All training and test points have one distribution.", *_STABLE[1:]),
)

Flags = NDArray[np.bool_]
Beta = float | Callable[[int], float] | LearnerConstants


def stability(
    graph: Any,
    beta: Beta,
    loss_bound: float | None = None,
    *,
    via: str | None = None,
    by_degree: bool = False,
    test: Any = None,
    time_limit: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    result: Any = None,
    initial: Any = None,
    on_progress: Any = None,
    method: Any = "auto",
    memory_limit: float | None = None,
) -> TailBound:
    """The bound on a stable learner's risk less its training error: D = λ(4β_n + M/n)².

    The offset is 2(Δ + 1)·max(β_n, …, β_{n−Δ}), with Δ the largest degree. All points have one
    distribution, and risk is the mean loss on an independent point of it.

    Parameters
    ----------
    graph, and the options of the search
        As for `forest`.
    beta
        The most that *deleting* one training point changes the loss at any point: a function of
        the sample size, one number that holds at the sizes n − Δ to n, or `LearnerConstants`.
    loss_bound
        M: the loss lies in [0, M]. By default it is the one that `LearnerConstants` carry, and
        a smaller one is refused.
    via
        ``"forest"``, ``"elimination"`` or ``"sources"``: the bound whose D at c = 1 stands for λ.
        By default a graph takes the first, and a `dependency.Sources` the last.
    by_degree
        Use the offset (2/n)·Σ_i Σ_{k ≤ deg i} β_{n−k}, which the same proof gives. It is never
        larger, and far smaller on a graph with hubs.
    test
        The labels of test points that depend on the sample, or a Boolean mask of them. The graph
        then has both kinds of point, and Z is the test error less the training error. The default
        ``via`` on a graph is then the elimination.

    Examples
    --------
    >>> import networkx as nx
    >>> from forest_complexity import bounds
    >>> round(bounds.stability(nx.cycle_graph(1000), lambda i: 0.5 / i, 1).deviation(0.05), 4)
    0.3311
    """
    loss_bound = _loss_bound(loss_bound, beta)
    asked = Settings(time_limit, seed, workers, result, initial, on_progress, method, memory_limit)
    budget = asked.budget()
    points = sample(graph, budget)
    if test is not None:
        if by_degree:
            raise InputError(
                "by_degree= is of no use with test=, whose offset always goes by degree"
            )
        return _tested(points, test, beta, loss_bound, via, asked, budget)
    way, n = route(via, points, asked), points.n
    degrees, notes = _neighbours(points, np.ones(n, bool))
    largest = int(degrees.max())
    betas = _betas(beta, n, largest)
    if by_degree:
        sums = np.cumsum(np.broadcast_to(betas, largest + 1))
        statement, offset = _BY_DEGREE, 2 * math.fsum(sums[degrees]) / n
    else:
        statement, offset = STATEMENT, _offset(betas, largest)
    bound = way.bound(Call(points, budget, asked.adopted(points)))
    return replace(
        bound,
        _statement=_with_learner(restated(statement, way), beta),
        denominator=bound.denominator * _difference(betas, loss_bound, n) ** 2,
        numbers={
            "n": n,
            way.symbol: bound.numbers[way.symbol],
            "Δ": largest,
            "β_n": float(betas[0]),
            "M": loss_bound,
        },
        offset=offset,
        _notes=bound._notes + notes,
        ceiling=loss_bound,
    )


def m_dependent_stability(n: int, m: int, beta: Beta, loss_bound: float | None = None) -> TailBound:
    """`stability` for an m-dependent sequence, with no graph built: D = 4mn(4β_n + M/n)².

    Parameters
    ----------
    n, m
        As for `m_dependent`. For m = 0 the answer is the bound for independent points.
    beta, loss_bound
        As for `stability`, with Δ = min(2m, n − 1).

    Examples
    --------
    >>> from forest_complexity import bounds
    >>> round(bounds.m_dependent_stability(1000, 2, lambda i: 0.5 / i, 1).deviation(0.05), 4)
    0.3334
    """
    n, m, loss_bound = whole(n, "n", 1), whole(m, "m"), _loss_bound(loss_bound, beta)
    largest = min(2 * m, n - 1)
    betas = _betas(beta, n, largest)
    statement = _M_DEPENDENT if m else _INDEPENDENT
    return TailBound(
        _with_learner(statement, beta),
        (4 * m * n if m else n) * _difference(betas, loss_bound, n) ** 2,
        {"n": n, "m": m, "Δ": largest, "β_n": float(betas[0]), "M": loss_bound},
        offset=_offset(betas, largest),
        ceiling=loss_bound,
        effective_sample_size=n / (4 * m or 1),
    )


def _tested(
    points: Variables,
    test: Any,
    beta: Beta,
    loss_bound: float,
    via: Any,
    asked: Settings,
    budget: Budget,
) -> TailBound:
    test, way = _is_test(points.vertices, test), route(via, points, asked, "elimination")
    n, k = int((~test).sum()), int(test.sum())
    neighbours, notes = _neighbours(points, ~test)
    deleted = neighbours + ~test  # the training points that must go, to free a point of the rest
    largest = float(_betas(beta, n, min(int(deleted.max()), n - 1)).max())
    depth = float(deleted[test].mean() + deleted[~test].mean())
    c = np.where(test, loss_bound / k, 4 * largest + loss_bound / n)
    points = reweighted(points, c, budget)
    bound = way.bound(Call(points, budget, asked.adopted(points)))
    numbers = {"n": n, "k": k, way.symbol: bound.denominator, "d": depth}
    return replace(
        bound,
        _statement=_with_learner(restated(_TESTED, way), beta),
        numbers={**numbers, "β": largest, "M": loss_bound},
        offset=2 * largest * depth,
        ceiling=loss_bound,
        effective_sample_size=None,
        _notes=bound._notes + notes,
    )


def _is_test(vertices: LabelledGraph, test: Any) -> Flags:
    if not door.is_collection(test):
        raise InputError(f"test must list the labels of the test points, not {show(test)}")
    listed = door.entries(list(test) if isinstance(test, Set) else test, "test")
    if isinstance(test, Mapping) or (listed and all(isinstance(x, bool) for x in listed)):
        flags = matching.numbers(vertices, test if isinstance(test, Sized) else listed, "test") != 0
    else:
        place, flags = {x: v for v, x in enumerate(vertices.labels)}, np.zeros(vertices.n, bool)
        for label in listed:
            if not door.identifies(label) or label not in place:
                raise InputError(f"test: {show(label)} is not a vertex of the graph")
            if flags[place[label]]:  # as when a mask of 0 and 1 is taken for labels
                raise InputError(
                    f"test: the label {show(label)} is repeated; a mask must be Boolean"
                )
            flags[place[label]] = True
    if flags.all() or not flags.any():
        raise InputError("test must name at least one point, and leave at least one to train on")
    return flags


def _neighbours(variables: Variables, counted: Flags) -> tuple[NDArray[np.int64], tuple[str, ...]]:
    """At least each variable's number of neighbours that are counted, and a note if not exact."""
    if (graph := variables.affordable_graph()) is not None:
        ends = graph.tails[counted[graph.heads]], graph.heads[counted[graph.tails]]
        return np.bincount(np.concatenate(ends), minlength=variables.n), ()
    readers, own = variables.readers, counted.astype(np.float64)
    others = readers.T @ (readers @ own) - (readers.T @ np.ones(readers.shape[0])) * own
    note = "Degrees are counted through the sources, and may be above the true ones."
    return np.minimum(others, own.sum() - own).astype(np.int64), (note,)


def _loss_bound(given: Any, beta: Beta) -> float:
    carried = beta.loss_bound if isinstance(beta, LearnerConstants) else None
    if given is None and carried is None:
        raise InputError("loss_bound is needed, as beta does not say how large the loss can be")
    loss_bound = positive(carried if given is None else given, "loss_bound")
    if carried is not None and loss_bound < carried:
        raise InputError(
            f"loss_bound is {loss_bound:.12g}, but this learner's loss can reach {carried:.12g}; "
            "leave loss_bound out to use that"
        )
    return loss_bound


def _betas(beta: Beta, n: int, degree: int) -> NDArray[np.float64]:
    """β_n, …, β_{n−degree}, or one entry if β is a constant."""
    if isinstance(beta, LearnerConstants):
        if beta.n is not None and beta.n < n:
            raise InputError(f"beta holds for at most {beta.n} points, but the sample has {n}")
        return np.array([beta.beta])
    if callable(beta):
        return np.array([non_negative(beta(i), f"beta({i})") for i in range(n, n - degree - 1, -1)])
    return np.array([non_negative(beta, "beta")])


def _offset(betas: NDArray[np.float64], degree: int) -> float:
    return 2 * (degree + 1) * float(betas.max())


def _difference(betas: NDArray[np.float64], loss_bound: float, n: int) -> float:
    """The most that replacing one point changes risk less training error."""
    return 4 * float(betas[0]) + loss_bound / n


def _with_learner(statement: Statement, beta: Beta) -> Statement:
    extra = beta._hypotheses if isinstance(beta, LearnerConstants) else ()
    return statement._replace(hypotheses=statement.hypotheses + extra)
